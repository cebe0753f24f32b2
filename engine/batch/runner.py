"""Running a whole batch, and keeping what has finished."""

import math
import os
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from heapq import merge
from itertools import repeat
from typing import TYPE_CHECKING, Any, TypeVar

from neurotour.engine.batch.plan import Case, Instance, plan_cases
from neurotour.engine.batch.seeds import run_seeds
from neurotour.engine.batch.sources import Skipped, labels_of, listed_optima
from neurotour.engine.batch.summary import StudyRow, Summary, mean, standard_deviation, summarise
from neurotour.engine.batch.tasks import Task, work_through
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import counted
from neurotour.engine.reference.optimum import find_optimum, needs_proof, unless_beaten
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
SECONDS_A_PROOF = 0.03  # roughly


class Batch:
    """Every combination on every map and seed. Bad input is refused here, before any run.

    The maps come in sets of `alike`. Several sets, or a folder, make a study, which skips what
    cannot run.
    """

    def __init__(
        self,
        maps: Sequence[CityMap],
        nets: Sequence[str | None],
        settings: Mapping[str, Sequence[object]],
        seeds: range,
        optimum: float | None = None,
        prove: bool = True,
        events: Sequence[str] = (),
        *,
        optima: Mapping[str, float] | None = None,
        unread: Sequence[Skipped] = (),
        alike: int = 1,
        from_folder: bool = False,
    ) -> None:
        if not maps or not nets:
            raise InputError("A batch needs at least one map and one network.")
        if optimum is not None and len(maps) > 1:
            raise InputError(
                "A given optimum belongs to one map, and this batch has several. "
                "--optima takes a table of them."
            )
        self.maps, self.seeds, self.prove, self.events = maps, seeds, prove, events
        self.alike, self.is_study = alike, from_folder or len(maps) > alike or bool(unread)
        self.instances = list(map(Instance, labels_of(maps), maps, maps))
        runs = max(0, seeds.stop - seeds.start)  # len() would overflow on a huge range
        self.cases, refused = plan_cases(self.instances, nets, settings, events, runs)
        if refused and not self.is_study:
            raise InputError(refused[0].reason)
        self.skipped, self.total = [*unread, *refused], len(self.cases) * runs
        for seed in (seeds[0], seeds[-1]):
            self.cases[0].setup.but(seed=seed)  # refuses a bad one
        self.rough_seconds = sum(case.rough_seconds for case in self.cases)
        for each, listed in zip(self.instances, listed_optima(maps, optima), strict=True):
            # What is listed for a map no longer holds once a city has moved.
            given = listed if optimum is None and each.final_cities is each.cities else optimum
            each.optimum = find_optimum(each.final_cities, given, prove=False)
            if prove and needs_proof(each.optimum):
                self.rough_seconds += SECONDS_A_PROOF
        self._count = 0

    def __repr__(self) -> str:
        nets = ", ".join(dict.fromkeys(case.setup.net.name for case in self.cases))
        where = counted(len(self.maps), "map") if self.maps[1:] else self.instances[0].label
        skipped = f", {len(self.skipped):,} skipped" if self.skipped else ""
        return f"<Batch of {counted(self._count, 'run')}: {nets} on {where}{skipped}>"

    def setup_of(self, case: Case, seed: int = 0) -> Setup:
        """The whole set-up of one of a case's runs."""
        return case.setup.but(seed=seed).with_events(self.events)

    def run(
        self, executor: "Executor | None" = None, workers: int = 1, *, baselines: bool = False
    ) -> Generator[int, None, None]:
        """Do the work, yielding the count of finished runs as it grows.

        Stopping early keeps those runs. `workers` only guides how the seeds are shared out, and
        `baselines` measures now what `study` would when first read.
        """
        for net in {case.setup.net for case in self.cases}:
            net.compile()  # here, or each worker would, and in silence
        for _ in work_through(self._tasks(workers, baselines), executor):
            self._forget_views()
            yield self._count

    @cached_property
    def finished(self) -> list[Case]:
        """The cases that have runs, with those in the seeds' order and given their gaps."""
        cases = [case for case in self.cases if case.results]
        for case in cases:
            lengths = [*(run.length for run in case.results), *(case.instance.baselines or ())]
            case.instance.optimum = unless_beaten(case.instance.optimum, lengths)
        for case in cases:
            optimum, cities = case.instance.optimum, case.instance.final_cities
            by_seed = sorted(case.results, key=lambda run: run.seed)
            case.results = [replace(run, reference=optimum, drawn_from=cities) for run in by_seed]
        return cases

    @cached_property
    def runs(self) -> list[Result]:
        """Every finished run, by combination, map and seed."""
        return results_of(self.finished)

    @property
    def summary(self) -> list[Summary]:
        """A summary for each combination, which pools its maps."""
        groups = grouped(self.finished, lambda case: case.combination)
        return [summarise(results_of(cases)) for cases in groups.values()]

    @property
    def study(self) -> list[StudyRow]:
        """A row for each map, or set of like maps, and combination."""
        for instance in {case.instance for case in self.cases if case.results}:
            if instance.baselines is None:
                instance.baselines = _baseline_lengths(instance.final_cities)
                self._forget_views()
        return self.rows()

    def rows(self) -> list[StudyRow]:
        """The rows of `study`, with only the baselines that are measured already."""
        first_in_set = {each: at - at % self.alike for at, each in enumerate(self.instances)}
        by_set = sorted(self.finished, key=lambda case: first_in_set[case.instance])
        groups = grouped(by_set, lambda case: (first_in_set[case.instance], case.combination))
        return [_row(self.instances[at].label, cases) for (at, _), cases in groups.items()]

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "summary": [each.to_json() for each in self.summary],
            "runs": [each.to_json() for each in self.runs],
        }
        if self.is_study:
            record["study"] = [each.to_json() for each in self.study]
            record["skipped"] = list(map(asdict, self.skipped))
        return record

    def _forget_views(self) -> None:
        for name in ("finished", "runs"):
            vars(self).pop(name, None)

    def _tasks(self, workers: int, baselines: bool = False) -> Iterator[Task]:
        by_instance = grouped(self.cases, lambda case: case.instance)
        for instance in (each for each in self.instances if each in by_instance):
            cases, cities = by_instance[instance], instance.final_cities
            if self.prove and needs_proof(instance.optimum):
                keep = partial(setattr, instance, "optimum")
                yield Task(partial(_once, find_optimum, cities), keep)
            if baselines:
                keep = partial(setattr, instance, "baselines")
                yield Task(partial(_once, _baseline_lengths, cities), keep)
            # Early seeds first, so that a batch stopped part-way still compares its combinations.
            stacks = [zip(self._stacks(case, workers), repeat(case)) for case in cases]
            for seeds, case in merge(*stacks, key=lambda pair: pair[0].start):
                yield Task(partial(_run, case.setup, self.events, seeds), partial(self._keep, case))

    def _keep(self, case: Case, result: Result) -> None:
        case.results.append(result)
        self._count += 1

    def _stacks(self, case: Case, workers: int) -> Iterator[range]:
        """The seeds in even stacks, and enough of those to go round the workers."""
        runs, cases = len(self.seeds), len(self.cases)
        rounds = math.ceil(cases * math.ceil(runs / case.stack_size) / workers)
        stacks = min(runs, math.ceil(rounds * workers / cases))
        for index in range(stacks):
            yield self.seeds[index * runs // stacks : (index + 1) * runs // stacks]


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The items by their keys, in the order in which each key first appears."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def results_of(cases: Iterable[Case]) -> list[Result]:
    return [result for case in cases for result in case.results]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _row(label: str, cases: Sequence[Case]) -> StudyRow:
    results, instances = results_of(cases), [case.instance for case in cases]
    baselines: dict[str, Any] = {}
    for index, name in enumerate(("nearest", "two_opt")):
        pairs = [(each.optimum, each.baselines[index]) for each in instances if each.baselines]
        gaps = (best.gap(length) for best, length in pairs if best and length is not None)
        baselines[f"{name}_length"] = mean(length for _, length in pairs)
        baselines[f"{name}_gap"] = mean(gaps)
    optima = [case.results[0].optimum for case in cases]
    return StudyRow(
        map=label,
        cities=results[0].cities,
        settings=dict(cases[0].setup.settings),
        **vars(summarise(results)),
        sd_length=standard_deviation(result.length for result in results),
        sd_gap=standard_deviation(result.gap for result in results),
        maps=len(cases),
        optimum=None if None in optima else mean(optima),
        **baselines,
    )


def _baseline_lengths(cities: CityMap) -> tuple[float | None, ...]:
    """The length of each baseline's tour, or None for one that needs a missing road."""
    from neurotour.engine.reference.baselines import baselines

    tours = baselines(cities).values()
    return tuple(cities.real_length(cities.tour_length(tour)) for tour in tours)


def _once(measure: Callable[[CityMap], object], cities: CityMap) -> list[object]:
    return [measure(cities)]


def _run(setup: Setup, events: Sequence[str], seeds: range) -> Iterator[Result]:
    # On a copy of the map, so that the matrices which it caches go when the network does.
    return run_seeds(setup.but(cities=replace(setup.cities)).with_events(events), seeds)
