"""What it takes to build a tour one city at a time, from scores for the next city.

An iteration fills one stop. A network of this kind is called autoregressive: each choice is an
input to the next. It never revises a choice, unless an event takes the path back.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Bools, Floats, Ints, Points, as_points
from neurotour.engine.errors import InputError
from neurotour.engine.networks.family import Family, Table
from neurotour.engine.networks.network import MAX_ITERATIONS, Network, State, generator
from neurotour.engine.networks.parameters import Real, Rule, Whole

EMPTY = -1  # in place of a city
SURE = 0.9  # the probability from which a choice is narrated as sure
SECONDS_A_CITY = 1e-3  # roughly
A = TypeVar("A", bound=NDArray[Any])


@dataclass
class PathState(State):
    """A path under construction. The first five arrays have a row for each stop."""

    path: Ints
    """The cities so far, and then EMPTY."""
    places: Points
    """Where each of them stood when it was chosen."""
    held_city: Ints
    """The city that a clamp keeps for this stop, or EMPTY."""
    candidates: NDArray[np.int32]
    """The cities considered for this stop, padded with EMPTY. The next stop has its own already."""
    probabilities: NDArray[np.float32]
    entropy: Floats
    """The entropy of the next stop's probabilities, in bits."""
    seed: Ints

    @property
    def filled(self) -> int:
        """The number of stops that have a city, and so the index of the next."""
        return int(np.count_nonzero(self.path != EMPTY))

    def each_seed(self) -> Iterator["PathState"]:
        """The states of a stack, as views through which they can be changed."""
        for index in range(len(self.seed)):
            yield PathState(**{name: array[index, ...] for name, array in vars(self).items()})

    def choices(self, stop: int) -> dict[int, float]:
        """The probability of each candidate for a stop, the likeliest first."""
        ranked = np.argsort(-self.probabilities[stop], kind="stable")
        cities, probabilities = self.candidates[stop, ranked], self.probabilities[stop, ranked]
        pairs = zip(cities.tolist(), probabilities.tolist(), strict=True)
        return {city: probability for city, probability in pairs if city != EMPTY}


def softmax(scores: A) -> A:
    """Shares that add up to 1 along the last axis, in proportion to exp(score)."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


class ConstructionFamily(Family["Construction"]):
    state_name, values_name = "choices", "path, with each choice's probability"
    picture = "The probability that it gave each city for each stop"
    approach = "this network has been trained, on other maps, to guess which city comes next."
    converged = "it has visited every city"
    unconverged = "it was stopped before it had visited every city"
    can_be_ambiguous = False
    pace = "training"

    def introduction(self, network: "Construction") -> str:
        return "builds the tour one city at a time, from a first city that the seed picks."

    def progress(self, network: "Construction", state: Any, iteration: int) -> str:
        if state.filled == network.n:
            return "Every city has its stop."
        choices, label = state.choices(state.filled), network.cities.label
        (city, p), *others = choices.items()
        stop = f"Stop {state.filled + 1:,}"
        if not others:
            return f"{stop}: it can only be {label(city)}."
        if p == min(choices.values()):
            return f"{stop}: all {len(choices)} cities in the window are equally likely."
        if p >= SURE:
            return f"{stop}: it is {p:.0%} sure of {label(city)}."
        rival, q = others[0]
        return f"{stop}: it gives {label(city)} {p:.0%} and {label(rival)} {q:.0%}."

    def table(self, network: "Construction", state: Any) -> Table:
        return Table(network.output(state), "stop", columns=("city", "probability"))


class Construction(Network[PathState]):
    convergence_rule = "every city has a stop"
    energy_name = "choice's entropy, bits"
    energy_is_cheap = True
    needs_coordinates = True
    frozen_from = 0
    family = ConstructionFamily()
    max_candidates: ClassVar[int]

    temperature = Real(0, "0 takes the likeliest city; above 0 it samples, at 1 as trained", 0, 100)
    max_iterations = Whole(
        Rule("n - 1", lambda cities: len(cities) - 1), "cities chosen in a run", 1, MAX_ITERATIONS
    )

    @abstractmethod
    def scores(self, free: Bools, current: int, end: int) -> tuple[Ints, Floats]:
        """Some of the `free` cities, and a score for each as the next on the way to `end`."""

    def prepare(self) -> None:
        self.places = as_points(self.cities.points)
        self.seconds_a_seed = SECONDS_A_CITY * self.n

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> PathState:
        stops, columns = (len(seeds), self.n), (len(seeds), self.n, self.max_candidates)
        stack = PathState(
            path=np.full(stops, EMPTY),
            places=np.zeros(stops, complex),
            held_city=np.full(stops, EMPTY),
            candidates=np.full(columns, EMPTY, np.int32),
            probabilities=np.zeros(columns, np.float32),
            entropy=np.zeros(len(seeds)),
            seed=np.array(seeds),
        )
        if initial is not None:
            given = self._path_from(initial[0, :, 0])
            begun = np.s_[:, : len(given)]
            stack.path[begun], stack.places[begun] = given, self.places[given]
            stack.candidates[..., 0][begun], stack.probabilities[..., 0][begun] = given, 1
        self.refresh(stack, 0)
        return stack

    def _path_from(self, numbers: Floats) -> Ints:
        given = np.trim_zeros(numbers, "b")
        if len(np.intersect1d(given, np.arange(1, self.n + 1))) != len(given):
            raise InputError(
                f"The starting state of {self.name} is a path: cities from 1 to {self.n}, "
                "none twice, and then 0 for each stop that is left."
            )
        return given.astype(np.intp) - 1

    def update(self, stack: PathState, iteration: int) -> None:
        """Choose by the probabilities that are on screen, then work out the next stop's."""
        for state in stack.each_seed():
            if state.filled < self.n:
                self._choose(state)
                self._predict(state)

    def _choose(self, state: PathState) -> None:
        """Fill the next stop. Chance also decides between cities that are equally likely."""
        stop = state.filled
        p = state.probabilities[stop]
        if self.temperature == 0:
            p = p == p.max()
        rng = generator(int(state.seed), stream=1 + stop)
        city = rng.choice(state.candidates[stop], p=p / p.sum())
        state.path[stop], state.places[stop] = city, self.places[city]

    def _predict(self, state: PathState) -> None:
        """Work out the candidates for the next stop, and their probabilities."""
        stop, scores = state.filled, np.zeros(1)
        if stop == self.n:
            state.entropy[...] = 0
            return
        free = self.free_cities(state, stop)
        if state.held_city[stop] != EMPTY:
            cities = state.held_city[[stop]]
        elif stop == 0:
            cities = generator(int(state.seed)).choice(np.flatnonzero(free), 1)
        else:
            cities, scores = self.scores(free, state.path[stop - 1], state.path[0])
        p = self.probabilities(scores)
        state.candidates[stop], state.probabilities[stop] = EMPTY, 0
        state.candidates[stop, : len(p)], state.probabilities[stop, : len(p)] = cities, p
        state.entropy[...] = abs(p[p > 0] @ np.log2(p[p > 0]))

    def probabilities(self, scores: Floats) -> Floats:
        """At temperature 0 these are the network's own, of which `_choose` takes the largest."""
        return softmax(scores / (self.temperature or 1))

    def free_cities(self, state: PathState, stop: int) -> Bools:
        """Whether each city can be chosen for this stop: it is neither visited by then nor held."""
        free = np.ones(self.n, bool)
        free[state.path[:stop]] = False
        free[state.held_city[state.held_city != EMPTY]] = False
        return free

    def clamp(self, stack: PathState, stop_of_city: Mapping[int, int]) -> None:
        stack.held_city[:] = EMPTY
        for city, stop in stop_of_city.items():
            stack.held_city[:, stop] = city

    def release(self, stack: PathState, city: int, stop: int) -> None:
        stack.held_city[stack.held_city == city] = EMPTY

    def refresh(self, stack: PathState, iteration: int) -> None:
        """Take the path back to its first stop that breaks a clamp, or whose city has moved."""
        for state in stack.each_seed():
            path, held = state.path[: state.filled], state.held_city[: state.filled]
            wrong = np.where(held == EMPTY, np.isin(path, state.held_city), path != held)
            wrong |= state.places[: len(path)] != self.places[path]
            kept = wrong.argmax() if wrong.any() else len(path)
            undone = slice(kept, len(path) + 1)
            state.path[undone] = state.candidates[undone] = EMPTY
            state.probabilities[undone] = 0
            self._predict(state)
            if kept == 0:
                self._choose(state)
                self._predict(state)

    def converged(self, stack: PathState, iteration: int) -> list[int]:
        return np.flatnonzero(stack.path[:, -1] != EMPTY).tolist()

    def energy(self, state: PathState) -> Floats:
        return state.entropy

    def variables(self, state: PathState) -> Floats:
        """Each stop's city, from 1, or 0 while it has none."""
        return (state.path[..., None] + 1).astype(np.float64)

    def output(self, state: PathState) -> Floats:
        """Beside each stop's city, the probability that the network gave it."""
        chosen = state.probabilities.sum(axis=1, where=state.candidates == state.path[:, None])
        return np.column_stack([state.path + 1, chosen]).astype(np.float64)

    def tour(self, state: PathState) -> Ints | None:
        return state.path if state.filled == self.n else None

    def clear_edges(self, state: PathState) -> Ints:
        path = state.path[: state.filled]
        return np.column_stack([path[:-1], path[1:]])

    def activations(self, state: PathState) -> None:
        return None

    def city_order(self, state: PathState) -> Ints:
        """The cities of the path, and then the others."""
        path = state.path[: state.filled]
        return np.concatenate([path, np.setdiff1d(np.arange(self.n), path, assume_unique=True)])

    def probability_grid(self, state: PathState, order: Ints, limit: int) -> Floats:
        """The cities, in this order, by the stops. Above `limit`, a cell is a block's largest."""
        size = min(self.n, limit)
        stops, ranks = np.nonzero(state.probabilities > 1e-4)
        rows = order.argsort()[state.candidates[stops, ranks]]
        grid = np.zeros((size, size), np.float32)
        cells = rows * size // self.n, stops * size // self.n
        np.maximum.at(grid, cells, state.probabilities[stops, ranks])
        return grid.astype(np.float64)
