"""The ways a map measures the distance between two places."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats

EARTH_RADIUS = 6371.0
# The published optima depend on TSPLIB's own values.
GEO_RADIUS = 6378.388
GEO_PI = 3.141592


@dataclass(frozen=True)
class Angles:
    """How a metric on the globe writes latitude and longitude."""

    to_radians: Callable[[Floats], Floats]
    from_radians: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Metric:
    """A formula for the distance between two cities, from their coordinates."""

    name: str
    exact: Callable[[Floats, Floats], Floats]
    """The distances between rows of coordinates, before any rounding."""
    rounding: Callable[[Floats], Floats] | None = None
    angles: Angles | None = None
    """Set when a row of coordinates is (latitude, longitude)."""


def euclidean(a: Floats, b: Floats) -> Floats:
    return np.hypot(a[..., 0] - b[..., 0], a[..., 1] - b[..., 1])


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
    if np.isinf(roots).any():  # The squares overflowed.
        return np.where(np.isinf(roots), euclidean(a, b) / divisor**0.5, roots)
    return roots


def _att(a: Floats, b: Floats) -> Floats:
    return _root_of_squares(a, b, divisor=10)


def _nearest_whole(lengths: Floats) -> Floats:
    return np.floor(lengths + 0.5)


def _next_whole(lengths: Floats) -> Floats:
    return np.floor(lengths + 1)


def _geo_to_radians(written: Floats) -> Floats:
    """GEO writes 38°24′ as 38.24."""
    degrees = np.trunc(written)
    return GEO_PI * (degrees + 5 * (written - degrees) / 3) / 180


def _geo_from_radians(radians: Floats) -> Floats:
    fraction, degrees = np.modf(radians * 180 / GEO_PI)
    return degrees + fraction * 3 / 5


def _geo(a: Floats, b: Floats) -> Floats:
    return GEO_RADIUS * central_angle(_geo_to_radians(a), _geo_to_radians(b))


PLAIN = Metric("Euclidean", euclidean)
_DEGREES = Angles(np.radians, np.degrees)
GREAT_CIRCLE = Metric("great-circle", _great_circle, angles=_DEGREES)
EXPLICIT = Metric("EXPLICIT", euclidean)  # The map looks its distances up in its matrix instead.
_GEO_ANGLES = Angles(_geo_to_radians, _geo_from_radians)
TSPLIB_METRICS = {
    "EUC_2D": Metric("EUC_2D", _root_of_squares, _nearest_whole),
    "CEIL_2D": Metric("CEIL_2D", _root_of_squares, np.ceil),
    "ATT": Metric("ATT", _att, np.ceil),
    "GEO": Metric("GEO", _geo, _next_whole, angles=_GEO_ANGLES),
    "EXPLICIT": EXPLICIT,
}
