"""Kohonen's self-organising ring."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats, Ints, as_points
from neurotour.engine.networks.network import MOST_ITERATIONS, generator
from neurotour.engine.networks.parameters import Real, Rule, Whole
from neurotour.engine.networks.ring import Ring, RingState

DRAW = 512  # cities drawn at a time


@dataclass
class KohonenState(RingState):
    seed: Ints
    upcoming: Ints
    """The current draw of cities to present."""


class Kohonen(Ring[KohonenState]):
    name = "kohonen"
    title = "Kohonen's self-organising ring"
    about = (
        "One random city at a time pulls the nearest neuron, and its neighbours on the ring, "
        "towards itself. As the neighbourhood narrows, the ring stretches into a tour."
    )
    equations = (
        "j = the neuron whose weight w is nearest to a random city c",
        "r(i,j) = exp(−dist(i,j)² / (2 theta)),  with dist(i,j) = sin(π |i − j| / k)",
        "w(i) ← w(i) + phi · r(i,j) · (c − w(i))",
        "theta and phi shrink by a fixed factor each iteration",
    )
    most_cities = 2000

    neurons = Whole(Rule("2n", lambda c: 2 * len(c)), "neurons on the ring", Rule("n", len), 20_000)
    theta = Real(0.5, "width of the neighbourhood at the start", 1e-12, 100)
    theta_end = Real(Rule("0.5/n²", lambda c: 0.5 / len(c) ** 2), "and at the end", 1e-12, 100)
    phi = Real(0.8, "learning rate at the start", 1e-6, 10)
    phi_end = Real(0.5, "learning rate at the end", 1e-6, 10)
    max_iterations = Whole(
        Rule("100n", lambda c: 100 * len(c)), "cities presented", 1, MOST_ITERATIONS
    )

    def prepare(self) -> None:
        super().prepare()
        self.ring = np.arange(self.neurons)
        self.dist_squared = np.sin(np.pi * self.ring / self.neurons) ** 2

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> KohonenState:
        k, count = self.neurons, len(seeds)
        if initial is None:
            initial = np.stack([generator(seed).random((k, 2)) for seed in seeds])
        return KohonenState(
            as_points(initial),
            wins=np.zeros((count, k), np.intp),
            presented=np.zeros((count, self.n), np.intp),
            city=np.full(count, -1),
            winner=np.full(count, -1),
            seed=np.array(seeds),
            upcoming=np.zeros((count, DRAW), np.intp),
        )

    def schedule(self, iteration: int) -> dict[str, float]:
        done = iteration / max(1, self.max_iterations - 1)
        return {
            "theta": self.theta * (self.theta_end / self.theta) ** done,
            "phi": self.phi * (self.phi_end / self.phi) ** done,
        }

    def strength(self, winner: Ints, theta: float) -> Floats:
        r: Floats = np.exp(self.dist_squared / (-2 * theta))[self.ring - winner[..., None]]
        return r

    def update(self, stack: KohonenState, iteration: int) -> None:
        draw, turn = divmod(iteration, DRAW)
        if turn == 0:
            rngs = [generator(seed, stream=1 + draw) for seed in stack.seed]
            stack.upcoming = np.stack([rng.integers(self.n, size=DRAW) for rng in rngs])
        theta, phi = self.schedule(iteration).values()
        stack.city = stack.upcoming[:, turn]
        towards = self.places[stack.city, None] - stack.w
        stack.winner = np.abs(towards).argmin(axis=1)
        stack.w += phi * self.strength(stack.winner, theta) * towards
        each = np.arange(len(stack.w))
        stack.wins[each, stack.winner] += 1
        stack.presented[each, stack.city] += 1

    def neighbourhood(self, state: KohonenState, iteration: int) -> Floats:
        if iteration == 0:
            return np.zeros(self.neurons)
        return self.strength(state.winner, self.schedule(iteration - 1)["theta"])
