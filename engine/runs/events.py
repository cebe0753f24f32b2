"""The five things that can be done to a run while it runs. Each is spelt ITERATION:ACTION:DETAILS.

An event does its work in two places. `next_phase` says what holds from then on, such as a clamp
or a new value, and `apply` changes the state, once, when the run reaches the event.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.maps.checks import check_latlon
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.editing import coordinates_of
from neurotour.engine.networks.network import MAX_ITERATIONS, Network
from neurotour.engine.networks.parameters import as_number, format_value
from neurotour.engine.phrases import listed
from neurotour.engine.runs.phases import DEFAULT_REHEAT, Phase
from neurotour.engine.runs.run import Stack

MAX_MOVE = 100  # widths of the map; the networks' constants assume the unit square
DRAG_PAUSE = 0.1  # of the eventful iterations: a longer pause between two moves ends a drag


@dataclass(frozen=True)
class Event(ABC):
    iteration: int

    action: ClassVar[str]
    example: ClassVar[str]
    needs: ClassVar[str | None] = None
    """The method that a network must define to take this event."""

    @classmethod
    def suits(cls, net: type[Network]) -> bool:
        return cls.needs is None or getattr(net, cls.needs) is not getattr(Network, cls.needs)

    @classmethod
    @abstractmethod
    def parse(cls, iteration: int, details: str, network: Network) -> Self:
        """The event with these details, or InputError if this network cannot take them."""

    @classmethod
    def _split(cls, details: str, separator: str) -> tuple[str, str]:
        """The two parts of the details. A city's name may itself hold the separator."""
        first, _, second = (part.strip() for part in details.rpartition(separator))
        if not (first and second):
            raise InputError(f"Write it as {cls.example}.")
        return first, second

    @property
    @abstractmethod
    def details(self) -> str:
        """What `parse` reads, with cities and stops numbered from 1."""

    def __str__(self) -> str:
        return f"{self.iteration}:{self.action}:{self.details}"

    def describe(self, cities: CityMap) -> str:
        """The event in words, with cities by name."""
        return f"{self.action} {self.details}"

    @abstractmethod
    def next_phase(self, phase: Phase, network: Network) -> Phase: ...

    def apply(self, run: Stack) -> None:  # noqa: B027
        """Change the state of each seed. The run is still in the phase before this event."""


@dataclass(frozen=True)
class Shake(Event):
    size: float

    action, example, needs = "shake", "500:shake:0.5", "shake"

    @classmethod
    def parse(cls, iteration: int, details: str, network: Network) -> Self:
        if not 0 < as_number(details) <= 1:
            raise InputError(f"A shake's size is above 0 and at most 1, not {details!r}.")
        return cls(iteration, float(details))

    @property
    def details(self) -> str:
        return format_value(self.size)

    def next_phase(self, phase: Phase, network: Network) -> Phase:
        has_schedule = network.reheat_to(self.size) is not None
        return phase.after(self, network, self.size, reheat_after=0 if has_schedule else 1)

    def apply(self, run: Stack) -> None:
        run.network.shake(run.state, self.size, run.event_generators())


@dataclass(frozen=True)
class Clamp(Event):
    """It needs no `apply`: the run puts each held city at its stop after every update."""

    city: int
    stop: int

    action, example, needs = "clamp", "500:clamp:3:7", "clamp"

    @classmethod
    def parse(cls, iteration: int, details: str, network: Network) -> Self:
        city, stop = cls._split(details, ":")
        if not (1 <= as_number(stop) <= network.n and as_number(stop).is_integer()):
            raise InputError(f"A stop is a whole number from 1 to {network.n}, not {stop!r}.")
        return cls(iteration, network.cities.find(city), round(float(stop)) - 1)

    @property
    def details(self) -> str:
        return f"{self.city + 1}:{self.stop + 1}"

    def describe(self, cities: CityMap) -> str:
        return f"clamp {cities.label(self.city)} at stop {self.stop + 1}"

    def next_phase(self, phase: Phase, network: Network) -> Phase:
        for city, stop in phase.held.items():
            if stop == self.stop and city != self.city:
                label = network.cities.label(city)
                raise InputError(f"{label} is held at that stop. Release it first.")
        held = {**phase.held, self.city: self.stop}
        return phase.after(self, network, reheat_after=network.frozen_from, held=held)


@dataclass(frozen=True)
class Release(Event):
    city: int

    action, example, needs = "release", "900:release:3", "clamp"

    @classmethod
    def parse(cls, iteration: int, details: str, network: Network) -> Self:
        return cls(iteration, network.cities.find(details))

    @property
    def details(self) -> str:
        return str(self.city + 1)

    def describe(self, cities: CityMap) -> str:
        return f"release {cities.label(self.city)}"

    def next_phase(self, phase: Phase, network: Network) -> Phase:
        if self.city not in phase.held:
            raise InputError(f"{network.cities.label(self.city)} is not clamped then.")
        held = {city: stop for city, stop in phase.held.items() if city != self.city}
        return phase.after(self, network, held=held)

    def apply(self, run: Stack) -> None:
        run.network.release(run.state, self.city, run.phase.held[self.city])


@dataclass(frozen=True)
class Set(Event):
    name: str
    value: float

    action, example = "set", "500:set:max_iterations=2000"

    @classmethod
    def parse(cls, iteration: int, details: str, network: Network) -> Self:
        name, value = cls._split(details, "=")
        declared = network.parameters()
        if name not in declared:
            raise unknown_name(f"{network.name} parameter", name, declared)
        number = declared[name].validate(value, network.cities)
        # A plug-in may not have said that a parameter shapes its state.
        changed = Phase(settings={name: number}).network_from(network)
        if not declared[name].live or _state_shapes(changed) != _state_shapes(network):
            raise InputError(f"{name} cannot change in the middle of a run. Set it from the start.")
        return cls(iteration, name, number)

    @property
    def details(self) -> str:
        return f"{self.name}={format_value(self.value)}"

    def next_phase(self, phase: Phase, network: Network) -> Phase:
        return phase.after(self, network, settings={**phase.settings, self.name: self.value})


@dataclass(frozen=True)
class Move(Event):
    city: int
    place: tuple[float, float]
    """In the map's own coordinates."""

    action, example = "move", "500:move:3:0.2,0.9"

    @classmethod
    def parse(cls, iteration: int, details: str, network: Network) -> Self:
        city, place = cls._split(details, ":")
        cities, numbers = network.cities, np.array([*map(as_number, place.split(","))])
        coordinates_of(cities)  # refuses a bare matrix
        if len(numbers) != 2 or not np.isfinite(numbers).all():
            form = "latitude,longitude" if cities.metric.angles else "x,y"
            raise InputError(f"A place is two numbers, {form}, not {place!r}.")
        if cities.metric.angles:
            check_latlon(numbers[None], lambda _, cause: InputError(f"The {cause}"))
        elif (np.abs(numbers - cities.placement.origin) > MAX_MOVE * cities.placement.span).any():
            raise InputError(f"That place is more than {MAX_MOVE} times the map's width away.")
        return cls(iteration, cities.find(city), tuple(numbers.tolist()))

    @property
    def details(self) -> str:
        return f"{self.city + 1}:{','.join(map(format_value, self.place))}"

    def describe(self, cities: CityMap) -> str:
        return f"move {cities.label(self.city)} to {','.join(map(format_value, self.place))}"

    def continues(self, earlier: Event | None, network: Network) -> bool:
        """Whether this move and the event before it are parts of one drag."""
        return (
            isinstance(earlier, Move)
            and earlier.city == self.city
            and self.iteration - earlier.iteration <= DRAG_PAUSE * network.eventful_iterations
        )

    def next_phase(self, phase: Phase, network: Network) -> Phase:
        moves, origin = dict(phase.moves), phase.dragged_from
        if not self.continues(phase.event, network):
            origin = moves.get(self.city, tuple(coordinates_of(network.cities)[self.city]))
        moves[self.city] = self.place
        ends = network.cities.placement.place(np.array([origin, self.place]))
        size = min(DEFAULT_REHEAT, 2 * math.dist(*ends))
        changes = {"moves": tuple(moves.items()), "dragged_from": origin}
        return phase.after(self, network, size, network.frozen_from, **changes)


EVENTS: dict[str, type[Event]] = {kind.action: kind for kind in (Shake, Clamp, Release, Set, Move)}


def checked_event(given: str | Event, network: Network) -> Event:
    """The event as it is spelt, once the network is known to take it."""
    try:
        return _parse(str(given), network)
    except InputError as error:
        raise InputError(f"Event {given}: {error}") from error


def name_clash(event: Event, cities: CityMap) -> str:
    """Which city an event takes, if that city's number is also the name of another."""
    if not isinstance(event, Clamp | Release | Move) or not cities.names:
        return ""
    number, name = str(event.city + 1), cities.label(event.city)
    if number == name or not cities.named(number):
        return ""
    return f"An event takes city number {number}, called {name}, not the city called {number}."


def _parse(text: str, network: Network) -> Event:
    when, _, rest = (part.strip() for part in text.partition(":"))
    action, _, details = (part.strip() for part in rest.partition(":"))
    if not when.isdecimal() or not action:
        raise InputError(f"Write ITERATION:ACTION, such as {Shake.example}.")
    if len(when) > 9 or int(when) >= MAX_ITERATIONS:
        raise InputError(f"An event must come before iteration {MAX_ITERATIONS:,}.")
    if (kind := EVENTS.get(action.lower())) is None:
        raise unknown_name("action", action.lower(), EVENTS)
    if not kind.suits(type(network)):
        taken = [name for name, other in EVENTS.items() if other.suits(type(network))]
        raise InputError(f"{network.name} cannot {kind.action}. It can {listed(taken, '')}.")
    if not details:
        raise InputError(f"Write it as {kind.example}.")
    return kind.parse(int(when), details, network)


def _state_shapes(network: Network) -> list[tuple[int, ...]]:
    return [array.shape for array in vars(network.start([0])).values()]
