"""A run's tour beside the others at hand: the polished one, the baselines and the optimum."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.baselines import baselines
from neurotour.engine.reference.optimum import SAME_LENGTH, Optimum
from neurotour.engine.runs.result import Result

MAX_CITIES_FOR_BASELINES = 20_000  # up to here they add less than a second


def tours_at_hand(cities: CityMap, result: Result, first: int | None) -> dict[str, Ints]:
    """Each tour by its name, the network's first. All begin at `first`, or where that one does."""
    tours, best = {}, result.reference
    if result.tour is not None:
        name = f"{result.net} read-out" if result.outcome == "ambiguous" else result.net
        tours[name] = result.tour
    if result.polished:
        tours["polished (2-opt, Or-opt)"] = result.polished.tour
    if len(cities) <= MAX_CITIES_FOR_BASELINES:
        tours |= baselines(cities)
    if best and best.tour is not None:
        tours[optimum_name(best)] = best.tour
    if first is None:
        first = 0 if result.tour is None else int(result.tour[0])
    return {name: _oriented(cities, tour, first) for name, tour in tours.items()}


def optimum_name(best: Optimum | None) -> str:
    return f"optimum ({best.origin})" if best else "optimum"


def shortest_of(cities: CityMap, tours: Mapping[str, Ints]) -> str:
    """The name of the shortest tour to travel, or of the first among equals."""
    costs = {name: travel_cost(cities, tour) for name, tour in tours.items()}
    missing, length = min(costs.values())
    enough = missing, length * (1 + SAME_LENGTH)
    return next(name for name, cost in costs.items() if cost <= enough)


def with_tours_oriented(cities: CityMap, result: Result, first: int | None) -> Result:
    """The same result, with its tours listed from `first` and the shorter way round."""
    if result.tour is None:
        return result
    better = result.polished
    better = better and replace(better, tour=_oriented(cities, better.tour, first))
    return replace(result, tour=_oriented(cities, result.tour, first), polished=better)


def _oriented(cities: CityMap, tour: Ints, first: int | None) -> Ints:
    """The same round trip from `first`. Only on an averaged map can one way round be shorter."""
    if first is not None:
        tour = np.roll(tour, -int(np.argmax(tour == first)))
    if cities.directed is None:
        return tour
    backwards = np.roll(tour[::-1], 1)
    return min(tour, backwards, key=lambda each: travel_cost(cities, each))


def travel_cost(cities: CityMap, tour: Ints) -> tuple[int, float]:
    """The number of missing roads, which counts first, and the length of the other legs."""
    legs = cities.legs(tour)
    return int(np.isinf(legs).sum()), float(legs[np.isfinite(legs)].sum())
