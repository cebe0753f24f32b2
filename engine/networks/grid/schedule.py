"""How a tuned grid's weights follow from the map and from the time."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Floats

STAGES = 100  # the weights change this often in the course of the schedule
NEIGHBOURS = 6  # how many of a city's nearest set the spacing
SAME_STOP = 0.2  # the bell's weight on the stop itself, against 1 on a neighbour

Span = tuple[float, float]  # a value at the start of the schedule and at its end


@dataclass(frozen=True)
class Costs:
    """The distances in units of the cities' spacing, so that one schedule suits every map."""

    between: Floats
    unit: float
    stiffness: float
    """How strongly the map's outline drives a uniform grid, for a gain of 1."""

    @classmethod
    def of(cls, d: Floats, finest: float) -> Self:
        n = len(d)
        costs = d + np.diag(np.full(n, np.inf))
        # Taking a constant off all of one city's distances shortens every tour alike, and leaves
        # a remote city pulling no harder than any other.
        for _ in range(8):
            penalty = costs.min(axis=1) / 2
            costs -= penalty[:, None] + penalty
        spacing = np.sort(costs)[:, : min(NEIGHBOURS, n - 1)].mean()
        np.fill_diagonal(costs, 0)
        # Cities in tight knots have next to no spacing, and some maps have only equal tours.
        unit = max(spacing, finest * costs.mean() / math.sqrt(n), 1e-12)
        costs /= unit
        centred = costs - costs.mean(axis=0) - costs.mean(axis=1)[:, None] + costs.mean()
        stiffness = max(1, 2 / n * np.abs(np.linalg.eigvalsh(centred)).max())
        return cls(costs, float(unit), float(stiffness))


@dataclass(frozen=True)
class Stage:
    """The weight from (y, j) to (x, i) is by_city[x, y] · by_stop[j, i]. `itself` adds to it."""

    number: int
    width: float
    by_city: NDArray[np.float32]
    by_stop: NDArray[np.float32]
    itself: float
    gain: float
    noise: float
    penalty: float
    integration: float

    def distance_input(self, V: Floats) -> Floats:
        """−N. Single precision doubles the speed of the only n³ work, and noise is far coarser."""
        return (self.by_city @ (V.astype(np.float32) @ self.by_stop)).astype(np.float64)

    def weights_into(self, city: int, stop: int) -> Floats:
        """The weights from every neuron's V to one neuron."""
        table = np.outer(self.by_city[city], self.by_stop[stop]).astype(np.float64)
        table += self.penalty / len(table)
        table[city] -= self.penalty
        table[:, stop] -= self.penalty
        table[city, stop] += self.itself
        return table


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """One network's constants, found by search: see benchmarks/tune.py."""

    finest: float
    """The least unit of cost, in mean costs / √n. An even scatter's spacing is about 0.9."""
    gain: Span
    """The weight of the costs. The first value is divided by the map's stiffness."""
    most_cost: float
    """The cap on gain × cost, which keeps a long leg from overwhelming the other terms."""
    reach: float
    """The bell's first width, as a share of the tour."""
    narrowed: float
    """The share of the schedule after which only the neighbouring stops are felt."""
    itself: Span
    """A neuron's weight to itself, in costs."""
    blur: float = 0
    """Further self-inhibition for each stop of reach, to keep neurons with no leak soft."""
    tie_break: float
    """Further self-excitation after the schedule, for cities that have nothing else to go by."""
    overtime: float
    """How long that takes to build up, as a share of the schedule."""
    noise: Span
    inertia: float
    penalty: Span = (0, 0)
    integration: Span = (0, 0)

    def stage(
        self, number: int, costs: Costs, reach: float, weight: float, penalty: float, rate: float
    ) -> Stage:
        """The last four are the user's multiples of the tuned values."""
        n, progress = len(costs.between), min(number / STAGES, 1)

        def along(span: Span, power: int = 1) -> float:
            return span[0] + (span[1] - span[0]) * progress**power

        gain = (self.gain[0] / costs.stiffness) ** (1 - progress) * self.gain[1] ** progress
        # Each halving of the width takes the same time.
        width = (1 + reach * self.reach * n) ** max(0, 1 - progress / self.narrowed) - 1
        late = min(1, (number / STAGES - progress) / self.overtime)
        itself = gain * along(self.itself) + self.tie_break * late**2 - self.blur * width
        return Stage(
            number,
            width,
            by_city=-np.minimum(weight * gain * costs.between, self.most_cost).astype(np.float32),
            by_stop=_bell(n, width),
            itself=itself,
            gain=weight * gain,
            # In a tiny grid, full noise would soon hit on some tour by chance.
            noise=along(self.noise) * min(1, n / 12),
            penalty=penalty * along(self.penalty, 2),
            integration=rate * along(self.integration),
        )


def _bell(n: int, width: float) -> NDArray[np.float32]:
    """How strongly each stop feels each other one. The others add up to 2 at any width."""
    stops = np.arange(n)
    apart = np.minimum(stops, n - stops).clip(min=1)
    bell = np.exp((1 - apart**2) / (width + 1e-3) ** 2)
    bell[bell < 1e-6] = 0  # subnormal numbers are slow
    bell[0] = SAME_STOP
    bell *= 2 / bell[1:].sum()
    return bell.astype(np.float32)[stops[:, None] - stops]
