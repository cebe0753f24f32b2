"""The linear relaxation of the TSP: a variable for each edge, two edges at each city, and cuts."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.optimize import OptimizeResult, linprog

from neurotour.engine.arrays import Bools, Floats

INFEASIBLE = 2
SLACK = 1e-5

Cut = tuple[Bools, int]
"""A mask of some edges, and the most of them that a tour can use."""


class UnprovedError(Exception):
    """Time ran out, or the solver gave up."""


@dataclass(frozen=True)
class Branch:
    """The tours that use only `allowed` edges and every `forced` one."""

    allowed: Bools
    forced: Bools
    cuts: list[Cut]


@dataclass(frozen=True)
class Relaxed:
    """A branch's cheapest solution when part of an edge may be used."""

    branch: Branch
    used: Floats
    bound: float
    reduced: Floats
    """Reduced costs: what using an edge adds to the bound or, if negative, leaving it out."""
    tight: list[Cut]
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

    def relax(self, branch: Branch, edges: Bools) -> Relaxed | None:
        """The solution over `edges`, with a bound for the whole branch. None if there is none."""
        if (answer := self.solve(branch, edges)) is None:
            return None
        # This bound holds whatever the duals are, so it does not rest on the solver.
        duals = answer.eqlin.marginals
        bound, reduced = 2 * duals.sum(), self.costs - duals[self.a] - duals[self.b]
        for dual, (cut, most) in zip(answer.ineqlin.marginals, branch.cuts, strict=True):
            if dual < 0:
                bound, reduced = bound + dual * most, reduced - dual * cut
        bound += reduced[branch.forced | (branch.allowed & (reduced < 0))].sum()
        tight = list(compress(branch.cuts, answer.slack < SLACK))
        return Relaxed(branch, answer.used, bound, reduced, tight)

    def solve(self, branch: Branch, edges: Bools, *, whole: bool = False) -> OptimizeResult | None:
        """The solver's answer over `edges`, whose `used` has a value for every edge.

        With `whole`, it is an integer program, and its answer may make several subtours.
        """
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise UnprovedError
        answer = linprog(
            self.costs[edges],
            A_ub=np.array([cut[edges] for cut, _ in branch.cuts]).reshape(-1, edges.sum()),
            b_ub=[most for _, most in branch.cuts],
            A_eq=self.ends[:, edges],
            b_eq=np.full(self.n, 2),
            bounds=np.column_stack([branch.forced[edges], edges[edges]]),
            integrality=whole,
            options={"time_limit": seconds, "presolve": False, "mip_rel_gap": 0},
        )
        if answer.status == INFEASIBLE:
            return None
        if not answer.success:
            raise UnprovedError
        answer.used = np.zeros(len(edges))
        answer.used[edges] = answer.x.round() if whole else answer.x
        return answer

    def violated_cuts(self, used: Floats) -> list[Cut]:
        """The subtour and blossom inequalities that a solution violates; none for a tour."""
        square = self.square(used)
        if len(groups := _components(square > SLACK)) > 1:
            found = [*map(_subtour, groups)]
        else:
            found = [*map(_subtour, _small_cuts(square)), *_blossoms(square)]
        return [(pairs[self.a, self.b], most) for pairs, most in found]

    def square(self, values: Floats) -> Floats:
        square = np.zeros((self.n, self.n))
        square[self.a, self.b] = values
        return square + square.T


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
