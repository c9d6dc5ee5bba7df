"""Writes arrays and results to VTK's data sets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints, vtkStringArray
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData, vtkUnstructuredGrid
from vtkmodules.vtkFiltersCore import vtkAppendFilter

from .._arrays import in_space
from .._vtk import leaves


class Like(NamedTuple):
    """An output of the type of an input. A grid whose points move becomes unstructured."""

    port: int = 0
    moves: bool = True


def new_output(kind: Like | type, data: list[Any]) -> Any:
    if not isinstance(kind, Like):
        return kind()
    given = data[kind.port]
    if given is None:
        return vtkPolyData()
    return (
        vtkUnstructuredGrid() if kind.moves and hasattr(given, "GetExtent") else given.NewInstance()
    )


def new_array(name: str, values: Any) -> Any:
    values = np.atleast_1d(values)
    if values.dtype.kind in "OU":
        array = vtkStringArray()
        for text in values:
            array.InsertNextValue(str(text))
    else:
        array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
    array.SetName(name)
    return array


def new_cells(offsets: Any, corners: Any) -> Any:
    cells = vtkCellArray()
    cells.SetData(*(new_array("", np.asarray(ids, np.int64)) for ids in (offsets, corners)))
    return cells


def even_cells(corners: Any) -> Any:
    """A cell for each row."""
    return new_cells(np.arange(len(corners) + 1) * corners.shape[1], corners.ravel())


def point_arrays(data: Any) -> dict[str, Any]:
    """Those that all leaves have."""
    found: dict[str, list[Any]] = {}
    for leaf in leaves(data):
        for k in range(leaf.GetPointData().GetNumberOfArrays()):
            array = leaf.GetPointData().GetAbstractArray(k)
            values = (
                vtk_to_numpy(array)
                if array.IsNumeric()
                else np.array([array.GetValue(i) for i in range(leaf.GetNumberOfPoints())], object)
            )
            found.setdefault(array.GetName(), []).append(values)
    count = len(leaves(data))
    whole = {name: parts for name, parts in found.items() if name and len(parts) == count}
    return {name: np.concatenate(parts) for name, parts in whole.items() if name != "vtkGhostType"}


def unstructured(data: Any) -> Any:
    """All the leaves in one grid, with their arrays."""
    append = vtkAppendFilter()
    for leaf in leaves(data):
        append.AddInputData(leaf)
    append.Update()
    return append.GetOutput()


def copy(data: Any, output: Any, moves: bool = True) -> None:
    """Points with no cells get vertices, so that they can be seen."""
    if data.IsA("vtkCompositeDataSet"):
        output.CopyStructure(data)
        blocks = data.NewIterator()
        blocks.InitTraversal()
        while not blocks.IsDoneWithTraversal():
            leaf = new_output(Like(0, moves), [blocks.GetCurrentDataObject()])
            copy(blocks.GetCurrentDataObject(), leaf)
            output.SetDataSet(blocks, leaf)
            blocks.GoToNextItem()
        return
    if data.GetClassName() != output.GetClassName():
        data = unstructured(data) if leaves(data) else output.NewInstance()
    output.ShallowCopy(data)
    if output.IsA("vtkPolyData") and output.GetNumberOfCells() == 0:
        output.SetVerts(even_cells(np.arange(output.GetNumberOfPoints())[:, None]))


def _parts(output: Any, values: Any) -> Any:
    ends = np.cumsum([leaf.GetNumberOfPoints() for leaf in leaves(output)])
    return zip(leaves(output), np.split(values, ends[:-1]))


def _new_points(positions: Any) -> Any:
    points = vtkPoints()
    points.SetData(new_array("Points", in_space("Points", positions[:, :3])))
    return points


def move(output: Any, positions: Any, normals: Any = None) -> None:
    """Normals that are not given anew no longer count as such."""
    for leaf, own in _parts(output, positions):
        leaf.SetPoints(_new_points(own))
        leaf.GetCellData().SetActiveNormals(None)
        if normals is None:
            leaf.GetPointData().SetActiveNormals(None)
    for leaf, own in () if normals is None else _parts(output, normals):
        leaf.GetPointData().SetNormals(new_array(leaf.GetPointData().GetNormals().GetName(), own))


def cloud(output: Any, positions: Any, lines: Any = None) -> None:
    output.Initialize()
    output.SetPoints(_new_points(positions))
    if lines is None:
        output.SetVerts(even_cells(np.arange(len(positions))[:, None]))
    else:
        output.SetLines(even_cells(lines))


def add(
    output: Any, arrays: Mapping[str, Any], scalars: str = "", vectors: str = "", keep: bool = False
) -> None:
    """Point arrays, of which None is left out. With `keep`, active scalars of its own stay so."""
    for name, values in arrays.items():
        for leaf, own in () if values is None else _parts(output, values):
            points = leaf.GetPointData()
            points.AddArray(new_array(name, own))
            if name == scalars and not (keep and points.GetScalars()):
                points.SetActiveScalars(name)
            if name == vectors and own.shape[1] == 3:
                points.SetActiveVectors(name)


def add_fields(output: Any, values: Mapping[str, Any]) -> None:
    for holder in output, *leaves(output):
        for name, value in values.items():
            holder.GetFieldData().AddArray(new_array(name, value))


def table(output: Any, rows: Sequence[Mapping[str, Any]], **first: Any) -> None:
    output.Initialize()
    for name, values in {**first, **{k: [row[k] for row in rows] for k in rows[0]}}.items():
        output.AddColumn(new_array(name, values))
