"""What a batch runs: every combination of network and parameter values, on each map it can."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

from neurotour.engine.batch.seeds import rough_seconds, stack_size
from neurotour.engine.batch.sources import Skipped
from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.networks.registry import default_network, named_network, with_advice
from neurotour.engine.reference.baselines import baselines
from neurotour.engine.reference.optimum import Optimum, known_gap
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
        shortest = min(filter(None, [self.shortest_run, *self.baselines]), default=None)
        return Optimum(shortest, None, "given") if shortest else None

    @cached_property
    def baselines(self) -> list[float | None]:
        """The lengths of the nearest-neighbour and 2-opt tours, or None over a missing road."""
        cities = self.final_cities
        return [cities.real_length(cities.tour_length(tour)) for tour in baselines(cities).values()]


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


def plan_cases(
    instances: Sequence[Instance],
    nets: Sequence[str | None],
    settings: Mapping[str, Sequence[object]],
    events: Sequence[str],
    runs: int,
) -> tuple[list[Case], list[Skipped]]:
    """The cases that can run, by combination and then by map, and those that cannot.

    A value or an event that suits no map is an error.
    """
    able: dict[type[Network[Any]], list[Instance]] = {}
    skipped = []
    for name, instance in product(dict.fromkeys(nets), instances):
        net = default_network(instance.cities) if name is None else named_network(name)
        suited = able.setdefault(net, [])
        try:
            net.check_map(instance.cities)
            suited.append(instance)
        except InputError as error:
            reason = with_advice(str(error), instance.cities)
            skipped.append(Skipped(instance.label, net.name, reason))
    _check_names(list(able), settings)
    if not any(able.values()):
        raise InputError(skipped[0].reason)
    sweeps = {net: {k: v for k, v in settings.items() if k in net.parameters()} for net in able}
    counts = {net: math.prod(map(len, sweep.values())) for net, sweep in sweeps.items()}
    total = sum(counts[net] * len(suited) for net, suited in able.items())
    stops = sum(counts[net] * len(each.cities) for net in able for each in able[net])
    check_size(total * runs, round(stops / total))

    cases: dict[object, Case] = {}
    for net, sweep in sweeps.items():
        for values in product(*sweep.values()):
            given = dict(zip(sweep, values, strict=True))
            made, refused = _cases_of(net, given, able[net], events, runs)
            if refused and not made:
                raise InputError(refused[-1].reason)
            cases |= {(case.name(), case.instance): case for case in made}  # no repeats
            skipped += refused
    return list(cases.values()), list(dict.fromkeys(skipped))


def check_size(runs: int, cities: int) -> None:
    """Refuse a batch of this many runs, on maps of this size, if it could not be kept."""
    limit = min(MAX_RUNS, MAX_TOUR_STOPS // cities)
    if not 1 <= runs <= limit:
        raise InputError(
            f"A batch on {cities:,} cities holds from 1 to {limit:,} runs in all, not {runs:,}."
        )


def _check_names(nets: list[type[Network[Any]]], settings: Mapping[str, Sequence[object]]) -> None:
    known = dict.fromkeys(name for net in nets for name in net.parameters())
    for name, values in settings.items():
        if name not in known:
            raise unknown_name(f"{' or '.join(net.name for net in nets)} parameter", name, known)
        if not values:
            raise InputError(f"{name} needs at least one value.")


def _cases_of(
    net: type[Network[Any]],
    given: Mapping[str, object],
    instances: Sequence[Instance],
    events: Sequence[str],
    runs: int,
) -> tuple[list[Case], list[Skipped]]:
    """One combination on each map, unless a value or an event does not suit that map."""
    declared, cases, skipped = net.parameters(), [], []
    costs: dict[int, tuple[int, float]] = {}  # by size, since preparing a network can be slow
    for instance in instances:
        cities = instance.cities
        try:
            values = {name: declared[name].validate(value, cities) for name, value in given.items()}
            # On a copy of the map, so that the matrices which it caches are not kept.
            trial = Setup(replace(cities), net, values).with_events(events)
            if len(cities) not in costs:
                costs[len(cities)] = stack_size(trial), rough_seconds(trial, runs)
        except InputError as error:
            skipped.append(Skipped(instance.label, net.name, str(error)))
            continue
        cases.append(Case(instance, Setup(cities, net, values), *costs[len(cities)]))
        if trial.final_cities is not trial.cities:
            instance.final_cities = replace(trial.final_cities)
    return cases, skipped
