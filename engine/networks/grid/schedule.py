"""How a tuned grid's weights follow from the map and from the time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Floats

STAGES = 100  # the weights change this often in the course of the schedule
NEIGHBOURS = 6  # how many of a city's nearest set the spacing
SAME_STOP = 0.2  # the bell's weight on the stop itself, against 1 on a neighbour

Span = tuple[float, float]  # a value at the start of the schedule and at its end


class Costs:
    """The distances in units of the cities' spacing, so that one schedule suits every map."""

    def __init__(self, d: Floats, finest: float) -> None:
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
        self.unit = float(max(spacing, finest * costs.mean() / math.sqrt(n), 1e-12))
        costs /= self.unit
        self.between: Floats = costs
        centred = costs - costs.mean(axis=0) - costs.mean(axis=1)[:, None] + costs.mean()
        self.stiffness = float(max(1, 2 / n * np.abs(np.linalg.eigvalsh(centred)).max()))
        """How strongly the map's outline drives a uniform grid, for a gain of 1."""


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


class Stage:
    """The weights at one stage of a schedule, with the user's multiples of the tuned values.

    The weight from (y, j) to (x, i) is by_city[x, y] · by_stop[j, i], and `itself` adds to it.
    """

    def __init__(
        self, number: int, schedule: Schedule, costs: Costs, params: Mapping[str, float]
    ) -> None:
        n, progress = len(costs.between), min(number / STAGES, 1)

        def along(span: Span, power: int = 1) -> float:
            return span[0] + (span[1] - span[0]) * progress**power

        self.number = number
        gain = (schedule.gain[0] / costs.stiffness) ** (1 - progress) * schedule.gain[1] ** progress
        self.gain = params["length_weight"] * gain
        self.by_city = -np.minimum(self.gain * costs.between, schedule.most_cost).astype(np.float32)
        # Each halving of the width takes the same time.
        narrowing = max(0, 1 - progress / schedule.narrowed)
        self.width = (1 + params["reach"] * schedule.reach * n) ** narrowing - 1
        self.by_stop = _bell(n, self.width)
        late = min(1, (number / STAGES - progress) / schedule.overtime)
        excitation = gain * along(schedule.itself) + schedule.tie_break * late**2
        self.itself = excitation - schedule.blur * self.width
        # In a tiny grid, full noise would soon hit on some tour by chance.
        self.noise = along(schedule.noise) * min(1, n / 12)
        self.penalty = params.get("penalty", 0) * along(schedule.penalty, 2)
        self.integration = params.get("integration", 0) * along(schedule.integration)


def _bell(n: int, width: float) -> NDArray[np.float32]:
    """How strongly each stop feels each other one. The others add up to 2 at any width."""
    stops = np.arange(n)
    apart = np.minimum(stops, n - stops).clip(min=1)
    bell = np.exp((1 - apart**2) / (width + 1e-3) ** 2)
    bell[bell < 1e-6] = 0  # subnormal numbers are slow
    bell[0] = SAME_STOP
    bell *= 2 / bell[1:].sum()
    return bell.astype(np.float32)[stops[:, None] - stops]
