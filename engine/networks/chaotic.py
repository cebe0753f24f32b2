"""Chen and Aihara's transiently chaotic network (Neural Networks 8(6), 1995)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import HOPFIELD_TANK
from neurotour.engine.networks.compiling import Compiled, kernel
from neurotour.engine.networks.grid.family import AT_REST, CHOSEN, SPENT, ChaoticFamily
from neurotour.engine.networks.grid.grid import Grid, GridState
from neurotour.engine.networks.grid.neurons import inverse_sigmoid, sigmoid
from neurotour.engine.networks.grid.weights import Weights
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.networks.parameters import Derived, Real, Rule, Whole

MAX_ACTIVATIONS, SAMPLE_OVERHEAD = 25_000_000, 2000  # kept for charts, at two bytes each
MIN_SWEEPS, SWEEPS_WITHOUT_FADING = 200, 2000


def _length_weight(cities: CityMap) -> float:
    """A city whose two legs cost much more than W1 would rather have no stop."""
    if cities.source == HOPFIELD_TANK:
        return 1  # as published
    d = cities.unit_distances
    remotest = np.sort(d)[:, 2].max()  # such a city cannot help having two long legs
    return float(f"{0.6 / max(0.6, d.max(), 1.4 * remotest):.2g}")


LENGTH_WEIGHT = Rule("by the map, up to 1", _length_weight)
FADING = Rule("0.016/n", lambda cities: float(f"{0.016 / len(cities):.2g}"))
SWEEPS = Derived("4/beta", lambda network: network.sweeps_until(SPENT))


@dataclass
class ChaoticState(GridState):
    y: Floats
    """The potentials. The activations `a` are the paper's x."""
    earlier_y: Floats
    unfaded: Floats
    """The share of the first self-inhibition that is left."""
    age: Ints


class Chaotic(Compiled[ChaoticState], Grid[ChaoticState]):
    name = "chaotic"
    title = "Chen and Aihara's fading chaos, 1995"
    about = (
        "Each neuron inhibits itself, at first so strongly that the grid is chaotic. As that "
        "fades, the grid comes to rest on a tour: the slow fading, not the chaos, makes it short."
    )
    equations = (
        "x = 1 / (1 + exp(−y / eps)),  and α is alpha",
        "net(c,i) = −αW1 (Σ row − x) − αW1 (Σ col − x) + αW1 − αW2 N(c,i) − z (x − I0)",
        "N(c,i) = Σb d(c,b) · (x(b,i−1) + x(b,i+1))",
        "y ← k y + net,  one neuron at a time;  z ← (1 − beta) z,  once a sweep",
        "E = W1/2 Σ x (Σ row − x) + W1/2 Σ x (Σ col − x) + W1 (n − Σx) + W2/2 Σ x N",
    )
    equation_terms = {
        "row": ("−αW1 (Σ row − x)", "W1/2 Σ x (Σ row − x)"),
        "column": ("− αW1 (Σ col − x)", "W1/2 Σ x (Σ col − x)"),
        "global": ("+ αW1", "W1 (n − Σx)"),
        "distance": ("− αW2 N(c,i)", "W2/2 Σ x N", "N(c,i)"),
        "self": ("− z (x − I0)", "z ← (1 − beta) z"),
    }
    convergence_rule = "at rest, with exactly one neuron above the mean in every row and column"
    rarely_set = ("W1", "k", "I0", "eps")
    most_cities = 100
    family = ChaoticFamily()

    z = Real(0.08, "self-inhibition (refractoriness) at the start", 0, 1)
    beta = Real(FADING, "share of the self-inhibition lost in each sweep", 0, 1)
    W1 = Real(1, "weight of one stop for a city, and one city at a stop", 0, 100)
    W2 = Real(LENGTH_WEIGHT, "weight of the tour's length", 0, 100)
    alpha = Real(0.015, "strength of the input from other neurons", 0, 10)
    k = Real(0.9, "share of its potential that a neuron keeps", 0, 1)
    I0 = Real(0.65, "activation that self-inhibition pulls towards", 0, 1)
    eps = Real(0.004, "width of the sigmoid", 1e-6, 100)
    max_iterations = Whole(SWEEPS, "sweeps before the run ends ambiguous", 1, MAX_ITERATIONS)
    threshold = None  # type: ignore[assignment]

    def prepare(self) -> None:
        W1, self.d = self.W1, np.ascontiguousarray(self.cities.unit_distances)
        self.weights = Weights(self.d, row=-W1, column=-W1, itself=2 * W1, distance=-self.W2)
        self.frozen_from = 0.8 * self.eventful_iterations / self.max_iterations
        # Half of the neurons start on, and that energy would flatten all that follows.
        self.energy_ceiling = max(1, W1, self.W2) * self.n

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> ChaoticState:
        y = 2 * self.noise(seeds) - 1 if initial is None else initial
        unfaded, age = np.ones(len(y)), np.zeros(len(y), np.intp)
        stack = ChaoticState(np.empty_like(y), np.empty_like(y), y, y + np.inf, unfaded, age)
        self.respond(stack, 0)
        return stack

    def update(self, stack: ChaoticState, iteration: int) -> None:
        stack.earlier_y[:] = stack.y
        for x, y, z in zip(stack.a, stack.y, self.z * stack.unfaded, strict=True):
            _sweep(x, y, self.d, z, self.W1, self.W2, self.alpha, self.k, self.I0, self.eps)
        stack.unfaded *= 1 - self.beta
        self.respond(stack, iteration + 1)

    def respond(self, stack: ChaoticState, iteration: int) -> None:
        if iteration < stack.age[0]:  # an event has turned the schedule back
            stack.unfaded[:] = np.maximum(stack.unfaded, (1 - self.beta) ** iteration)
        stack.age[:] = iteration
        x, z = self.outputs_for(stack.y), self.z * stack.unfaded[:, None, None]
        stack.a, stack.net = x, self.alpha * (self.weights @ x + self.W1) - z * (x - self.I0)

    def outputs_for(self, y: Floats) -> Floats:
        return sigmoid(y / (2 * self.eps))

    def winning_level(self, state: ChaoticState) -> Floats:
        return state.a.mean(axis=(-2, -1), keepdims=True)

    def movement(self, state: ChaoticState) -> Floats:
        """The most that an activation, or a potential hidden under it, moved in the last sweep."""
        moved = np.abs(state.a - self.outputs_for(state.earlier_y))
        return np.maximum(moved, np.abs(state.y - state.earlier_y)).max(axis=(-2, -1))

    def converged(self, stack: ChaoticState, iteration: int) -> list[int]:
        resting = np.flatnonzero(self.movement(stack) < AT_REST).tolist()
        # A tiny grid can pause with its neurons all but equal, and some a hair above the mean.
        decided = (index for index in resting if np.ptp(stack.a[index]) > 0.5)
        return [index for index in decided if self.tour(stack[index]) is not None]

    def energy(self, state: ChaoticState) -> Floats:
        x = state.a
        return self.W1 * self.n - (x * (self.weights @ x / 2 + self.W1)).sum(axis=(-2, -1))

    def energy_terms(self, state: ChaoticState) -> dict[str, float]:
        return super().energy_terms(state) | {"global": self.W1 * (self.n - state.a.sum())}

    def input_terms(self, state: ChaoticState, city: int, stop: int) -> dict[str, float]:
        others = super().input_terms(state, city, stop) | {"global": self.W1}
        own = -self.z * state.unfaded * (state.a[city, stop] - self.I0)
        return {name: self.alpha * term for name, term in others.items()} | {"self": own}

    def weights_into(self, state: ChaoticState, city: int, stop: int) -> Floats:
        weights = self.alpha * super().weights_into(state, city, stop)
        weights[city, stop] = -self.z * state.unfaded
        return weights

    def variables(self, state: ChaoticState) -> Floats:
        return state.y

    def variables_for(self, a: Floats) -> Floats:
        return 2 * self.eps * inverse_sigmoid(a)

    def sweeps_until(self, z: float) -> int:
        """How long the self-inhibition takes to fade to `z`."""
        if not self.beta:
            return SWEEPS_WITHOUT_FADING
        sweeps = math.log(max(1, self.z / z)) / self.beta
        return round(min(max(MIN_SWEEPS, sweeps), MAX_ITERATIONS))

    def reheat_to(self, size: float) -> float:
        return self.frozen_from * (1 - size)

    def activations(self, state: ChaoticState) -> Floats:
        return state.a.astype(np.float16)

    @property
    def samples_wanted(self) -> int:
        """Every iteration, if they fit: a cycle shows only from one to the next."""
        return MAX_ACTIVATIONS // (self.n**2 + SAMPLE_OVERHEAD)

    @property
    def eventful_iterations(self) -> int:
        return min(self.max_iterations, self.sweeps_until(CHOSEN))


@kernel
def _sweep(
    x: Floats, y: Floats, d: Floats,
    z: float, W1: float, W2: float, alpha: float, k: float, I0: float, eps: float,
) -> None:  # fmt: skip
    """One neuron at a time, each seeing the newest values. All at once, it finds worse tours."""
    n = len(x)
    for c in range(n):
        away, column = np.zeros(n), np.zeros(n)  # the other cities' distance and total at each stop
        for b in range(n):
            if b != c:
                for i in range(n):
                    away[i] += d[c, b] * x[b, i]
                    column[i] += x[b, i]
        total = x[c].sum()
        for i in range(n):
            row, N = total - x[c, i], away[i - 1] + away[(i + 1) % n]
            net = alpha * (W1 * (1 - row - column[i]) - W2 * N) - z * (x[c, i] - I0)
            y[c, i] = k * y[c, i] + net
            x[c, i] = 1 / (1 + np.exp(-y[c, i] / eps))
            total = row + x[c, i]
