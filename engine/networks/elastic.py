"""An elastic net, after R. Durbin and D. Willshaw (Nature 326, 1987), shaken as it is tightened."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurotour.engine.arrays import Floats, Points, as_pairs, as_points
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.kohonen import Kohonen
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.networks.parameters import Real, Rule, Whole
from neurotour.engine.networks.ring.ring import Ring, RingState, shrinking, stretch, with_ends

SETTLING = 0.85  # the share of the run after which every city pulls and K falls fast
BATCH_BEFORE_SETTLING = 0.9
STRETCH_WEIGHT = 2.5
SMALLEST = 1e-12  # keeps K above 0 when every city is at one spot


def spread(cities: CityMap) -> float:
    """The root-mean-square distance of the cities from their centre."""
    return max(SMALLEST, float(as_points(cities.points).std()))


def spacing(cities: CityMap) -> float:
    """The median distance to the next city, but no more than if they were scattered at random."""
    places = np.unique(as_points(cities.points))
    distances = np.abs(places[:, None] - places)
    np.fill_diagonal(distances, np.inf)
    scattered = 1.1 * spread(cities) / math.sqrt(len(cities))
    return max(SMALLEST, min(scattered, float(np.median(distances.min(axis=1)))))


@dataclass
class ElasticState(RingState):
    velocity: Points


class Elastic(Ring[ElasticState]):
    name = "elastic"
    parent = "kohonen"
    title = "Elastic net, after Durbin and Willshaw"
    about = (
        "In place of one winner, each city shares its pull among the neurons near it, while "
        "tension keeps the ring short. Unlike the original, cities favour neurons they would "
        "stretch least, and random batches with momentum shake the ring out of poor shapes."
    )
    equations = (
        "stretch(j) = |c − w(j−1)| + |c − w(j+1)| − |w(j−1) − w(j+1)|",
        "p(c,j) ∝ exp(−|c − w(j)|² / (2K²) − 2.5 stretch(j) / K),  with Σj p(c,j) = n / batch size",
        "force(j) = Σc p(c,j) (c − w(j)) + t (w(j−1) − 2 w(j) + w(j+1)),  with t = beta K k / n",
        "v ← momentum · v + force / (Σc p(c,j) + 4t),  then w ← w + v",
        "K and beta shrink, and the batch grows to every city",
    )
    equation_terms = {
        "stretch": ("stretch(j)",),
        "pull": ("Σc p(c,j) (c − w(j))",),
        "tension": ("t (w(j−1) − 2 w(j) + w(j+1))", "t = beta K k / n"),
    }
    rarely_set = ("K_end", "beta_end", "batch")
    most_cities = 1000

    neurons = replace(Kohonen.neurons, high=5000)
    K = Real(
        Rule("0.44 spread", lambda c: 0.44 * spread(c)),
        "reach of a city's pull at the start",
        1e-15,
        10,
    )
    K_end = replace(
        K,
        default=Rule("spacing/50", lambda c: spacing(c) / 50),
        meaning="reach of a city's pull at the end",
    )
    beta = Real(9, "tension of the ring at the start", 1e-6, 1000)
    beta_end = Real(2, "tension of the ring at the end", 1e-6, 1000)
    batch = Real(0.15, "share of the cities that pull at once, at the start", 1e-6, 1)
    momentum = Real(0.92, "share of a neuron's last move that it repeats", 0, 2)
    max_iterations = Whole(2100, "batches presented in a run", 1, MAX_ITERATIONS)

    def prepare(self) -> None:
        super().prepare()
        # Tension falls with K, and must stay strong enough to carry neurons between clusters.
        least = max(self.K_end, self.K / math.sqrt(self.n))
        self.K_lingering = max(least, min(self.K, spacing(self.cities)))

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> ElasticState:
        w = self.circles(seeds, self.neurons) if initial is None else as_points(initial)
        return ElasticState(**self.untrained(seeds, w), velocity=np.zeros_like(w))

    def schedule(self, iteration: int) -> dict[str, float]:
        """K lingers near the spacing of the cities, where the tour is chosen."""
        done = self.progress(iteration)
        choosing, settling = min(1, done / SETTLING), max(0, done - SETTLING) / (1 - SETTLING)
        batch = shrinking(self.batch, BATCH_BEFORE_SETTLING, choosing)
        return {
            "K": shrinking(shrinking(self.K, self.K_lingering, choosing), self.K_end, settling),
            "beta": shrinking(self.beta, self.beta_end, choosing),
            "batch": 1 if settling else batch,
        }

    def update(self, stack: ElasticState, iteration: int) -> None:
        K, beta, batch = self.schedule(iteration).values()
        cities = self.next_cities(stack, iteration, self.n)[:, : math.ceil(batch * self.n)]
        c, ring = self.places[cities], with_ends(stack.w)
        p = shares(ring, c, K)
        p *= self.n / c.shape[1]
        mass = p.sum(axis=1)
        pull = as_points(p.swapaxes(1, 2) @ as_pairs(c)) - mass * stack.w
        t = beta * K * self.neurons / self.n
        force = pull + t * (ring[:, :-2] + ring[:, 2:] - 2 * stack.w)
        stack.velocity *= self.momentum
        stack.velocity += force * (1 / (mass + 4 * t))
        stack.w += stack.velocity
        stack.record(cities, p.argmax(axis=2))

    def neighbourhood(self, state: ElasticState, iteration: int) -> Floats:
        if iteration == 0:
            return np.zeros(self.neurons)
        ring, c = with_ends(state.w - state.velocity), self.places[state.city, None]
        p = shares(ring, c, self.schedule(iteration - 1)["K"])[0]
        return p / p.max()


def shares(ring: Points, c: Points, K: float) -> Floats:
    """p: how each city shares its pull among the neurons of a ring `with_ends`."""
    distances, stretches = stretch(ring, c)
    p = distances * distances
    p *= -0.5 / K**2
    p -= STRETCH_WEIGHT / K * stretches
    p -= p.max(axis=-1, keepdims=True)
    np.exp(np.maximum(p, -200, out=p), out=p)  # exp is many times slower where it underflows
    p *= 1 / p.sum(axis=-1, keepdims=True)
    return p
