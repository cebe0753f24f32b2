"""Wolfe's neurons and read-out, on weights that lead them all the way to a tour."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.grid.annealing import DISTANCE_EQUATIONS
from neurotour.engine.networks.grid.balancing import BALANCE_EQUATIONS, Balanced, BalancedState
from neurotour.engine.networks.grid.schedule import Schedule
from neurotour.engine.networks.parameters import Rule

LOWEST, HIGHEST = 0.006, 0.978  # of a uniform grid's V, and of the full range


class FuzzyTuned(Balanced[BalancedState], Fuzzy):  # type: ignore[misc]
    name = "fuzzy-tuned"
    parent = Fuzzy.name
    title = "Fuzzy, annealed"
    about = (
        "Each stop first feels many others and then only its neighbours, so the outline settles "
        "before the detail. Integrators balance every row and column while neurons come to excite "
        "themselves, so cities that share stops must choose."
    )
    equations = (
        "a ← a + step · (a − m) · (M − a) · net,  kept just inside m and M;  V = (a − m) / (M − m)",
        *BALANCE_EQUATIONS,
        *DISTANCE_EQUATIONS,
    )
    schedule = Schedule(
        finest=0.6,
        gain=(0.4, 0.09),
        most_cost=1.3,
        reach=0.17,
        narrowed=0.74,
        itself=(-0.6, -0.26),
        blur=0.3,
        tie_break=1,
        overtime=0.4,
        noise=(0.11, 0.023),
        inertia=0.68,
        penalty=(1.1, 1.85),
        integration=(0.11, 0.13),
    )

    step = replace(Fuzzy.step, default=Rule("1 - 1/n", lambda cities: 1 - 1 / len(cities)))

    def prepare(self) -> None:
        super().prepare()
        span = self.M - self.m
        self._floor, self._ceiling = self.m + span * LOWEST / self.n, self.m + span * HIGHEST
        self._scale = 1 / span

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> BalancedState:
        stack = BalancedState(a=super().start(seeds, initial).a, **self.fresh_fields(seeds))
        self.drive(stack, 0)
        return stack

    def respond(self, stack: BalancedState, iteration: int) -> None:  # type: ignore[override]
        # A neuron that reached a bound could never leave it.
        np.minimum(np.maximum(stack.a, self._floor), self._ceiling, out=stack.a)
        self.drive(stack, iteration)

    def levels(self, a: Floats) -> Floats:
        return (a - self.m) * self._scale
