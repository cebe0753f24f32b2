"""A tour that kernels can walk and change: the cities in order, and each one's stop."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.networks.search.atlas import Cities
from neurotour.engine.networks.search.compiling import part, signed, unsigned


class Tour(NamedTuple):
    cities: Cities
    stops: Cities


def tours_by(keys: NDArray[Any]) -> Cities:
    """For each row of keys, the two rows of the tour that visits the cities in their order."""
    cities = np.argsort(keys, kind="stable")
    return np.stack([cities, np.argsort(cities)], axis=1).astype(np.uint32, order="C")


@part
def wrapped(stop: int, n: int) -> int:
    """`stop % n` for a stop less than one lap out, which needs no division."""
    stop = stop + n if stop < 0 else stop
    return stop - n if stop >= n else stop


@part
def stop_of(tour: Tour, city: int) -> int:
    return signed(tour.stops[unsigned(city)])


@part
def city_at(tour: Tour, stop: int) -> int:
    return signed(tour.cities[unsigned(wrapped(stop, len(tour.cities)))])


@part
def beside(tour: Tour, city: int, side: int) -> int:
    """The next city if `side` is 1, and the one before if it is −1."""
    return city_at(tour, stop_of(tour, city) + side)


@part
def linked(tour: Tour, a: int, b: int) -> bool:
    apart = abs(stop_of(tour, a) - stop_of(tour, b))
    return apart == 1 or apart == len(tour.cities) - 1


@part
def put(tour: Tour, stop: int, city: int) -> None:
    tour.cities[unsigned(stop)] = city
    tour.stops[unsigned(city)] = stop


@part
def reverse(tour: Tour, low: int, count: int) -> None:
    """Turn round the `count` stops from `low` on."""
    n = len(tour.cities)
    high, swaps = wrapped(low + count - 1, n), count // 2
    while swaps:
        unbroken = min(swaps, n - low, high + 1)
        for step in range(unbroken):
            a, b = tour.cities[unsigned(low + step)], tour.cities[unsigned(high - step)]
            put(tour, low + step, b)
            put(tour, high - step, a)
        low, high, swaps = wrapped(low + unbroken, n), wrapped(high - unbroken, n), swaps - unbroken
