"""The tour that a search starts from, which takes no searching."""

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap

BITS = 24


def starting_tour(cities: CityMap) -> Ints:
    """The cities along Hilbert's space-filling curve. A matrix's stay in their own order."""
    if cities.coordinates is None:
        return np.arange(len(cities))
    x, y = (cities.points.T * (2**BITS - 1)).astype(np.int32)
    along = np.zeros(len(cities), np.int64)
    for bit in reversed(range(BITS)):
        right, upper = x >> bit & 1, y >> bit & 1
        along = 4 * along + (3 * right ^ upper)
        # The curve is mirrored in each lower quarter: about one diagonal or the other.
        mirror = (upper - 1) & (x ^ y ^ -right)
        x, y = x ^ mirror, y ^ mirror
    return np.argsort(along, kind="stable")
