"""A run's events cut it into phases. What holds in each is known before the run starts.

A network counts its updates on a clock, which is the iteration until an event turns it back: a
schedule warms up again after a shake, and a run that was over gets more time.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.editing import coordinates_of, point_of, with_moves
from neurotour.engine.networks.network import MOST_ITERATIONS, Network
from neurotour.engine.runs.events import Event

MOST_EVENTS = 2000
AS_A_SHAKE = 0.6  # how far another event warms a network that could not otherwise answer it
GRACE = 0.1  # of the eventful iterations: the least time in which an event's effect can show
Moves = tuple[tuple[int, tuple[float, float]], ...]


@dataclass(frozen=True)
class Phase:
    event: Event | None = None
    """What began it."""
    lag: int = 0
    """The iteration less the network's clock."""
    settings: Mapping[str, float] = field(default_factory=dict)
    held: Mapping[int, int] = field(default_factory=dict)
    """The stop of each clamped city."""
    moves: Moves = ()
    dragged_from: tuple[float, float] = (0, 0)
    """Where the city that moved last stood before it was picked up."""

    @property
    def begins(self) -> int:
        return self.event.iteration if self.event else 0

    def map_from(self, cities: CityMap) -> CityMap:
        return _moved(cities, self.moves) if self.moves else cities

    def network_from(self, first: Network[Any]) -> Network[Any]:
        if not self.settings and not self.moves:
            return first
        return _changed(first, tuple(self.settings.items()), self.moves)

    def last_iteration(self, first: Network[Any]) -> int:
        """Where the run ends at the latest, if this phase is its last."""
        allowed = round(self.settings.get("max_iterations", first.max_iterations))
        return max(self.begins + 1, allowed + self.lag)

    def earliest_end(self, first: Network[Any]) -> int:
        grace = 1 + round(GRACE * first.eventful_iterations)
        return min(self.begins + grace, self.last_iteration(first)) if self.event else 0


def phases_of(network: Network[Any], events: Sequence[Event]) -> Iterator[Phase]:
    """The one before any event, then one for each."""
    if len(events) > MOST_EVENTS:
        raise InputError(f"A run holds at most {MOST_EVENTS:,} events.")
    yield (phase := Phase())
    for event in events:
        try:
            after = replace(phase, **_changes(phase, event, network))
            before = replace(phase, dragged_from=after.dragged_from)
            phase = replace(after, lag=_lag(before, event, network))
            if phase.last_iteration(network) > MOST_ITERATIONS:
                raise InputError(f"The run could pass {MOST_ITERATIONS:,} iterations.")
        except InputError as error:
            raise InputError(f"Event {event}: {error}") from error
        yield phase


def _changes(phase: Phase, event: Event, network: Network[Any]) -> dict[str, Any]:
    label, held, subject = network.cities.label, dict(phase.held), event.subject
    if event.action == "set":
        return {"event": event, "settings": {**phase.settings, subject: event.value}}
    if event.action == "move":
        last = phase.event
        dragging = last and last.action == "move" and last.subject == subject
        dragging = dragging and event.iteration - phase.begins <= network.eventful_iterations / 10
        stood = dict(phase.moves).get(subject, coordinates_of(network.cities)[subject])
        return {
            "event": event,
            "dragged_from": phase.dragged_from if dragging else tuple(stood),
            "moves": tuple((dict(phase.moves) | {subject: event.value}).items()),
        }
    if event.action == "clamp":
        for other in (city for city in held if held[city] == event.value and city != subject):
            raise InputError(f"{label(other)} is held at that stop. Release it first.")
        held[subject] = event.value
    if event.action == "release" and held.pop(subject, None) is None:
        raise InputError(f"{label(subject)} is not clamped then.")
    return {"event": event, "held": held}


def _lag(phase: Phase, event: Event, network: Network[Any]) -> int:
    family, clock = network.family, event.iteration - phase.lag
    allowed = phase.settings.get("max_iterations", network.max_iterations)
    size = event.value if event.action == "shake" else AS_A_SHAKE
    if event.action == "move":
        ends = point_of(network.cities, [phase.dragged_from, event.value])
        size = min(size, 2 * math.dist(*ends))
    share = family.warm_from(network, size)
    frozen = family.frozen_from(network) if event.action in ("clamp", "move") else 1
    if clock >= frozen * allowed or (event.action == "shake" and share is not None):
        clock = min(clock, int((share or 0) * allowed))
    return event.iteration - clock


@lru_cache(maxsize=4)
def _moved(cities: CityMap, moves: Moves) -> CityMap:
    return with_moves(cities, moves)


@lru_cache(maxsize=4)
def _changed(
    first: Network[Any], settings: tuple[tuple[str, float], ...], moves: Moves
) -> Network[Any]:
    """Every other value stays as it was, even a default that would follow from the change."""
    cities = _moved(first.cities, moves) if moves else first.cities
    return type(first)(cities, first.params | dict(settings))
