"""The many-seed measurements behind a report's answers, and how they differ beyond chance."""

import math
import statistics
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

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
class Trial:
    """One network, at one choice of settings, on every map and seed of a study."""

    setup: Setup
    """The set-up of its first run: the study's first map and seed."""
    results: list[Result] = field(default_factory=list)

    @property
    def network(self) -> Network:
        return self.setup.network

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.results)

    @property
    def iterations_to_converge(self) -> float | None:
        """The median number of iterations among the runs that converged."""
        counts = [run.iterations for run in self.results if run.outcome == "converged"]
        return statistics.median(counts) if counts else None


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


def tour_lengths(trials: list[Trial]) -> tuple[list[list[float]], bool]:
    """Return each trial's lengths, and whether they are multiples of each map's optimum."""
    tours = [[run for run in trial.results if run.length is not None] for trial in trials]
    by_gap = all(run.gap is not None for runs in tours for run in runs)
    lengths = [[1 + (r.gap or 0) if by_gap else r.length or 0 for r in runs] for runs in tours]
    return lengths, by_gap


def _compare_lengths(trial: Trial, base: Trial) -> int:
    (ours, usual), _ = tour_lengths([trial, base])
    if not (ours and usual):
        return 0
    chance = Z_95 * math.sqrt(sum(statistics.pvariance(each) / len(each) for each in (ours, usual)))
    mean = statistics.mean(usual)
    return _sign(mean - statistics.mean(ours), max(chance, MIN_LENGTH_GAIN * mean))


def _sign(gain: float, least: float) -> int:
    """1 for a gain above `least`, −1 for such a loss, and otherwise 0."""
    return int(math.copysign(1, gain)) if abs(gain) > least else 0


class Study:
    """The trials on one map, or on several of a kind. One that two tables show is run once."""

    def __init__(self, title: str, maps: list[CityMap], setup: Setup, runs: int) -> None:
        """`setup` is that of the first run on the first map, and each map gets `runs` seeds."""
        self.title, self.maps, self.seeds = title, maps, range(setup.seed, setup.seed + runs)
        self.network, self.base = setup.network, Trial(setup)
        self.optima: list[Optimum | None] = []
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
        self.relatives = self._trials((name, {}) for name in relatives(setup.net))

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

    def run(self, trial: Trial, executor: Executor | None, workers: int) -> None:
        settings = {name: [value] for name, value in trial.network.changed.items()}
        batch = Batch(self.maps, [trial.network.name], settings, self.seeds, prove=False)
        for instance, optimum in zip(batch.instances, self.optima, strict=True):
            instance.optimum = optimum
        trial.results = batch.run(executor, workers)
        self.optima = [each.optimum for each in batch.instances]  # a run may have beaten one

    def command(self, trials: list[Trial], swept: str = "") -> str:
        """Return the one batch that runs these trials, which differ only in that parameter."""
        setup, options = trials[0].setup, ["--runs", str(len(self.seeds))]
        if len(self.maps) > 1:
            options += ["--maps", str(len(self.maps))]
        if swept:
            values = ",".join(format_value(trial.network.params[swept]) for trial in trials)
            options += ["--set", f"{swept}={values}"]
        rest = {name: value for name, value in setup.settings.items() if name != swept}
        return setup.but(settings=rest).command("batch", *options, optimum=self.optima[0])

    def _sweep(self, name: str, values: list[float]) -> list[Trial]:
        return self._trials((self.network.name, self.network.changed | {name: v}) for v in values)

    def _trials(self, choices: Iterable[tuple[str, dict[str, float]]]) -> list[Trial]:
        """Return a trial for each network and its settings, unless they do not suit the map."""
        trials = []
        for net, settings in choices:
            with suppress(InputError):
                setup = Setup.of(self.maps[0], net, settings, self.seeds[0])
                trials.append(self.base if setup == self.base.setup else Trial(setup))
        return trials
