"""The many-seed measurements behind a report's answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from neurotour.engine.batch.runner import Batch
from neurotour.engine.batch.summary import Summary, summarise
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.networks.registry import relatives
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.report.change import Change, compare
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup

if TYPE_CHECKING:
    from concurrent.futures import Executor

THRESHOLDS = (0.8, 0.6)
# The first of these that a textbook network has is its step size, and is tried at these multiples.
# A tuned network's step is already near its limit, so its schedule is varied, as a ring's is.
PACES = {
    "step": (3, 10, 30),
    "dt": (0.3, 3, 10),
    "max_iterations": (0.25, 0.5, 2),
    "beta": (0.3, 3, 10),
}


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

    def run(self, executor: "Executor | None", workers: int) -> Iterator[None]:
        """Make the runs, and yield as each one finishes."""
        settings = {name: [value] for name, value in self.network.changed.items()}
        batch = Batch(self.on.maps, [self.network.name], settings, self.on.seeds, prove=False)
        for instance, optimum in zip(batch.instances, self.on.optima, strict=True):
            instance.optimum = optimum
        yield from (None for _ in batch.run(executor, workers))
        self.results = batch.runs
        self.on.optima = [each.optimum for each in batch.instances]  # a run may have beaten one

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.results)

    @property
    def iterations_to_converge(self) -> float | None:
        """The median number of iterations among the runs that converged."""
        converged = [result for result in self.results if result.outcome == "converged"]
        return summarise(converged).median_iterations if converged else None


class Study:
    """What to measure on one set of maps. A trial that two tables show is run once."""

    def __init__(self, on: MapSet, net: str | None, settings: Mapping[str, object]) -> None:
        self.on, self.setup = on, Setup.of(on.maps[0], net, settings, on.seeds[0])
        self.network, self.base = self.setup.network, Trial(on, self.setup)
        own = (name for name in PACES if name in self.network.params)
        self.pace = self.network.family.pace or (
            "max_iterations" if self.network.parent else next(own)
        )
        usual = self.network.params[self.pace]
        others = [float(f"{usual * factor:.3g}") for factor in PACES[self.pace]]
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
