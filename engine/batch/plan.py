"""What a batch runs: every combination of network and parameter values, on each map it can."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from neurotour.engine.batch.seeds import stack_size, state_bytes
from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.parameters import Parameter
from neurotour.engine.networks.registry import default_network, named_network, with_advice
from neurotour.engine.runs.setup import Setup

MOST_RUNS = 1_000_000
MOST_TOUR_STOPS = 100_000_000  # every run's tour is kept
# Rough costs, good enough to tell a batch that is worth starting workers for.
SECONDS_AN_UPDATE, SECONDS_A_BYTE = 2e-5, 5e-10


class Plan:
    """Maps and combinations go by index. A value or an event that fits no map is an error."""

    def __init__(
        self,
        maps: Sequence[CityMap],
        nets: Sequence[str | None],
        settings: Mapping[str, Sequence[object]],
        events: Sequence[str],
        runs: int,
    ) -> None:
        self.maps, self.events, self.runs = maps, events, runs
        self.combinations: list[Setup] = []
        self.pairs: list[dict[int, int]] = [{} for _ in maps]
        """For each map, the combinations that run on it, with how many seeds to update together."""
        self.refusals: list[tuple[int, str, InputError]] = []
        self.final_maps = list(maps)
        self.rough_seconds = 0.0
        wanted: dict[type[Network[Any]], dict[int, CityMap]] = {}
        for name, (index, cities) in product(nets, enumerate(maps)):
            net = default_network(cities) if name is None else named_network(name)
            wanted.setdefault(net, {})[index] = cities
        _check_names(list(wanted), settings)
        sweeps = [
            (setup, able)
            for net, some in wanted.items()
            if (able := self._able(net, some))
            for setup in _sweep(net, settings, list(able.values()))
        ]
        if not sweeps:
            raise self.refusals[0][2]
        sizes = [sum(map(len, able.values())) for _, able in sweeps]
        pairs = sum(len(able) for _, able in sweeps)
        check_size(pairs * runs, round(sum(sizes) / pairs))
        for setup, able in sweeps:
            self._add(setup, able)

    def _able(self, net: type[Network[Any]], maps: dict[int, CityMap]) -> dict[int, CityMap]:
        able = {}
        for index, cities in maps.items():
            try:
                net.check_map(cities)
                able[index] = cities
            except InputError as error:
                self.refusals.append((index, net.name, InputError(with_advice(str(error), cities))))
        return able

    def _add(self, combination: Setup, maps: dict[int, CityMap]) -> None:
        declared, refused = combination.net.parameters(), len(self.refusals)
        costs: dict[int, tuple[int, float]] = {}  # by size: preparing a network can be slow
        for index, cities in maps.items():
            try:
                for name, value in combination.settings.items():
                    declared[name].validate(value, cities)
                # On a copy of the map, so that the matrices which it caches are not kept.
                setup = combination.but(cities=replace(cities)).with_events(self.events)
                if len(cities) not in costs:
                    costs[len(cities)] = stack_size(setup), self._seconds(setup)
            except InputError as error:
                self.refusals.append((index, combination.net.name, error.with_traceback(None)))
                continue
            self.pairs[index][len(self.combinations)], seconds = costs[len(cities)]
            self.rough_seconds += seconds
            if setup.phases[-1].moves:
                self.final_maps[index] = replace(setup.final_cities)
        if len(self.refusals) - refused == len(maps):
            raise self.refusals[-1][2]
        self.combinations.append(combination)

    def _seconds(self, setup: Setup) -> float:
        an_update = SECONDS_AN_UPDATE + SECONDS_A_BYTE * state_bytes(setup) * self.runs
        network = setup.network
        return network.eventful_iterations * an_update + self.runs * network.seconds_a_seed


def _check_names(nets: list[type[Network[Any]]], settings: Mapping[str, Sequence[object]]) -> None:
    known = dict.fromkeys(name for net in nets for name in net.parameters())
    for name, values in settings.items():
        if name not in known:
            raise unknown_name(f"{' or '.join(net.name for net in nets)} parameter", name, known)
        if not values:
            raise InputError(f"{name} needs at least one value.")


def _sweep(
    net: type[Network[Any]], settings: Mapping[str, Sequence[object]], maps: list[CityMap]
) -> Iterator[Setup]:
    declared = net.parameters()
    choices = {
        name: dict.fromkeys(_valid(declared[name], value, maps) for value in values)
        for name, values in settings.items()
        if name in declared
    }
    check_size(math.prod(map(len, choices.values())), min(map(len, maps)))
    for values in product(*choices.values()):
        yield Setup(maps[0], net, dict(zip(choices, values, strict=True)))


def _valid(parameter: Parameter[Any], value: object, maps: list[CityMap]) -> float:
    """A range may follow the map, so one map that allows the value is enough."""
    for cities in maps[:-1]:
        with suppress(InputError):
            return parameter.validate(value, cities)
    return parameter.validate(value, maps[-1])


def check_size(runs: int, cities: int) -> None:
    most = min(MOST_RUNS, MOST_TOUR_STOPS // cities)
    if not 1 <= runs <= most:
        raise InputError(
            f"A batch on {cities:,} cities holds from 1 to {most:,} runs in all, not {runs:,}."
        )
