"""Hopfield and Tank's neurons, on weights that give tours both valid and short."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.grid import annealing
from neurotour.engine.networks.grid.annealing import Balanced, BalancedState
from neurotour.engine.networks.grid.neurons import first_potentials, inverse_sigmoid, sigmoid
from neurotour.engine.networks.grid.schedule import Schedule
from neurotour.engine.networks.hopfield import Hopfield


@dataclass
class TunedState(BalancedState):
    u: Floats


class HopfieldTuned(Balanced[TunedState]):
    name = "hopfield-tuned"
    parent = Hopfield.name
    title = "Hopfield and Tank, annealed"
    about = (
        "Integrators learn what each row and column needs, so a tour is valid without penalties "
        "that drown out its length. Each stop first feels many others and then only its "
        "neighbours, so the outline settles before the detail."
    )
    equations = (
        "V = ½ (1 + tanh(u / u0)),  u ← u + dt · (net − u / tau)",
        *annealing.BALANCE_EQUATIONS,
        *annealing.DISTANCE_EQUATIONS,
    )
    schedule = Schedule(
        finest=0.6,
        gain=(0.35, 0.11),
        most_cost=2,
        reach=0.24,
        narrowed=0.53,
        itself=(-1.8, 0.65),
        tie_break=1,
        overtime=0.4,
        noise=(0.15, 0.008),
        inertia=0.88,
        penalty=(1.1, 2.9),
        integration=(0.11, 0.08),
    )

    u0 = replace(Hopfield.u0, default=2)
    tau = replace(Hopfield.tau, default=16)
    dt = replace(Hopfield.dt, default=1)

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> TunedState:
        u = first_potentials(self.noise(seeds), self.u0) if initial is None else initial
        stack = TunedState(a=np.empty_like(u), u=u, **self.fresh_fields(seeds))
        self.respond(stack, 0)
        return stack

    def update(self, stack: TunedState, iteration: int) -> None:
        stack.u *= 1 - self.dt / self.tau
        stack.u += self.dt * stack.net
        self.respond(stack, iteration + 1)

    def respond(self, stack: TunedState, iteration: int) -> None:
        stack.a = sigmoid(stack.u * (1 / self.u0))
        super().respond(stack, iteration)

    def variables(self, state: TunedState) -> Floats:
        return state.u

    def variables_for(self, a: Floats) -> Floats:
        return self.u0 * inverse_sigmoid(a)
