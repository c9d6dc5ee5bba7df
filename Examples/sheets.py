"""Sets pictures and text in rows and columns."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps, features

INK, FAINT = "#1c2530", "#56616e"


@cache
def font(size: int = 15, bold: bool = False) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf", size)


def blank(width: int, height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    picture = Image.new("RGB", (width, height), "white")
    return picture, ImageDraw.Draw(picture)


def text(words: str, size: int = 15, bold: bool = False) -> Image.Image:
    picture, draw = blank(round(font(size, bold).getlength(words)) + 2, size + 9)
    draw.text((0, size + 1), words, INK if bold else FAINT, font(size, bold), "ls")
    return picture


def row(pictures: Iterable[Image.Image], gap: int = 8, align: float = 0.5) -> Image.Image:
    """`align` runs from 0, the top, to 1."""
    parts = list(pictures)
    height, left = max(part.height for part in parts), 0
    result, _ = blank(sum(part.width + gap for part in parts) - gap, height)
    for part in parts:
        result.paste(part, (left, round(align * (height - part.height))))
        left += part.width + gap
    return result


def column(pictures: Iterable[Image.Image], gap: int = 4, align: float = 0.5) -> Image.Image:
    """`align` runs from 0, the left, to 1."""
    flip = Image.Transpose.TRANSPOSE
    return row((picture.transpose(flip) for picture in pictures), gap, align).transpose(flip)


def framed(picture: Image.Image) -> Image.Image:
    return ImageOps.expand(picture, 1, "#d9dde3")


def panels(captioned: dict[str, Image.Image], gap: int = 8) -> Image.Image:
    """A row of pictures, each over its caption."""
    return row((column([each, text(words)]) for words, each in captioned.items()), gap, 1)


def titled(title: str, picture: Image.Image, size: int = 16) -> Image.Image:
    return column([text(title, size, bold=True), picture], align=0)


def margined(picture: Image.Image) -> Image.Image:
    return ImageOps.expand(picture, 14, "white")


def sheet(title: str, *parts: Image.Image) -> Image.Image:
    """A finished picture: its parts from top to bottom, under a title."""
    return margined(column([text(title, 20, bold=True), column(parts, 14)], 10, 0))


def with_few_colors(picture: Image.Image) -> Image.Image:
    """The nearest of 256, which makes a PNG about a third as large."""
    if not features.check("libimagequant"):  # Pillow's own palettes leave bands.
        return picture
    result = picture.convert("RGBA").quantize(method=Image.Quantize.LIBIMAGEQUANT)
    # Its dithering leaves specks in color bars, so only the palette is kept.
    palette = np.array(result.getpalette(), np.float32).reshape(-1, 3)
    packed = np.asarray(picture.convert("RGBA")).view(np.uint32)
    used, where = np.unique(packed, return_inverse=True)
    colors = used.view(np.uint8).reshape(-1, 4)[:, :3]
    nearest = ((palette**2).sum(1) - 2 * (colors @ palette.T)).argmin(1).astype(np.uint8)
    result = Image.frombytes("P", picture.size, nearest[where].tobytes())
    result.putpalette(palette.astype(np.uint8).tobytes())
    return result
