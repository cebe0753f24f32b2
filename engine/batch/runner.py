"""Running a whole batch, in this process or on any executor, and keeping what has finished."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from heapq import merge
from itertools import islice, repeat
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

from neurotour.engine.batch.plan import check_size, combine
from neurotour.engine.batch.seeds import run_seeds, stack_size, state_bytes
from neurotour.engine.batch.summary import Summary, summarise
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import Optimum, find_optimum, needs_proof, unless_beaten
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

MOST_PENDING = 2000  # tasks handed to an executor at once
# Rough costs, good enough to tell a batch that is worth starting workers for.
SECONDS_AN_UPDATE, SECONDS_A_BYTE, SECONDS_A_PROOF = 2e-5, 5e-10, 0.03


class Task(NamedTuple):
    map_index: int
    combination: int | None
    """None for the proof of the map's optimum."""
    work: Callable[[], Iterable[Any]]


class Batch:
    """Every combination on every map and seed. Bad input is refused here, before any run."""

    def __init__(
        self,
        maps: Sequence[CityMap],
        nets: Sequence[str | None],
        settings: Mapping[str, Sequence[object]],
        seeds: range,
        optimum: float | None = None,
        prove: bool = True,
        events: Sequence[str] = (),
    ) -> None:
        if not maps or not nets:
            raise InputError("A batch needs at least one map and one network.")
        if optimum is not None and len(maps) > 1:
            raise InputError("A given optimum belongs to one map, and this batch has several.")
        self.maps, self.seeds, self.prove, self.events = maps, seeds, prove, events
        self.combinations = combine(maps, nets, settings)
        self.total = len(self.combinations) * len(maps) * max(0, seeds.stop - seeds.start)
        largest = max(maps, key=len)
        check_size(self.total, len(largest))
        for seed in (seeds[0], seeds[-1]):
            self.combinations[0].but(seed=seed)  # refuses a bad one
        self._stack_sizes: list[int] = []
        self.rough_seconds = 0.0
        for setup in (self.setup(each, replace(largest)) for each in self.combinations):
            self._stack_sizes.append(stack_size(setup))
            an_update = SECONDS_AN_UPDATE + SECONDS_A_BYTE * state_bytes(setup) * len(seeds)
            self.rough_seconds += len(maps) * setup.network.eventful_iterations * an_update
        self._final_maps = [self.setup(self.combinations[0], each).final_cities for each in maps]
        self.optima = [find_optimum(cities, optimum, prove=False) for cities in self._final_maps]
        self.rough_seconds += prove * SECONDS_A_PROOF * sum(map(needs_proof, self.optima))
        self._finished: list[tuple[int, int, Result]] = []

    def setup(self, combination: Setup, cities: CityMap, seed: int = 0) -> Setup:
        return combination.but(cities=cities, seed=seed).with_events(self.events)

    def run(
        self, executor: "Executor | None" = None, workers: int = 1
    ) -> Generator[int, None, None]:
        """Do the work, yielding the count of finished runs as it grows.

        Stopping early keeps those runs. `workers` only guides how the seeds are shared out.
        """
        for setup in self.combinations:
            setup.net.compile()  # here, or each worker would, and in silence
        tasks = self._tasks(workers)
        done = _on(executor, tasks) if executor else ((task, task.work()) for task in tasks)
        for task, products in done:
            for product in products:
                if task.combination is None:
                    self.optima[task.map_index] = product
                else:
                    self._finished.append((task.combination, task.map_index, product))
                yield len(self._finished)

    def finished(self) -> Iterator[tuple[Setup, list[Result]]]:
        """Each combination that has finished runs, with those runs by map and seed."""
        groups: dict[int, list[Result]] = {}
        self._finished.sort(key=lambda entry: (entry[0], entry[1], entry[2].seed))
        for _, map_index, result in self._finished:
            self.optima[map_index] = unless_beaten(self.optima[map_index], [result.length])
        for combination, map_index, result in self._finished:
            groups.setdefault(combination, []).append(result.against(self.optima[map_index]))
        return ((self.combinations[index], results) for index, results in groups.items())

    @property
    def runs(self) -> list[Result]:
        return [result for _, results in self.finished() for result in results]

    @property
    def summary(self) -> list[Summary]:
        return [summarise(results) for _, results in self.finished()]

    def to_json(self) -> dict[str, Any]:
        return {
            "summary": [each.to_json() for each in self.summary],
            "runs": [each.to_json() for each in self.runs],
        }

    def _tasks(self, workers: int) -> Iterator[Task]:
        for map_index, cities in enumerate(self.maps):
            if self.prove and needs_proof(self.optima[map_index]):
                yield Task(map_index, None, partial(_prove, self._final_maps[map_index]))
            # Early seeds first, so that a batch stopped part-way still compares its combinations.
            shares = [
                zip(self._shares(size, workers), repeat(index))
                for index, size in enumerate(self._stack_sizes)
            ]
            for seeds, index in merge(*shares, key=lambda share: share[0].start):
                setup = self.combinations[index].but(cities=cities)
                yield Task(map_index, index, partial(_run, setup, self.events, seeds))

    def _shares(self, most: int, workers: int) -> Iterator[range]:
        """The seeds in even stacks of up to `most`, and enough of them to go round the workers."""
        count, set_ups = len(self.seeds), len(self.maps) * len(self.combinations)
        rounds = math.ceil(set_ups * math.ceil(count / most) / workers)
        stacks = min(count, math.ceil(rounds * workers / set_ups))
        for place in range(stacks):
            yield self.seeds[place * count // stacks : (place + 1) * count // stacks]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _prove(cities: CityMap) -> list[Optimum | None]:
    return [find_optimum(cities)]


def _run(setup: Setup, events: Sequence[str], seeds: range) -> Iterator[Result]:
    # On a copy of the map, so that the matrices which it caches go when the network does.
    return run_seeds(setup.but(cities=replace(setup.cities)).with_events(events), seeds)


def _collect(work: Callable[[], Iterable[Any]]) -> list[Any]:
    return list(work())


def _on(executor: "Executor", tasks: Iterator[Task]) -> Iterator[tuple[Task, list[Any]]]:
    """Each task with what it made, as they finish."""
    pending: dict[Future[list[Any]], Task] = {}
    done: SimpleQueue[Future[list[Any]]] = SimpleQueue()
    try:
        while True:
            for task in islice(tasks, MOST_PENDING - len(pending)):
                future = executor.submit(_collect, task.work)
                pending[future] = task
                future.add_done_callback(done.put)
            if not pending:
                return
            try:
                future = done.get(timeout=0.2)  # on Windows, ctrl+c cannot break into a wait
            except Empty:
                continue
            yield pending.pop(future), future.result()
    finally:
        for future in pending:
            future.cancel()
