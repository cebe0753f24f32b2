"""Tours by classical heuristics, to compare with a network's tour or to polish it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap

MAX_CITIES_SORTED = 1000
# Pairs of cities tried, over the whole map: all of them up to 1,000 and 100 cities.
TWO_OPT_PAIRS = 1_000_000
OR_OPT_PAIRS = 10_000
MIN_NEIGHBOURS = 8
CITIES_AT_ONCE = 4096
# A move must beat rounding error, or two equal tours could replace each other for ever.
SHRINK = 1 - 1e-13
# Each segment of one to three cities, as the steps from its first city to its middle and last.
HEADINGS = np.array([1, 1, 1, -1, -1])
TO_MIDDLE = np.array([0, 0, 1, 0, -1])
TO_LAST = np.array([0, 1, 2, -1, -2])


def nearest_neighbour(cities: CityMap, start: int = 0) -> Ints:
    """The tour from `start` that always goes to the nearest city not yet visited."""
    n = len(cities)
    listed_in_full = n <= MAX_CITIES_SORTED or cities.coordinates is None
    near = _nearest_others(cities, n if listed_in_full else 10)
    unvisited = np.ones(n, dtype=bool)
    places = np.empty(0) if listed_in_full else _search_space(cities)
    tour, wasted = [start], n
    for left in range(n - 1, 0, -1):
        here, count = tour[-1], 32
        unvisited[here] = False
        city = near.item(here, unvisited[near[here]].argmax())
        while not unvisited[city]:  # Its listed neighbours are all visited, so ask a k-d tree.
            if wasted > left:  # Stepping over visited cities has cost as much as a new tree.
                members, wasted = np.flatnonzero(unvisited), 0
                tree = _kd_tree(places[members])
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


def _nearest_others(cities: CityMap, count: int) -> Ints:
    """For each city, up to `count` others, nearest first. A large map needs no n × n matrix."""
    n = len(cities)
    count = min(count, n - 1)
    if n > MAX_CITIES_SORTED and cities.coordinates is not None:
        places = _search_space(cities)
        return _kd_tree(places).query(places, range(2, count + 2))[1]
    everyone = np.arange(n)
    distances = cities.between(everyone[:, None], everyone)
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, :count]


def _search_space(cities: CityMap) -> Floats:
    """A distinct point for each city, whose straight-line distances rank as the map's do."""
    places = cities.cartesian
    # A k-d tree cannot split cities at one spot, and would compare them all with each other.
    return places + np.random.default_rng(0).random(places.shape) * 1e-11


def _kd_tree(places: Floats) -> Any:
    from scipy.spatial import KDTree

    return KDTree(places, balanced_tree=False)


class Cycle:
    """`order` lists the cities, and `stops` has each city's index in it."""

    def __init__(self, tour: Ints) -> None:
        self.order = np.array(tour, dtype=np.intp)
        self.stops = np.argsort(self.order)
        self.n = len(self.order)

    def along(self, cities: Ints, steps: Ints | int) -> Ints:
        """The cities that many stops further on."""
        return self.order.take(self.stops[cities] + steps, mode="wrap")

    def heading(self, a: int, b: int) -> int:
        """1 if b follows a, -1 if it comes just before, and 0 if they are not joined."""
        ahead = (self.stops.item(b) - self.stops.item(a)) % self.n
        return (ahead == 1) - (ahead == self.n - 1)

    def exchange(self, a: int, b: int, c: int, d: int) -> bool:
        """Replace edges a-b and c-d by a-c and b-d, if they exist and that leaves one tour."""
        heading = self.heading(a, b)
        if not heading or heading != self.heading(c, d):
            return False
        first, last = (b, c) if heading == 1 else (c, b)
        start, end = self.stops.item(first), self.stops.item(last) + 1
        count = (end - start) % self.n
        if 2 * count > self.n:  # Reversing the rest gives the same tour for less work.
            start, count = end, self.n - count
        stops = np.arange(start, start + count)
        if start + count > self.n:
            stops %= self.n
        reversed_cities = self.order[stops[::-1]]
        self.order[stops] = reversed_cities
        self.stops[reversed_cities] = stops
        return True

    def shift(self, before: int, a: int, middle: int, z: int, after: int, c: int, d: int) -> bool:
        """Move the segment a, middle, z into edge c-d, with a next to c.

        A shorter segment repeats a city. Does nothing unless all those edges still exist.
        """
        heading, target = self.heading(before, a), self.heading(c, d)
        links = ((a, middle), (middle, z), (z, after))
        broken = any(u != v and self.heading(u, v) != heading for u, v in links)
        if not heading or not target or broken:
            return False
        near, far = (c, d) if target == heading else (d, c)
        self.exchange(before, a, near, far)
        self.exchange(before, near, after, z)
        if near == c:
            self.exchange(c, z, a, d)
        return True


class LocalSearch:
    """2-opt and Or-opt. A round evaluates many moves at once, and makes the best that apply."""

    def __init__(self, cities: CityMap) -> None:
        self.n, self.between = len(cities), cities.between
        self.near = _nearest_others(cities, max(MIN_NEIGHBOURS, TWO_OPT_PAIRS // self.n))
        self.to_near = self.between(np.arange(self.n)[:, None], self.near)

    def improve(self, tour: Ints, *, or_opt: bool) -> Ints:
        """A tour from the same first city that no move between near cities shortens."""
        cycle = Cycle(tour)
        while self._descend(cycle, self._two_opt_moves):
            pass
        while or_opt and self._descend(cycle, self._or_opt_moves, self._two_opt_moves):
            pass
        return np.roll(cycle.order, -cycle.stops[tour[0]])

    def _descend(self, cycle: Cycle, *kinds: Callable[[Cycle, Ints], set[int]]) -> bool:
        """Try moves at every city, then only where the tour changes. Returns whether it changed."""
        active, changed = np.arange(self.n), False
        while len(active):
            touched: set[int] = set()
            for make_moves in kinds:
                for start in range(0, len(active), CITIES_AT_ONCE):
                    touched |= make_moves(cycle, active[start : start + CITIES_AT_ONCE])
            changed |= bool(touched)
            active = np.array(sorted(touched), dtype=np.intp)
        return changed

    def _two_opt_moves(self, cycle: Cycle, active: Ints) -> set[int]:
        a, heading = np.tile(active, 2), np.repeat([1, -1], len(active))
        b = cycle.along(a, heading)
        ab = self.between(a, b)
        # In a gainful exchange, one of the new edges is shorter than an old one beside it.
        row, rank = np.nonzero(self.to_near[a] < ab[:, None])
        a, b = a[row], b[row]
        c = self.near[a, rank]
        d = cycle.along(c, heading[row])
        gains = (ab[row] + self.between(c, d)) * SHRINK - self.to_near[a, rank] - self.between(b, d)
        good = gains > 0
        return _make_best(gains[good], np.column_stack([a, b, c, d])[good], cycle.exchange)

    def _or_opt_moves(self, cycle: Cycle, active: Ints) -> set[int]:
        count = max(MIN_NEIGHBOURS, OR_OPT_PAIRS // self.n)
        # The axes are: city, segment, neighbour, side of the neighbour.
        a = active[:, None]
        steps = (-HEADINGS, 0 * HEADINGS, TO_MIDDLE, TO_LAST, TO_LAST + HEADINGS)
        segment = np.stack([cycle.along(a, step) for step in steps], axis=-1)
        before, z, after = segment[..., 0], segment[..., 3], segment[..., 4]
        saved = (self.between(before, a) + self.between(z, after)) * SHRINK
        saved -= self.between(before, after)
        c = self.near[active, :count, None]
        d = cycle.along(c, np.array([1, -1]))
        opened = self.between(c, d) * SHRINK - self.to_near[active, :count, None]
        gains = saved[..., None, None] + opened[:, None]
        gains -= self.between(z[..., None, None], d[:, None])
        city, kind, rank, side = np.nonzero(gains > 0)
        moves = np.column_stack([segment[city, kind], c[city, rank, 0], d[city, rank, side]])
        apart = (moves[:, 1:4, None] != moves[:, None, 5:]).all(axis=(1, 2))
        apart &= moves[:, 0] != moves[:, 4]
        return _make_best(gains[city, kind, rank, side][apart], moves[apart], cycle.shift)


def _make_best(gains: Floats, moves: Ints, make: Callable[..., bool]) -> set[int]:
    """Make each row of `moves` that still applies, best first. Returns the cities to try again."""
    best = np.argsort(-gains, kind="stable")[: 2 * CITIES_AT_ONCE]
    touched: set[int] = set()
    for move in moves[best].tolist():
        if make(*move):
            touched.update(move)
    return touched | set(moves[:, 0].tolist())
