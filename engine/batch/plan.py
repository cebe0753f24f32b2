"""What a batch runs: every combination of network and parameter values, on each map it can."""

import math
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from neurotour.engine.batch.seeds import rough_seconds, stack_size
from neurotour.engine.batch.sources import (
    MapLike,
    Skipped,
    alike_maps,
    gather,
    is_folder,
    labels_of,
    listed_optima,
)
from neurotour.engine.errors import InputError, UnsuitableMap, unknown_name
from neurotour.engine.files.optima import read_optima
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.networks.registry import default_network, named_network, network_class
from neurotour.engine.reference.baselines import baselines
from neurotour.engine.reference.optimum import Optimum, find_optimum, known_gap
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup

MAX_RUNS = 1_000_000
MAX_TOUR_STOPS = 100_000_000  # every run's tour is kept


@dataclass(eq=False)
class Instance:
    """One of a batch's maps, with what its runs are measured against."""

    label: str
    cities: CityMap
    final_cities: CityMap
    """The map after the events' moves. Lengths are on this one."""
    optimum: Optimum | None = None
    shortest_run: float | None = None

    @property
    def yardstick(self) -> Optimum | None:
        """The optimum or, in its place, the shortest tour that a run or a baseline found."""
        if self.optimum:
            return self.optimum
        shortest = min(filter(None, [self.shortest_run, *self.baselines.values()]), default=None)
        return Optimum(shortest, None, "given") if shortest else None

    @cached_property
    def baselines(self) -> dict[str, float | None]:
        """The length of each baseline's tour, or None if it needs a missing road."""
        cities, tours = self.final_cities, baselines(self.final_cities)
        return {name: cities.real_length(cities.tour_length(tours[name])) for name in tours}


@dataclass(eq=False)
class Case:
    """One combination of network and values on one map, with the runs that have finished."""

    instance: Instance
    setup: Setup
    """The map, network and values. The batch adds the seed and the events."""
    stack_size: int
    rough_seconds: float
    results: list[Result] = field(default_factory=list)

    def name(self, without: Container[str] = ()) -> str:
        return combination_name(self.setup.net.name, self.setup.settings, without)

    def gaps(self) -> list[float]:
        """Each tour's gap to the map's yardstick."""
        best = self.instance.yardstick
        return [gap for run in self.results if (gap := known_gap(run.length, best)) is not None]


def combination_name(net: str, settings: Mapping[str, float], without: Container[str]) -> str:
    """The network and its values, such as "fuzzy step=3"."""
    kept = {name: value for name, value in settings.items() if name not in without}
    return f"{net} {format_settings(kept)}".strip()


class Plan:
    """Every combination on every map and seed. Bad input is refused here, before any run.

    Several sources, or a folder, make a study, which skips what cannot run. Each generated map
    stands for a set of `alike`. `reading` goes to `gather`.
    """

    def __init__(
        self,
        sources: Sequence[MapLike],
        nets: Sequence[str | None],
        settings: Mapping[str, Sequence[object]],
        seeds: range,
        optimum: float | None = None,
        prove: bool = True,
        events: Sequence[str] = (),
        optima: Mapping[str, float] | str | Path | None = None,
        alike: int = 1,
        **reading: Any,
    ) -> None:
        if not sources or not nets:
            raise InputError("A batch needs at least one map and one network.")
        self.seeds, self.prove, self.events, self.alike = seeds, prove, events, alike
        self.is_study, listing = len(sources) > 1 or is_folder(sources[0]), None
        if isinstance(optima, str | Path):
            listing = os.path.expanduser(optima)
            optima = read_optima(listing, reading.get("encoding"))
        named, self.skipped = gather(sources, listing, **reading)
        # len() would overflow on a huge range.
        check_size(max(0, seeds.stop - seeds.start) * alike, min(map(len, named)))
        self.maps = [each for cities in named for each in alike_maps(cities, alike)]
        if optimum is not None and len(self.maps) > 1:
            raise InputError(
                "A given optimum belongs to one map, and this batch has several. "
                "--optima takes a table of them."
            )
        self.instances = list(map(Instance, labels_of(self.maps), self.maps, self.maps))
        self.cases = self._all_cases(nets, settings)
        """By combination, and then by map."""
        self.skipped, self.total = list(dict.fromkeys(self.skipped)), len(self.cases) * len(seeds)
        for seed in (seeds[0], seeds[-1]):
            self.cases[0].setup.but(seed=seed)  # refuses a bad one
        lengths = listed_optima(self.maps, optima or {})
        self.unmatched = list(optima or []) if set(lengths) == {None} else []
        """The names in `optima`, if none of them is a map's."""
        for each, listed in zip(self.instances, lengths, strict=True):
            # What is listed for a map no longer holds once a city has moved.
            length = listed if optimum is None and each.final_cities is each.cities else optimum
            each.optimum = find_optimum(each.final_cities, length, prove=False)
        given = [case.setup.settings for case in self.cases]
        self.settings = {name: sorted({g[name] for g in given if name in g}) for name in settings}
        self.fixed = {name: each[0] for name, each in self.settings.items() if len(each) == 1}

    def _all_cases(
        self, nets: Sequence[str | None], settings: Mapping[str, Sequence[object]]
    ) -> list[Case]:
        able: dict[type[Network], list[Instance]] = {}
        for name, instance in product(dict.fromkeys(nets), self.instances):
            net = default_network(instance.cities) if name is None else named_network(name)
            suited = able.setdefault(net, [])
            with self._skipping(instance, net):
                network_class(net.name, instance.cities)  # refuses a map that does not suit it
                suited.append(instance)
        known = dict.fromkeys(name for net in able for name in net.parameters())
        for name, values in settings.items():
            if name not in known:
                raise unknown_name(f"{' or '.join(n.name for n in able)} parameter", name, known)
            if not values:
                raise InputError(f"{name} needs at least one value.")
        if not any(able.values()):
            raise InputError(next(each.reason for each in self.skipped if each.net))
        sweeps = {net: {k: v for k, v in settings.items() if k in net.parameters()} for net in able}
        counts = {net: math.prod(map(len, sweep.values())) for net, sweep in sweeps.items()}
        total = sum(counts[net] * len(suited) for net, suited in able.items())
        stops = sum(counts[net] * len(each.cities) for net in able for each in able[net])
        check_size(total * len(self.seeds), round(stops / total))
        cases: list[Case] = []
        for net, sweep in sweeps.items():
            for chosen in product(*sweep.values()):
                cases += self._cases_of(net, dict(zip(sweep, chosen, strict=True)), able[net])
        return list({(case.name(), case.instance): case for case in cases}.values())  # no repeats

    def _cases_of(
        self, net: type[Network], given: Mapping[str, object], instances: list[Instance]
    ) -> list[Case]:
        """Return one combination on each map that it suits. If it suits none, that is an error."""
        cases = []
        costs: dict[int, tuple[int, float]] = {}  # by size, since starting a network can be slow
        for instance in instances:
            cities = instance.cities
            with self._skipping(instance, net):
                # On a copy of the map, so that the matrices which it caches are not kept.
                trial = Setup.of(replace(cities), net.name, given, events=self.events)
                if len(cities) not in costs:
                    costs[len(cities)] = stack_size(trial), rough_seconds(trial, len(self.seeds))
                values = {name: trial.network.params[name] for name in given}
                cases.append(Case(instance, Setup(cities, net, values), *costs[len(cities)]))
                if trial.final_cities is not trial.cities:
                    instance.final_cities = replace(trial.final_cities)
        if instances and not cases:
            raise InputError(self.skipped[-1].reason)
        return cases

    @contextmanager
    def _skipping(self, instance: Instance, net: type[Network]) -> Iterator[None]:
        """In a study, bad input in the block only skips this network on this map."""
        try:
            yield
        except InputError as error:
            if not self.is_study:
                raise
            cause = error.__cause__
            limit = cause.args[0] if isinstance(cause, UnsuitableMap) else ""
            self.skipped.append(Skipped(instance.label, net.name, str(error), limit))


def check_size(runs: int, cities: int) -> None:
    """Refuse a batch of this many runs, on maps of this size, if it could not be kept."""
    limit = min(MAX_RUNS, MAX_TOUR_STOPS // cities)
    if not 1 <= runs <= limit:
        raise InputError(
            f"A batch on {cities:,} cities holds from 1 to {limit:,} runs in all, not {runs:,}."
        )
