"""Color scales, which ParaView and the color bars share, and keys and labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from paraview import simple
from PIL import Image, ImageDraw
from sheets import FAINT, INK, blank, column, font, row, text

Color = tuple[int, int, int]
ORANGE: Color = (240, 130, 40)
BLUE: Color = (40, 110, 200)
IVORY: Color = (238, 232, 215)
PURPLE: Color = (140, 90, 200)
GREEN: Color = (40, 160, 110)


def signed(value: float, form: str = "+.2f") -> str:
    return format(value, form).replace("-", "\N{MINUS SIGN}")


@dataclass(frozen=True)
class Scale:
    label: str
    ticks: Sequence[float]  # The first and the last are its ends.
    colors: str | dict[float, Color] = "Viridis (matplotlib)"  # A preset, or colors at values.

    @cached_property
    def table(self) -> Any:
        """ParaView's color map."""
        table = simple.GetColorTransferFunction(f"Legend{id(self)}")
        table.AutomaticRescaleRangeMode = "Never"
        if isinstance(self.colors, str):
            table.ApplyPreset(self.colors, True)
            table.RescaleTransferFunction(self.ticks[0], self.ticks[-1])
        else:
            table.ColorSpace = "RGB"
            stops = [(value, *np.divide(color, 255)) for value, color in self.colors.items()]
            table.RGBPoints = np.ravel(stops).tolist()
        return table

    def color(self, value: float) -> Color:
        rgb = [0.0] * 3
        self.table.GetClientSideObject().GetColor(value, rgb)
        return round(255 * rgb[0]), round(255 * rgb[1]), round(255 * rgb[2])

    def bar(self, width: int = 300, values: Any = None) -> Image.Image:
        """With `values`, their histogram stands on it, with heights by the root of the count."""
        low, high, margin = self.ticks[0], self.ticks[-1], 20
        top = 0 if values is None else 90
        picture, draw = blank(width + 2 * margin, top + 58)
        heights = np.zeros(width)
        if values is not None:
            counts = np.histogram(np.clip(values, low, high), width // 5, (low, high))[0]
            heights = np.repeat((top - 4) * np.sqrt(counts / counts.max()), 5)
        for k, value in enumerate(np.linspace(low, high, width)):
            color = self.color(value)
            draw.line((margin + k, top, margin + k, top + 12), color)
            if heights[k] and k % 5:
                draw.line((margin + k, top - 3, margin + k, top - 3 - heights[k]), color)
        draw.rectangle((margin - 1, top, margin + width, top + 13), outline=FAINT)
        for tick in self.ticks:
            x = margin - 1 + round((width + 1) * (tick - low) / (high - low))
            draw.line((x, top + 13, x, top + 17), FAINT)
            draw.text((x, top + 19), signed(tick, "g"), FAINT, font(13), "ma")
        draw.text((picture.width / 2, top + 38), self.label, INK, font(14), "ma")
        return picture

    def under(self, picture: Image.Image, width: int = 200) -> Image.Image:
        return column([picture, self.bar(width)], 6)

    def swatches(self) -> Image.Image:
        """The legend of whole numbers."""
        dots = [column([swatch(self.color(tick)), text(f"{tick}", 13)], 0) for tick in self.ticks]
        return row([text(self.label, 14), *dots], 10, 0)


def swatch(color: Color) -> Image.Image:
    picture, draw = blank(56, 56)
    draw.ellipse((2, 2, 53, 53), color)
    return picture.reduce(4)


def key(colors: dict[str, Color]) -> Image.Image:
    return row((row([swatch(color), text(name, 14)], 6) for name, color in colors.items()), 20)


def call_out(picture: Image.Image, words: str, place: Sequence[float], box: Sequence[int]) -> None:
    """Writes in a box, with a line to a place. Both are in pixels."""
    layer = Image.new("RGBA", (3 * picture.width, 3 * picture.height))
    draw, (x, y), at = ImageDraw.Draw(layer), np.multiply(place, 3), (3 * box[0], 3 * box[1])
    draw.line((x, y, *at), INK, 4)
    draw.ellipse((x - 10, y - 10, x + 10, y + 10), "white", INK, 4)
    left, top, right, bottom = draw.textbbox(at, words, font(45), "mm")
    draw.rounded_rectangle((left - 27, top - 21, right + 27, bottom + 21), 15, "white", INK, 3)
    draw.text(at, words, INK, font(45), "mm")
    small = layer.reduce(3)
    picture.paste(small, mask=small)
