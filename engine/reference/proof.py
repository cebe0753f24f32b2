"""Proving a tour the shortest, with a variable per edge and cuts added as they are broken.

Linear programs give a lower bound, and hints for a short tour. The distance between the two rules
out most edges, and integer programs over the rest close it.
"""

import time
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.baselines import nearest_neighbour
from neurotour.engine.reference.cuts import broken_cuts
from neurotour.engine.reference.local_search import LocalSearch

# HiGHS's tolerances are absolute, and at most 1e-6, so tours are scaled to about this length.
SCALED_LENGTH = 1e7
TOLERANCE = 1e-5
MOST_LINEAR_ROUNDS = 60


class _UnprovedError(Exception):
    """Time ran out, or the solver gave up."""


def shortest_tour(cities: CityMap, seconds: float) -> Ints | None:
    """A tour from city 0 that is proved to be the shortest, or None."""
    deadline = time.monotonic() + seconds
    everyone = np.arange(len(cities))
    table = CityMap(cities.name, None, matrix=cities.between(everyone[:, None], everyone))
    search = LocalSearch(table)
    tour, scaled_for = search.improve(nearest_neighbour(table), or_opt=True), np.inf
    try:
        # A proof is only as fine as its scale, which a far shorter tour makes too coarse.
        while 0 < (length := table.tour_length(tour)) < scaled_for / 2:
            tour, scaled_for = _Proof(table, search, tour, deadline).run(), length
    except _UnprovedError:
        return None
    return np.roll(tour, -int(tour.argmin()))


class _Proof:
    def __init__(self, table: CityMap, search: LocalSearch, tour: Ints, deadline: float) -> None:
        self.table, self.search, self.tour, self.deadline = table, search, tour, deadline
        self.n, self.first_length = len(table), table.tour_length(tour)
        self.a, self.b = np.triu_indices(self.n, 1)
        lengths = table.between(self.a, self.b)
        # No shorter tour can use an edge longer than this tour; capping them keeps costs in range.
        self.costs = self._scaled(lengths.clip(max=2 * self.first_length))
        # When lengths are whole numbers, a shorter tour is shorter by at least one.
        step = self._scaled(1.0) if (lengths % 1 == 0).all() else 0
        self.least_gain = max(TOLERANCE, step - 100 * TOLERANCE)
        cities = np.arange(self.n)[:, None]
        self.ends = (self.a == cities) | (self.b == cities)
        self.cuts, self.limits = np.zeros((1, len(lengths)), dtype=bool), np.zeros(1)

    def run(self) -> Ints:
        bound, reduced = self._relax()
        floor = bound
        while floor <= self._target():
            # Using an edge adds its reduced cost to the bound; so does leaving out a negative one.
            room = self._target() - bound
            edges = (reduced <= room) | self._edges_of(self.tour)
            forced = (reduced < -room) & self._edges_of(self.tour)
            used, floor = self._solve_whole(edges, forced)
            self._follow(used)
            if not self._add_cuts(used):
                break  # The best solution is a tour, and `_follow` has kept it.
        return self.tour

    def _relax(self) -> tuple[float, Floats]:
        """A lower bound on every tour, and the reduced cost of each edge."""
        near = np.zeros((self.n, self.n), dtype=bool)
        np.put_along_axis(near, self.search.near[:, :7], True, axis=1)
        edges = (near | near.T)[self.a, self.b] | self._edges_of(self.tour)
        for _ in range(MOST_LINEAR_ROUNDS):
            answer = linprog(
                self.costs[edges],
                self.cuts[:, edges], self.limits, self.ends[:, edges], np.full(self.n, 2),
                bounds=(0, 1), options=self._options(),
            )  # fmt: skip
            used = self._spread(answer, edges)
            # This bound holds whatever the multipliers, so it does not rest on the solver.
            tolls, fines = answer.eqlin.marginals, answer.ineqlin.marginals.clip(max=0)
            reduced = self.costs - tolls[self.a] - tolls[self.b]
            reduced -= fines[fines < 0] @ self.cuts[fines < 0]
            bound = 2 * tolls.sum() + fines @ self.limits + reduced.clip(max=0).sum()
            wanted = (reduced < -TOLERANCE) & ~edges
            edges |= wanted
            if bound > self._target() or not (self._add_cuts(used) or wanted.any()):
                break
        if bound <= self._target():
            self._follow(used)
        return bound, reduced

    def _solve_whole(self, edges: Bools, forced: Bools) -> tuple[Floats, float]:
        """The cheapest choice of whole edges that obeys the cuts so far, and a bound on it."""
        answer = milp(
            self.costs[edges],
            integrality=1,
            bounds=Bounds(forced[edges], 1),
            constraints=[
                LinearConstraint(sparse.csc_array(self.ends[:, edges], dtype=float), 2, 2),
                LinearConstraint(
                    sparse.csc_array(self.cuts[:, edges], dtype=float), ub=self.limits
                ),
            ],
            options=self._options() | {"mip_rel_gap": 0},
        )
        return self._spread(answer, edges).round(), answer.mip_dual_bound

    def _follow(self, used: Floats) -> None:
        """Make a tour that keeps to the used edges where it can, and keep it if it is shorter."""
        detours = self._square(self.costs * (1 - used) + TOLERANCE * (1 - used))
        tour = nearest_neighbour(CityMap("", None, matrix=detours))
        tour = self.search.improve(tour, or_opt=True)
        self.tour = min(self.tour, tour, key=self.table.tour_length)

    def _add_cuts(self, used: Floats) -> bool:
        cuts = broken_cuts(self._square(used))
        self.cuts = np.vstack([self.cuts, *(edges[self.a, self.b] for edges, _ in cuts)])
        self.limits = np.append(self.limits, [most for _, most in cuts])
        return bool(cuts)

    def _target(self) -> float:
        """The most that a tour shorter than the best so far can cost."""
        return self._scaled(self.table.tour_length(self.tour)) - self.least_gain

    def _scaled(self, length: Any) -> Any:
        return length / self.first_length * SCALED_LENGTH

    def _options(self) -> dict[str, float]:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise _UnprovedError
        return {"time_limit": left, "presolve": False}

    def _spread(self, answer: Any, edges: Bools) -> Floats:
        """A solver's answer about some edges, as a value for every edge."""
        if answer.status != 0:
            raise _UnprovedError
        used = np.zeros(len(edges))
        used[edges] = answer.x
        return used

    def _edges_of(self, tour: Ints) -> Bools:
        stops = np.argsort(tour)
        return np.isin(abs(stops[self.a] - stops[self.b]), (1, self.n - 1))

    def _square(self, values: Floats) -> Floats:
        square = np.zeros((self.n, self.n))
        square[self.a, self.b] = values
        return square + square.T
