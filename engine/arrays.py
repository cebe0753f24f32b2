"""The kinds of array that the engine passes around, and conversions that several layers need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Points = NDArray[np.complex128]  # x + iy


def as_points(pairs: Floats) -> Points:
    """Rows of (x, y) as complex numbers."""
    return np.ascontiguousarray(pairs, dtype=np.float64).view(np.complex128)[..., 0]


def as_pairs(points: Points) -> Floats:
    """Complex numbers as rows of (x, y)."""
    return points[..., None].view(np.float64)


def plottable(values: object) -> Floats:
    """Return the values with NaN, which draws nothing, for None and for any that have blown up."""
    numbers = np.array(values, dtype=np.float64)
    return np.where(np.abs(numbers) < 1e300, numbers, np.nan)


def resample(values: NDArray[Any], *shape: int) -> NDArray[Any]:
    """Stretch or reduce the values to this shape. Reducing keeps the largest, so peaks survive."""
    for axis, size in enumerate(shape):
        values = np.fmax.reduceat(values, np.arange(size) * values.shape[axis] // size, axis)
    return values
