"""A model of a student's program, and the usual mistakes that it can be given."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import product
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.hopfield import Hopfield

MAX_SWEEPS = 60
ONE_THRESHOLD = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
LOW_THRESHOLDS, HIGH_THRESHOLDS = (0, 0.01, 0.05, 0.1, 0.2, 0.3), (0.7, 0.8, 0.9, 0.95, 0.99, 1)
Textbook = Fuzzy | Hopfield
OuterLoop = Literal["city", "stop"]


def right_constants(network: Textbook) -> dict[str, float]:
    """The network's weights and other constants. `step` also stands for Hopfield's dt."""
    if isinstance(network, Fuzzy):
        return network.weights.classes() | {"step": network.step, "m": float(network.m)}
    rest = {"input": network.bias, "leak": 1 / network.tau, "step": network.dt, "u0": network.u0}
    return network.weights.classes() | rest


@dataclass(frozen=True, eq=False)
class Program:
    """`Program.of` makes the correct program. `usual_slips` explains the other fields."""

    network: Textbook
    constants: Mapping[str, float]
    distances: Floats
    neighbours: Floats  # 1 at [j, i] if stop i counts stop j as its neighbour
    free: tuple[str, ...] = ()  # the constants that the student may choose
    tolerances: Mapping[str, float] = field(default_factory=dict)  # ± on each fitted constant
    distance_tolerance: float = 0  # ± on each distance, if the map's file is rounded
    by_stop: Floats | None = None  # 1 for each pair of cities that gets its stops' distance
    own_neighbours: Floats | float = 0.0  # 1 where the neighbour weight displaces the row weight
    summed: Floats | float = 1.0  # 1 at the neurons that the net input's sum reaches
    updated: Floats | float = 1.0  # 1 at the neurons that the update reaches
    adds: bool = True
    bounded: bool = True
    floor: float | None = None
    rounds_at: tuple[float, float] | None = None  # V is 0 below the first, 1 above the second
    own_activation: bool = False
    carries_over_neurons: OuterLoop | None = None
    carries_over_iterations: bool = False
    in_place: OuterLoop | None = None

    @classmethod
    def of(cls, network: Textbook, free: tuple[str, ...]) -> Self:
        same = np.eye(network.n)
        beside = np.roll(same, 1, axis=0) + np.roll(same, -1, axis=0)
        return cls(network, right_constants(network), network.cities.unit_distances, beside, free)

    def with_constants(self, changes: Mapping[str, float]) -> Self:
        return replace(self, constants={**self.constants, **changes})

    def advance(self, grids: Floats, count: int, earlier: Floats | None = None) -> Floats:
        """Update a stack of grids `count` times. `earlier` holds them one iteration back."""
        net = np.zeros_like(grids)
        if self.carries_over_iterations and earlier is not None:  # recover the last net input
            idle = self._update(earlier, net)
            gain = self._update(earlier, net + 1) - idle  # 0 for a neuron stuck at m or M
            np.divide(grids - idle, gain, out=net, where=gain != 0)
        for _ in range(count):
            before = self._activations(grids)
            net = self._net_input(before, net)
            after = self._update(grids, net)
            # Each sweep hands the changes further down the order, until the last neuron has them.
            for _ in range(MAX_SWEEPS if self.in_place else 0):
                change, last = self._activations(after) - before, after
                after = self._update(grids, net + self._weigh(self._from_earlier_neurons, change))
                if not np.abs(after - last).max() > 1e-10 * np.abs(after).max():
                    break
            grids = after
        return grids

    def _activations(self, grids: Floats) -> Floats:
        if isinstance(self.network, Fuzzy):
            return grids
        v = 0.5 * (1 + np.tanh(grids / self.constants["u0"]))
        if self.rounds_at:
            v[v < self.rounds_at[0]] = 0
            v[v > self.rounds_at[1]] = 1
        return v

    def _net_input(self, a: Floats, old: Floats) -> Floats:
        net = self._weigh(self._table, np.ones_like(a) if self.own_activation else a)
        net = (net * a if self.own_activation else net) + self.constants.get("input", 0)
        if self.carries_over_neurons:
            axes = (0, 1, 2) if self.carries_over_neurons == "city" else (0, 2, 1)
            totals = net.transpose(axes).reshape(len(a), -1).cumsum(axis=1)
            net, old = totals.reshape(a.shape).transpose(axes), old[:, -1:, -1:]
        return net + old if self.carries_over_iterations else net

    def _update(self, grids: Floats, net: Floats) -> Floats:
        if isinstance(self.network, Hopfield):
            net = net - self.constants["leak"] * grids
        elif self.bounded:
            net = (grids - self.constants["m"]) * (1 - grids) * net
        change = self.constants["step"] * net
        after = grids + self.updated * (change if self.adds else change - grids)
        return after if self.floor is None else after.clip(min=self.floor)

    def _weigh(self, table: list[tuple[Floats, Floats]], a: Floats) -> Floats:
        a = a * self.summed
        return reduce(np.add, (cities @ a @ stops for cities, stops in table))

    @cached_property
    def _table(self) -> list[tuple[Floats, Floats]]:
        """The weight from (y, j) to (x, i) is Σ cities[x, y] · stops[j, i] over these pairs."""
        weight, same, beside = self.constants, np.eye(self.network.n), self.neighbours
        far, own = 1 - same - beside, self.own_neighbours * beside
        along = weight["itself"] * same + weight["row"] * (1 - same - own)
        across = weight["column"] * same + weight["neighbour"] * beside + weight["other"] * far
        d, slope = self.distances, weight["distance"] * beside
        return [
            (same, along + weight["neighbour"] * own),
            (1 - same, across),
            (d, slope) if self.by_stop is None else (self.by_stop, slope * d),
        ]

    @cached_property
    def _from_earlier_neurons(self) -> list[tuple[Floats, Floats]]:
        """The part of the table that comes from neurons whose turn is over."""
        same, by_city = np.eye(self.network.n), self.in_place == "city"
        parts = []
        for cities, stops in self._table:
            parts.append((np.tril(cities, -1), stops if by_city else stops * same))
            parts.append((cities * same if by_city else cities, np.triu(stops, 1)))
        return parts


class Mistake(NamedTuple):
    """A mistake in a student's words, with the fields of a `Program` that reproduce it."""

    name: str
    detail: str
    changes: Mapping[str, Any] = {}


def usual_slips(right: Program) -> list[Mistake]:
    """The usual mistakes in a program's structure. Wrong numbers are measured instead."""
    return [*_neighbours(right), *_formulas(right), *_loops(right.network.n), *_update(right)]


def _neighbours(right: Program) -> Iterator[Mistake]:
    n = right.network.n
    for ends, detail in {
        (0, -1): f"Stops 1 and {n} are not treated as neighbours.",
        (0,): f"Stop 1 does not see stop {n}. In C and Java, -1 % n is -1: use (i + n - 1) % n.",
        (-1,): f"Stop {n} does not see stop 1. Use (i + 1) % n.",
    }.items():
        for sees_itself in (0, 1):  # as it does after min(i + 1, n - 1)
            neighbours = right.neighbours.copy()
            for stop in ends:
                neighbours[-1 - stop, stop], neighbours[stop, stop] = 0, sees_itself
            yield Mistake("no wrap-around", detail, {"neighbours": neighbours})
    for shift, seen, unseen in (1, "after", "before"), (-1, "before", "after"):
        one_side = np.roll(np.eye(n), shift, axis=0)
        detail = f"A stop sees the one {seen} it, but not the one {unseen}."
        yield Mistake("only one neighbour", detail, {"neighbours": one_side})
        detail = f"The stop {seen} gets the neighbour weight even for the same city.\n"
        detail += "The rule means y != x and (j == i + 1 or j == i - 1)."
        yield Mistake("the neighbour rule without brackets", detail, {"own_neighbours": one_side})
    detail = "A city's own next and previous stops need the row weight: test for the city first."
    yield Mistake("the weight rules in the wrong order", detail, {"own_neighbours": 1.0})
    detail = "The weight uses d[i][j], with the two stops. It needs d[x][y], with the two cities."
    for pairs in 1 - np.eye(n), np.ones((n, n)):
        yield Mistake("distances indexed by stop", detail, {"by_stop": pairs})


def _formulas(right: Program) -> Iterator[Mistake]:
    """Guesses at the distances, which work even on a trace too coarse to measure them from."""
    d, points = right.distances, right.network.cities.points
    for table, detail in (
        (d * d, "the squares of the map's: take the square root"),
        (np.abs(points[:, None] - points).sum(axis=2), "|dx| + |dy|, not sqrt(dx*dx + dy*dy)"),
        (np.triu(d), "0 where x > y: fill in both halves of d[x][y]"),
        (np.tril(d), "0 where x < y: fill in both halves of d[x][y]"),
    ):
        yield Mistake("other distances", f"Your distances are {detail}.", {"distances": table})


def _loops(n: int) -> Iterator[Mistake]:
    loops = {
        ("summed",): "The sum for the net input never reaches",
        ("updated",): "The update never reaches",
        ("summed", "updated"): "Neither the net input's sum nor the update reaches",
    }
    ends = {"last": (-1, "stops one short"), "first": (0, "starts one late")}
    for fields, end, axes in product(loops, ends, (["city"], ["stop"], ["city", "stop"])):
        (index, fault), reached = ends[end], np.ones((n, n))
        for axis in axes:
            (reached if axis == "city" else reached.T)[index] = 0
        detail = f"{loops[fields]} the {end} {' or '.join(axes)}."
        yield Mistake(f"a loop that {fault}", detail, dict.fromkeys(fields, reached))
    last = np.zeros((n, n))
    last[-1, -1] = 1
    yield Mistake("net = for net +=", "The net input keeps only its last term.", {"summed": last})
    detail = "The sum multiplies each weight by the neuron's own activation, not the other's."
    yield Mistake("the wrong neuron in the sum", detail, {"own_activation": True})
    unreset = "a net input that is never reset"
    detail = "Each neuron's sum runs on from the iteration before. Set it to 0 first."
    yield Mistake(unreset, detail, {"carries_over_iterations": True})
    for outer in ("city", "stop"):
        detail = "The sum runs on from one neuron to the next. Set it to 0 for each neuron."
        for ever in (False, True):
            changes = {"carries_over_neurons": outer, "carries_over_iterations": ever}
            yield Mistake(unreset, detail, changes)
        detail = f"Neurons change one after another, {outer} by {outer}. "
        detail += "Work out every net input from the old grid before changing any neuron."
        yield Mistake("updating in place", detail, {"in_place": outer})


def _update(right: Program) -> Iterator[Mistake]:
    letter = "a" if isinstance(right.network, Fuzzy) else "u"
    detail = "The change replaces the old value. It should be added to it."
    yield Mistake(f"{letter} = for {letter} +=", detail, {"adds": False})
    if isinstance(right.network, Fuzzy):
        detail = "The change is step * net. It should be step * (a - m) * (M - a) * net."
        yield Mistake("a missing factor", detail, {"bounded": False})
        detail = "Activations are kept from going below 0. They must be free to fall towards m."
        yield Mistake("clipping", detail, {"floor": 0.0})
        return
    detail = "Past a threshold V is set to 0 or 1, and the next update uses that. "
    detail += "Keep V = (1 + tanh(u/u0)) / 2, and round only a copy, to read the tour."
    for levels in [*((t, t) for t in ONE_THRESHOLD), *product(LOW_THRESHOLDS, HIGH_THRESHOLDS)]:
        yield Mistake("V rounded to 0 or 1", detail, {"rounds_at": levels})
