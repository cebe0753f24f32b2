"""Wolfe's neurons and read-out, on weights that lead them all the way to a tour."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.grid import annealing
from neurotour.engine.networks.grid.annealing import Balanced, BalancedState
from neurotour.engine.networks.grid.grid import constant
from neurotour.engine.networks.grid.schedule import Schedule
from neurotour.engine.networks.parameters import Rule

LOWEST, HIGHEST = 0.006, 0.978  # of a uniform grid's V, and of the full range


class FuzzyTuned(Balanced[BalancedState]):
    name = "fuzzy-tuned"
    parent = Fuzzy.name
    title = "Fuzzy, annealed"
    about = (
        "Each stop first feels many others and then only its neighbours, so the outline settles "
        "before the detail. Integrators balance every row and column while neurons come to excite "
        "themselves, so each city must choose one stop."
    )
    equations = (
        "a ← a + step · (a − m) · (M − a) · net,  kept just inside m and M",
        "V = (a − m) / (M − m)",
        *annealing.BALANCE_EQUATIONS,
        *annealing.DISTANCE_EQUATIONS,
    )
    wolfe_phases = True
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
        self.m, self.M = map(constant, self.bounds)
        span = self.M - self.m
        self._floor, self._ceiling = self.m + span * LOWEST / self.n, self.m + span * HIGHEST
        self._scale = 1 / span

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> BalancedState:
        a = 1e-10 * self.noise(seeds) if initial is None else initial
        stack = BalancedState(a=a, **self.fresh_fields(seeds))
        self.respond(stack, 0)
        return stack

    def update(self, stack: BalancedState, iteration: int) -> None:
        a = stack.a
        a += self.step * (a - self.m) * (self.M - a) * stack.net
        # A neuron that reached a bound could never leave it.
        np.minimum(np.maximum(a, self._floor), self._ceiling, out=a)
        self.respond(stack, iteration + 1)

    def levels(self, a: Floats) -> Floats:
        return (a - self.m) * self._scale

    @property
    def bounds(self) -> tuple[float, float]:
        return -1 / (self.n - 1), 1.0
