"""Solids as signed distances, which are negative inside, and their triangle meshes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPolyData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

Array = NDArray[Any]
Solid = Callable[[Array, Array, Array], Array]
Place = Sequence[float] | Array


def join(a: Array, b: Array, fillet: float) -> Array:
    """The union, with a fillet of this radius."""
    inner = np.sqrt(np.maximum(fillet - a, 0) ** 2 + np.maximum(fillet - b, 0) ** 2)
    return np.maximum(fillet, np.minimum(a, b)) - inner


def meet(a: Array, b: Array, radius: float) -> Array:
    """The intersection, with its edges rounded."""
    return -join(-a, -b, radius)


def blend(parts: Sequence[Array], width: float) -> Array:
    """The union, with no creases."""
    result = parts[0]
    for part in parts[1:]:
        overlap = np.maximum(width - np.abs(result - part), 0)
        result = np.minimum(result, part) - overlap**2 / (4 * width)
    return result


def ellipsoid(at: Sequence[Array], center: Place, radii: Place) -> Array:
    u, v, w = (((x - float(c)) / float(r)) ** 2 for x, c, r in zip(at, center, radii, strict=True))
    return (np.sqrt(u + v + w) - 1) * float(np.min(radii))


def rod(at: Sequence[Array], start: Place, end: Place, radii: tuple[float, float]) -> Array:
    """A cone with round ends."""
    x, y, z = (each - float(c) for each, c in zip(at, start, strict=True))
    a, b, c = np.subtract(end, start).tolist()
    t = np.clip((x * a + y * b + z * c) / (a * a + b * b + c * c), 0, 1)
    axis = np.sqrt((x - t * a) ** 2 + (y - t * b) ** 2 + (z - t * c) ** 2)
    return axis - radii[0] - t * (radii[1] - radii[0])


def vertices(surface: vtkPolyData) -> Array:
    """A view: writing to it moves the mesh."""
    return vtk_to_numpy(surface.GetPoints().GetData())


def gradient(solid: Solid, points: Array, step: float) -> Array:
    slopes = [solid(*(points + d).T) - solid(*(points - d).T) for d in step * np.eye(3)]
    return np.stack(slopes, axis=1) / (2 * step)


def mesh(solid: Solid, low: Place, high: Place, cell: float) -> vtkPolyData:
    """The surface within a box, with its vertices moved onto the solid."""
    x, y, z = (np.arange(a, b, cell, dtype=np.float32) for a, b in zip(low, high, strict=True))
    grid = vtkImageData()
    grid.SetDimensions(len(x), len(y), len(z))
    grid.SetOrigin(*low)
    grid.SetSpacing(cell, cell, cell)
    values = -solid(x, y[:, None], z[:, None, None])
    grid.GetPointData().SetScalars(numpy_to_vtk(values.ravel(), deep=True))
    contour = vtkFlyingEdges3D()
    contour.SetInputData(grid)
    contour.SetValue(0, 0)
    contour.ComputeNormalsOff()
    contour.ComputeScalarsOff()
    contour.Update()
    points = vertices(contour.GetOutput())
    slope = gradient(solid, points, cell / 50)
    points -= slope * (solid(*points.T) / np.maximum((slope**2).sum(1), 0.25))[:, None]
    return contour.GetOutput()


def rotation(axis: Place, degrees: float) -> Array:
    cross = np.cross(np.eye(3), np.divide(axis, np.linalg.norm(axis)))
    angle = np.radians(degrees)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
