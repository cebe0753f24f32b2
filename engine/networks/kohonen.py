"""Kohonen's self-organising ring."""

from collections.abc import Sequence

import numpy as np

from neurotour.engine.arrays import Floats, Ints, as_points
from neurotour.engine.networks.network import MAX_ITERATIONS, generator
from neurotour.engine.networks.parameters import Real, Rule, Whole
from neurotour.engine.networks.ring.ring import DRAW, Ring, RingState, shrinking, strength


class Kohonen(Ring[RingState]):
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
    equation_terms = {
        "winner": ("j = the neuron whose weight w is nearest",),
        "neighbourhood": ("r(i,j)", "theta"),
        "rate": ("phi",),
        "pull": ("(c − w(i))",),
    }
    most_cities = 2000

    neurons = Whole(
        Rule("2n", lambda c: 2 * len(c)), "neurons on the ring", Rule("n", len), 20_000, live=False
    )
    theta = Real(0.5, "squared width of the neighbourhood at the start", 1e-15, 100)
    theta_end = Real(
        Rule("0.5/n²", lambda c: 0.5 / len(c) ** 2),
        "squared width of the neighbourhood at the end",
        1e-15,
        100,
    )
    phi = Real(0.8, "learning rate at the start", 1e-6, 10)
    phi_end = Real(0.5, "learning rate at the end", 1e-6, 10)
    max_iterations = Whole(
        Rule("100n", lambda c: 100 * len(c)), "cities presented in a run", 1, MAX_ITERATIONS
    )

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> RingState:
        if initial is None:
            initial = np.stack([generator(seed).random((self.neurons, 2)) for seed in seeds])
        return RingState(**self.untrained(seeds, as_points(initial)))

    def schedule(self, iteration: int) -> dict[str, float]:
        done = self.progress(iteration)
        return {
            "theta": shrinking(self.theta, self.theta_end, done),
            "phi": shrinking(self.phi, self.phi_end, done),
        }

    def update(self, stack: RingState, iteration: int) -> None:
        theta, phi = self.schedule(iteration).values()
        city = self.next_cities(stack, iteration, 1)
        towards = self.places[city] - stack.w
        j = np.abs(towards).argmin(axis=1, keepdims=True)
        i = np.arange(self.neurons)
        r = strength(i, self.neurons, theta)[i - j]
        stack.w += phi * r * towards
        stack.record(city, j)

    def draw(self, rng: np.random.Generator) -> Ints:
        return rng.integers(self.n, size=DRAW)
