"""The linear relaxation of the TSP: a variable for each edge, two edges at each city, and cuts."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from neurotour.engine.arrays import Bools, Floats, Ints

INFEASIBLE = 2
SLACK = 1e-5

Cut = tuple[Bools, int]
"""A set of edges as an n × n mask, and the most of them that a tour can use."""


class UnprovedError(Exception):
    """Time ran out, or the solver gave up."""


@dataclass(frozen=True)
class Branch:
    """The tours that use only `allowed` edges and every `forced` one."""

    allowed: Bools
    forced: Bools
    cuts: Ints
    """Which of the program's cuts to hand to the solver."""


@dataclass(frozen=True)
class Relaxed:
    """A branch's cheapest solution when part of an edge may be used."""

    branch: Branch
    used: Floats
    bound: float
    reduced: Floats
    """Reduced costs: what using an edge adds to the bound or, if negative, leaving it out."""
    tight: Ints
    """The cuts that the solution meets with no slack."""

    def narrowed(self, target: float) -> Branch:
        """The part of the branch that can hold a tour costing `target` or less."""
        room, branch = target - self.bound, self.branch
        allowed = branch.allowed & ((self.reduced <= room) | branch.forced)
        forced = branch.forced | ((self.reduced < -room) & allowed)
        return replace(branch, allowed=allowed, forced=forced)


class Relaxation:
    def __init__(self, costs: Floats, deadline: float) -> None:
        self.n, self.deadline = len(costs), deadline
        self.a, self.b = np.triu_indices(self.n, 1)
        self.costs = costs[self.a, self.b]
        cities = np.arange(self.n)[:, None]
        self.ends = (self.a == cities) | (self.b == cities)
        self.cuts: list[Bools] = []
        self.limits: list[int] = []

    def relax(self, branch: Branch, edges: Bools) -> Relaxed | None:
        """The solution over `edges`, with a bound for the whole branch. None if there is none."""
        cuts, limits = self._rows(branch)
        answer = linprog(
            self.costs[edges], cuts[:, edges], limits, self.ends[:, edges], np.full(self.n, 2),
            bounds=np.column_stack([branch.forced[edges], edges[edges]]), options=self._options(),
        )  # fmt: skip
        if (used := self._spread(answer, edges)) is None:
            return None
        # This bound holds whatever the duals are, so it does not rest on the solver.
        city_duals, cut_duals = answer.eqlin.marginals, answer.ineqlin.marginals.clip(max=0)
        from_cuts = cut_duals[cut_duals < 0] @ cuts[cut_duals < 0]
        reduced = self.costs - city_duals[self.a] - city_duals[self.b] - from_cuts
        taken = branch.forced | (branch.allowed & (reduced < 0))
        bound = 2 * city_duals.sum() + cut_duals @ limits + reduced[taken].sum()
        return Relaxed(branch, used, bound, reduced, branch.cuts[answer.slack < SLACK])

    def solve(self, branch: Branch) -> Floats | None:
        """The branch's cheapest choice of whole edges, which may make several subtours."""
        edges, (cuts, limits) = branch.allowed, self._rows(branch)
        answer = milp(
            self.costs[edges],
            integrality=1,
            bounds=Bounds(branch.forced[edges], 1),
            constraints=[
                LinearConstraint(self.ends[:, edges], 2, 2),
                LinearConstraint(cuts[:, edges], ub=limits),
            ],
            options=self._options() | {"mip_rel_gap": 0},
        )
        used = self._spread(answer, edges)
        return None if used is None else used.round()

    def cut_off(self, used: Floats) -> Ints:
        """Record the cuts that a solution violates, and return their numbers."""
        known = len(self.cuts)
        for edges, most in _violated_cuts(self.square(used)):
            self.cuts.append(edges[self.a, self.b])
            self.limits.append(most)
        return np.arange(known, len(self.cuts))

    def square(self, values: Floats) -> Floats:
        square = np.zeros((self.n, self.n))
        square[self.a, self.b] = values
        return square + square.T

    def _rows(self, branch: Branch) -> tuple[Bools, Floats]:
        cuts = np.array([self.cuts[cut] for cut in branch.cuts], dtype=bool)
        limits = np.array([self.limits[cut] for cut in branch.cuts], dtype=np.float64)
        return cuts.reshape(-1, len(self.costs)), limits

    def _options(self) -> dict[str, float]:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise UnprovedError
        return {"time_limit": left, "presolve": False}

    def _spread(self, answer: Any, edges: Bools) -> Floats | None:
        """A solver's answer about some edges, as a value for every edge."""
        if answer.status == INFEASIBLE:
            return None
        if not answer.success:
            raise UnprovedError
        used = np.zeros(len(edges))
        used[edges] = answer.x
        return used


def _violated_cuts(used: Floats) -> list[Cut]:
    """The subtour and blossom inequalities that an n × n solution violates; none for a tour."""
    groups = _components(used > SLACK)
    if len(groups) > 1:
        return [_subtour(group) for group in groups]
    return [*map(_subtour, _small_cuts(used)), *_blossoms(used)]


def _subtour(group: Bools) -> Cut:
    """The subtour elimination constraint: inside a group, a tour has fewer edges than cities."""
    smaller = group if 2 * group.sum() <= len(group) else ~group
    return np.outer(smaller, smaller), int(smaller.sum()) - 1


def _components(joined: Bools) -> Bools:
    """The connected components of a graph, each as a row that marks its cities."""
    labels = np.arange(len(joined))
    for a, b in np.argwhere(np.triu(joined)).tolist():
        labels[labels == labels[b]] = labels[a]
    return labels == np.unique(labels)[:, None]


def _small_cuts(used: Floats) -> Iterator[Bools]:
    """Groups that fewer than two edges leave, from the phases of Stoer and Wagner's minimum cut."""
    groups = _components(used > 1 - SLACK)
    weights = groups @ used @ groups.T
    while len(groups) > 1:
        attachment, previous, last = np.zeros(len(groups)), 0, 0
        for _ in range(len(groups) - 1):
            attachment += weights[last]
            attachment[last] = -np.inf
            previous, last = last, int(attachment.argmax())
        if attachment[last] < 2 - 100 * SLACK:
            yield groups[last].copy()
        groups[previous] |= groups[last]
        weights[previous] += weights[last]
        weights[:, previous] += weights[:, last]
        kept = np.arange(len(groups)) != last
        groups, weights = groups[kept], weights[kept][:, kept]


def _blossoms(used: Floats) -> Iterator[Cut]:
    """Violated blossom inequalities, each of a handle of cities and an odd number of teeth.

    Teeth are edges that leave the handle. A tour leaves any group an even number of times.
    """
    seen = set()
    for margin in (SLACK, 0.3):
        for handle in _components((used > margin) & (used < 1 - margin)):
            if handle.sum() < 3 or handle.tobytes() in seen:
                continue
            seen.add(handle.tobytes())
            teeth = (used > 0.5) & (handle[:, None] != handle)
            count = int(teeth.sum()) // 2
            edges, most = np.outer(handle, handle) | teeth, int(handle.sum()) + count // 2
            if count % 2 and used[edges].sum() / 2 > most + 100 * SLACK:
                yield edges, most
