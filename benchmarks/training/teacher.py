"""The teacher, which knows a short way on from wherever the network has got to.

It holds a path through the cities that are left, which ends where the tour began. To price a choice
of next city, it moves that city to the front and searches on with `chaotic-search`'s moves.
"""

import numpy as np
from numba import njit
from numpy.random import Generator

from neurotour.engine import make_map, solve
from neurotour.engine.arrays import Bools, Floats, Ints, Points, as_points
from neurotour.engine.networks.search.graph import MATRIX, CandidateGraph, Cities, Distances
from neurotour.engine.networks.search.moves import Chain, apply_chain, find_chain, new_chain
from neurotour.engine.networks.search.tours import Tour, beside, linked

SWEEPS = 100  # of chaotic-search, for a map's first tour
NEAREST = 5  # a move may link a city to this many others, and to the next nearest in each quadrant
LINKS = NEAREST + 4
DEPTH = 6  # the most exchanges in a move
FOCUS = 12  # this many cities round the current one take turns in a search
# For each sweep of a search, the loss that a move may make, over the length of the edge it cuts.
WAVE = (0.0, 0.8, 0.5, 0.3, 0.15, 0.05, 0.0)
FORCED = -1e3  # the length given to the edge between the path's ends, so that no move cuts it
MIN_GAIN = 1e-12  # anything less is rounding error


class SolvedMap:
    """A map whose cities are numbered along the tour that `chaotic-search` finds."""

    def __init__(self, coordinates: Floats) -> None:
        settings = {"max_iterations": SWEEPS}
        result = solve(make_map(coordinates), "chaotic-search", settings=settings, prove=False)
        self.points = as_points(coordinates)[result.tour]
        self.distances = abs(self.points[:, None] - self.points)
        self.neighbours = np.argsort(self.distances, axis=1).astype(np.uint32)


class Teacher:
    """The teacher of one tour, which sets out from a random city in the given direction."""

    def __init__(self, solved: SolvedMap, direction: int, rng: Generator) -> None:
        n, self.solved, self.rng = len(solved.points), solved, rng
        self.path = np.roll(np.arange(n, dtype=np.uint32)[::direction], rng.integers(n))
        self.current, self.on_path, self.chain = (
            self.path[-1],
            np.ones(n, bool),
            new_chain(n, DEPTH),
        )
        self.graph = CandidateGraph(
            Distances(MATRIX, solved.distances),
            penalties=np.zeros(n),
            first=np.arange(n + 1, dtype=np.uint32) * LINKS,
            candidates=np.full(n * LINKS, self.current),  # so that all are chosen afresh
            costs=np.zeros(n * LINKS),
        )
        _relink(self.graph, solved.points, solved.neighbours, self.on_path, self.current)

    def ways_on(self, choices: Ints) -> tuple[Floats, Cities]:
        """For each choice of next city, the length left to go, and the path from that city."""
        neighbours = self.solved.neighbours[self.current]
        focus = neighbours[self.on_path[neighbours]][:FOCUS]
        paths = np.tile(self.path, (len(choices), 1))
        for path, choice in zip(paths, choices, strict=True):
            if choice != path[0]:
                path[0], path[1:] = choice, self.path[self.path != choice]
                seed = self.rng.integers(2**32)
                path[:] = _search(self.graph, self.chain, path, self.path, focus, seed)
        distances = self.solved.distances
        onwards = distances[paths[:, :-1], paths[:, 1:]].sum(axis=1)
        return distances[self.current, choices] + onwards, paths

    def follow(self, path: Cities) -> None:
        """Go to the first city of a path that `ways_on` gave."""
        self.current, self.path = path[0], path[1:]
        self.on_path[self.current] = False
        _relink(self.graph, self.solved.points, self.solved.neighbours, self.on_path, self.current)


@njit(cache=True)
def _relink(
    graph: CandidateGraph, points: Points, neighbours: Cities, on_path: Bools, gone: int
) -> None:
    """Choose new candidates for each city that had the city `gone` among its own."""
    for stale in range(len(graph.candidates)):
        city = stale // LINKS
        if graph.candidates[stale] != gone or not on_path[city]:
            continue
        link, last, quadrants = city * LINKS, (city + 1) * LINKS, 0
        graph.candidates[link:last], graph.costs[link:last] = city, np.inf
        for other in neighbours[city]:
            if other == city or not on_path[other]:
                continue
            offset = points[other] - points[city]
            near = link < city * LINKS + NEAREST
            quadrant = 0 if near else 1 << (2 * (offset.real > 0) + (offset.imag > 0))
            if not quadrants & quadrant:
                graph.candidates[link], graph.costs[link] = other, abs(offset)
                link, quadrants = link + 1, quadrants | quadrant
            if link == last:
                break


@njit(cache=True)
def _search(
    graph: CandidateGraph, chain: Chain, path: Cities, old_path: Cities, focus: Cities, seed: int
) -> Cities:
    """The shortest path between the ends of `path` that one wave of sweeps comes upon.

    Turns go to the cities in focus, and to those with an edge that the old path lacks.
    """
    np.random.seed(seed)
    distances, first, last = graph.distances.places, path[0], path[-1]
    n, closing = len(distances), distances[first, last]
    tour, old = Tour(path.copy(), np.empty(n, np.uint32)), Tour(old_path, np.empty(n, np.uint32))
    for stop in range(len(path)):
        tour.stops[path[stop]] = old.stops[old_path[stop]] = stop
    active = np.zeros(n, np.bool_)
    for city in focus:
        active[city] = True

    distances[first, last] = distances[last, first] = FORCED
    best, saved, most_saved = path, 0.0, 0.0
    for temperature in WAVE:
        for stop in range(1, len(path)):
            a, b = tour.cities[stop - 1], tour.cities[stop]
            if not linked(old, a, b):
                active[a] = active[b] = True
        for city in np.flatnonzero(active):
            saved += _take_turn(graph, tour, chain, city, temperature)
            if saved > most_saved + MIN_GAIN:
                best, most_saved = tour.cities.copy(), saved
    distances[first, last] = distances[last, first] = closing

    best = np.roll(best, -np.argmax(best == first))
    return best if best[-1] == last else np.roll(best[::-1], 1)


@njit
def _take_turn(
    graph: CandidateGraph, tour: Tour, chain: Chain, city: int, temperature: float
) -> float:
    """Make the first move that is good enough, and return the length that it saves.

    A warm turn tries two moves at random, and a cold turn tries them all.
    """
    for trial in range(2 if temperature else 2 * LINKS):
        move = np.random.randint(2 * LINKS) if temperature else trial
        link, side = city * LINKS + move // 2, 2 * (move % 2) - 1
        threshold = MIN_GAIN - temperature * graph.distances.places[city, beside(tour, city, side)]
        gain = find_chain(graph, tour, chain, city, side, link, threshold)
        if gain > threshold:
            apply_chain(tour, chain, city, side)
            return gain
    return 0.0
