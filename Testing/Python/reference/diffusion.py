"""Diffusion maps on fiber bundles as dense float64 formulas.

A strip has n_base fibers of n_fiber points; point n_fiber * i + k is sample k of fiber i.
Run this file to check the formulas against closed forms and print the spectra.
"""

import numpy as np
from scipy.linalg import eigh


def diffusion_map(kernel, count, time=0.5, alpha=0.0):
    """The top count + 1 eigenvalues of D^-1 K, and count coordinates per point.

    Each eigenvector has unit norm under the stationary law, so that with all coordinates
    kept, Euclidean distance is diffusion distance.
    """
    density = kernel.sum(1) ** alpha
    kernel = kernel / np.outer(density, density)
    degree = kernel.sum(1)
    values, vectors = eigh(kernel / np.sqrt(np.outer(degree, degree)))
    values, vectors = values[::-1][: count + 1], vectors[:, ::-1][:, : count + 1]
    right = vectors * np.sqrt(degree.sum() / degree)[:, None]
    return values, right[:, 1:] * np.maximum(values[1:], 0) ** time


def strip_kernel(kind, n_base=50, n_fiber=20, eps=0.2, delta=None):
    """The horizontal kernel, or with delta the coupled one.

    kind is "open" (the blog's example: no seam, v on a half-open grid), "cylinder" or "mobius".
    """
    u = 2 * np.pi * np.arange(n_base) / n_base
    v = np.linspace(-1, 1, n_fiber, endpoint=kind != "open")
    gap = np.abs(u[:, None] - u)
    across_seam = (gap > np.pi) & (kind != "open")
    base = np.exp(-(np.where(across_seam, 2 * np.pi - gap, gap) ** 2) / eps)
    fiber = np.eye(n_fiber) if delta is None else np.exp(-((v[:, None] - v) ** 2) / delta)
    seam_fiber = fiber[::-1] if kind == "mobius" else fiber
    return np.kron(base * ~across_seam, fiber) + np.kron(base * across_seam, seam_fiber)


def frobenius_base_kernel(kernel, fiber_ids):
    member = (np.unique(fiber_ids)[:, None] == fiber_ids).astype(float)
    return np.sqrt(member @ kernel**2 @ member.T)


def _check_spectra():
    np.set_printoptions(precision=10, linewidth=110)
    for kind in ("open", "cylinder", "mobius"):
        print(kind, "coupled", diffusion_map(strip_kernel(kind, delta=0.01), 5)[0])
    base = frobenius_base_kernel(strip_kernel("open"), np.repeat(np.arange(50), 20))
    print("open base", diffusion_map(base, 5)[0])

    # A walk must go round the Mobius strip twice to come home: half-integer frequencies.
    for kind, ones, frequency in (("cylinder", 20, 1.0), ("mobius", 10, 0.5)):
        values, _ = diffusion_map(strip_kernel(kind), 2 * ones)
        assert np.allclose(values[:ones], 1)
        assert np.allclose(values[ones:], np.exp(-0.2 * frequency**2 / 4))


if __name__ == "__main__":
    _check_spectra()
