"""A parameter is declared once, on its network's class, with its meaning, default and range."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar, overload

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Rule:
    """A value that depends on the map, and its formula for people to read."""

    formula: str
    of: Callable[[CityMap], float]


@dataclass(frozen=True)
class Derived:
    """A default that follows from the network's other values, those derived before it included."""

    formula: str
    of: Callable[[Any], float]


def _value(setting: float | Rule, cities: CityMap) -> float:
    return setting.of(cities) if isinstance(setting, Rule) else setting


def as_number(given: Any) -> float:
    """A number or its text as a float. Anything else gives NaN, which is in no range."""
    try:
        return float(given)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def format_value(value: float | Rule | Derived) -> str:
    """A setting as `--set` takes it, with no digit lost."""
    return value.formula if isinstance(value, Rule | Derived) else repr(value).removesuffix(".0")


def format_settings(settings: Mapping[str, float]) -> str:
    return " ".join(f"{name}={format_value(value)}" for name, value in settings.items())


@dataclass
class Parameter(Generic[Number]):
    """On a network instance, the attribute reads as the value in force."""

    default: float | Rule | Derived
    meaning: str
    low: float | Rule
    high: float | Rule
    live: bool = True
    """Whether it can change in the middle of a run."""
    name: str = field(init=False)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, network: None, owner: type) -> Self: ...
    @overload
    def __get__(self, network: object, owner: type) -> Number: ...
    def __get__(self, network: Any, owner: type) -> Any:
        # An instance's own attribute of the same name hides this, so the loop pays nothing.
        return self

    @property
    def range(self) -> str:
        return f"{format_value(self.low)} to {format_value(self.high)}"

    def default_for(self, network: Any) -> Number:
        if not isinstance(self.default, Derived):
            return self._convert(_value(self.default, network.cities))
        low, high = (_value(limit, network.cities) for limit in (self.low, self.high))
        return self._convert(min(max(self.default.of(network), low), high))

    def validate(self, given: object, cities: CityMap) -> Number:
        """`given`, a number or its text, as a value in range."""
        number = as_number(given)
        low, high = _value(self.low, cities), _value(self.high, cities)
        if not low <= number <= high or self._convert(number) != number:
            kind = "a whole number" if isinstance(self, Whole) else "a number"
            limits = f"{format_value(low)} to {format_value(high)}"
            raise InputError(f"{self.name} must be {kind} from {limits}, not {given!r}.")
        return self._convert(number)

    def _convert(self, number: float) -> Number:
        raise NotImplementedError


class Real(Parameter[float]):
    def _convert(self, number: float) -> float:
        return float(number)


class Whole(Parameter[int]):
    def _convert(self, number: float) -> int:
        return round(number)
