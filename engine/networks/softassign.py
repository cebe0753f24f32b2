"""Softassign, after Gold and Rangarajan (1996): a grid whose rows and columns are normalised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.grid.annealing import DISTANCE_EQUATIONS, Annealed, AnnealedState
from neurotour.engine.networks.grid.neurons import first_potentials, normalised
from neurotour.engine.networks.grid.schedule import Schedule
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.parameters import Rule, Whole

# Each update's sweeps go on from the last one's, so a few are enough.
SWEEPS = Rule("min(20, 3 + n // 12)", lambda cities: min(20, 3 + len(cities) // 12))


@dataclass
class SoftassignState(AnnealedState):
    u: Floats
    column_shift: Floats
    """The logarithm of the factor that each column needed last time."""


class Softassign(Annealed[SoftassignState]):
    name = "softassign"
    parent = Hopfield.name
    title = "Softassign, after Gold and Rangarajan"
    about = (
        "Hopfield's sigmoid and penalties give way to scaling every row and column to a total of "
        "1, so the weights need only speak of length. Each stop first feels many others and then "
        "only its neighbours, so the outline settles before the detail."
    )
    equations = (
        "V = exp(u / u0), with rows and columns scaled in turn to add up to 1 (Sinkhorn)",
        "net(x,i) = −N(x,i) + g V + noise + β · last net",
        "u ← u + dt · (net − u / tau)",
        *DISTANCE_EQUATIONS,
    )
    most_cities = 1100
    schedule = Schedule(
        finest=0.35,
        gain=(1.3, 1.8),
        most_cost=50,
        reach=0.21,
        narrowed=0.66,
        itself=(-1.7, 0.3),
        tie_break=20,
        overtime=1,
        noise=(2.7, 0.1),
        inertia=0.48,
    )

    u0 = replace(Hopfield.u0, default=1, meaning="temperature: higher is fuzzier")
    tau = replace(Hopfield.tau, default=1.7)
    dt = replace(Hopfield.dt, default=1)
    sweeps = Whole(SWEEPS, "row and column scalings in each update", 1, 1000)

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> SoftassignState:
        u = first_potentials(self.noise(seeds), self.u0) if initial is None else initial
        fields, shift = self.fresh_fields(seeds), np.zeros((len(seeds), 1, self.n))
        stack = SoftassignState(a=np.empty_like(u), u=u, column_shift=shift, **fields)
        self.respond(stack, 0)
        return stack

    def update(self, stack: SoftassignState, iteration: int) -> None:
        stack.u *= 1 - self.dt / self.tau
        stack.u += self.dt * stack.net
        self.respond(stack, iteration + 1)

    def respond(self, stack: SoftassignState, iteration: int) -> None:
        stack.a = normalised(stack.u * (1 / self.u0), stack.column_shift, self.sweeps)
        super().respond(stack, iteration)

    def variables(self, state: SoftassignState) -> Floats:
        return state.u

    def variables_for(self, a: Floats) -> Floats:
        return self.u0 * np.log(np.maximum(a, 1e-12))
