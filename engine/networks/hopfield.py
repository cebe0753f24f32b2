"""Hopfield and Tank's network (Biological Cybernetics 52, 1985)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.family import Remedy
from neurotour.engine.networks.grid.grid import Grid, GridState, constant, dot
from neurotour.engine.networks.grid.neurons import first_potentials, inverse_sigmoid, sigmoid
from neurotour.engine.networks.grid.weights import Weights
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.networks.parameters import Derived, Real, Rule, Whole

PENALTY = Rule("max(500, 50n)", lambda cities: max(500, 50 * len(cities)))


def gentle_step(net: "Hopfield") -> float:
    """The model is continuous. Steps much longer than this overshoot, and the energy swings."""
    stiffness = (net.A + net.B + net.C * net.n_prime + net.D) / net.u0 + 1 / net.tau
    return float(f"{2 / 3 / stiffness:.2g}")


TIME_ALLOWED = Derived("max(1000, u0/4dt)", lambda net: max(1000, net.u0 / (4 * net.dt)))


@dataclass
class PotentialState(GridState):
    u: Floats
    """The potentials. The activations `a` are the paper's V."""


class Hopfield(Grid[PotentialState]):
    name = "hopfield"
    title = "Hopfield and Tank, 1985"
    about = (
        "Neurons inhibit their own row and column, and far cities at neighbouring stops. Strong "
        "penalties give valid tours and weak ones give short tours; it is hard to have both."
    )
    equations = (
        "V = ½ (1 + tanh(u / u0))",
        "net(x,i) = −A (Σ row x − V) − B (Σ col i − V) − C (ΣV − n′) − D N(x,i)",
        "N(x,i) = Σy d(x,y) · (V(y,i−1) + V(y,i+1))",
        "u ← u + dt · (net − u / tau)",
        "E = A/2 Σ V (Σ row − V) + B/2 Σ V (Σ col − V) + C/2 (ΣV − n′)² + D/2 Σ V N",
    )
    equation_terms = {
        "row": ("−A (Σ row x − V)", "A/2 Σ V (Σ row − V)"),
        "column": ("− B (Σ col i − V)", "B/2 Σ V (Σ col − V)"),
        "global": ("− C (ΣV − n′)", "C/2 (ΣV − n′)²"),
        "distance": ("− D N(x,i)", "D/2 Σ V N", "N(x,i)"),
    }
    energy_name = "energy (no leak term)"
    rarely_set = ("u0", "tau", "threshold")
    start_range = "within 0.1 u0 of −(u0/2) ln(n − 1)"
    step_name = "dt"

    A = Real(PENALTY, "penalty for a city at two stops", 0, 1e6)
    B = Real(PENALTY, "penalty for two cities at one stop", 0, 1e6)
    C = Real(200, "penalty for a total activation other than n_prime", 0, 1e6)
    D = Real(500, "weight of the tour's length", 0, 1e6)
    n_prime = Real(Rule("n + 5", lambda cities: len(cities) + 5), "total aimed for", 0, 1e4)
    u0 = Real(0.02, "width of the sigmoid", 1e-6, 100)
    tau = Real(1, "time constant of the leak", 1e-6, 1e6)
    dt = Real(Derived("by the penalties", gentle_step), "size of each time step", 1e-15, 10)
    max_iterations = Whole(TIME_ALLOWED, "updates before the run ends ambiguous", 1, MAX_ITERATIONS)

    def prepare(self) -> None:
        A, B, d = self.A, self.B, self.cities.unit_distances
        self.weights = Weights(
            d, row=-A, column=-B, itself=A + B, overall=-self.C, distance=-self.D
        )
        self.bias = self.C * self.n_prime
        constants = self.bias, 1 / self.u0, 1 - self.dt / self.tau, self.dt
        self._input, self.steepness, self._kept, self._dt = map(constant, constants)

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> PotentialState:
        u = first_potentials(self.noise(seeds), self.u0) if initial is None else initial
        stack = PotentialState(a=np.empty_like(u), net=np.empty_like(u), u=u)
        self.respond(stack, 0)
        return stack

    def update(self, stack: PotentialState, iteration: int) -> None:
        stack.u *= self._kept
        stack.u += self._dt * stack.net
        self.respond(stack, iteration + 1)

    def respond(self, stack: PotentialState, iteration: int) -> None:
        stack.a = sigmoid(stack.u * self.steepness)
        stack.net = self.weights @ stack.a + self._input

    def energy(self, state: PotentialState) -> Floats:
        return 0.5 * (self.bias * self.n_prime - dot(state.a, state.net + self._input))

    def energy_terms(self, state: PotentialState) -> dict[str, float]:
        missing = self.n_prime - state.a.sum()
        return super().energy_terms(state) | {"global": self.C / 2 * missing**2}

    def input_terms(self, state: PotentialState, city: int, stop: int) -> dict[str, float]:
        terms = super().input_terms(state, city, stop)
        return terms | {"global": terms["global"] + self.bias}

    def variables(self, state: PotentialState) -> Floats:
        return state.u

    def variables_for(self, a: Floats) -> Floats:
        return self.u0 * inverse_sigmoid(a)

    def last_resort(self) -> Remedy | None:
        text = "Double A and B: more runs end valid, but with longer tours"
        return None if self.changed else (text, {"A": 2 * self.A, "B": 2 * self.B})

    @property
    def eventful_iterations(self) -> int:
        return min(self.max_iterations, max(50, round(0.035 * self.u0 / self.dt)))
