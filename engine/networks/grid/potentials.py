"""Hopfield's neuron: a leaky potential u that the net input charges, and an activation from it."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.grid.grid import Grid, GridState, constant
from neurotour.engine.networks.parameters import Real

HALF = constant(0.5)


@dataclass
class PotentialState(GridState):
    u: Floats
    """The potentials. The activations `a` are the paper's V."""


P = TypeVar("P", bound=PotentialState)


class Potentials(Grid[P]):
    u0 = Real(0.02, "width of the sigmoid", 1e-6, 100)
    tau = Real(1, "time constant of the leak", 1e-6, 1e6)
    dt = Real(1e-5, "size of each time step", 1e-9, 10)

    def prepare(self) -> None:
        constants = 1 / self.u0, 1 - self.dt / self.tau, self.dt
        self.steepness, self._kept, self._pace = map(constant, constants)

    def first_potentials(self, seeds: Sequence[int], initial: Floats | None) -> Floats:
        """Near where every row and column adds up to 1."""
        rest = -self.u0 / 2 * math.log(self.n - 1)
        return rest + 0.1 * self.u0 * (2 * self.noise(seeds) - 1) if initial is None else initial

    def sigmoid(self, u: Floats) -> Floats:
        return HALF + HALF * np.tanh(u * self.steepness)

    def update(self, stack: P, iteration: int) -> None:
        # u += dt · (net − u / tau)
        stack.u *= self._kept
        stack.u += self._pace * stack.net
        self.respond(stack, iteration + 1)

    @abstractmethod
    def respond(self, stack: P, iteration: int) -> None:
        """Set the activations from the potentials, and the net input from the activations."""

    def variables(self, state: P) -> Floats:
        return state.u

    @property
    def bounds(self) -> tuple[float, float]:
        return 0.0, 1.0
