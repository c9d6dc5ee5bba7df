"""The benchmarks' clouds. All are about one unit across, so one blur suits them all."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from ours import Array

Pair = tuple[Array, Array]


def directions(count: int, seed: int) -> Array:
    points = np.random.default_rng(seed).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def apart(count: int) -> Pair:
    """A sphere and an ellipsoid, most of whose points lie far from the other surface."""
    ellipsoid = directions(count, 1) * [0.35, 0.25, 0.15] + [0.6, 0.55, 0.5]
    return 0.4 + 0.3 * directions(count, 0), ellipsoid


def overlapping(count: int) -> Pair:
    """Two samples of one sphere."""
    return 0.4 + 0.3 * directions(count, 0), 0.4 + 0.3 * directions(count, 1)


def clusters(count: int, dimension: int = 3) -> Pair:
    """Two far clusters, with 1% of the mass to carry from one to the other."""

    def sample(share: float, seed: int) -> Array:
        points = 0.5 + 0.03 * np.random.default_rng(seed).normal(size=(count, dimension))
        points[:, 0] += np.where(np.arange(count) < round(share * count), -0.3, 0.3)
        return points

    return sample(0.5, 0), sample(0.51, 1)


def tutorial(count: int) -> Pair:
    """A disc and a crescent in the unit square, like the two pictures of Feydy's tutorial."""
    x, y = np.random.default_rng(0).random((2, 40 * count, 2))

    def inside(points: Array, centre: tuple[float, float], radius: float) -> np.ndarray:
        return np.linalg.norm(points - centre, axis=1) < radius

    crescent = inside(y, (0.62, 0.6), 0.3) & ~inside(y, (0.5, 0.5), 0.27)
    return x[inside(x, (0.25, 0.25), 0.17)][:count], y[crescent][:count]


def scan(name: str) -> Array:
    from plyfile import PlyData

    vertices = PlyData.read(Path(os.environ["MONGEKIT_EXTERNAL_DATA"], "scans", name))["vertex"]
    return np.stack([vertices[axis] for axis in "xyz"], 1).astype(float)


def scans(*names: str) -> Callable[[int], Pair]:
    """Two real scans, whole, in units of the second one's size."""

    def load(_: int) -> Pair:
        x, y = map(scan, names)
        size = 2 * np.sqrt(y.var(0).sum())
        return x / size, y / size

    return load


GENERATED: dict[str, Callable[[int], Pair]] = {
    "apart": apart,
    "overlapping": overlapping,
    "clusters": clusters,
}
SCANS = {
    "bunny": scans("bunny/bun045.ply", "bunny/bun000.ply"),
    "lidar": scans("lidar/source.ply", "lidar/target.ply"),
}
