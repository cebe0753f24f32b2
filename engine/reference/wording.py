"""A tour's length and gap, as the app and the animations word them."""

from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import percent
from neurotour.engine.reference.optimum import Optimum

DIGITS = 4  # of a length or an energy: enough to compare, and few enough to read from afar


def describe_gap(length: float | None, optimum: Optimum | None) -> str:
    gap = optimum.gap(length) if optimum and length is not None else None
    return percent(gap, digits=2 if gap and abs(gap) <= 5e-4 else 1)


def describe_length(
    cities: CityMap, length: float | None, optimum: Optimum | None = None, digits: int = DIGITS
) -> str:
    if length is None:
        return "no tour"
    words, gap = cities.format_length(length, digits), describe_gap(length, optimum)
    if optimum and optimum.is_beaten_by(length):
        return f"{words}, beats --optimum"
    return f"{words}, gap {gap}" if gap else words
