"""Generated lower molars, in millimetres, with the crown up along z."""

import numpy as np

from .solids import Array, blend, ellipsoid, mesh, rod, vertices
from .specimens import Specimen, scanned

# The height of the cusps, the length of the roots, and half the gap between their tips.
GROUPS = {"blunt": (1.8, 11, 3.2), "sharp": (3.8, 12.5, 2.2), "splayed": (2.6, 9.5, 5.2)}
CUSPS = np.array(
    [[-3.1, -2.2, 0.8], [-2.9, 2.3, 1.15], [0.7, -2.6, 0.75], [2.2, 2.2, 1], [3.9, -1, 0.6]]
)


def molar(group: str, seed: int) -> Specimen:
    random = np.random.default_rng(seed)
    height, length, spread = (random.normal(1, 0.05, 3) * GROUPS[group]).tolist()
    cusps = CUSPS * random.normal(1, 0.05, CUSPS.shape) * (1, 1, height)
    tips = np.array([[-spread, 0, -length], [1.1 * spread, 0, -0.88 * length]])

    def tooth(x: Array, y: Array, z: Array) -> Array:
        at, flat = (x, y, z), (x, 0.6 * y, z)
        crown = blend([ellipsoid(at, (a, b, 1.8), (2.6, 2.5, 1.4 + c)) for a, b, c in cusps], 0.5)
        roots = [rod(flat, (np.sign(tip[0]) * 2.2, 0, -1), tip, (2.3, 0.8)) for tip in tips]
        return blend([blend([crown, ellipsoid(at, (0, 0, 0.8), (5.6, 4.8, 3))], 0.8), *roots], 0.9)

    surface = mesh(tooth, (-9, -7, -16), (9, 7, 10), 0.4)
    for points in (vertices(surface), tips):
        points[:, 0] += 0.016 * np.minimum(points[:, 2], 0) ** 2  # The roots curve backward.
    marks = np.vstack([cusps + (0, 0, 4), tips - (0, 0, 1)])
    return scanned(group, surface, marks, seed)


def collection(count: int) -> list[Specimen]:
    return [molar(list(GROUPS)[k * len(GROUPS) // count], k) for k in range(count)]
