"""A machined bearing bracket and a scan of a faulty one, in millimetres."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkFiltersCore import vtkCleanPolyData

from .solids import Array, gradient, join, meet, mesh, rotation, vertices

EDGE = 1.2  # The radius to which all edges are broken.
BOSS = (44.0, -20.0)
BOSS_ERROR = 0.5  # Along x.
DENT, DENT_DEPTH, DENT_WIDTH = (1.0, 12.0, 70.0), 0.6, 5.0
WARP = 0.6  # The lift of the corner at low x and y.
NOISE = 0.02
TURN, SHIFT = rotation((0.5, -0.3, 1), 75), (8, 6, 26)  # The scanner's frame.


def bracket(x: Array, y: Array, z: Array, boss_error: float = 0) -> Array:
    def hole(at_x: float, at_y: float, radius: float) -> Array:
        return np.hypot(x - at_x, y - at_y) - radius

    base = meet(meet(np.abs(x) - 62, np.abs(y) - 38, 10), np.abs(z - 5) - 5, EDGE)
    axis = np.hypot(x, z - 46)
    flanks = np.maximum(0.94 * np.abs(x) + 0.34 * (z - 46) - 19, np.abs(z - 28) - 24)
    wall = meet(flanks, np.abs(y - 22) - 6, EDGE)
    housing = meet(axis - 24, np.abs(y - 18) - 16, EDGE)
    slope = np.maximum(0.62 * (-y - 25) + 0.78 * (z - 8), np.maximum(y - 20, 4 - z))
    rib = meet(np.abs(x) - 4, meet(slope, z - 26, 3), EDGE)
    boss_x = BOSS[0] + boss_error
    boss = meet(hole(boss_x, BOSS[1], 11), np.abs(z - 12) - 9, EDGE)
    body = join(join(join(wall, housing, 2), rib, 2), base, 3)
    body = join(body, boss, 2.5)

    slot = np.hypot(x + 46, np.maximum(np.abs(y + 14) - 9, 0)) - 5
    pocket = meet(meet(np.abs(x + 22) - 9, np.abs(y + 13) - 16, 5), 5 - z, EDGE)
    mirrored = np.hypot(np.abs(x) - 48, y - 23)
    bolts = join(mirrored - 4.5, meet(mirrored - 8, 6 - z, EDGE), EDGE)
    bore = join(axis - 13, meet(axis - 17, y - 9, EDGE), EDGE)
    cuts = np.minimum(np.minimum(slot, hole(boss_x, BOSS[1], 5)), np.minimum(bolts, pocket))
    return meet(body, -np.minimum(cuts, bore), EDGE)


def set_normals(surface: vtkPolyData, directions: Array) -> None:
    normals = numpy_to_vtk(directions / np.linalg.norm(directions, axis=1)[:, None], deep=True)
    normals.SetName("Normals")
    surface.GetPointData().SetNormals(normals)


def model() -> vtkPolyData:
    surface = mesh(bracket, (-64.1, -40.1, -2.1), (64, 40, 72), 0.8)
    set_normals(surface, gradient(bracket, vertices(surface), 0.1))
    return surface


def scan() -> vtkPolyData:
    """Warped, dented, with its boss out of place, noisy, with no underside, and in another pose."""

    def made(x: Array, y: Array, z: Array) -> Array:
        return bracket(x, y, z, BOSS_ERROR)

    surface = mesh(made, (-64.33, -40.27, -2.21), (64, 40, 72), 0.8)
    points = vertices(surface)
    faces = vtk_to_numpy(surface.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    seen = faces[(points[faces, 2] > 0.5).all(1)]
    surface.GetPolys().SetData(3, numpy_to_vtkIdTypeArray(seen.ravel().astype(np.int64), deep=True))

    dent = DENT_DEPTH * np.exp(-((points - DENT) ** 2).sum(1) / DENT_WIDTH**2)
    random, outward = np.random.default_rng(0), gradient(made, points, 0.1)
    points += outward * (random.normal(0, NOISE, len(points)) - dent)[:, None]
    corner = np.maximum((-points[:, 0] - 0.8 * points[:, 1] - 30) / 58, 0)
    points[:, 2] += WARP * corner**2
    points[:] = points @ TURN.T + SHIFT
    set_normals(surface, random.normal(outward, NOISE).astype(np.float32) @ TURN.T)

    used = vtkCleanPolyData()
    used.SetInputData(surface)
    used.PointMergingOff()
    used.Update()
    return used.GetOutput()
