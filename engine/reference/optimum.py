"""The shortest tour's length, when it is known or can be proved in time, and a tour's gap to it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from neurotour.engine.arrays import Ints
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import percent

MAX_CITIES_UNROUNDED, UNROUNDED_SECONDS = 2_000, 5  # the effort spent on what rounding may hide
MIN_SAVING = 0.005  # on TSPLIB's own maps, such as eil51, the rounding hides less
SAME_LENGTH = 1e-12  # summing a tour from another city, or backwards, changes its last digits
ROUNDING = 5e-6  # a given optimum is often copied to six digits
MAX_CITIES_PROVED = 60
DIGITS = 4  # of a length or an energy: enough to compare, and few enough to read from afar


@dataclass(frozen=True, eq=False)
class Optimum:
    length: float
    tour: Ints | None
    origin: Literal["proven", "given"]
    on_trust: bool = False
    """Whether it is only the length of the tour in NAME.opt.tour, which nothing has verified."""
    penalty: float = math.inf
    """The map's penalty. A tour of this length or more needs a missing road, and has no gap."""

    @property
    def real_length(self) -> float | None:
        """The length, or None if every tour needs a missing road."""
        return self.length if self.length < self.penalty else None

    def gap(self, length: float) -> float | None:
        """How far `length` is above the optimum, as a share of it. None if there is none."""
        comparable = self.length and max(length, self.length) < self.penalty
        gap = length / self.length - 1 if comparable else math.inf
        if not math.isfinite(gap):
            return None
        return 0.0 if abs(gap) < SAME_LENGTH else gap

    def is_beaten_by(self, length: float) -> bool:
        """Whether a tour of this length shows that the figure is not the optimum."""
        return length < self.length * (1 - (100 * SAME_LENGTH if self.on_trust else ROUNDING))


def unless_beaten(optimum: Optimum | None, lengths: Iterable[float | None]) -> Optimum | None:
    """The optimum, or None if it rests on a tour file and one of these lengths is shorter."""
    found = (length for length in lengths if length is not None)
    beaten = optimum and optimum.on_trust and any(map(optimum.is_beaten_by, found))
    return None if beaten else optimum


def needs_proof(optimum: Optimum | None) -> bool:
    return optimum is None or optimum.on_trust


def find_optimum(
    cities: CityMap,
    given: float | None = None,
    *,
    prove: bool = True,
    most_cities: int = MAX_CITIES_PROVED,
    seconds: float = 20,
) -> Optimum | None:
    """`given`, else a proof if the map is small enough, else the optimum that the map came with."""
    known, tour, penalty = cities.known_optimum, cities.optimal_tour, cities.penalty
    if given is not None:
        if not 0 <= given < math.inf:
            raise InputError(f"The optimum must be a length of 0 or more, not {given}.")
        agrees = known is not None and math.isclose(given, known, rel_tol=1e-6)
        return Optimum(float(given), tour if agrees else None, "given", penalty=penalty)
    claimed = None if known is None else Optimum(known, tour, "given", tour is not None, penalty)
    if prove and needs_proof(claimed) and len(cities) <= most_cities:
        return _proved(cities, seconds) or claimed
    return claimed


@lru_cache
def _proved(cities: CityMap, seconds: float) -> Optimum | None:
    from neurotour.engine.reference.proof import shortest_tour

    if (tour := shortest_tour(cities, seconds)) is None:
        return None
    return Optimum(cities.tour_length(tour), tour, "proven", penalty=cities.penalty)


def tour_hidden_by_rounding(cities: CityMap, tour: Ints, *, prove: bool) -> Ints | None:
    """A tour that is shorter than `tour` before rounding but not after it, if one is found."""
    from neurotour.engine.reference.baselines import polish

    exact = cities.unrounded
    if exact is None or len(cities) > MAX_CITIES_UNROUNDED:
        return None
    saving = MIN_SAVING * exact.tour_length(tour)
    if saving > len(cities):  # rounding shifts two tours against each other by at most 1 an edge
        return None
    best = find_optimum(exact, prove=prove, seconds=UNROUNDED_SECONDS)
    other = best.tour if best and best.tour is not None else polish(exact, tour)
    shorter = exact.tour_length(other) < exact.tour_length(tour) - saving
    return other if shorter and cities.tour_length(other) >= cities.tour_length(tour) else None


def known_gap(length: float | None, optimum: Optimum | None) -> float | None:
    return optimum.gap(length) if optimum and length is not None else None


def describe_gap(length: float | None, optimum: Optimum | None) -> str:
    gap = known_gap(length, optimum)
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
