"""Warm dyed water that rises in a tank, in millimetres and seconds.

The two-dimensional Boussinesq equations for vorticity and dye, by a Fourier method.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkCommonDataModel import vtkImageData

from .images import image

SHAPE, CELL, STEP = (192, 128), 1.25, 1 / 32
BUOYANCY, VISCOSITY, DIFFUSIVITY = 12, 6, 1.1


def simulate(times: list[float]) -> list[NDArray[np.float64]]:
    """The dye at each of these rising times."""
    y, x = CELL * np.indices(SHAPE)
    d_dy = 2j * np.pi * np.fft.fftfreq(SHAPE[0], CELL)[:, None]
    d_dx = 2j * np.pi * np.fft.rfftfreq(SHAPE[1], CELL)
    laplacian = (d_dx**2 + d_dy**2).real
    to_stream = -1 / np.where(laplacian == 0, -np.inf, laplacian)
    damping = np.exp(-36 * (-laplacian * (CELL / np.pi) ** 2) ** 8)  # Against aliasing.
    damping = damping * np.exp(STEP * laplacian * np.array([VISCOSITY, DIFFUSIVITY])[:, None, None])

    def rate(state: NDArray[np.complex128]) -> NDArray[np.complex128]:
        u, v = np.fft.irfft2([d_dy * to_stream * state[0], -d_dx * to_stream * state[0]])
        result = -np.fft.rfft2(u * np.fft.irfft2(d_dx * state) + v * np.fft.irfft2(d_dy * state))
        result[0] += BUOYANCY * d_dx * state[1]
        return result

    head = (1 - np.tanh((np.hypot(x - 80, (y - 66) / 1.5) - 16) / 3)) / 2
    tail = 0.45 * np.exp(-(((x - 80) / 7) ** 2) - ((y - 38) / 26) ** 6)
    dye = head + (1 - head) * tail
    state, steps, saved = np.fft.rfft2([0 * dye, dye]), 0, []
    for time in times:
        while steps < np.round(time / STEP):
            stage = state
            for share in (1 / 4, 1 / 3, 1 / 2, 1):  # Jameson's Runge-Kutta stages.
                stage = state + share * STEP * rate(stage)
            state, steps = damping * stage, steps + 1
        dye = np.fft.irfft2(state[1])
        saved.append(np.where(dye > 0.003, dye, 0))
    return saved


def requested(source: Any, times: list[float]) -> vtkImageData:
    """The last step up to the time that is asked of a source, which keeps the whole run."""
    if not hasattr(source, "run"):
        source.run = simulate(times)
    info, key = source.GetOutputInformation(0), source.GetExecutive().UPDATE_TIME_STEP()
    step = np.searchsorted(times[1:], info.Get(key) if info.Has(key) else 0, side="right")
    return image("Dye", source.run[step], (0, 0), CELL)
