"""The constraints that a grid violates, and that so keep it from being a tour, in words."""

from collections.abc import Callable, Iterator

import numpy as np

from neurotour.engine.arrays import Bools, Floats
from neurotour.engine.networks.family import Fault
from neurotour.engine.phrases import listed

FAINT = 0.05  # an activation below this lays no claim to a stop
SHARE_OF_PEAK = 0.35  # nor does one below this share of its city's largest
CLEAR_LEAD = 0.6  # a city this far ahead at one stop has it to itself


def violations(a: Floats, threshold: float, label: Callable[[int], str]) -> Iterator[Fault]:
    winners, peaks = a > threshold, a.max(axis=1, keepdims=True)
    claims = winners | (a > np.maximum(FAINT, SHARE_OF_PEAK * peaks))
    if not claims.any():
        yield f"No neuron stands out: the largest activation is {a.max():.2g}", []
        return
    leaders = a > min(threshold, CLEAR_LEAD)
    alone = leaders & (leaders.sum(axis=0) == 1) & (leaders.sum(axis=1, keepdims=True) == 1)
    claims = np.where(alone.any(axis=0) | alone.any(axis=1, keepdims=True), alone, claims)
    broken_row, broken_column = winners.sum(axis=1) != 1, winners.sum(axis=0) != 1

    def plainness(group: tuple[list[int], list[int]]) -> tuple[bool, bool, int]:
        return not broken_row[group[0]].all(), len(group[0]) == 1, len(group[0])

    for cities, stops in sorted(_groups(claims), key=plainness):
        if not (broken_row[cities].any() or broken_column[stops].any()):
            continue
        who, where = listed([label(city) for city in cities], "cities"), _stops(stops, len(a))
        if len(stops) > 1:
            yield f"{who} {'are' if len(cities) > 1 else 'is'} spread over {where}", cities
        elif len(cities) > 1:
            yield f"{who} share {where}", cities
        elif not winners[cities[0], stops[0]]:
            # Rounded down, so that it never reads as the threshold it missed.
            peak = np.floor(100 * a[cities[0], stops[0]]) / 100
            yield f"{who} is at {where} but reaches only {peak:.2f}", cities
    if homeless := np.flatnonzero(~claims.any(axis=1)).tolist():
        who = listed([label(city) for city in homeless], "cities")
        yield f"{who} {'has' if len(homeless) == 1 else 'have'} no stop", homeless
    if empty := np.flatnonzero(~claims.any(axis=0)).tolist():
        yield f"No city is at {_stops(empty, len(a))}", []


def _groups(claims: Bools) -> Iterator[tuple[list[int], list[int]]]:
    """Cities linked by claims on the same stops, with those stops, in the order of the stops."""
    unseen = set(np.flatnonzero(claims.any(axis=0)).tolist())
    while unseen:
        stops: list[int] = []
        reached = [min(unseen)]
        while reached != stops:
            stops = reached
            cities = np.flatnonzero(claims[:, stops].any(axis=1))
            reached = np.flatnonzero(claims[cities].any(axis=0)).tolist()
        unseen.difference_update(stops)
        yield cities.tolist(), stops


def _stops(stops: list[int], n: int) -> str:
    """Such as "stop 3", "stops 20 and 1" or "stops 4 to 9"."""
    taken = set(stops)
    firsts = [stop for stop in stops if (stop - 1) % n not in taken] or [0]
    numbers = [str(stop + 1) for stop in sorted(stops, key=lambda stop: (stop - firsts[0]) % n)]
    if len(firsts) == 1 and len(stops) > 2:
        to = "round to" if firsts[0] > stops[0] else "to"
        return f"stops {numbers[0]} {to} {numbers[-1]}"
    return f"{'stops' if len(stops) > 1 else 'stop'} {listed(numbers, 'stops')}"
