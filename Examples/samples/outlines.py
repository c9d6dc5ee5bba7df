"""Flat shapes in the unit square. Each says which of the complex points z it holds."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkCommonDataModel import vtkImageData

from .images import image

Points = NDArray[np.complex128]
Inside = NDArray[np.bool_]


def hexagon(z: Points, flats: float) -> Inside:
    return np.abs(z) * np.cos(np.angle(z) % (np.pi / 3) - np.pi / 6) < flats / 2


def gear(z: Points) -> Inside:
    z = z - (0.26 + 0.26j)
    rim = 0.19 + 0.032 * np.clip(2 * np.cos(9 * np.angle(z)), -1, 1)
    return (np.abs(z) < rim) & (np.abs(z) > 0.075)


def wrench(z: Points) -> Inside:
    z = (z - (0.62 + 0.59j)) * np.exp(0.25j * np.pi)
    head, ring = (z + 0.31) * np.exp(0.26j), z - 0.35
    body = (np.abs(z.real) < 0.3) & (np.abs(z.imag) < 0.045)
    jaw = (np.abs(head + 0.02) < 0.066) | ((head.real < -0.02) & (np.abs(head.imag) < 0.066))
    return (body | (np.abs(head) < 0.14) | (np.abs(ring) < 0.11)) & ~jaw & ~hexagon(ring, 0.115)


def nuts(z: Points) -> Inside:
    sizes = {0.2 + 0.8j: 0.2, 0.72 + 0.74j: 0.34, 0.81 + 0.2j: 0.25}
    each = [hexagon(z - c, flats) & (np.abs(z - c) > 0.28 * flats) for c, flats in sizes.items()]
    return np.logical_or.reduce(each)


def picture(shape: Callable[[Points], Inside]) -> vtkImageData:
    ticks = np.linspace(0, 1, 300)
    return image("Inside", shape(ticks + 1j * ticks[:, None]), (0, 0), ticks[1])
