"""The many-seed measurements behind a report's answers, and how they differ beyond chance."""

import math
import statistics
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from neurotour.engine.batch.runner import Batch
from neurotour.engine.batch.summary import Z_95, Summary, summarise
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.networks.registry import relatives
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup

THRESHOLDS = (0.8, 0.6)
# A pace is tried at these multiples of its usual value or, where that is 0, at these values.
PACE_FACTORS = {
    "step": (3, 10, 30),
    "max_iterations": (0.25, 0.5, 2),
    "training": (0, 1 / 3, 2 / 3),
}
OTHER_FACTORS = (0.3, 3, 10)
MIN_LENGTH_GAIN, MIN_ITERATIONS_GAIN = 0.0005, 0.2  # the smallest shares worth a sentence


@dataclass(eq=False)
class MapSet:
    """One map, or several of a kind that share the runs."""

    title: str
    maps: list[CityMap]
    seeds: range
    optima: list[Optimum | None] = field(default_factory=list)

    def command(self, setup: Setup, *options: str) -> str:
        options += ("--runs", str(len(self.seeds)))
        if len(self.maps) > 1:
            options += ("--maps", str(len(self.maps)))
        return setup.command("batch", *options, optimum=self.optima[0])


@dataclass(eq=False)
class Trial:
    """One network, at one choice of settings, on every map and seed of a set."""

    on: MapSet
    setup: Setup
    """The set-up of its first run: the set's first map and seed."""
    results: list[Result] = field(default_factory=list)

    @property
    def network(self) -> Network[Any]:
        return self.setup.network

    def run(self, executor: Executor | None, workers: int) -> None:
        settings = {name: [value] for name, value in self.network.changed.items()}
        batch = Batch(self.on.maps, [self.network.name], settings, self.on.seeds, prove=False)
        for instance, optimum in zip(batch.instances, self.on.optima, strict=True):
            instance.optimum = optimum
        self.results = batch.run(executor, workers)
        self.on.optima = [each.optimum for each in batch.instances]  # a run may have beaten one

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.results)

    @property
    def iterations_to_converge(self) -> float | None:
        """The median number of iterations among the runs that converged."""
        converged = [result for result in self.results if result.outcome == "converged"]
        return summarise(converged).median_iterations if converged else None


class Change(NamedTuple):
    """For each measure: 1 if a trial is better than the usual, −1 if worse, and 0 if much alike."""

    length: int
    converged: int
    iterations: int

    def improves(self, measure: str) -> bool:
        """Whether it is better, and not by longer tours or fewer. More time is a fair price."""
        return getattr(self, measure) > 0 and self.length >= 0 and self.converged >= 0


def compare(trial: Trial, base: Trial) -> Change:
    ours, usual = trial.summary.share("converged"), base.summary.share("converged")
    pooled = (ours + usual) / 2
    chance = Z_95 * math.sqrt(2 * pooled * (1 - pooled) / base.summary.runs)
    converged = _sign(ours - usual, min(chance, 0.99))  # all against none counts, however few runs
    iterations = 0
    if trial.iterations_to_converge and base.iterations_to_converge:
        saved = 1 - trial.iterations_to_converge / base.iterations_to_converge
        iterations = _sign(saved, MIN_ITERATIONS_GAIN)
    return Change(_compare_lengths(trial, base), converged, iterations)


def _compare_lengths(trial: Trial, base: Trial) -> int:
    """Lengths count as shares of the optimum where that is known, since maps may differ in size."""
    by_gap = all(each.summary.gaps == each.summary.tours for each in (trial, base))

    def lengths(of: Trial) -> list[float]:
        tours = [run for run in of.results if run.length is not None]
        return [1 + (run.gap or 0) if by_gap else run.length or 0 for run in tours]

    ours, usual = lengths(trial), lengths(base)
    if not (ours and usual):
        return 0
    chance = Z_95 * math.sqrt(sum(statistics.pvariance(each) / len(each) for each in (ours, usual)))
    mean = statistics.mean(usual)
    return _sign(mean - statistics.mean(ours), max(chance, MIN_LENGTH_GAIN * mean))


def _sign(gain: float, least: float) -> int:
    """1 for a gain above `least`, −1 for such a loss, and otherwise 0."""
    return int(math.copysign(1, gain)) if abs(gain) > least else 0


class Study:
    """What to measure on one set of maps. A trial that two tables show is run once."""

    def __init__(self, on: MapSet, net: str | None, settings: Mapping[str, object]) -> None:
        self.on, self.setup = on, Setup.of(on.maps[0], net, settings, on.seeds[0])
        self.network, self.base = self.setup.network, Trial(on, self.setup)
        # A tuned network's step is already near its limit, so its schedule is varied instead.
        names = () if self.network.parent else ("step", "dt")
        steps = (name for name in names if name in self.network.params)
        self.pace = self.network.family.pace or next(steps, "max_iterations")
        usual, factors = self.network.params[self.pace], PACE_FACTORS.get(self.pace, OTHER_FACTORS)
        others = [float(f"{(usual or 1) * factor:.3g}") for factor in factors]
        self.paces = self._sweep(self.pace, sorted({usual, *others}))
        self.thresholds = []
        if "threshold" in self.network.params:
            values = sorted({self.network.params["threshold"], *THRESHOLDS}, reverse=True)
            self.thresholds = self._sweep("threshold", values)
        self.relatives = [
            trial for name in relatives(type(self.network)) if (trial := self._trial(name, {}))
        ]

    @property
    def trials(self) -> list[Trial]:
        return list(dict.fromkeys([self.base, *self.thresholds, *self.paces, *self.relatives]))

    @cached_property
    def changes(self) -> dict[Trial, Change]:
        """How each alternative compares with the usual settings. Read it once all have run."""
        others = (trial for trial in self.paces + self.relatives if trial is not self.base)
        return {trial: compare(trial, self.base) for trial in others}

    def name(self, trial: Trial) -> str:
        """What sets the trial apart, such as "step=3" or another network's name."""
        if trial in self.relatives:
            return trial.network.name
        return f"{self.pace}={format_value(trial.network.params[self.pace])}"

    def improving(self, measure: str) -> list[Trial]:
        return [trial for trial, change in self.changes.items() if change.improves(measure)]

    def sweep_command(self, name: str, trials: list[Trial]) -> str:
        """The one batch that runs these values of a parameter."""
        rest = {key: value for key, value in self.network.changed.items() if key != name}
        values = ",".join(format_value(trial.network.params[name]) for trial in trials)
        return self.on.command(self.setup.but(settings=rest), "--set", f"{name}={values}")

    def _sweep(self, name: str, values: list[float]) -> list[Trial]:
        trials = (self._trial(self.network.name, self.network.changed | {name: v}) for v in values)
        return [trial for trial in trials if trial]

    def _trial(self, net: str, settings: Mapping[str, float]) -> Trial | None:
        """The trial, or None if a value is out of range or the network cannot run the map."""
        try:
            setup = Setup.of(self.setup.cities, net, settings, self.setup.seed)
        except InputError:
            return None
        return self.base if setup == self.setup else Trial(self.on, setup)
