"""A tour that compiled code can walk and change, and the tour that a search starts from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.compiling import inline, signed, unsigned
from neurotour.engine.networks.search.graph import Cities

HILBERT_BITS = 24


class Tour(NamedTuple):
    """The cities in order, and each city's stop, which is its index in that order."""

    cities: Cities
    stops: Cities


def tours_by(keys: NDArray[Any]) -> Cities:
    """For each row of keys, the two rows of the `Tour` that visits the cities in rising order."""
    cities = np.argsort(keys, kind="stable")
    return np.stack([cities, np.argsort(cities)], axis=1).astype(np.uint32, order="C")


def new_edges(tour: Cities, other: Cities) -> Ints:
    """The edges that `other` lacks, as two rows of cities. A tour is the two rows of a `Tour`."""
    ends = np.stack([tour[0], np.roll(tour[0], 1)]).astype(np.intp)
    stops = other[1].astype(np.intp)[ends]
    apart = np.abs(stops[0] - stops[1])
    return ends[:, (apart != 1) & (apart != len(apart) - 1)]


@inline
def wrapped(stop: int, n: int) -> int:
    """`stop % n` for a stop less than one lap out, which needs no division."""
    stop = stop + n if stop < 0 else stop
    return stop - n if stop >= n else stop


@inline
def stop_of(tour: Tour, city: int) -> int:
    return signed(tour.stops[unsigned(city)])


@inline
def city_at(tour: Tour, stop: int) -> int:
    return signed(tour.cities[unsigned(wrapped(stop, len(tour.cities)))])


@inline
def beside(tour: Tour, city: int, side: int) -> int:
    """The next city if `side` is 1, and the one before if it is −1."""
    return city_at(tour, stop_of(tour, city) + side)


@inline
def linked(tour: Tour, a: int, b: int) -> bool:
    apart = abs(stop_of(tour, a) - stop_of(tour, b))
    return apart == 1 or apart == len(tour.cities) - 1


@inline
def put(tour: Tour, stop: int, city: int) -> None:
    tour.cities[unsigned(stop)] = city
    tour.stops[unsigned(city)] = stop


@inline
def reverse(tour: Tour, start: int, size: int) -> None:
    """Reverse `size` cities from that stop on, or all the others if that is less work."""
    n = len(tour.cities)
    if 2 * size > n:
        start, size = start + size - n, n - size
    for step in range(size // 2):
        low, high = wrapped(start + step, n), wrapped(start + size - 1 - step, n)
        one, other = tour.cities[unsigned(low)], tour.cities[unsigned(high)]
        put(tour, low, other)
        put(tour, high, one)


@inline
def rearrange(tour: Tour, segments: NDArray[Any], count: int, buffer: Cities) -> int:
    """Rebuild the tour from `count` segments of itself, and return the number of cities moved.

    A segment is a row of its first stop and its size, which is negative if it runs backwards.
    The longest stays where it is, so a local change is quick.
    """
    n, longest, size = len(tour.cities), 0, 0
    for row in range(count):
        if abs(segments[row, 1]) > abs(segments[longest, 1]):
            longest = row
    for each in range(1, count):
        row = wrapped(longest + each, count)
        stop, way = segments[row, 0], 1 if segments[row, 1] > 0 else -1
        for step in range(abs(segments[row, 1])):
            buffer[unsigned(size + step)] = city_at(tour, stop + way * step)
        size += abs(segments[row, 1])
    stop = wrapped(segments[longest, 0] + segments[longest, 1], n)
    way = 1 if segments[longest, 1] > 0 else -1
    for step in range(size):
        put(tour, wrapped(stop + way * step, n), buffer[step])
    return size


def starting_tour(cities: CityMap) -> Ints:
    """The cities along Hilbert's space-filling curve. A matrix's stay in their own order."""
    if cities.coordinates is None:
        return np.arange(len(cities))
    x, y = (cities.points.T * (2**HILBERT_BITS - 1)).astype(np.int32)
    along = np.zeros(len(cities), np.int64)
    for bit in reversed(range(HILBERT_BITS)):
        right, upper = x >> bit & 1, y >> bit & 1
        along = 4 * along + (3 * right ^ upper)
        # The curve is mirrored in each lower quarter: about one diagonal or the other.
        mirror = (upper - 1) & (x ^ y ^ -right)
        x, y = x ^ mirror, y ^ mirror
    return np.argsort(along, kind="stable")
