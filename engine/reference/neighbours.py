"""Each city's nearest neighbours. A large map gets them from a k-d tree, with no n × n matrix."""

from typing import Any

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.placement import on_globe

MAX_CITIES_SORTED = 1000


def nearest_others(cities: CityMap, count: int) -> Ints:
    """A row for each city, of up to `count` other cities, nearest first."""
    n = len(cities)
    count = min(count, n - 1)
    if n > MAX_CITIES_SORTED and cities.coordinates is not None:
        places = search_space(cities)
        return kd_tree(places).query(places, range(2, count + 2))[1]
    everyone = np.arange(n)
    distances = cities.between(everyone[:, None], everyone)
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, :count]


def search_space(cities: CityMap) -> Floats:
    """A distinct point for each city, whose straight-line distances rank as the map's do."""
    assert cities.coordinates is not None
    angles = cities.metric.angles
    places = on_globe(angles.to_radians(cities.coordinates)) if angles else cities.points
    # A k-d tree cannot split cities at one spot, and would compare them all with each other.
    return places + np.random.default_rng(0).random(places.shape) * 1e-11


def kd_tree(places: Floats) -> Any:
    from scipy.spatial import KDTree

    return KDTree(places, balanced_tree=False)
