"""Running a whole batch, and keeping what has finished."""

import math
import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from heapq import merge
from itertools import groupby, repeat
from typing import TYPE_CHECKING, Any

from neurotour.engine.batch.plan import Plan
from neurotour.engine.batch.seeds import run_seeds
from neurotour.engine.batch.sources import Skipped, labels_of, listed_optima
from neurotour.engine.batch.study import Baselines, Row, measure_baselines, study_row
from neurotour.engine.batch.summary import Summary, summarise
from neurotour.engine.batch.tasks import Task, work_through
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.notebook import Drawn
from neurotour.engine.phrases import counted
from neurotour.engine.reference.optimum import find_optimum, needs_proof, unless_beaten
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup

if TYPE_CHECKING:
    from concurrent.futures import Executor

SECONDS_A_PROOF = 0.03  # roughly


class Batch(Drawn):
    """Every combination on every map and seed. Bad input is refused here, before any run.

    The maps come in sets of `alike`. Several sets make a study, which skips what cannot run.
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
    ) -> None:
        if not maps or not nets:
            raise InputError("A batch needs at least one map and one network.")
        if optimum is not None and len(maps) > 1:
            raise InputError(
                "A given optimum belongs to one map, and this batch has several. "
                "--optima takes a table of them."
            )
        self.maps, self.seeds, self.prove, self.events = maps, seeds, prove, events
        self.alike, self.labels = alike, labels_of(maps)
        self.is_study = len(maps) > alike or bool(unread)
        self._plan = plan = Plan(maps, nets, settings, events, max(0, seeds.stop - seeds.start))
        if plan.refusals and not self.is_study:
            raise plan.refusals[0][2]
        refused = (Skipped(self.labels[at], net, str(why)) for at, net, why in plan.refusals)
        self.skipped = [*unread, *dict.fromkeys(refused)]
        self.combinations = plan.combinations
        self.total = sum(map(len, plan.pairs)) * len(seeds)
        for seed in (seeds[0], seeds[-1]):
            self.combinations[0].but(seed=seed)  # refuses a bad one
        listed = zip(maps, plan.final_maps, listed_optima(maps, optima), strict=True)
        self.optima = [
            # What is listed for a map no longer holds once a city has moved.
            find_optimum(last, own if optimum is None and last is first else optimum, prove=False)
            for first, last, own in listed
        ]
        proofs = prove * sum(map(needs_proof, self.optima))
        self.rough_seconds = plan.rough_seconds + SECONDS_A_PROOF * proofs
        self._finished: list[tuple[int, int, Result]] = []
        self._baselines: dict[int, Baselines] = {}

    def __repr__(self) -> str:
        nets = ", ".join(dict.fromkeys(each.net.name for each in self.combinations))
        where = counted(len(self.maps), "map") if self.maps[1:] else self.labels[0]
        skipped = f", {len(self.skipped):,} skipped" * bool(self.skipped)
        return f"<Batch of {counted(len(self._finished), 'run')}: {nets} on {where}{skipped}>"

    def setup(self, combination: Setup, cities: CityMap, seed: int = 0) -> Setup:
        return combination.but(cities=cities, seed=seed).with_events(self.events)

    def run(
        self, executor: "Executor | None" = None, workers: int = 1, *, baselines: bool = False
    ) -> Generator[int, None, None]:
        """Do the work, yielding the count of finished runs as it grows.

        Stopping early keeps those runs. `workers` only guides how the seeds are shared out, and
        `baselines` measures now what `study` would when first read.
        """
        for setup in self.combinations:
            setup.net.compile()  # here, or each worker would, and in silence
        for _ in work_through(self._tasks(workers, baselines), executor):
            yield len(self._finished)

    def by_pair(self) -> Iterator[tuple[int, int, list[Result]]]:
        """The indices of each combination and map that has finished runs, with those by seed."""
        self._finished.sort(key=lambda entry: (entry[0], entry[1], entry[2].seed))
        for _, at, result in self._finished:
            lengths = [result.length, *self._baselines.get(at, ())]
            self.optima[at] = unless_beaten(self.optima[at], lengths)
        for (combination, at), entries in groupby(self._finished, lambda entry: entry[:2]):
            known = {"reference": self.optima[at], "scene": self._plan.final_maps[at]}
            yield combination, at, [replace(result, **known) for *_, result in entries]

    def finished(self) -> Iterator[tuple[Setup, list[Result]]]:
        """Each combination that has finished runs, with those runs by map and seed."""
        for index, pairs in groupby(self.by_pair(), lambda pair: pair[0]):
            yield self.combinations[index], [result for *_, some in pairs for result in some]

    @property
    def runs(self) -> list[Result]:
        return [result for *_, results in self.by_pair() for result in results]

    @property
    def summary(self) -> list[Summary]:
        return [summarise(results) for _, results in self.finished()]

    @property
    def study(self) -> list[Row]:
        """A row for each map, or set of like maps, and combination."""
        for at in {at for _, at, _ in self._finished} - self._baselines.keys():
            self._baselines[at] = measure_baselines(self._plan.final_maps[at])
        groups: dict[tuple[int, int], dict[int, list[Result]]] = {}
        for combination, at, results in self.by_pair():
            groups.setdefault((at - at % self.alike, combination), {})[at] = results
        return [
            study_row(
                self.labels[first],
                dict(self.combinations[combination].settings),
                [result for results in by_map.values() for result in results],
                [(self.optima[at], self._baselines[at]) for at in by_map],
            )
            for (first, combination), by_map in sorted(groups.items())
        ]

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "summary": [each.to_json() for each in self.summary],
            "runs": [each.to_json() for each in self.runs],
        }
        if self.is_study:
            record["study"] = [each.to_json() for each in self.study]
            record["skipped"] = list(map(asdict, self.skipped))
        return record

    def _tasks(self, workers: int, baselines: bool = False) -> Iterator[Task]:
        for at, pairs in enumerate(self._plan.pairs):
            final = self._plan.final_maps[at]
            if pairs and self.prove and needs_proof(self.optima[at]):
                keep = partial(self.optima.__setitem__, at)
                yield Task(partial(_once, find_optimum, final), keep)
            if pairs and baselines:
                measured = partial(self._baselines.__setitem__, at)
                yield Task(partial(_once, measure_baselines, final), measured)
            # Early seeds first, so that a batch stopped part-way still compares its combinations.
            shares = [
                zip(self._shares(size, workers), repeat(index)) for index, size in pairs.items()
            ]
            for seeds, index in merge(*shares, key=lambda share: share[0].start):
                setup = self.combinations[index].but(cities=self.maps[at])
                yield Task(partial(_run, setup, self.events, seeds), partial(self._keep, index, at))

    def _keep(self, combination: int, at: int, result: Result) -> None:
        self._finished.append((combination, at, result))

    def _shares(self, most: int, workers: int) -> Iterator[range]:
        """The seeds in even stacks of up to `most`, and enough of them to go round the workers."""
        count, set_ups = len(self.seeds), self.total // len(self.seeds)
        rounds = math.ceil(set_ups * math.ceil(count / most) / workers)
        stacks = min(count, math.ceil(rounds * workers / set_ups))
        for place in range(stacks):
            yield self.seeds[place * count // stacks : (place + 1) * count // stacks]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _once(measure: Callable[[CityMap], object], cities: CityMap) -> list[object]:
    return [measure(cities)]


def _run(setup: Setup, events: Sequence[str], seeds: range) -> Iterator[Result]:
    # On a copy of the map, so that the matrices which it caches go when the network does.
    return run_seeds(setup.but(cities=replace(setup.cities)).with_events(events), seeds)
