"""Tours by classical heuristics, to compare with a network's tour."""

from functools import lru_cache

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.local_search import LocalSearch
from neurotour.engine.reference.neighbours import (
    MAX_CITIES_SORTED,
    kd_tree,
    nearest_others,
    search_space,
)


def nearest_neighbour(cities: CityMap, start: int = 0) -> Ints:
    """The tour from `start` that always goes to the nearest city not yet visited."""
    n = len(cities)
    listed_in_full = n <= MAX_CITIES_SORTED or cities.coordinates is None
    near = nearest_others(cities, n if listed_in_full else 10)
    unvisited = np.ones(n, dtype=bool)
    places = np.empty(0) if listed_in_full else search_space(cities)
    tour, wasted = [start], n
    for left in range(n - 1, 0, -1):
        here, count = tour[-1], 32
        unvisited[here] = False
        city = near.item(here, unvisited[near[here]].argmax())
        while not unvisited[city]:  # Its listed neighbours are all visited, so ask a k-d tree.
            if wasted > left:  # Stepping over visited cities has cost as much as a new tree.
                members, wasted = np.flatnonzero(unvisited), 0
                tree = kd_tree(places[members])
            _, ranked = tree.query(places[here], min(count, len(members)))
            found = members[np.atleast_1d(ranked)]
            city = found.item(unvisited[found].argmax())
            wasted += count
            count *= 4
        tour.append(city)
    return np.array(tour, dtype=np.intp)


def two_opt(cities: CityMap, tour: Ints) -> Ints:
    """The tour after 2-opt, which reverses segments of it while that shortens it."""
    return LocalSearch(cities).improve(tour, or_opt=False)


def polish(cities: CityMap, tour: Ints) -> Ints:
    """The tour after 2-opt and Or-opt, which moves segments of up to three cities."""
    return LocalSearch(cities).improve(tour, or_opt=True)


def baselines(cities: CityMap) -> dict[str, Ints]:
    tour = nearest_neighbour(cities)
    return {"nearest neighbour": tour, "2-opt": two_opt(cities, tour)}


def reference_tours(cities: CityMap) -> dict[str, Ints]:
    """Wolfe's three: by angle round the centroid, along the principal axis, nearest neighbour."""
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
