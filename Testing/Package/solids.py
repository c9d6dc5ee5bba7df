"""Meshes with known measures."""

import numpy as np


def torus(around=40, across=20, bump=0.0):
    """Of radii 1 and 0.4, with three unlike swellings, so that it has no symmetry."""
    u, v = np.meshgrid(
        np.linspace(0, 2 * np.pi, around, endpoint=False),
        np.linspace(0, 2 * np.pi, across, endpoint=False),
        indexing="ij",
    )
    tube = 0.4 + sum(
        height * np.exp(4 * (np.cos(u - at) - 1) + 2 * (np.cos(v - side) - 1))
        for height, at, side in ((0.3 + bump, 0, 1), (0.2, 1.5, 0), (0.25, 4, 4.5))
    )
    ring = 1 + tube * np.cos(v)
    vertices = np.stack([1.3 * ring * np.cos(u), ring * np.sin(u), tube * np.sin(v)], -1)
    a = np.arange(around * across).reshape(around, across)
    b, d = np.roll(a, -1, 0), np.roll(a, -1, 1)
    c = np.roll(b, -1, 1)
    faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    return vertices.reshape(-1, 3), faces


def cube():
    """From -1 to 1, wound outward."""
    vertices = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
    quads = np.array(
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    )
    return vertices, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def cube_distance(points):
    beyond = np.abs(points) - 1
    return np.linalg.norm(np.maximum(beyond, 0), axis=1) + np.minimum(beyond.max(1), 0)


def pose(rng):
    matrix = np.eye(4)
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    matrix[:3] = np.column_stack([turn * np.linalg.det(turn), rng.normal(size=3)])
    return matrix


def moved(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def gaussian(shape, center, width):
    places = np.indices(shape).T
    return np.exp(-((places - center) ** 2).sum(-1).T / (2 * width**2))
