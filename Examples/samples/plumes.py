"""The smoke of a chimney at the origin, seen from above, in kilometres."""

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkImageData

from .images import image


def plume(degrees: float) -> vtkImageData:
    """It meanders and widens downwind. Its concentration is about 1 at the most."""
    ticks = np.linspace(-5, 5, 80)
    z = (ticks + 1j * ticks[:, None]) * np.exp(-1j * np.radians(degrees))
    along = np.maximum(z.real, 0)
    width, middle = 0.13 + 0.075 * along, 0.09 * along * np.sin(2.2 * along)
    ends = np.exp(-((np.minimum(z.real, 0) / 0.15) ** 2) - (along / 4.2) ** 10)
    smoke = ends * np.sqrt(0.13 / width) * np.exp(-(((z.imag - middle) / width) ** 2) / 2)
    return image("Smoke", smoke, (-5, -5), ticks[1] - ticks[0])
