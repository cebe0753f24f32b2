"""The elastic net (R. Durbin and D. Willshaw, Nature 326, 1987), shaken as it is tightened."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurotour.engine.arrays import Floats, Points, as_pairs, as_points
from neurotour.engine.networks.kohonen import Kohonen
from neurotour.engine.networks.network import MOST_ITERATIONS
from neurotour.engine.networks.parameters import Real, Rule, Whole
from neurotour.engine.networks.ring import Ring, RingState, shrinking, stretch, with_ends

SETTLING = 0.85  # the share of the run after which every city pulls and K falls fast
KNEE = 0.43
EL = 2.2
GAM = 0.25
DAMP = 0.92
P1 = 0.88


@dataclass
class ElasticState(RingState):
    velocity: Points


class Elastic(Ring[ElasticState]):
    name = "elastic"
    parent = "kohonen"
    title = "Durbin and Willshaw's elastic net"
    about = (
        "In place of one winner, each city shares its pull among the neurons near it, while "
        "tension keeps the ring short. Unlike the original, cities favour neurons they would "
        "stretch least, and random batches with momentum shake the ring out of poor shapes."
    )
    equations = (
        "stretch(j) = |c − w(j−1)| + |c − w(j+1)| − |w(j−1) − w(j+1)|",
        "p(c,j) ∝ exp(−|c − w(j)|² / (2K²) − 2.2 stretch(j) / K),  with Σj p(c,j) = 1",
        "t(j) = beta · K · (k/n) / (0.1 + |w(j+1) − w(j)| / mean link)^¼",
        "force(j) = Σc p(c,j) (c − w(j)) / batch + t(j) (w(j+1) − w(j)) + t(j−1) (w(j−1) − w(j))",
        "v ← momentum · v + force / (Σc p(c,j) / batch + 2 t(j) + 2 t(j−1)),  then w ← w + v",
    )
    most_cities = 1000

    neurons = replace(Kohonen.neurons, default=Rule("2.5n", lambda c: 2.5 * len(c)), high=5000)
    K = Real(0.14, "reach of a city's pull at the start", 1e-9, 10)
    K_end = Real(
        Rule("0.01/√n", lambda c: 0.01 / math.sqrt(len(c))),
        "reach of a city's pull at the end",
        1e-9,
        10,
    )
    beta = Real(7, "tension of the ring at the start", 1e-6, 1000)
    beta_end = Real(2, "tension of the ring at the end", 1e-6, 1000)
    batch = Real(0.25, "share of the cities that pull at once, at the start", 1e-6, 1)
    momentum = Real(0.94, "share of a neuron's last move that it repeats", 0, 2)
    max_iterations = Whole(2400, "batches presented in a run", 1, MOST_ITERATIONS)

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> ElasticState:
        w = self.circles(seeds, self.neurons) if initial is None else as_points(initial)
        return ElasticState(**self.untrained(seeds, w), velocity=np.zeros_like(w))

    def schedule(self, iteration: int) -> dict[str, float]:
        """K lingers near the spacing of the cities, where the tour is chosen."""
        done = self.progress(iteration)
        choosing, settling = min(1, done / SETTLING), max(0, done - SETTLING) / (1 - SETTLING)
        spacing = max(self.K_end, min(self.K, KNEE / math.sqrt(self.n)))
        return {
            "K": shrinking(shrinking(self.K, spacing, choosing), self.K_end, settling),
            "beta": shrinking(self.beta, self.beta_end, choosing),
            "batch": shrinking(self.batch, P1, choosing) if choosing < 1 else 1,
        }

    def update(self, stack: ElasticState, iteration: int) -> None:
        K, beta, batch = self.schedule(iteration).values()
        cities = self.next_cities(stack, iteration, self.n)[:, : math.ceil(batch * self.n)]
        c, ring = self.places[cities], with_ends(stack.w)
        p = shares(ring, c, K)
        p *= self.n / c.shape[1]
        mass = p.sum(axis=1)
        pull = as_points(p.swapaxes(1, 2) @ as_pairs(c)) - mass * stack.w

        links = ring[:, 1:] - ring[:, :-1]
        lengths = np.abs(links) + 1e-30
        relative = lengths / lengths[:, 1:].sum(axis=1, keepdims=True) * self.neurons
        t = beta * K * self.neurons / self.n * (0.1 + relative) ** -GAM
        tension = t * links

        force = pull + tension[:, 1:] - tension[:, :-1]
        stack.velocity *= self.momentum
        stack.velocity += force * (DAMP / (mass + 2 * (t[:, 1:] + t[:, :-1])))
        stack.w += stack.velocity
        stack.record(cities, p.argmax(axis=2))

    def neighbourhood(self, state: ElasticState, iteration: int) -> Floats:
        if iteration == 0:
            return np.zeros(self.neurons)
        ring, c = with_ends(state.w - state.velocity), self.places[state.city, None]
        p = shares(ring, c, self.schedule(iteration - 1)["K"])[0]
        return p / p.max()


def shares(ring: Points, c: Points, K: float) -> Floats:
    """p: how each city shares its pull among the neurons."""
    distances, stretches = stretch(ring, c)
    cost = distances * distances * (0.5 / K**2) + stretches * (EL / K)
    # exp is many times slower where it underflows.
    p = np.exp(np.maximum(cost.min(axis=-1, keepdims=True) - cost, -200))
    p *= 1 / p.sum(axis=-1, keepdims=True)
    return p
