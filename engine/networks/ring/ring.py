"""What the ring networks share: a closed chain of neurons, each with a place on the map."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar

from neurotour.engine.arrays import Floats, Ints, Points, as_pairs, as_points
from neurotour.engine.networks.family import Family, Table
from neurotour.engine.networks.network import Network, State, generator
from neurotour.engine.phrases import short_number

DRAW = 1024  # about how many random cities are drawn at a time
WINNER_ALONE = 1e-15  # the theta of a ring that has none: no neighbour is pulled
DISTANCES_AT_ONCE = 50_000  # few enough to stay in the processor's cache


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
    """The neuron that won it, its best-matching unit, or -1."""
    seed: Ints
    upcoming: Ints
    """Cities drawn and not yet presented."""

    def record(self, cities: Ints, winners: Ints) -> None:
        """Count a row of presented cities, and their winners, for each seed."""
        np.add.at(self.presented.ravel(), flat(cities, self.presented), 1)
        np.add.at(self.wins.ravel(), flat(winners, self.wins), 1)
        self.city, self.winner = cities[:, 0], winners[:, 0]


R = TypeVar("R", bound=RingState, default=Any)


def flat(columns: Ints, stack: NDArray[Any]) -> Ints:
    """Each seed's indices as indices into `stack.ravel()`, with which numpy is faster."""
    if len(stack) > 1:
        columns = columns.reshape(len(stack), -1) + np.arange(0, stack.size, len(stack[0]))[:, None]
    return columns.ravel()


def shrinking(first: float, last: float, done: float) -> float:
    """From `first` to `last` by a steady factor, as `done` goes from 0 to 1."""
    return first * (last / first) ** done


def strength(apart: Ints, k: int, theta: float) -> Floats:
    """r, for neurons that many places apart on a ring of k."""
    return np.exp(np.sin(np.pi / k * apart) ** 2 / (-2 * theta))


def with_ends(w: Points) -> Points:
    """Rings with the last neuron repeated before the first, and the first after the last."""
    return np.concatenate([w[..., -1:], w, w[..., :1]], axis=-1)


def stretch(ring: Points, c: Points) -> tuple[Floats, Floats]:
    """From each city to each neuron of a ring `with_ends`: the distance, and the stretch.

    The stretch is the detour to the city between the neuron's two neighbours.
    """
    d = np.abs(c[..., None] - ring[..., None, :])
    chords = np.abs(ring[..., None, 2:] - ring[..., None, :-2])
    stretches = d[..., :-2] + d[..., 2:]
    stretches -= chords
    return d[..., 1:-1], stretches


class RingFamily(Family["Ring"]):
    state_name, values_name = "ring", "weights"
    picture = "The ring of neurons among the cities"
    converged = "the ring has finished learning"
    can_be_ambiguous = False

    def introduction(self, network: "Ring") -> str:
        return (
            "is a closed ring of neurons, each with a place on the map. The order of the cities "
            "along it is the tour."
        )

    def progress(self, network: "Ring", state: Any, iteration: int) -> str:
        schedule = network.schedule(iteration).items()
        settings = ", ".join(f"{name} {short_number(value)}" for name, value in schedule)
        pulled = np.mean(network.neighbourhood(state, iteration) > 0.5)
        if iteration == 0:
            doing = f"A ring of {len(state.w):,} neurons waits for its first city"
        elif pulled > 0.3:
            doing = "Each city pulls much of the ring at once"
        elif pulled * network.n > 1.5:
            doing = "The pull narrows, and an outline forms"
        else:
            doing = "Each city now draws its own neuron in"
        return f"{doing}: {settings}." if settings else f"{doing}."

    def table(self, network: "Ring", state: Any) -> Table:
        return Table(network.output(state), "neuron", columns=("wx", "wy"))


class Ring(Network[R]):
    convergence_rule = "the learning schedule has run to its end"
    energy_name = "mean distance to winner"
    needs_coordinates = True
    frozen_from = 0
    family = RingFamily()

    def prepare(self) -> None:
        self.places = as_points(self.cities.points)

    def circles(self, seeds: Sequence[int], k: int) -> Points:
        """For each seed, a small and slightly rough circle of k neurons amid the cities."""
        noise = np.stack([generator(seed).random(k) for seed in seeds])
        angles = 2 * np.pi * (np.arange(k) / k + noise[:, :1])
        return self.places.mean() + self.places.std() * (0.2 + 0.02 * noise) * np.exp(1j * angles)

    def untrained(self, seeds: Sequence[int], w: Points) -> dict[str, Any]:
        """The fields of a `RingState` before any city is presented to the rings `w`."""
        return {
            "w": w,
            "wins": np.zeros(w.shape, np.intp),
            "presented": np.zeros((len(w), self.n), np.intp),
            "city": np.full(len(w), -1),
            "winner": np.full(len(w), -1),
            "seed": np.array(seeds),
            "upcoming": np.zeros((len(w), 0), np.intp),
        }

    def next_cities(self, stack: R, iteration: int, count: int) -> Ints:
        """A row of `count` random cities for each seed."""
        if stack.upcoming.shape[1] < count:
            drawn = [self.draw(generator(seed, stream=1 + iteration)) for seed in stack.seed]
            stack.upcoming = np.hstack([stack.upcoming, drawn])
        cities, stack.upcoming = stack.upcoming[:, :count], stack.upcoming[:, count:]
        return cities

    def draw(self, rng: np.random.Generator) -> Ints:
        """Whole passes over the cities, so that none is left waiting."""
        passes = np.tile(np.arange(self.n), (1 + DRAW // self.n, 1))
        return rng.permuted(passes, axis=1).ravel()

    def neighbourhood(self, state: R, iteration: int) -> Floats:
        """How strongly, from 0 to 1, the update that led to this state pulled each neuron."""
        k = len(state.w)
        if iteration == 0:
            return np.zeros(k)
        theta = self.schedule(iteration - 1).get("theta", WINNER_ALONE)
        return strength(np.arange(k) - state.winner, k, theta)

    @abstractmethod
    def schedule(self, iteration: int) -> dict[str, float]:
        """The shrinking quantities, by name, that the update from `iteration` uses."""

    def progress(self, iteration: int) -> float:
        """0 for the first update and 1 for the last."""
        return min(1, iteration / max(1, self.max_iterations - 1))

    def converged(self, stack: R, iteration: int) -> list[int]:
        return list(range(len(stack.w))) if iteration >= self.max_iterations else []

    def nearest_neurons(self, state: R) -> Ints:
        """For each city, the neuron that is nearest to it."""
        parts = np.array_split(self.places, 1 + self.n * len(state.w) // DISTANCES_AT_ONCE)
        return np.concatenate([np.abs(part[:, None] - state.w).argmin(axis=1) for part in parts])

    def energy(self, state: R) -> Floats:
        return np.abs(self.places - state.w[self.nearest_neurons(state)]).mean()

    def tour(self, state: R) -> Ints:
        """The cities by winner; those that share one, in the ring's direction there."""
        w, winners = state.w, self.nearest_neurons(state)
        direction = w[(winners + 1) % len(w)] - w[winners - 1]
        along = ((self.places - w[winners]) * direction.conj()).real
        return np.lexsort((along, winners))

    def variables(self, state: R) -> Floats:
        return as_pairs(state.w)

    def activations(self, state: R) -> None:
        return None

    def shake(self, stack: R, size: float, rngs: Sequence[np.random.Generator]) -> None:
        low, high = self.cities.points.min(axis=0), self.cities.points.max(axis=0)
        scattered = np.stack([rng.uniform(low, high, (stack.w.shape[1], 2)) for rng in rngs])
        stack.w += size * (as_points(scattered) - stack.w)

    def reheat_to(self, size: float) -> float:
        # The more cities a neuron is thrown past, the wider the neighbourhood that mends it.
        passed = size**2 * self.n
        return 0.9 * (1 - math.log1p(passed) / math.log1p(self.n)) ** 2
