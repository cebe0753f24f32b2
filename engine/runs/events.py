"""Things done to a run while it runs, and their spelling: ITERATION:ACTION…"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.maps.checks import check_latlon
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.editing import coordinates_of
from neurotour.engine.networks.network import MOST_ITERATIONS, Network
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.phrases import listed

EXAMPLES = {
    "shake": "500:shake:0.5",
    "clamp": "500:clamp:3:7",
    "release": "900:release:3",
    "set": "500:set:max_iterations=2000",
    "move": "500:move:3:0.2,0.9",
}
FURTHEST = 100  # widths of the map; the networks' constants assume the unit square


@dataclass(frozen=True)
class Event:
    iteration: int
    action: str
    subject: Any = None
    """A city, from 0, or the name of a parameter."""
    value: Any = None
    """A shake's size, a stop from 0, a parameter's value or a pair of coordinates."""

    def __str__(self) -> str:
        return f"{self.iteration}:{self.action}:{self._details(lambda city: str(city + 1), ':')}"

    def describe(self, cities: CityMap) -> str:
        joint = " at stop " if self.action == "clamp" else " to "
        return f"{self.action} {self._details(cities.label, joint)}"

    def _details(self, name: Callable[[int], str], joint: str) -> str:
        match self.action:
            case "shake":
                return format_value(self.value)
            case "set":
                return f"{self.subject}={format_value(self.value)}"
            case "clamp":
                return f"{name(self.subject)}{joint}{self.value + 1}"
            case "move":
                return name(self.subject) + joint + ",".join(map(format_value, self.value))
        return name(self.subject)


def parse_event(text: str, net: type[Network[Any]], cities: CityMap) -> Event:
    """An InputError gives the cause alone."""
    when, action, details = (part.strip() for part in [*text.split(":", 2), "", ""][:3])
    action = action.lower()
    if not when.isdecimal() or not action:
        raise InputError(f"Write ITERATION:ACTION, such as {EXAMPLES['shake']}.")
    if len(when) > 9 or int(when) >= MOST_ITERATIONS:
        raise InputError(f"An event must come before iteration {MOST_ITERATIONS:,}.")
    if action not in EXAMPLES:
        raise unknown_name("action", action, EXAMPLES)
    if action not in net.family.actions:
        raise InputError(f"{net.name} cannot {action}. It can {listed(net.family.actions, '')}.")
    subject, _, value = (
        part.strip() for part in details.rpartition("=" if action == "set" else ":")
    )
    if not value or (not subject and action not in ("shake", "release")):
        raise InputError(f"Write it as {EXAMPLES[action]}.")
    match action:
        case "shake":
            return Event(int(when), action, None, _size(details))
        case "set":
            return Event(int(when), action, subject, _setting(subject, value, net, cities))
        case "clamp":
            return Event(int(when), action, cities.find(subject), _stop(value, len(cities)))
        case "move":
            return Event(int(when), action, cities.find(subject), _place(value, cities))
    return Event(int(when), action, cities.find(details))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _size(text: str) -> float:
    if not 0 < _number(text) <= 1:
        raise InputError(f"A shake's size is above 0 and at most 1, not {text!r}.")
    return float(text)


def _stop(text: str, n: int) -> int:
    if not (1 <= _number(text) <= n and _number(text).is_integer()):
        raise InputError(f"A stop is a whole number from 1 to {n}, not {text!r}.")
    return round(float(text)) - 1


def _setting(name: str, text: str, net: type[Network[Any]], cities: CityMap) -> float:
    declared = net.parameters()
    if name not in declared:
        raise unknown_name(f"{net.name} parameter", name, declared)
    if not declared[name].live:
        raise InputError(f"{name} cannot change in the middle of a run. Set it from the start.")
    return declared[name].validate(text, cities)


def _place(text: str, cities: CityMap) -> tuple[float, ...]:
    coordinates_of(cities)  # refuses a bare matrix
    place = np.array([[_number(part) for part in text.split(",")]])
    if place.size != 2 or not np.isfinite(place).all():
        form = "latitude,longitude" if cities.metric.angles else "x,y"
        raise InputError(f"A place is two numbers, {form}, not {text!r}.")
    if cities.metric.angles:
        check_latlon(place, lambda _, cause: InputError(f"The {cause}"))
    elif not (np.abs(place - cities.placement.origin) <= FURTHEST * cities.placement.span).all():
        raise InputError(f"That place is more than {FURTHEST} times the map's width away.")
    return tuple(place[0].tolist())
