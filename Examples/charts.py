"""Small charts of a filter's numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from legends import Color, signed
from PIL import Image
from sheets import FAINT, INK, blank, font


class Axis(NamedTuple):
    label: str
    ticks: Sequence[float]  # The first and the last are its ends.


def chart(
    size: tuple[int, int], x: Axis, y: Axis, curves: dict[Color, list[tuple[float, float]]]
) -> Image.Image:
    picture, draw = blank(2 * size[0], 2 * size[1])

    def pixel(u: float, v: float) -> tuple[float, float]:
        return (
            float(np.interp(u, (x.ticks[0], x.ticks[-1]), (90, picture.width - 30))),
            float(np.interp(v, (y.ticks[0], y.ticks[-1]), (picture.height - 90, 56))),
        )

    for v in y.ticks:
        start, end = pixel(x.ticks[0], v), pixel(x.ticks[-1], v)
        draw.line((*start, *end), "#d9dde3", 2)
        draw.text((start[0] - 14, start[1]), signed(v, "g"), FAINT, font(26), "rm")
    for u in x.ticks:
        left, base = pixel(u, y.ticks[0])
        draw.text((left, base + 12), signed(u, "g"), FAINT, font(26), "ma")
    draw.text((90, 4), y.label, INK, font(28))
    draw.text((picture.width / 2 + 30, picture.height - 8), x.label, INK, font(28), "md")
    for color, points in curves.items():
        draw.line([pixel(*point) for point in points], color, 6, "curve")
    return picture.reduce(2)
