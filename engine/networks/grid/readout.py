"""A grid as a tour: its winners if they form one, and Wolfe's fuzzy read-out in any case."""

import numpy as np

from neurotour.engine.arrays import Bools, Floats, Ints


def centres_of_mass(a: Floats, base: int) -> Floats:
    """Each city's place in the tour: the centre of its positive activations round its peak.

    A centre is not reduced mod n, so it may lie below 0 or above n − 1.
    """
    n = len(a)
    reach = min(base, (n - 1) // 2)
    peaks = a.argmax(axis=1)
    offsets = np.arange(-reach, reach + 1)
    mass = np.take_along_axis(a, (peaks[:, None] + offsets) % n, axis=1).clip(min=0)
    total = mass.sum(axis=1)
    shift = np.divide((mass * offsets).sum(axis=1), total, out=np.zeros(n), where=total > 0)
    return peaks + shift


def fuzzy_tour(a: Floats, base: int) -> Ints:
    """The cities sorted by centre; ties go by city number."""
    return np.argsort(centres_of_mass(a, base), kind="stable")


def is_permutation(winners: Bools) -> bool:
    n = len(winners)
    if np.count_nonzero(winners) != n:
        return False
    cities, stops = winners.nonzero()
    return len(set(cities.tolist())) == n == len(set(stops.tolist()))
