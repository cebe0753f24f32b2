"""The shortest tour's length, when it is known or can be proved in time."""

import math
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

from neurotour.engine.arrays import Ints
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap

# Summing a tour from another city, or backwards, changes its last digits.
SAME_LENGTH = 1e-12
ROUNDING = 5e-6  # a given optimum is often copied to six digits
MOST_CITIES_PROVED = 60


@dataclass(frozen=True, eq=False)
class Optimum:
    length: float
    tour: Ints | None
    origin: Literal["proven", "given"]

    def gap(self, length: float) -> float | None:
        """How far `length` is above the optimum, as a share of it. None if the optimum is 0."""
        gap = length / self.length - 1 if self.length else math.inf
        if not math.isfinite(gap):
            return None
        return 0.0 if abs(gap) < SAME_LENGTH else gap

    def is_beaten_by(self, length: float) -> bool:
        """Whether a tour of this length shows that the figure is not the optimum."""
        return (self.gap(length) or 0) < -ROUNDING


# Each map's proof, or None if it ran out of time, with the seconds it was allowed.
_attempts: WeakKeyDictionary[CityMap, tuple[Optimum | None, float]] = WeakKeyDictionary()


def find_optimum(
    cities: CityMap,
    given: float | None = None,
    *,
    prove: bool = True,
    most_cities: int = MOST_CITIES_PROVED,
    seconds: float = 20,
) -> Optimum | None:
    """`given`, else the map's known optimum, else a proof if the map is small enough."""
    known = cities.known_optimum
    if given is not None:
        if not 0 <= given < math.inf:
            raise InputError(f"The optimum must be a length of 0 or more, not {given}.")
        agrees = known is not None and math.isclose(given, known, rel_tol=1e-6)
        return Optimum(float(given), cities.optimal_tour if agrees else None, "given")
    if known is not None:
        return Optimum(known, cities.optimal_tour, "given")
    if not prove or len(cities) > most_cities:
        return None
    optimum, allowed = _attempts.get(cities, (None, 0.0))
    if optimum is None and seconds > allowed:
        from neurotour.engine.reference.proof import shortest_tour

        tour = shortest_tour(cities, seconds)
        optimum = None if tour is None else Optimum(cities.tour_length(tour), tour, "proven")
        _attempts[cities] = optimum, seconds
    return optimum
