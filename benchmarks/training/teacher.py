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
from neurotour.engine.networks.search.moves import Beam, apply_chain, find_chain, new_beam
from neurotour.engine.networks.search.tours import Tour, linked

SWEEPS = 100  # of chaotic-search, for a map's first tour
NEAREST = 5  # a move may link a city to this many others, and to the next nearest in each quadrant
LINKS = NEAREST + 4
WIDTH, DEPTH = 8, 30  # of the search for a chain
FOCUS = 12  # this many cities round the current one take turns in a search
FORCED = -1e3  # the length given to the edge between the path's ends, so that no move cuts it
MIN_GAIN = 1e-10  # anything less is rounding error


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
        n, self.solved = len(solved.points), solved
        self.path = np.roll(np.arange(n, dtype=np.uint32)[::direction], rng.integers(n))
        self.current, self.on_path = self.path[-1], np.ones(n, bool)
        self.beam = new_beam(n, WIDTH, DEPTH, max_steps=0)
        self.graph = CandidateGraph(
            Distances(MATRIX, solved.distances),
            penalties=np.zeros(n),
            min_saving=MIN_GAIN,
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
                path[:] = _search(self.graph, self.beam, path, self.path, focus)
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
    graph: CandidateGraph, beam: Beam, path: Cities, old_path: Cities, focus: Cities
) -> Cities:
    """The path between the same ends, after every chain that shortens it has been made.

    Turns go to the cities in focus, and to those with an edge that the old path lacks.
    """
    distances, first, last = graph.distances.places, path[0], path[-1]
    n, closing = len(distances), distances[first, last]
    tour, old = Tour(path.copy(), np.empty(n, np.uint32)), Tour(old_path, np.empty(n, np.uint32))
    for stop in range(len(path)):
        tour.stops[path[stop]] = old.stops[old_path[stop]] = stop
    active = np.zeros(n, np.bool_)
    active[focus] = True
    for stop in range(1, len(path)):
        if not linked(old, path[stop - 1], path[stop]):
            active[path[stop - 1]] = active[path[stop]] = True

    distances[first, last] = distances[last, first] = FORCED
    while active.any():
        city = active.argmax()
        active[city] = False
        for side in (1, -1):
            if find_chain(graph, tour, beam, city, side) > 0:
                apply_chain(tour, beam, city, side, active)
    distances[first, last] = distances[last, first] = closing

    best = np.roll(tour.cities, -np.argmax(tour.cities == first))
    return best if best[-1] == last else np.roll(best[::-1], 1)
