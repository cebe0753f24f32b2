"""The ways a map measures the distance between two places."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats

EARTH_RADIUS = 6371.0
# The published optima depend on TSPLIB's own values.
GEO_RADIUS = 6378.388
GEO_PI = 3.141592

Distance = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Angles:
    """How a metric on the globe writes latitude and longitude."""

    to_radians: Callable[[Floats], Floats]
    from_radians: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Metric:
    """A formula for the distance between two cities, from their coordinates."""

    name: str
    between: Distance
    """Distances between rows of coordinates; the two arguments broadcast."""
    whole: bool = False
    """Whether every distance is a whole number."""
    unit: str = ""
    unrounded: Distance | None = None
    """The distances before rounding, if the metric rounds."""
    angles: Angles | None = None
    """Set when a row of coordinates is (latitude, longitude)."""


def euclidean(a: Floats, b: Floats) -> Floats:
    lengths: Floats = np.hypot(a[..., 0] - b[..., 0], a[..., 1] - b[..., 1])
    return lengths


def central_angle(a: Floats, b: Floats) -> Floats:
    """The haversine formula, on rows of (latitude, longitude) in radians."""
    halves = np.sin((a - b) / 2) ** 2
    haversine = halves[..., 0] + np.cos(a[..., 0]) * np.cos(b[..., 0]) * halves[..., 1]
    return 2 * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))


def _great_circle(a: Floats, b: Floats) -> Floats:
    return EARTH_RADIUS * central_angle(np.radians(a), np.radians(b))


def _root_of_squares(a: Floats, b: Floats, divisor: float = 1) -> Floats:
    """The distance as TSPLIB computes it. `hypot` can differ in the last bit, and round apart."""
    dx, dy = a[..., 0] - b[..., 0], a[..., 1] - b[..., 1]
    with np.errstate(over="ignore"):
        roots = np.sqrt((dx * dx + dy * dy) / divisor)
    overflowed = np.isinf(roots)
    return (
        np.where(overflowed, euclidean(a, b) / divisor**0.5, roots) if overflowed.any() else roots
    )


def _euc_2d(a: Floats, b: Floats) -> Floats:
    return np.floor(_root_of_squares(a, b) + 0.5)


def _ceil_2d(a: Floats, b: Floats) -> Floats:
    return np.ceil(_root_of_squares(a, b))


def _att_unrounded(a: Floats, b: Floats) -> Floats:
    return _root_of_squares(a, b, divisor=10)


def _att(a: Floats, b: Floats) -> Floats:
    return np.ceil(_att_unrounded(a, b))


def _geo_to_radians(written: Floats) -> Floats:
    """GEO writes 38°24′ as 38.24."""
    degrees = np.trunc(written)
    return GEO_PI * (degrees + 5 * (written - degrees) / 3) / 180


def _geo_from_radians(radians: Floats) -> Floats:
    fraction, degrees = np.modf(radians * 180 / GEO_PI)
    return degrees + fraction * 3 / 5


def _geo_unrounded(a: Floats, b: Floats) -> Floats:
    return GEO_RADIUS * central_angle(_geo_to_radians(a), _geo_to_radians(b))


def _geo(a: Floats, b: Floats) -> Floats:
    return np.floor(_geo_unrounded(a, b) + 1)


PLAIN = Metric("Euclidean", euclidean)
GREAT_CIRCLE = Metric(
    "great-circle", _great_circle, unit="km", angles=Angles(np.radians, np.degrees)
)
EXPLICIT = Metric("EXPLICIT", euclidean)  # The map looks its distances up in its matrix instead.
TSPLIB_METRICS = {
    metric.name: metric
    for metric in (
        Metric("EUC_2D", _euc_2d, whole=True, unrounded=euclidean),
        Metric("CEIL_2D", _ceil_2d, whole=True, unrounded=euclidean),
        Metric("ATT", _att, whole=True, unrounded=_att_unrounded),
        Metric("GEO", _geo, True, "km", _geo_unrounded, Angles(_geo_to_radians, _geo_from_radians)),
        EXPLICIT,
    )
}
