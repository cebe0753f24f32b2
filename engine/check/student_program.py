"""A grid program that can make mistakes. With none, it is the reference."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.grid.grid import Grid

MOST_SWEEPS = 60


@dataclass(frozen=True)
class StudentProgram:
    """The network's own update, with each mistake as a correction to the net input."""

    network: Grid[Any]
    free: str | None = None
    """The parameter that is the program's own choice, and so is measured from its trace."""
    transposed: bool = False
    lost_ends: tuple[int, ...] = ()
    """Which of stops 0 and -1 do not see the other."""
    self_weight: float | None = None
    squared: bool = False
    in_place: Literal["city", "stop"] | None = None
    """The outer loop, when each neuron sees the new values of those before it."""

    def advance(self, grids: Floats, count: int) -> Floats:
        """A stack of the network's variables, `count` iterations on."""
        grids = grids.mT if self.transposed else grids
        for _ in range(count):
            grids = self._step(grids)
        return grids.mT if self.transposed else grids

    def _step(self, grids: Floats) -> Floats:
        before, after = self._update(grids, 0.0)
        # Each sweep hands the changes further down the order, until the last neuron has them.
        for _ in range(MOST_SWEEPS if self.in_place else 0):
            earlier = after.a
            _, after = self._update(grids, self._from_earlier_neurons(earlier - before))
            if not np.abs(after.a - earlier).max() > 1e-10 * np.abs(after.a).max():
                break
        return self.network.variables(after)

    def _update(self, grids: Floats, extra_input: Floats | float) -> tuple[Floats, Any]:
        """The activations before one update, and the state after it."""
        stack = self.network.start([0] * len(grids), grids.copy())
        a, net = stack.a.copy(), stack.net
        net += extra_input
        if self.squared:
            net += (self._costs - self._true_costs) @ a @ self._neighbours
        for stop in self.lost_ends:
            net[..., stop] -= a[..., -1 - stop] @ self._costs
        if self.self_weight is not None:
            net += (self.self_weight - self._weights_into_first[0, 0]) * a
        self.network.update(stack, 0)
        return a, stack

    def _from_earlier_neurons(self, change: Floats) -> Floats:
        """What each neuron's input gains from the changes made before its turn."""
        weights = self.network.weights
        along_row, along_column = (change.cumsum(axis) - change for axis in (2, 1))
        if self.in_place == "city":
            overall = along_row + along_column.sum(axis=2, keepdims=True)
            distance = np.tril(self._costs) @ change @ self._neighbours
        else:
            overall = along_column + along_row.sum(axis=1, keepdims=True)
            distance = self._costs @ change @ np.triu(self._neighbours)
        lines = weights.row * along_row + weights.column * along_column
        return lines + weights.overall * overall + distance

    @cached_property
    def _weights_into_first(self) -> Floats:
        return self.network.weights.into(0, 0)

    @cached_property
    def _true_costs(self) -> Floats:
        """The part of the weight between neighbouring stops that comes from the distance."""
        weights, n = self.network.weights, self.network.n
        costs = np.array([weights.into(city, 0)[:, 1] for city in range(n)]) - weights.overall
        np.fill_diagonal(costs, 0)
        return costs

    @cached_property
    def _costs(self) -> Floats:
        return self._true_costs * (self.network.cities.unit_distances if self.squared else 1)

    @cached_property
    def _neighbours(self) -> Floats:
        same = np.eye(self.network.n)
        return np.roll(same, 1, axis=0) + np.roll(same, -1, axis=0)
