"""Generated thigh bones, in millimetres. z is up, the head points along x, and the front is -y."""

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPolyData

from .solids import Array, blend, ellipsoid, meet, mesh, rod, vertices
from .specimens import Specimen, scanned

GROUPS = {"typical": 131, "varus": 117}  # The mean angle between neck and shaft, in degrees.


def femur(neck: float = 128, girth: float = 1, bow: float = 5, cell: float = 3) -> vtkPolyData:
    """`neck` is its angle with the shaft, and `bow` the shaft's sideways bend at its middle."""
    base = np.array([2, 0, 352])
    head = base + 54 * np.array([np.sin(np.radians(neck)), -0.15, -np.cos(np.radians(neck))])

    def bone(x: Array, y: Array, z: Array) -> Array:
        at = (x, y, z)
        knee, hip = np.exp(-np.maximum(z - 35, 0) / 38), np.exp(-np.abs(z - 345) / 40)
        wide, deep = 13 * girth + 17 * knee + 5 * hip, 13 * girth + 6 * knee + 3 * hip
        shaft = (np.hypot(x / wide, y / deep) - 1) * deep
        upper = [
            meet(shaft, np.abs(z - 195) - 175, 10),
            rod(at, base, head, (17 * girth, 12.5 * girth)),
            ellipsoid(at, (-13, 2, 367), (17, 18, 25)),  # The greater trochanter, and its tip.
            ellipsoid(at, (-6, 8, 385), (9, 10, 13)),
            ellipsoid(at, (19, 11, 326), (10, 8, 11)),  # The lesser trochanter.
        ]
        condyles = [
            ellipsoid(at, (23, 7, 20), (17, 31, 25)),
            ellipsoid(at, (-22, 5, 23), (17, 31, 23)),
            ellipsoid(at, (34, 6, 34), (9, 13, 14)),
            ellipsoid(at, (-32, 6, 33), (8, 12, 12)),
        ]
        body = blend([blend(upper, 9), blend(condyles, 6)], 10)
        return blend([body, ellipsoid(at, head, (23, 23, 23))], 4)

    surface = mesh(bone, (-50, -40, -12), (84, 46, 426), cell)
    points = vertices(surface)
    points[:, :2] -= np.outer(np.sin(np.pi * np.clip(points[:, 2] / 360, 0, 1)) ** 2, (bow, 6))
    return surface


def collection(count: int) -> list[Specimen]:
    """Two groups that differ in the neck alone. In both, girth, bow and size vary."""
    random, result = np.random.default_rng(2), []
    # The traits are uncorrelated in the sample, so each makes a mode of its own.
    groups = np.arange(count) % 2
    draws = np.column_stack([np.ones(count), groups, random.normal(size=(count, 4))])
    traits = np.linalg.qr(draws)[0][:, 2:] * np.sqrt(count)
    for k, (neck, girth, bow, size) in enumerate(traits.tolist()):
        group, angle = list(GROUPS.items())[groups[k]]
        surface = femur(angle + 2 * neck, 1 + 0.09 * girth, 4 + 5 * bow, 4)
        vertices(surface)[:] *= 1 + 0.05 * size
        marks = np.array([[70, -10, 410], [-35, 0, 375], [23, 7, -10], [-22, 5, -5]])
        result.append(scanned(group, surface, marks * (1 + 0.05 * size), k))
    return result
