"""The ways a map measures the distance between two places."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats


@dataclass(frozen=True)
class Metric:
    name: str
    between: Callable[[Floats, Floats], Floats]
    """Distances between rows of coordinates; the two arguments broadcast."""
    whole: bool = False
    """Whether every distance is a whole number."""
    unit: str = ""


def euclidean(a: Floats, b: Floats) -> Floats:
    lengths: Floats = np.hypot(a[..., 0] - b[..., 0], a[..., 1] - b[..., 1])
    return lengths


PLAIN = Metric("Euclidean", euclidean)
