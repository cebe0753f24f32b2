"""Row and column constraints that hold exactly: a mild penalty, and an integrator for each line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.grid.annealing import AnnealedState
from neurotour.engine.networks.grid.schedule import Stage
from neurotour.engine.networks.parameters import Real

PENALTY = Real(1, "row and column penalty, × the tuned weight", 0, 10)
INTEGRATION = Real(1, "rate of the integrators, × the tuned rate", 0, 10)
EQUATIONS = (
    "net(x,i) = −N(x,i) + g V + noise + β · last net + balance(x,i)",
    "balance(x,i) = −A r(x) − λ(x) − A s(i) − μ(i) + A · mean r",
    "r = Σ row V − 1,  s = Σ col V − 1,  λ ← λ + κ r,  μ ← μ + κ s",
)
TERMS = {
    "row": ("−A r(x) − λ(x)", "r = Σ row V − 1", "λ ← λ + κ r"),
    "column": ("− A s(i) − μ(i)", "s = Σ col V − 1", "μ ← μ + κ s"),
    "global": ("+ A · mean r",),
}


@dataclass
class BalancedState(AnnealedState):
    row_excess: Floats
    """Each row's total less 1, as a column; and `column_excess` likewise, as a row."""
    column_excess: Floats
    row_integral: Floats
    column_integral: Floats

    def integrate(self, V: Floats, rate: float) -> None:
        ones = _ones(V.shape[-1])
        self.row_excess, self.column_excess = V @ ones - 1, ones.T @ V - 1
        self.row_integral += rate * self.row_excess
        self.column_integral += rate * self.column_excess

    @property
    def total_excess(self) -> Floats:
        return self.column_excess @ _ones(self.a.shape[-1])


def first_balance(seeds: Sequence[int], stage: Stage) -> dict[str, Any]:
    """The fields that a `BalancedState` adds, at iteration 0."""
    rows, columns = (len(seeds), len(stage.by_city), 1), (len(seeds), 1, len(stage.by_city))
    # Each row's integrator starts by cancelling what the row feels from a uniform grid.
    uniform = stage.by_city.mean(axis=1, keepdims=True) * stage.by_stop[0].sum()
    return {
        "row_excess": np.zeros(rows),
        "column_excess": np.zeros(columns),
        "row_integral": np.zeros(rows) + uniform,
        "column_integral": np.zeros(columns),
    }


@cache
def _ones(n: int) -> Floats:
    return np.ones((n, 1))
