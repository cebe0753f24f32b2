"""The three tours that Wolfe likens the fuzzy read-out to, in the order a run passes them."""

from functools import lru_cache

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.baselines import nearest_neighbour


def reference_tours(cities: CityMap) -> dict[str, Ints]:
    """The tours by angle round the centroid, along the principal axis, and by nearest neighbour."""
    offsets = cities.points - cities.points.mean(axis=0)
    principal_axis = np.linalg.eigh(offsets.T @ offsets).eigenvectors[:, -1]
    return {
        "angle": np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]), kind="stable"),
        "axis": np.argsort(offsets @ principal_axis, kind="stable"),
        "nearest": nearest_neighbour(cities),
    }


@lru_cache(maxsize=1)
def reference_lengths(cities: CityMap) -> dict[str, float]:
    return {name: cities.tour_length(tour) for name, tour in reference_tours(cities).items()}
