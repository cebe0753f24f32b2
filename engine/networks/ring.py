"""What the ring networks share: a closed chain of neurons, each with a place on the map."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from neurotour.engine.arrays import Floats, Ints, Points, as_pairs, as_points
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network, State


@dataclass
class RingState(State):
    w: Points
    """Each neuron's weight: its place on the map, as x + iy."""
    wins: Ints
    """How often each neuron has won."""
    presented: Ints
    """How often each city has been presented."""
    city: Ints
    """The city presented last, or -1 before the first."""
    winner: Ints
    """The neuron that won it, or -1."""


R = TypeVar("R", bound=RingState)


class Ring(Network[R]):
    convergence_rule = "the learning schedule has run to its end"
    energy_name = "mean distance to winner"
    energy_is_cheap = False

    @classmethod
    def check_map(cls, cities: CityMap) -> None:
        if cities.coordinates is None:
            raise InputError(
                f"{cls.name} moves a ring over the map, and {cities.name} has no coordinates. "
                "A grid network such as softassign can run it."
            )
        super().check_map(cities)

    def prepare(self) -> None:
        self.places = as_points(self.cities.points)

    @abstractmethod
    def neighbourhood(self, state: R, iteration: int) -> Floats:
        """How strongly, from 0 to 1, the update that led to this state pulled each neuron."""

    @abstractmethod
    def schedule(self, iteration: int) -> dict[str, float]:
        """The shrinking quantities, by name, that the update from `iteration` uses."""

    def converged(self, stack: R, iteration: int) -> list[int]:
        return list(range(len(stack.w))) if iteration >= self.max_iterations else []

    def nearest_neurons(self, w: Points) -> Ints:
        """For each city, the neuron of the ring `w` that is nearest to it."""
        return np.abs(self.places[:, None] - w).argmin(axis=1)

    def energy(self, state: R) -> Floats:
        rings = state.w.reshape(-1, state.w.shape[-1])
        means = [np.abs(self.places - w[self.nearest_neurons(w)]).mean() for w in rings]
        return np.reshape(means, state.w.shape[:-1])

    def tour(self, state: R) -> Ints:
        """The cities by winner; those that share one, in the ring's direction there."""
        w, winners = state.w, self.nearest_neurons(state.w)
        direction = w[(winners + 1) % len(w)] - w[winners - 1]
        along = ((self.places - w[winners]) * direction.conj()).real
        return np.lexsort((along, winners))

    def variables(self, state: R) -> Floats:
        return as_pairs(state.w)
