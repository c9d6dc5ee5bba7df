"""A cloud or a mesh, from whatever holds one."""

from __future__ import annotations

from typing import Any, Protocol, Union

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Integers, Reals, column, in_space, indices, rows


class DataSet(Protocol):
    """Of VTK or PyVista."""

    def IsA(self, name: str, /) -> int: ...


class TriangleMesh(Protocol):
    """As in trimesh."""

    @property
    def vertices(self) -> Any: ...

    @property
    def faces(self) -> Any: ...


Shape = Union[ArrayLike, DataSet, TriangleMesh, tuple[ArrayLike, ArrayLike]]


def is_vtk(data: Any) -> bool:
    return hasattr(data, "GetDataObjectType")


def _split(data: Any) -> tuple[Any, Any]:
    """The vertices, and the faces or None."""
    if hasattr(data, "vertices") and hasattr(data, "faces"):
        return data.vertices, data.faces
    if isinstance(data, (tuple, list)) and len(data) == 2 and np.ndim(data[0]) == 2:
        return data[0], data[1]
    return data, None


def _area_shares(name: str, points: Reals, faces: Integers, cells: Integers) -> Any:
    """A polygon shares its area evenly among its corners, whichever way it is cut."""
    sides = np.diff(in_space(name, points)[faces], axis=1)
    areas = np.bincount(cells, np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2)
    if not areas.sum() > 0:
        raise ValueError(
            f"{name} has no surface cells, so weight_by_area has no area to share. "
            "Turn it off, or give it a surface."
        )
    pairs = np.unique(cells[:, None].astype(np.int64) * len(points) + faces)
    cell, corner = np.divmod(pairs, len(points))
    return np.bincount(corner, areas[cell] / np.bincount(cell)[cell], len(points))


class Cloud:
    """The valid points of an input. `spread` takes results back to all of them."""

    def __init__(
        self,
        name: str,
        data: Shape,
        *,
        weights: ArrayLike | str | None = None,
        by_area: bool = False,
        skip_invalid: bool = False,
        with_faces: bool = True,
    ) -> None:
        self.name = name
        self.faces: Integers | None = None
        self.normals: Reals | None = None
        self._cells: Integers | None = None
        if is_vtk(data):
            given, weights = self._read_vtk(data, weights, with_faces or by_area)
        else:
            given = self._read_arrays(data)
        self.is_single = getattr(given, "dtype", None) == np.float32
        self.dimension = self.points.shape[1]
        self.count = count = len(self.points)
        self.weights = None if weights is None else column(f"The weights of {name}", weights, count)

        self.valid: Any = None  # A mask, unless all are.
        if not np.isfinite(self.points).all():
            valid = np.isfinite(self.points).all(axis=1)
            if not skip_invalid:
                raise ValueError(
                    f"{name}: {count - valid.sum()} of {count} points are not finite (the first is "
                    f"point {valid.argmin()}). Turn on skip_invalid_points to leave them out."
                )
            self.keep(valid)
        if by_area:
            faces = np.empty((0, 3), np.int32) if self.faces is None else self.faces
            cells = np.arange(len(faces), dtype=np.int32) if self._cells is None else self._cells
            shares = _area_shares(name, self.points, faces, cells)
            self.weights = shares if self.weights is None else shares * self.weights

    def _read_vtk(self, data: Any, weights: Any, with_faces: bool) -> tuple[Any, Any]:
        from . import _vtk

        _vtk.require_plain(self.name, data)
        given = _vtk.points(data)
        self.points = rows(self.name, given)
        self.cell_dimension = _vtk.cell_dimension(data)
        if with_faces:
            self.normals = _vtk.normals(data)
        if with_faces and self.cell_dimension == 2:
            self.faces, self._cells = _vtk.triangles(data)
        named = isinstance(weights, str)
        return given, _vtk.point_array(self.name, data, weights) if named else weights

    def _read_arrays(self, data: Any) -> Any:
        given, faces = _split(data)
        self.points = rows(self.name, given)
        self.cell_dimension = 0
        if faces is not None and np.size(faces):
            self.faces = indices(f"The faces of {self.name}", faces, len(self.points))
            self.cell_dimension = 2
            if self.faces.shape[1:] != (3,):
                raise ValueError(
                    f"The faces of {self.name} must be triangles, of the shape (m, 3), but have "
                    f"{self.faces.shape}. Triangulate them, or give the PyVista mesh itself."
                )
        return given

    def keep(self, kept: Any) -> None:
        """Of all the input's points, by a mask, among those that are left."""
        among = kept if self.valid is None else kept[self.valid]
        self.valid = kept
        self.points = self.points[among]
        self.weights = None if self.weights is None else self.weights[among]
        self.normals = None if self.normals is None else self.normals[among]
        if self.faces is not None:
            whole = among[self.faces].all(axis=1)
            self.faces = (np.cumsum(among, dtype=np.int32) - 1)[self.faces[whole]]
            self._cells = None if self._cells is None else self._cells[whole]

    def in_space(self) -> Cloud:
        self.points = in_space(self.name, self.points)
        return self

    def packed(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "points": self.points,
            "weights": self.weights,
            "faces": self.faces,
            "normals": self.normals,
            "single": self.is_single and self.points.shape[1] <= 3,
        }

    def picked(self, values: Any) -> Any:
        """Of values for all the input's points, those of the valid ones."""
        return values if self.valid is None else values[self.valid]

    def ids(self, numbers: Integers) -> Integers:
        """The input's own numbers of some valid points."""
        return numbers if self.valid is None else np.flatnonzero(self.valid)[numbers]

    def spread(self, values: Any) -> Any:
        """An invalid point gets NaN, or -1 among integers."""
        if self.valid is None or values is None:
            return values
        blank = np.nan if values.dtype.kind == "f" else -1
        everywhere = np.full((len(self.valid), *values.shape[1:]), blank, values.dtype)
        everywhere[self.valid] = values
        return everywhere


def boundary_of(name: str, data: Shape) -> Cloud | None:
    """That of a volume mesh; else None."""
    if not is_vtk(data):
        return None
    from . import _vtk

    _vtk.require_plain(name, data)
    if _vtk.cell_dimension(data) < 3:
        return None
    skin = Cloud(name, _vtk.boundary(data))
    skin.normals = None
    return skin


def members(shapes: Any) -> dict[str, Any]:
    """The shapes of a list, a dictionary or a PyVista MultiBlock, by name."""
    if is_vtk(shapes) and shapes.IsA("vtkMultiBlockDataSet"):
        blocks = range(shapes.GetNumberOfBlocks())
        names = [shapes.GetMetaData(k).Get(shapes.NAME()) or f"Input {k}" for k in blocks]
        items = [shapes.GetBlock(k) for k in blocks]
    elif hasattr(shapes, "items"):
        names, items = list(map(str, shapes)), list(shapes.values())
    elif hasattr(shapes, "__iter__") and not is_vtk(shapes) and not isinstance(shapes, str):
        items = list(shapes)
        names = [f"Input {k}" for k in range(len(items))]
    else:
        raise ValueError(f"Give a list or a dictionary of members, not a {type(shapes).__name__}.")
    if not items:
        raise ValueError("Input is empty: it has no members.")
    distinct = len(set(names)) == len(names)
    return {(names[k] if distinct else f"{names[k]} {k}"): item for k, item in enumerate(items)}
