"""Hopfield and Tank's neurons, on weights that give tours both valid and short."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.annealing import DISTANCE_EQUATIONS
from neurotour.engine.networks.balancing import BALANCE_EQUATIONS, Balanced, BalancedState
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.potentials import Potentials, PotentialState
from neurotour.engine.networks.schedule import Schedule


@dataclass
class TunedState(BalancedState, PotentialState):
    pass


class HopfieldTuned(Balanced[TunedState], Potentials[TunedState]):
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
        *BALANCE_EQUATIONS,
        *DISTANCE_EQUATIONS,
    )
    schedule = Schedule(
        gain=(0.73, 0.107),
        most_cost=2.3,
        reach=0.18,
        narrowed=0.5,
        same_stop=0.22,
        itself=(-1.6, 0.9),
        local=0.38,
        overtime=12,
        noise=(0.13, 0.019),
        inertia=0.82,
        penalty=(1.7, 3.1),
        integration=(0.1, 0.06),
    )

    u0 = replace(Potentials.u0, default=2)
    tau = replace(Potentials.tau, default=22)
    dt = replace(Potentials.dt, default=1)

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> TunedState:
        u = self.first_potentials(seeds, initial)
        stack = TunedState(a=np.empty_like(u), u=u, **self.fresh_fields(seeds))
        self.respond(stack, 0)
        return stack

    def respond(self, stack: TunedState, iteration: int) -> None:
        stack.a = self.sigmoid(stack.u)
        self.drive(stack, iteration)
