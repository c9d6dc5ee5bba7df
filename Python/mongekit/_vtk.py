"""Reads VTK's and PyVista's data sets. It is imported only once one is given."""

from __future__ import annotations

from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkGenericCell
from vtkmodules.vtkFiltersCore import vtkAppendFilter
from vtkmodules.vtkFiltersExtraction import vtkExtractCellsByType
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter

from ._arrays import Integers, Reals


def leaves(data: Any) -> list[Any]:
    """The data sets that have points."""
    if not data.IsA("vtkCompositeDataSet"):
        return [data] if data.IsA("vtkDataSet") and data.GetNumberOfPoints() else []
    found = []
    blocks = data.NewIterator()
    blocks.InitTraversal()
    while not blocks.IsDoneWithTraversal():
        found += leaves(blocks.GetCurrentDataObject())
        blocks.GoToNextItem()
    return found


def _has_pieces(data: Any) -> bool:
    if data is None or not data.IsA("vtkCompositeDataSet"):
        return False
    if data.IsA("vtkMultiBlockDataSet"):
        return any(_has_pieces(data.GetBlock(k)) for k in range(data.GetNumberOfBlocks()))
    if data.IsA("vtkPartitionedDataSetCollection"):
        count = data.GetNumberOfPartitionedDataSets()
        return any(_has_pieces(data.GetPartitionedDataSet(k)) for k in range(count))
    return len(leaves(data)) > 1


def require_plain(name: str, data: Any) -> None:
    """Refuses what would count a point twice, or count one that is hidden."""
    if not leaves(data):
        raise ValueError(f"{name} is a {data.GetClassName()} that holds no data set with points.")
    if _has_pieces(data):
        raise ValueError(f"{name} is split into pieces. Join them with Merge Blocks.")
    for leaf in leaves(data):
        for arrays in leaf.GetPointData(), leaf.GetCellData():
            ghosts = arrays.GetArray("vtkGhostType")
            if ghosts is not None and vtk_to_numpy(ghosts).any():
                raise ValueError(
                    f"{name} has ghost or hidden points or cells. "
                    "Remove them with a Threshold on vtkGhostType, from 0 to 0."
                )


def joined(data: Any, merge_points: bool = False) -> Any:
    """One unstructured grid, with the leaves' points in their order."""
    append = vtkAppendFilter()
    append.SetMergePoints(merge_points)
    append.SetOutputPointsPrecision(append.DOUBLE_PRECISION)
    for leaf in leaves(data):
        bare = leaf.NewInstance()
        bare.CopyStructure(leaf)
        append.AddInputData(bare)
    append.Update()
    return append.GetOutput()


def points(data: Any) -> Any:
    parts = [leaf if leaf.IsA("vtkPointSet") else joined(leaf) for leaf in leaves(data)]
    return np.concatenate([vtk_to_numpy(part.GetPoints().GetData()) for part in parts])


def point_array(name: str, data: Any, array: str) -> Any:
    found = [leaf.GetPointData().GetArray(array) for leaf in leaves(data)]
    if any(part is None for part in found):
        raise ValueError(f'{name}: the numeric point array "{array}" is missing.')
    return np.concatenate([vtk_to_numpy(part) for part in found])


def normals(data: Any) -> Any:
    found = [leaf.GetPointData().GetNormals() for leaf in leaves(data)]
    if any(part is None for part in found):
        return None
    vectors = np.concatenate([vtk_to_numpy(part) for part in found]).astype(np.float64)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.nan_to_num(vectors / np.where(lengths > 0, lengths, 1))


def _dimensions(grid: Any) -> dict[int, int]:
    """Of each type of cell that an unstructured grid has."""
    cell, dimensions = vtkGenericCell(), {}
    for kind in vtk_to_numpy(grid.GetDistinctCellTypesArray()).tolist():
        cell.SetCellType(kind)
        dimensions[kind] = cell.GetCellDimension()
    return dimensions


def cell_dimension(data: Any) -> int:
    """The highest."""
    highest = 0
    for leaf in leaves(data):
        if leaf.IsA("vtkPolyData"):
            has_faces = leaf.GetNumberOfPolys() + leaf.GetNumberOfStrips() > 0
            highest = max(highest, 2 if has_faces else min(leaf.GetNumberOfLines(), 1))
        elif leaf.IsA("vtkUnstructuredGrid") and leaf.GetNumberOfCells():
            highest = max(highest, *_dimensions(leaf).values())
        elif leaf.GetNumberOfCells():
            highest = max(highest, leaf.GetCell(0).GetCellDimension())
    return highest


def _mend_concave_quads(faces: Integers, cells: Integers, positions: Reals) -> None:
    """VTK cuts a quad along its shorter diagonal, which may lie outside."""
    firsts = np.flatnonzero((cells[:-1] == cells[1:]) & (np.bincount(cells)[cells[:-1]] == 2))
    one, other = faces[firsts], faces[firsts + 1]
    turns = [np.cross(*np.diff(positions[half], axis=1).swapaxes(0, 1)) for half in (one, other)]
    for k in np.flatnonzero((turns[0] * turns[1]).sum(axis=1) < 0):
        own, far = np.setdiff1d(one[k], other[k]), np.setdiff1d(other[k], one[k])
        if len(own) == len(far) == 1:
            a, b, c = np.roll(one[k], -one[k].tolist().index(own[0]))
            faces[firsts[k] : firsts[k] + 2] = (a, b, far[0]), (a, far[0], c)


def triangles(data: Any) -> tuple[Integers, Integers]:
    """The cells of two dimensions, cut up, and the cell that each triangle comes from."""
    if data.IsA("vtkPolyData") and data.GetNumberOfStrips() == 0:
        if data.GetPolys().IsHomogeneous() in (0, 3):
            faces = vtk_to_numpy(data.GetPolys().GetConnectivityArray()).astype(np.int32)
            return faces.reshape(-1, 3), np.arange(len(faces) // 3, dtype=np.int32)
    grid = joined(data)
    numbers = numpy_to_vtk(np.arange(grid.GetNumberOfCells(), dtype=np.int32), deep=True)
    grid.GetCellData().SetScalars(numbers)
    cutter = vtkDataSetTriangleFilter()
    cutter.SetInputData(grid)
    cutter.Update()
    cut = cutter.GetOutput()
    offsets = vtk_to_numpy(cut.GetCells().GetOffsetsArray())
    kept = np.diff(offsets) == 3
    if not kept.any():
        return np.empty((0, 3), np.int32), np.empty(0, np.int32)
    corners = vtk_to_numpy(cut.GetCells().GetConnectivityArray())
    faces = corners[offsets[:-1][kept, None] + np.arange(3)].astype(np.int32)
    cells = vtk_to_numpy(cut.GetCellData().GetScalars())[kept]
    _mend_concave_quads(faces, cells, points(grid))
    return faces, cells


def _solids(grid: Any) -> Any:
    extract = vtkExtractCellsByType()
    extract.SetInputData(grid)
    for kind, dimension in _dimensions(grid).items():
        if dimension == 3:
            extract.AddCellType(kind)
    extract.Update()
    return extract.GetOutput()


def boundary(data: Any) -> Any:
    """Of the solid cells alone, not of side sets. Where blocks touch, there is none."""
    if not data.IsA("vtkImageData"):
        grid = joined(data, merge_points=True)
        data = _solids(grid) if min(_dimensions(grid).values()) < 3 else grid
    skinner = vtkDataSetSurfaceFilter()
    skinner.SetInputData(data)
    skinner.Update()
    return skinner.GetOutput()
