"""A member of a collection of shapes, as a scanner leaves it: in a pose of its own."""

from typing import NamedTuple

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkMultiBlockDataSet, vtkPolyData

from .solids import Array, rotation, vertices


class Specimen(NamedTuple):
    group: str
    surface: vtkPolyData
    landmarks: Array


def scanned(group: str, surface: vtkPolyData, marks: Array, seed: int) -> Specimen:
    """Each landmark is the vertex that is nearest to its mark."""
    random, points = np.random.default_rng(seed), vertices(surface)
    nearest = np.linalg.norm(points - marks[:, None], axis=2).argmin(1)
    turn = rotation(random.normal(size=3), random.uniform(0, 360))
    points[:] = points @ turn.T + random.normal(0, 20, 3)
    return Specimen(group, surface, points[nearest])


def blocks(specimens: list[Specimen]) -> vtkMultiBlockDataSet:
    result = vtkMultiBlockDataSet()
    for number, specimen in enumerate(specimens):
        result.SetBlock(number, specimen.surface)
    return result
