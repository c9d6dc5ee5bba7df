"""Draws the density pictures in this folder, in which dark is dense."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE = 200
Y, X = (np.mgrid[SIDE - 1 : -1 : -1, :SIDE] + 0.5) / SIDE


def disc(x: float, y: float, radius: float) -> NDArray[np.float64]:
    """1 inside and 0 outside, with an edge one pixel wide."""
    return np.clip((radius - np.hypot(X - x, Y - y)) * SIDE + 0.5, 0, 1)


PICTURES = {
    "disc": disc(0.24, 0.24, 0.17),
    "crescent": disc(0.63, 0.62, 0.31) * (1 - disc(0.52, 0.51, 0.27)),
    "islands": disc(0.2, 0.8, 0.09) + disc(0.72, 0.74, 0.17) + disc(0.82, 0.2, 0.11),
}

if __name__ == "__main__":
    for name, ink in PICTURES.items():
        image = Image.fromarray(np.round(255 * (1 - ink)).astype(np.uint8))
        image.save(Path(__file__).with_name(f"{name}.png"), optimize=True)
