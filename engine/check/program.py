"""A model of a student's program: a grid network with adjustable constants and mistakes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Literal, Self

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.hopfield import Hopfield

MAX_SWEEPS = 60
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
    """`Program.of` makes the correct program. slips.py says what the other fields get wrong."""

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
