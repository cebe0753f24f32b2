"""A tour that kernels can walk and change: the cities in order, and each one's stop."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.compiling import part, signed, unsigned
from neurotour.engine.networks.search.atlas import Cities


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
def rearrange(tour: Tour, runs: Ints, count: int, spare: Cities) -> int:
    """Make the tour pass these runs of its stops in turn: rows of a first stop and a signed size.

    The longest stays where it is, so a local change is quick. Returns the number of cities moved.
    """
    n, longest, size = len(tour.cities), 0, 0
    for run in range(count):
        longest = run if abs(runs[run, 1]) > abs(runs[longest, 1]) else longest
    for each in range(1, count):
        run = wrapped(longest + each, count)
        stop, way = runs[run, 0], 1 if runs[run, 1] > 0 else -1
        for step in range(abs(runs[run, 1])):
            spare[unsigned(size + step)] = city_at(tour, stop + way * step)
        size += abs(runs[run, 1])
    stop, way = wrapped(runs[longest, 0] + runs[longest, 1], n), 1 if runs[longest, 1] > 0 else -1
    for step in range(size):
        put(tour, wrapped(stop + way * step, n), spare[step])
    return size
