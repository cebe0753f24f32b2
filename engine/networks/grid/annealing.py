"""What the tuned grids share: weights that change over the run, from coarse to fine.

At first a stop feels the cities at many stops either side, so that the tour's outline settles
before its detail. That reach narrows to the two neighbouring stops while noise dies away, and each
neuron's weight to itself turns from inhibition to excitation until one wins in every row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.grid.grid import Grid, GridState, dot
from neurotour.engine.networks.grid.readout import fuzzy_tour
from neurotour.engine.networks.grid.schedule import STAGES, Costs, Schedule, Stage
from neurotour.engine.networks.network import MAX_ITERATIONS, generator
from neurotour.engine.networks.parameters import Real, Rule, Whole

# A run's noise is a window on one fixed pool, moved by a Lehmer generator that the state holds.
MULTIPLIER, MODULUS, WINDOW_BITS = 48271, 2**31 - 1, 16

CHOOSING, CHOSEN = 0.36, 0.65  # shares of max_iterations: a tour starts to win, and has won

# An update's cost grows as n³, so large maps get a shorter schedule.
ITERATIONS = Rule(
    "400000/n within 800 to 4000", lambda cities: min(max(400_000 / len(cities), 800), 4000)
)

DISTANCE_EQUATIONS = (
    "N(x,i) = Σy Σj c(x,y) · k(i − j) · V(y,j),  c = distance × a scheduled gain",
    "k is a bell over the stops that narrows to two neighbours; g rises through 0",
    "E = ½ Σ V N / gain",
)
BALANCE_EQUATIONS = (
    "net(x,i) = −N(x,i) + g V + noise + β · last net + balance(x,i)",
    "balance(x,i) = −A r(x) − λ(x) − A s(i) − μ(i) + A · mean r",
    "r = Σ row V − 1,  s = Σ col V − 1,  λ ← λ + κ r,  μ ← μ + κ s",
)


@dataclass
class AnnealedState(GridState):
    earlier_net: Floats
    """The net input one iteration ago."""
    distance_energy: Floats
    age: Ints
    """The iteration, on which the weights depend."""
    draw: Ints


A = TypeVar("A", bound=AnnealedState)


class Annealed(Grid[A]):
    energy_name = "energy (distance term)"
    equation_terms = {
        "distance": ("−N(x,i)", "½ Σ V N / gain", "N(x,i)"),
        "self": ("+ g V",),
        "noise": ("+ noise",),
        "inertia": ("+ β · last net",),
    }
    rarely_set = ("base", "threshold", "u0", "tau", "dt", "sweeps", "step", "penalty")
    annealed = True
    frozen_from = CHOOSING
    schedule: ClassVar[Schedule]

    reach = Real(1, "stops felt at first, × the tuned number; 0 is two", 0, 4)
    noise_level = Real(1, "noise in the net input, × the tuned level", 0, 10)
    length_weight = Real(1, "weight of the tour's length, × the tuned weight", 0.01, 100)
    base = Whole(2, "stops beyond the reach that the read-out weighs", 0, 1000)
    max_iterations = Whole(ITERATIONS, "most updates; the schedule takes half", 1, MAX_ITERATIONS)

    def prepare(self) -> None:
        self.costs = Costs(self.cities.unit_distances, self.schedule.finest)
        self._pool = generator(0, stream=2).uniform(-1, 1, 2**WINDOW_BITS + self.n**2)
        self._latest = Stage(0, self.schedule, self.costs, self.params)

    def stage(self, iteration: int) -> Stage:
        """The weights in force. Making them costs several updates, so the last is kept."""
        stage, number = self._latest, 2 * STAGES * iteration // self.max_iterations
        if stage.number != number:
            stage = self._latest = Stage(number, self.schedule, self.costs, self.params)
        return stage

    def fresh_fields(self, seeds: Sequence[int]) -> dict[str, Any]:
        """A stack's fields at iteration 0, before `respond` has filled them in."""
        count = len(seeds)
        return {
            "net": np.zeros((count, self.n, self.n)),
            "earlier_net": np.zeros((count, self.n, self.n)),
            "distance_energy": np.zeros(count),
            "age": np.zeros(count, np.intp),
            "draw": np.array([generator(seed, stream=1).integers(1, MODULUS) for seed in seeds]),
        }

    def levels(self, a: Floats) -> Floats:
        """The activations on a scale of 0 to 1: the V of the equations."""
        return a

    def inputs(self, stack: A, V: Floats, stage: Stage) -> dict[str, Floats]:
        """The terms of the net input, distance first. Each broadcasts to the stack."""
        # Single precision doubles the speed of the only n³ work, and the noise is far coarser.
        distance = stage.by_city @ (V.astype(np.float32) @ stage.by_stop)
        return {
            "distance": distance.astype(np.float64),
            "self": stage.itself * V,
            "inertia": self.schedule.inertia * stack.earlier_net,
            "noise": self.jitter(stack, stage),
        }

    def integrate(self, stack: A, V: Floats, iteration: int) -> None:
        """Move the integrators on by one iteration, if the network has any."""

    def respond(self, stack: A, iteration: int) -> None:
        """A network with potentials first sets the activations from them."""
        V = self.levels(stack.a)
        stack.draw = stack.draw * MULTIPLIER % MODULUS
        stack.earlier_net = stack.net
        self.integrate(stack, V, iteration)
        self._add_up(stack, V, iteration)

    def refresh(self, stack: A, iteration: int) -> None:
        self._add_up(stack, self.levels(stack.a), iteration)

    def _add_up(self, stack: A, V: Floats, iteration: int) -> None:
        stack.age.fill(iteration)
        stage = self.stage(iteration)
        net, *others = self.inputs(stack, V, stage).values()
        stack.distance_energy[:] = -0.5 / stage.gain * dot(V, net)
        for term in others:
            net += term
        stack.net = net

    def jitter(self, stack: A, stage: Stage) -> Floats:
        """This iteration's noise."""
        noise = np.empty(stack.a.shape)
        for grid, draw in zip(noise.reshape(len(noise), -1), stack.draw.tolist(), strict=True):
            first = draw % 2**WINDOW_BITS
            grid[:] = self._pool[first : first + len(grid)]
        noise *= self.noise_level * stage.noise
        return noise

    def input_terms(self, state: A, city: int, stop: int) -> dict[str, float]:
        stack = state[np.newaxis]
        inputs = self.inputs(stack, self.levels(stack.a), self.stage(int(state.age)))
        shape = stack.a.shape
        return {name: np.broadcast_to(term, shape)[0, city, stop] for name, term in inputs.items()}

    def weights_into(self, state: A, city: int, stop: int) -> Floats:
        stage, (low, high) = self.stage(int(state.age)), self.bounds
        table = np.outer(stage.by_city[city], stage.by_stop[stop]).astype(np.float64)
        table += stage.penalty / self.n
        table[city] -= stage.penalty
        table[:, stop] -= stage.penalty
        table[city, stop] += stage.itself
        return table / (high - low)

    def tour(self, state: A) -> Ints:
        if (decided := super().tour(state)) is not None:
            return decided
        return fuzzy_tour(state.a, self.base + round(2 * self.stage(int(state.age)).width))

    def energy(self, state: A) -> Floats:
        return self.costs.unit * state.distance_energy

    def energy_terms(self, state: A) -> dict[str, float]:
        return {"distance": float(self.energy(state))}

    def reheat_to(self, size: float) -> float:
        return CHOSEN * (1 - size)

    def standing(self, iteration: int) -> str:
        stage = self.stage(iteration)
        felt = round(1 + stage.width)
        doing = "the cities choose" if stage.number >= 0.8 * STAGES else "the detail forms"
        doing = f"the outline forms, {felt} stops at a time" if felt > 1 else doing
        return f"Schedule {min(1, stage.number / STAGES):.0%}: {doing}"

    @property
    def eventful_iterations(self) -> int:
        return max(1, round(0.4 * self.max_iterations))


@dataclass
class BalancedState(AnnealedState):
    row_excess: Floats
    """Each row's total less 1, as a column; and `column_excess` likewise, as a row."""
    column_excess: Floats
    row_integral: Floats
    column_integral: Floats


B = TypeVar("B", bound=BalancedState)


class Balanced(Annealed[B]):
    """Its rows and columns come to total exactly 1, by a mild penalty and an integrator each."""

    equation_terms = {
        "row": ("−A r(x) − λ(x)", "r = Σ row V − 1", "λ ← λ + κ r"),
        "column": ("− A s(i) − μ(i)", "s = Σ col V − 1", "μ ← μ + κ s"),
        "global": ("+ A · mean r",),
        **Annealed.equation_terms,
    }

    penalty = Real(1, "row and column penalty, × the tuned weight", 0, 10)
    integration = Real(1, "rate of the integrators, × the tuned rate", 0, 10)

    def prepare(self) -> None:
        super().prepare()
        self._ones = np.ones((self.n, 1))

    def fresh_fields(self, seeds: Sequence[int]) -> dict[str, Any]:
        rows, columns, stage = (len(seeds), self.n, 1), (len(seeds), 1, self.n), self.stage(0)
        # Each row's integrator starts by cancelling what the row feels from a uniform grid.
        uniform = stage.by_city.mean(axis=1, keepdims=True) * stage.by_stop[0].sum()
        return super().fresh_fields(seeds) | {
            "row_excess": np.zeros(rows),
            "column_excess": np.zeros(columns),
            "row_integral": np.zeros(rows) + uniform,
            "column_integral": np.zeros(columns),
        }

    def integrate(self, stack: B, V: Floats, iteration: int) -> None:
        rate = self.stage(iteration).integration
        stack.row_excess, stack.column_excess = V @ self._ones - 1, self._ones.T @ V - 1
        stack.row_integral += rate * stack.row_excess
        stack.column_integral += rate * stack.column_excess

    def inputs(self, stack: B, V: Floats, stage: Stage) -> dict[str, Floats]:
        return super().inputs(stack, V, stage) | {
            "row": -stage.penalty * stack.row_excess - stack.row_integral,
            "column": -stage.penalty * stack.column_excess - stack.column_integral,
            "global": stage.penalty / self.n * (stack.column_excess @ self._ones),
        }
