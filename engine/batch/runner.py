"""Running a whole batch, and keeping what has finished."""

import math
import os
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import asdict, replace
from functools import partial
from heapq import merge
from itertools import islice, repeat
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from neurotour.engine.batch.columns import with_columns
from neurotour.engine.batch.differences import Difference, paired_differences
from neurotour.engine.batch.plan import Case, Plan
from neurotour.engine.batch.seeds import run_seeds
from neurotour.engine.batch.summary import StudyRow, Summary, mean, standard_deviation, summarise
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.phrases import counted
from neurotour.engine.reference.optimum import find_optimum, known_gap, needs_proof, unless_beaten
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
SECONDS_A_PROOF = 0.03  # roughly
MAX_PENDING = 512  # tasks handed to an executor at once


class Task(NamedTuple):
    """`work` may run in another process. `keep` runs in this one, on each item that it makes."""

    work: Callable[[], Iterable[Any]]
    keep: Callable[[Any], None]


class Batch(Plan):
    """A plan, with the runs that have finished and what they add up to."""

    runs: list[Result]
    """Every finished run, by combination, map and seed. `run` sets it."""

    @property
    def finished(self) -> list[Case]:
        """The cases that have runs."""
        return [case for case in self.cases if case.results]

    @property
    def rough_seconds(self) -> float:
        proofs = sum(self.prove and needs_proof(each.optimum) for each in self.instances)
        return sum(case.rough_seconds for case in self.cases) + proofs * SECONDS_A_PROOF

    def __repr__(self) -> str:
        nets = ", ".join(dict.fromkeys(case.setup.net.name for case in self.cases))
        skipped = f", {len(self.skipped):,} skipped" if self.skipped else ""
        runs = counted(len(results_of(self.cases)), "run")
        return f"<Batch of {runs}: {nets} on {self._where()}{skipped}>"

    def setup_of(self, case: Case, seed: int = 0) -> Setup:
        """The whole set-up of one of a case's runs."""
        return case.setup.but(seed=seed).with_events(self.events)

    def run(
        self,
        executor: Executor | None = None,
        workers: int = 1,
        progress: Callable[[int, int], None] = lambda finished, total: None,
        baselines: bool = False,
    ) -> list[Result]:
        """Do the work, and return `runs`. An interruption keeps those that had finished.

        `workers` only guides how the seeds are shared out, and `baselines` measures now what
        `study` would when first read.
        """
        for net in {case.setup.net for case in self.cases}:
            net.compile()  # here, or each worker would, and in silence
        tasks, count = self._tasks(workers, baselines), 0
        done = _on(executor, tasks) if executor else ((task, task.work()) for task in tasks)
        try:
            progress(0, self.total)
            for task, items in done:
                for item in items:
                    task.keep(item)
                    if isinstance(item, Result):
                        count += 1
                        progress(count, self.total)
        finally:
            done.close()  # cancels the tasks that have not begun
            self._collect()
        return self.runs

    @property
    def summary(self) -> list[Summary]:
        """A summary for each combination, which pools its maps."""
        found = [summarise(results_of(cases)) for cases in self.combinations().values()]
        return with_columns(found, self.settings)

    @property
    def study(self) -> list[StudyRow]:
        """A row for each map, or set of like maps, and combination."""
        first_in_set = {each: at - at % self.alike for at, each in enumerate(self.instances)}
        by_set = sorted(self.finished, key=lambda case: first_in_set[case.instance])
        groups = grouped(by_set, lambda case: (first_in_set[case.instance], case.name()))
        rows = [_row(self.instances[at].label, cases) for (at, _), cases in groups.items()]
        return with_columns(rows, self.settings)

    @property
    def differences(self) -> list[Difference]:
        """Each combination's paired difference from the first, over the maps that they share."""
        return paired_differences(self.combinations())

    def combinations(self) -> dict[str, list[Case]]:
        """The finished cases, by the network and its swept values."""
        return grouped(self.finished, lambda case: case.name(without=self.fixed))

    def describe(self) -> str:
        """What every run has in common, such as "3 maps, seeds 0 to 9, step=3"."""
        first, last = self.seeds[0], self.seeds[-1]
        seeds = f"seeds {first} to {last}" if last > first else f"seed {first}"
        parts = [self._where(), seeds, format_settings(self.fixed), *self.events]
        return ", ".join(filter(None, parts))

    def _where(self) -> str:
        return counted(len(self.maps), "map") if self.maps[1:] else self.instances[0].label

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "summary": [each.to_json() for each in self.summary],
            "runs": [each.to_json() for each in self.runs],
        }
        if differences := self.differences:
            record["differences"] = list(map(asdict, differences))
        if self.is_study:
            record["study"] = [each.to_json() for each in self.study]
            keys = ("map", "net", "reason")
            record["skipped"] = [{key: getattr(each, key) for key in keys} for each in self.skipped]
            read = (each for each in self.instances if each.cities.reading)
            record["readings"] = {each.label: each.cities.reading for each in read}
        elif self.maps[0].reading:
            record["reading"] = self.maps[0].reading
        return record

    def _collect(self) -> None:
        """Put the runs in order, and give them their gaps now that the optima are known."""
        for instance, cases in grouped(self.finished, lambda case: case.instance).items():
            found = (run.length for run in results_of(cases) if run.length is not None)
            instance.shortest_run = min(found, default=None)
            if instance.optimum and instance.optimum.on_trust:
                lengths = [instance.shortest_run, *instance.baselines.values()]
                instance.optimum = unless_beaten(instance.optimum, lengths)
            for case in cases:
                case.results = [
                    replace(run, reference=instance.optimum, drawn_from=instance.final_cities)
                    for run in sorted(case.results, key=lambda run: run.seed)
                ]
        self.runs = with_columns(results_of(self.finished), self.settings)

    def _tasks(self, workers: int, baselines: bool = False) -> Iterator[Task]:
        by_instance = grouped(self.cases, lambda case: case.instance)
        for instance in (each for each in self.instances if each in by_instance):
            if self.prove and needs_proof(instance.optimum):
                prove = partial(map, find_optimum, [instance.final_cities])
                yield Task(prove, partial(setattr, instance, "optimum"))
            if baselines:
                measure = partial(map, attrgetter("baselines"), [instance])
                yield Task(measure, partial(setattr, instance, "baselines"))
            # Early seeds first, so that a batch stopped part-way still compares its combinations.
            stacks = [zip(self._stacks(c, workers), repeat(c)) for c in by_instance[instance]]
            for seeds, case in merge(*stacks, key=lambda pair: pair[0].start):
                yield Task(partial(_run, case.setup, self.events, seeds), case.results.append)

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
    results = results_of(cases)
    baselines: dict[str, Any] = {}
    for prefix, name in (("nearest", "nearest neighbour"), ("two_opt", "2-opt")):
        pairs = [(case.results[0], case.instance.baselines[name]) for case in cases]
        baselines[f"{prefix}_length"] = mean(length for _, length in pairs)
        baselines[f"{prefix}_gap"] = mean(known_gap(length, run.reference) for run, length in pairs)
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


def _on(executor: Executor, tasks: Iterator[Task]) -> Generator[tuple[Task, Any], None, None]:
    """Each task with what it made, as they finish."""
    pending: dict[Future[list[Any]], Task] = {}
    try:
        while True:
            for task in islice(tasks, MAX_PENDING - len(pending)):
                pending[executor.submit(_all_items, task.work)] = task
            if not pending:
                return
            # On Windows, ctrl+c cannot break into a wait.
            for future in wait(pending, timeout=0.2, return_when=FIRST_COMPLETED).done:
                yield pending.pop(future), future.result()
    finally:
        for future in pending:
            future.cancel()


def _all_items(work: Callable[[], Iterable[Any]]) -> list[Any]:
    return list(work())


def _run(setup: Setup, events: Sequence[str], seeds: range) -> Iterator[Result]:
    # On a copy of the map, so that the matrices which it caches go when the network does.
    return run_seeds(setup.but(cities=replace(setup.cities)).with_events(events), seeds)
