"""Row and column constraints that hold exactly: a mild penalty, and an integrator for each line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.grid.annealing import Annealed, AnnealedState
from neurotour.engine.networks.grid.schedule import Stage
from neurotour.engine.networks.parameters import Real

BALANCE_EQUATIONS = (
    "net(x,i) = −N(x,i) + g V − A (r(x) + s(i) − mean r) − λ(x) − μ(i) + noise + β · last net",
    "r = Σ row V − 1,  s = Σ column V − 1,  λ ← λ + κ r,  μ ← μ + κ s",
)


@dataclass
class BalancedState(AnnealedState):
    row_excess: Floats
    """Each row's total less 1, as a column; and `column_excess` likewise, as a row."""
    column_excess: Floats
    row_integral: Floats
    column_integral: Floats


B = TypeVar("B", bound=BalancedState)


class Balanced(Annealed[B]):
    penalty = Real(1, "row and column penalty, × the tuned weight", 0, 10)
    integration = Real(1, "rate of the integrators, × the tuned rate", 0, 10)

    def prepare(self) -> None:
        super().prepare()
        self._ones = np.ones((self.n, 1))

    def fresh_fields(self, seeds: Sequence[int]) -> dict[str, Any]:
        rows, columns = (len(seeds), self.n, 1), (len(seeds), 1, self.n)
        stage = self.stage(0)
        # Each row's integrator starts by cancelling what the row feels from a uniform grid.
        uniform = stage.by_city.mean(axis=1, keepdims=True) * stage.by_stop[0].sum()
        return super().fresh_fields(seeds) | {
            "row_excess": np.zeros(rows),
            "column_excess": np.zeros(columns),
            "row_integral": np.zeros(rows) + uniform,
            "column_integral": np.zeros(columns),
        }

    def adapt(self, stack: B, V: Floats, stage: Stage) -> None:
        stack.row_excess, stack.column_excess = V @ self._ones - 1, self._ones.T @ V - 1
        rate = self.integration * stage.integration
        stack.row_integral += rate * stack.row_excess
        stack.column_integral += rate * stack.column_excess

    def inputs(self, stack: B, V: Floats, stage: Stage) -> dict[str, Floats]:
        penalty = self.penalty * stage.penalty
        return super().inputs(stack, V, stage) | {
            "row": -penalty * stack.row_excess - stack.row_integral,
            "column": -penalty * stack.column_excess - stack.column_integral,
            # As in Wolfe's weights: rows and columns both count an excess of the whole grid.
            "global": penalty / self.n * (stack.column_excess @ self._ones),
        }

    def level_weights(self, stage: Stage, city: int, stop: int) -> Floats:
        penalty = self.penalty * stage.penalty
        table = super().level_weights(stage, city, stop) + penalty / self.n
        table[city] -= penalty
        table[:, stop] -= penalty
        return table
