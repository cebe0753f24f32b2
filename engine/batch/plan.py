"""What a batch runs: every combination of network and parameter values, on each map and seed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.registry import network_class
from neurotour.engine.runs.setup import Setup

MOST_RUNS = 1_000_000
MOST_TOUR_STOPS = 100_000_000  # every run's tour is kept


def combine(
    maps: Sequence[CityMap], nets: Sequence[str | None], settings: Mapping[str, Sequence[object]]
) -> list[Setup]:
    """Each network with each choice of values for its own parameters, on the largest map."""
    largest = max(maps, key=len)
    classes = list(dict.fromkeys(network_class(name, largest) for name in nets))
    known = dict.fromkeys(name for net in classes for name in net.parameters())
    for name, values in settings.items():
        if name not in known:
            raise unknown_name(f"{' or '.join(net.name for net in classes)} parameter", name, known)
        if not values:
            raise InputError(f"{name} needs at least one value.")
    for net, cities in product(classes, maps):
        net.check_map(cities)
    return [each for net in classes for each in _sweep(net, settings, largest)]


def _sweep(
    net: type[Network[Any]], settings: Mapping[str, Sequence[object]], cities: CityMap
) -> Iterator[Setup]:
    declared = net.parameters()
    choices = {
        name: dict.fromkeys(declared[name].validate(value, cities) for value in values)
        for name, values in settings.items()
        if name in declared
    }
    check_size(math.prod(map(len, choices.values())), len(cities))
    for values in product(*choices.values()):
        yield Setup(cities, net, dict(zip(choices, values, strict=True)))


def check_size(runs: int, cities: int) -> None:
    most = min(MOST_RUNS, MOST_TOUR_STOPS // cities)
    if not 1 <= runs <= most:
        raise InputError(
            f"A batch on {cities:,} cities holds from 1 to {most:,} runs in all, not {runs:,}."
        )
