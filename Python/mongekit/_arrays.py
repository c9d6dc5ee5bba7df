"""Users' arrays, checked."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Integers = NDArray[np.int32]


def reals(name: str, values: Any) -> Reals:
    """Masked values become NaN."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiubO":
            raise ValueError(f"its values are of type {array.dtype}")
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers, but {error}.") from None
    return np.where(values.mask, np.nan, array) if np.ma.is_masked(values) else array


def rows(name: str, values: Any, count: int | None = None) -> Reals:
    """A row for each point. A plain list has one column."""
    array = reals(name, values)
    if array.ndim not in (1, 2) or 0 in array.shape[1:] or count not in (None, len(array)):
        wanted = "n" if count is None else count
        raise ValueError(f"{name} must have the shape ({wanted}, d), but has {array.shape}.")
    return array[:, None] if array.ndim == 1 else array


def column(name: str, values: Any, count: int) -> Reals:
    array = reals(name, values)
    if array.shape not in ((count,), (count, 1)):
        raise ValueError(f"{name} must have {count} values, but has the shape {array.shape}.")
    return array.ravel()


def indices(name: str, values: Any, count: int) -> Integers:
    """Whole numbers from 0 to count - 1."""
    array = np.asarray(values)
    array = array if array.dtype.kind in "iu" else reals(name, values)
    good = (array >= 0) & (array < count) & (array == np.round(array))
    if not good.all():
        raise ValueError(
            f"{name} must be whole numbers from 0 to {count - 1}, but one is {array[~good][0]}."
        )
    return array.astype(np.int32)


def in_space(name: str, points: Reals) -> Reals:
    """Points on a line or in a plane get coordinates of 0."""
    if points.shape[1] > 3:
        raise ValueError(
            f"{name} must be positions, but has {points.shape[1]} coordinates a point."
        )
    return points if points.shape[1] == 3 else np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
