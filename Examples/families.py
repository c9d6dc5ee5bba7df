"""Families of deformed shapes with known correspondences: python families.py FOLDER [COUNT]

A shape is a sphere with knobs, or the cap of one. Each family moves the knobs and bends the whole,
and each member does so again, less. Every mesh has vertices, a pose and a size of its own.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
KNOBS = np.array([[8, 3, 6], [-7, 5, 6], [-4, -7, 7], [5, -6, 6], [1, 9, 3], [0, 0, 10]], float)


@dataclass
class Shape:
    name: str
    family: str
    vertices: Array
    faces: NDArray[np.int64]
    landmarks: Array  # The tips of its knobs.
    turn: Array  # The rotation or reflection that it was given.


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def globe(rings: int, closed: bool, phase: float) -> tuple[Array, NDArray[np.int64]]:
    """Directions and triangles of a sphere, or of its upper part."""
    around = 2 * rings if closed else 3 * rings
    polar, angle = np.meshgrid(
        np.linspace(0, np.pi if closed else 1.7, rings),
        phase + 2 * np.pi * np.arange(around) / around,
        indexing="ij",
    )
    directions = np.stack(
        [np.sin(polar) * np.cos(angle), np.sin(polar) * np.sin(angle), np.cos(polar)], -1
    )
    ids = np.arange(rings * around).reshape(rings, around)
    a, b, c, d = ids[:-1], ids[1:], np.roll(ids[1:], -1, 1), np.roll(ids[:-1], -1, 1)
    faces = np.concatenate([np.stack([a, b, c], -1), np.stack([a, c, d], -1)])
    return directions.reshape(-1, 3), faces.reshape(-1, 3)


def grow(directions: Array, genes: Array, relief: float) -> Array:
    """`genes` has a row for each knob: its shift, its change of height, and a bend of the whole."""
    tips = unit(unit(KNOBS) + 0.12 * genes[:, :3])
    heights = relief * np.array([0.5, 0.35, 0.45, 0.25, 0.2, -0.3]) * np.exp(0.3 * genes[:, 3])
    x = directions * (1 + np.exp(14 * (directions @ tips.T - 1)) @ heights)[:, None]
    return (x + 0.05 * np.hstack([x, x * np.roll(x, 1, 1)]) @ genes[:, 4:]) * [1.2, 1, 0.8]


def collection(
    count: int,
    families: int = 4,
    seed: int = 0,
    closed: bool = False,
    relief: float = 1.0,
    spread: float = 0.6,
) -> list[Shape]:
    """With a low relief, the shapes are nearly symmetric ellipsoids. From a spread of about 1,
    a family may look more like the others when it is flipped."""
    random = np.random.default_rng(seed)
    ancestors = random.normal(size=(families, len(KNOBS), 7))
    shapes = []
    for k in range(count):
        genes = spread * (ancestors[k % families] + 0.3 * random.normal(size=(len(KNOBS), 7)))
        directions, faces = globe(int(random.integers(24, 32)), closed, random.random())
        tips = unit(unit(KNOBS) + 0.12 * genes[:, :3])
        q, r = np.linalg.qr(random.normal(size=(3, 3)))
        turn = q * np.sign(np.diag(r))
        size, shift = np.exp(random.normal()), 3 * random.normal(size=3)
        vertices, landmarks = (
            size * grow(d, genes, relief) @ turn.T + shift for d in (directions, tips)
        )
        faces = faces if np.linalg.det(turn) > 0 else faces[:, ::-1]
        shapes.append(
            Shape(f"shape{k:04}", f"family {k % families}", vertices, faces, landmarks, turn)
        )
    return shapes


def write_off(path: Path, vertices: Array, faces: NDArray[np.int64]) -> None:
    lines = ["OFF", f"{len(vertices)} {len(faces)} 0"]
    lines += [f"{x!r} {y!r} {z!r}" for x, y, z in vertices.tolist()]
    lines += [f"3 {a} {b} {c}" for a, b, c in faces.tolist()]
    path.write_text("\n".join(lines) + "\n")


def save(shapes: list[Shape], folder: Path) -> None:
    """Writes the meshes, labels.csv and landmarks.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    labels, landmarks = ["name,family"], ["name,landmark,x,y,z"]
    for shape in shapes:
        write_off(folder / f"{shape.name}.off", shape.vertices, shape.faces)
        labels.append(f"{shape.name},{shape.family}")
        landmarks += [
            f"{shape.name},{k},{x},{y},{z}" for k, (x, y, z) in enumerate(shape.landmarks, 1)
        ]
    (folder / "labels.csv").write_text("\n".join(labels) + "\n")
    (folder / "landmarks.csv").write_text("\n".join(landmarks) + "\n")


if __name__ == "__main__":
    save(collection(int(sys.argv[2]) if len(sys.argv) > 2 else 24), Path(sys.argv[1]))
