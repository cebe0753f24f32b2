"""Classical tours to hold a network's against."""

import numpy as np

from neurotour.engine.arrays import Bools, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.local_search import LocalSearch
from neurotour.engine.reference.neighbours import (
    MOST_CITIES_SORTED,
    nearest_others,
    search_space,
    tree_of,
)


def nearest_neighbour(cities: CityMap, start: int = 0) -> Ints:
    """From `start`, always go to the nearest city not yet visited."""
    n = len(cities)
    listed_in_full = n <= MOST_CITIES_SORTED or cities.coordinates is None
    near = nearest_others(cities, n if listed_in_full else 10)
    unvisited = np.ones(n, dtype=bool)
    distant = None if listed_in_full else _DistantSearch(cities, unvisited)
    tour = [start]
    for left in range(n - 1, 0, -1):
        here = tour[-1]
        unvisited[here] = False
        city = near.item(here, unvisited[near[here]].argmax())
        tour.append(distant.nearest(here, left) if distant and not unvisited[city] else city)
    return np.array(tour, dtype=np.intp)


def two_opt(cities: CityMap, tour: Ints) -> Ints:
    """Reverse stretches of the tour while that shortens it."""
    return LocalSearch(cities).improve(tour, or_opt=False)


def polish(cities: CityMap, tour: Ints) -> Ints:
    """2-opt, and Or-opt: move runs of up to three cities while that shortens the tour."""
    return LocalSearch(cities).improve(tour, or_opt=True)


def baselines(cities: CityMap) -> dict[str, Ints]:
    tour = nearest_neighbour(cities)
    return {"nearest neighbour": tour, "2-opt": two_opt(cities, tour)}


class _DistantSearch:
    """Finds the nearest unvisited city once a city's listed neighbours are all visited."""

    def __init__(self, cities: CityMap, unvisited: Bools) -> None:
        self.places, self.unvisited = search_space(cities), unvisited
        self._plant()

    def _plant(self) -> None:
        self.members = np.flatnonzero(self.unvisited)
        self.tree = tree_of(self.places[self.members])
        self.wasted = 0

    def nearest(self, here: int, left: int) -> int:
        if self.wasted > left:  # Stepping over visited cities has cost as much as a new tree.
            self._plant()
        count = 32
        while True:
            _, ranked = self.tree.query(self.places[here], min(count, len(self.members)))
            found = self.members[np.atleast_1d(ranked)]
            found = found[self.unvisited[found]]
            self.wasted += count
            if len(found):
                return int(found[0])
            count *= 4
