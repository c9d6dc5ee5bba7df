"""Reads generated specimens as a user would: from a folder with labels and landmarks."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import families
import numpy as np
from gallery import Proxy
from paraview import simple
from samples.solids import Array, vertices
from samples.specimens import Specimen
from vtkmodules.util.numpy_support import vtk_to_numpy


@contextmanager
def matched(specimens: list[Specimen]) -> Iterator[tuple[Proxy, str]]:
    """Match Shapes, whose groups are the label `family`, and the file of landmarks."""
    shapes = []
    for k, (group, surface, landmarks) in enumerate(specimens):
        faces = vtk_to_numpy(surface.GetPolys().GetConnectivityArray()).reshape(-1, 3)
        points = vertices(surface).astype(float)
        shapes.append(
            families.Shape(f"shape{k:04}", group, points, faces, landmarks.astype(float), np.eye(3))
        )
    with tempfile.TemporaryDirectory() as folder:
        families.save(shapes, Path(folder))
        reader = simple.ShapeCollectionReader(Directory=folder, LabelsFile=f"{folder}/labels.csv")
        yield simple.MatchShapes(Input=reader, AllowReflection=0), f"{folder}/landmarks.csv"


def frame(up: Array, right: Array) -> Array:
    """Rows of unit length: to the right, upward, and toward a viewer."""
    axes = np.array([np.cross(up, np.cross(right, up)), up, np.cross(right, up)])
    return axes / np.linalg.norm(axes, axis=1)[:, None]
