"""A grid program as a student writes it, from a table of weights. With no slip, it is right."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.hopfield import Hopfield

MOST_SWEEPS = 60
Loop = Literal["city", "stop"]
"""Which is the outer one of the two loops over the neurons."""


def right_constants(network: Fuzzy | Hopfield) -> dict[str, float]:
    """The weights by class, then the rest of the update. `step` stands for Hopfield's dt too."""
    if isinstance(network, Fuzzy):
        return network.weights.classes() | {"step": network.step, "m": float(network.m)}
    rest = {"input": network.bias, "leak": 1 / network.tau, "step": network.dt, "u0": network.u0}
    return network.weights.classes() | rest


@dataclass(frozen=True, eq=False)
class StudentProgram:
    network: Fuzzy | Hopfield
    constants: Mapping[str, float]
    distances: Floats
    neighbours: Floats
    """1 at [j, i] if stop i counts stop j as its neighbour."""
    by_stop: Floats | None = None
    """If the stops index the distances, 1 for each pair of cities that is given one."""
    own_neighbours: bool = False
    """Whether a city's own neighbouring stops get the neighbour weight, not the row's."""
    summed: Floats | float = 1.0
    updated: Floats | float = 1.0
    """Each is 1 at the neurons that its loops reach."""
    adds: bool = True
    bounded: bool = True
    floor: float | None = None
    own_activation: bool = False
    """Whether every weight into a neuron is multiplied by that neuron's own activation."""
    runs_on_over_neurons: Loop | None = None
    runs_on_over_iterations: bool = False
    in_place: Loop | None = None
    """Set when each neuron sees the new values of those before it."""

    @classmethod
    def of(cls, network: Fuzzy | Hopfield) -> Self:
        same = np.eye(network.n)
        neighbours = np.roll(same, 1, axis=0) + np.roll(same, -1, axis=0)
        return cls(network, right_constants(network), network.cities.unit_distances, neighbours)

    def with_constants(self, changes: Mapping[str, float]) -> Self:
        return replace(self, constants={**self.constants, **changes})

    def advance(self, grids: Floats, count: int, earlier: Floats | None = None) -> Floats:
        """A stack of states, `count` iterations on. `earlier` is the state one iteration back."""
        net = np.zeros_like(grids)
        if self.runs_on_over_iterations and earlier is not None:
            idle = self._update(earlier, net)
            gain = self._update(earlier, net + 1) - idle  # 0 for a neuron stuck at m or M
            np.divide(grids - idle, gain, out=net, where=gain != 0)
        for _ in range(count):
            before = self._activations(grids)
            net = self._net_input(before, net)
            after = self._update(grids, net)
            # Each sweep hands the changes further down the order, until the last neuron has them.
            for _ in range(MOST_SWEEPS if self.in_place else 0):
                change, last = self._activations(after) - before, after
                after = self._update(grids, net + self._weigh(self._from_earlier_neurons, change))
                if not np.abs(after - last).max() > 1e-10 * np.abs(after).max():
                    break
            grids = after
        return grids

    def _activations(self, grids: Floats) -> Floats:
        if isinstance(self.network, Fuzzy):
            return grids
        return 0.5 * (1 + np.tanh(grids / self.constants["u0"]))

    def _net_input(self, a: Floats, old: Floats) -> Floats:
        net = self._weigh(self._table, np.ones_like(a) if self.own_activation else a)
        net = (net * a if self.own_activation else net) + self.constants.get("input", 0)
        if self.runs_on_over_neurons:
            axes = (0, 1, 2) if self.runs_on_over_neurons == "city" else (0, 2, 1)
            totals = net.transpose(axes).reshape(len(a), -1).cumsum(axis=1)
            net, old = totals.reshape(a.shape).transpose(axes), old[:, -1:, -1:]
        return net + old if self.runs_on_over_iterations else net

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
        first, *rest = (cities @ a @ stops for cities, stops in table)
        return sum(rest, first)

    @cached_property
    def _table(self) -> list[tuple[Floats, Floats]]:
        """The weight from (y, j) to (x, i) is Σ cities[x, y] · stops[j, i] over these pairs."""
        weight, same, beside = self.constants, np.eye(self.network.n), self.neighbours
        apart, far = 1 - same, 1 - same - beside
        in_row = weight["neighbour" if self.own_neighbours else "row"] * beside
        across = weight["column"] * same + weight["neighbour"] * beside + weight["other"] * far
        d, slope = self.distances, weight["distance"] * beside
        return [
            (same, weight["itself"] * same + in_row + weight["row"] * far),
            (apart, across),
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
