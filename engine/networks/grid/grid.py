"""What the grid networks share: a neuron for each city (row) and stop (column)."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from typing_extensions import TypeVar

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.networks.family import Remedy
from neurotour.engine.networks.grid.family import GridFamily
from neurotour.engine.networks.grid.neurons import normalised
from neurotour.engine.networks.grid.readout import fuzzy_tour, is_permutation
from neurotour.engine.networks.grid.weights import Weights
from neurotour.engine.networks.network import Network, State, generator
from neurotour.engine.networks.parameters import Real

UNEVENNESS = 2  # the standard deviation of the logarithms of a random grid


@dataclass
class GridState(State):
    a: Floats
    """The activations."""
    net: Floats
    """The net input that these activations cause."""


G = TypeVar("G", bound=GridState, default=Any)


def constant(value: float) -> Floats:
    """numpy converts a Python number on every use, which on a small grid costs half a sum."""
    return np.array(value, dtype=np.float64)


def dot(a: Floats, b: Floats) -> Floats:
    """Σ a·b over each grid. A lone grid gives a scalar, which is far cheaper to work with."""
    if a.ndim == 2 or len(a) == 1:
        return np.vdot(a, b)  # type: ignore[return-value]
    flat = (*a.shape[:-2], -1)
    return np.vecdot(a.reshape(flat), b.reshape(flat))


class Grid(Network[G]):
    convergence_rule = "exactly one neuron above the threshold in every row and every column"
    energy_is_cheap = True
    most_cities = 300
    cost_power = 2
    family = GridFamily()
    annealed: ClassVar[bool] = False
    step_name: ClassVar[str | None] = None
    """The parameter that sizes an update, where the energy is a Lyapunov function and must fall."""
    start_range: ClassVar[str] = ""
    """In a textbook grid, where each neuron's random start lies."""
    wolfe_phases: ClassVar[bool] = False
    """Whether its read-out is charted against the three tours that Wolfe likens it to."""

    threshold = Real(0.8, "activation above which a neuron counts as a winner", 0.01, 0.9999)

    weights: Weights

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and highest activation a neuron is meant to take."""
        return 0.0, 1.0

    def noise(self, seeds: Sequence[int]) -> Floats:
        """A grid for each seed, uniform in [0, 1)."""
        return np.stack([generator(seed).random((self.n, self.n)) for seed in seeds])

    def output(self, state: G) -> Floats:
        return state.a

    def winners(self, state: G) -> Bools:
        return state.a > self.winning_level(state)

    def winning_level(self, state: G) -> Floats:
        """The activation above which a neuron is a winner."""
        return self._threshold

    @cached_property
    def _threshold(self) -> Floats:
        return constant(self.threshold)

    def converged(self, stack: G, iteration: int) -> list[int]:
        winners = stack.a > self._threshold
        # Counting first spares nearly every iteration the row and column checks.
        if np.count_nonzero(winners) < self.n:
            return []
        if len(winners) == 1:
            return [0] if is_permutation(winners[0]) else []
        counts = np.bincount(np.flatnonzero(winners) // self.n**2)
        full = np.flatnonzero(counts == self.n).tolist()
        return [index for index in full if is_permutation(winners[index])]

    def tour(self, state: G) -> Ints | None:
        winners = self.winners(state)
        return winners.argmax(axis=0) if is_permutation(winners) else None

    def city_order(self, state: G) -> Ints:
        """The cities by the stop of their largest activation, tour or no tour."""
        return fuzzy_tour(state.a, 0)

    def clear_edges(self, state: G) -> Ints:
        """Between neighbouring stops that each have exactly one winner."""
        winners = self.winners(state)
        clear, city = winners.sum(axis=0) == 1, winners.argmax(axis=0)
        return np.column_stack([city, np.roll(city, -1)])[clear & np.roll(clear, -1)]

    @abstractmethod
    def respond(self, stack: G, iteration: int) -> None:
        """Set the activations from the variables, and the net input from the activations."""

    def refresh(self, stack: G, iteration: int) -> None:
        self.respond(stack, iteration)

    def shake(self, stack: G, size: float, rngs: Sequence[np.random.Generator]) -> None:
        # The random grid has ordinary totals, or fuzzy would blow up, and is uneven, or the old
        # tour would show through.
        low, high = self.bounds
        logs = UNEVENNESS * np.stack([rng.standard_normal((self.n, self.n)) for rng in rngs])
        fresh = low + (high - low) * normalised(logs, np.zeros((len(rngs), 1, self.n)), 20)
        self._set_rows(stack, slice(None), stack.a + size * (fresh - stack.a))

    def clamp(self, stack: G, stop_of_city: Mapping[int, int], firmness: float = 1) -> None:
        low, high = self.bounds
        rows = np.full((len(stop_of_city), self.n), low + (high - low) * (1 - firmness) / self.n)
        rows[range(len(stop_of_city)), list(stop_of_city.values())] += (high - low) * firmness
        self._set_rows(stack, list(stop_of_city), rows)

    def release(self, stack: G, city: int, stop: int) -> None:
        self.clamp(stack, {city: stop}, firmness=0.98)  # at a bound, fuzzy could never leave

    def _set_rows(self, stack: G, cities: slice | list[int], a: Floats) -> None:
        self.variables(stack)[:, cities] = self.variables_for(a)
        stack.a[:, cities] = a

    def variables(self, state: G) -> Floats:
        return state.a

    def variables_for(self, a: Floats) -> Floats:
        """The variables that give these activations."""
        return a

    def standing(self, iteration: int) -> str:
        """Where its schedule stands, if it has one."""
        return ""

    def energy_terms(self, state: G) -> dict[str, float]:
        a = state.a
        return {name: -0.5 * np.vdot(a, term) for name, term in self.weights.terms(a).items()}

    def tour_energy(self, tour: Ints) -> float | None:
        if self.annealed:  # its weights change
            return None
        stack = self.start([0])
        self.clamp(stack, {city: stop for stop, city in enumerate(tour.tolist())})
        self.refresh(stack, 0)
        return float(self.energy(stack[0]))

    def last_resort(self) -> Remedy | None:
        """What to try when a run has settled on no tour."""
        return None

    def input_terms(self, state: G, city: int, stop: int) -> dict[str, float]:
        """The named parts of one neuron's net input. They add up to `state.net[city, stop]`."""
        return {name: term[city, stop] for name, term in self.weights.terms(state.a).items()}

    def weights_into(self, state: G, city: int, stop: int) -> Floats:
        """The weights from every neuron to one, as they stand in this state."""
        return self.weights.into(city, stop)
