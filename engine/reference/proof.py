"""Finding the shortest tour, with a proof, by branch and cut.

Linear programs give a lower bound, and hints for a short tour. The gap between the two rules out
most edges. Branching on single edges usually closes it; integer programs finish the hard maps.
"""

import heapq
import itertools
import time
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.baselines import LocalSearch, nearest_neighbour
from neurotour.engine.reference.relaxation import SLACK, Branch, Relaxation, Relaxed, UnprovedError

# HiGHS's tolerances are absolute, and at most 1e-6, so tours are scaled to about this length.
SCALED_LENGTH = 1e7
TOLERANCE = 1e-5
FIRST_NEIGHBOURS = 7
ROUNDS_AT_ROOT = 60
ROUNDS_IN_BRANCH = 3
MAX_BRANCHES = 250


def shortest_tour(cities: CityMap, seconds: float) -> Ints | None:
    """A tour from city 0 that is proved to be the shortest, or None."""
    deadline = time.monotonic() + seconds
    everyone = np.arange(len(cities))
    table = CityMap(cities.name, None, matrix=cities.between(everyone[:, None], everyone))
    search = LocalSearch(table)
    tour, scaled_for = search.improve(nearest_neighbour(table), or_opt=True), np.inf
    try:
        # The tolerance is a share of the first tour's length, so a far shorter one is proved again.
        while 0 < (length := table.tour_length(tour)) < scaled_for / 2:
            tour, scaled_for = _Proof(table, search, tour, deadline).run(), length
    except UnprovedError:
        return None
    return tour


class _Proof:
    def __init__(self, table: CityMap, search: LocalSearch, tour: Ints, deadline: float) -> None:
        assert table.matrix is not None
        self.table, self.search, self.tour = table, search, tour
        self.first_length = table.tour_length(tour)
        # No shorter tour can use an edge longer than this tour; capping them keeps costs in range.
        lengths = table.matrix.clip(max=2 * self.first_length)
        self.program = Relaxation(lengths / self.first_length * SCALED_LENGTH, deadline)
        # When lengths are whole numbers, a shorter tour is shorter by at least one.
        step = SCALED_LENGTH / self.first_length if (table.matrix % 1 == 0).all() else 0
        self.min_gain = max(TOLERANCE, step - 100 * TOLERANCE)

    @property
    def target(self) -> float:
        """The most that a tour shorter than the best so far can cost."""
        share = self.table.tour_length(self.tour) / self.first_length
        return share * SCALED_LENGTH - self.min_gain

    def run(self) -> Ints:
        everything = np.ones(len(self.program.costs), dtype=bool)
        whole = Branch(everything, ~everything, [])
        root = self._tighten(whole, self._likely_edges(), ROUNDS_AT_ROOT)
        if root and not self._close_by_branching(root):
            self._close_by_integer_programs(root)
        return self.tour

    def _tighten(self, branch: Branch, edges: Bools, rounds: int) -> Relaxed | None:
        """Add cuts and promising edges. None once the branch can hold no shorter tour."""
        for done in itertools.count(1):
            relaxed = self.program.relax(branch, edges)
            if relaxed is None or relaxed.bound > self.target:
                break
            wanted = (relaxed.reduced < 0) & branch.allowed & ~edges
            fractional = _fractions(relaxed.used).max() > SLACK
            if fractional and done >= rounds:
                return relaxed
            cuts = self.program.violated_cuts(relaxed.used)
            if not cuts and not wanted.any():
                if fractional:
                    return relaxed
                self._try_tour_from(relaxed.used)  # The branch's best solution is a tour.
                break
            branch, edges = replace(branch, cuts=branch.cuts + cuts), edges | wanted
        return None

    def _close_by_branching(self, root: Relaxed) -> bool:
        """Split the branch with the lowest bound on one edge, until none can beat the tour."""
        waiting, order = [(root.bound, 0, root)], itertools.count(1)
        for _ in range(MAX_BRANCHES):
            if not waiting or waiting[0][0] > self.target:
                return True
            relaxed = heapq.heappop(waiting)[2]
            self._try_tour_from(relaxed.used)
            if relaxed.bound > self.target:
                continue
            parent = relaxed.narrowed(self.target)
            fractions = _fractions(relaxed.used)
            scores = np.where(fractions > SLACK, fractions * (self.program.costs + 1), 0)
            edge = np.arange(len(scores)) == scores.argmax()
            for branch in (
                Branch(parent.allowed & ~edge, parent.forced & ~edge, relaxed.tight),
                Branch(parent.allowed | edge, parent.forced | edge, relaxed.tight),
            ):
                if child := self._tighten(branch, branch.allowed, ROUNDS_IN_BRANCH):
                    heapq.heappush(waiting, (child.bound, next(order), child))
        return False

    def _close_by_integer_programs(self, root: Relaxed) -> None:
        cuts = root.branch.cuts
        while root.bound <= self.target:
            branch = replace(root.narrowed(self.target), cuts=cuts)
            answer = self.program.solve(branch, branch.allowed, whole=True)
            if answer is None or answer.used @ self.program.costs > self.target:
                return
            self._try_tour_from(answer.used)
            if not (violated := self.program.violated_cuts(answer.used)):
                return
            cuts = cuts + violated

    def _try_tour_from(self, used: Floats) -> None:
        """Make a tour that keeps to the used edges where it can, and keep it if it is shorter."""
        detours = self.program.square((self.program.costs + 1) * (1 - used.round(3)))
        tour = nearest_neighbour(CityMap("", None, matrix=detours))
        tour = self.search.improve(tour, or_opt=True)
        self.tour = min(self.tour, tour, key=self.table.tour_length)

    def _likely_edges(self) -> Bools:
        """The edges to start with: those to near neighbours, and the tour's, to be feasible."""
        likely = np.zeros((len(self.table),) * 2, dtype=bool)
        np.put_along_axis(likely, self.search.near[:, :FIRST_NEIGHBOURS], True, axis=1)
        likely[self.tour, np.roll(self.tour, 1)] = True
        return (likely | likely.T)[self.program.a, self.program.b]


def _fractions(used: Floats) -> Floats:
    """How far each edge's value is from a whole number."""
    return np.minimum(used, 1 - used)
