"""The limits and checks that every map must pass, wherever it comes from."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EXPLICIT
from neurotour.engine.phrases import clean

MIN_CITIES = 3
MAX_CITIES = 200_000
MAX_CITIES_IN_MATRIX = 2_000
MAX_DEGREES = (90, 360)  # of latitude and of longitude
MAX_NAME_LENGTH = 200
MIN_MARKER = 999  # A table may mark a missing road with a number such as 99999.
LARGEST = 1e300  # Leaves room to add up the longest tour.

Names = tuple[str, ...] | None
EntryError = Callable[[int, int, str], InputError]
"""Makes the error for a bad entry of a matrix, from its row, its column and its fault."""


def check_count(
    count: int, error: Callable[[str], InputError] = InputError, *, matrix: bool = False
) -> None:
    kind, most = ("matrix", MAX_CITIES_IN_MATRIX) if matrix else ("map", MAX_CITIES)
    if count < MIN_CITIES:
        raise error(f"a tour needs at least {MIN_CITIES} cities, not {count}.")
    if count > most:
        raise error(f"a {kind} holds at most {most:,} cities.")


def check_latlon(coordinates: Floats, error: Callable[[int, str], InputError]) -> None:
    """Refuse an angle that is off the globe. `error` takes the city's index and the fault."""
    if len(outside := np.argwhere(abs(coordinates) > MAX_DEGREES)):
        city, axis = outside[0]
        what, limit = ("latitude", "longitude")[axis], MAX_DEGREES[axis]
        angle = coordinates[city, axis]
        raise error(city, f"{what} {angle:g} is outside -{limit} to {limit} degrees.")


def tidy_names(names: Iterable[object]) -> Names:
    """The names made safe to show, with its number for a blank one; None if all are blank."""
    tidy = [clean(str(name))[:MAX_NAME_LENGTH].rstrip() for name in names]
    return tuple(name or str(city) for city, name in enumerate(tidy, 1)) if any(tidy) else None


def road_name(names: Names, a: int, b: int) -> str:
    return f"{names[a]!r} to {names[b]!r}" if names else f"city {a + 1} to city {b + 1}"


def table_map(distances: Floats, error: EntryError, names: Names, average: bool) -> CityMap:
    """A `matrix_map` for which one triangle is enough, and where 0 must not stand for no road."""
    np.fill_diagonal(distances, 0)
    if not (np.triu(distances).any() and np.tril(distances).any()):
        distances = distances + distances.T
    if np.count_nonzero(distances == 0) > len(distances):
        _, place = np.unique(distances, axis=0, return_inverse=True)
        if len(zeros := np.argwhere((distances == 0) & (place.reshape(-1, 1) != place.ravel()))):
            a, b = zeros[0]
            cause = f"{road_name(names, a, b)} is zero, yet their other distances differ"
            raise error(a, b, f"{cause}. Write inf for no road, or a small distance")
    return matrix_map("", distances, error, names, average)


def matrix_map(
    name: str, distances: Floats, error: EntryError, names: Names = None, average: bool = False
) -> CityMap:
    """The map of a square table of distances, which is checked and may be overwritten."""
    np.fill_diagonal(distances, 0)  # No tour uses it, and some files put a huge number there.
    if (distances < 0).any():
        a, b = np.argwhere(distances < 0)[0]
        cause = f"the distance from {road_name(names, a, b)} is negative"
        raise error(a, b, f"{cause}. Write inf if there is no road")
    symmetric = np.array_equal(distances, distances.T)
    if not symmetric and not average:
        if len(unequal := np.argwhere(~np.isclose(distances, distances.T, rtol=1e-12, atol=0))):
            a, b = unequal[0]
            there, back = f"{distances[a, b]:.12g}", f"{distances[b, a]:.12g}"
            cause = f"{road_name(names, a, b)} is {there} but the way back is {back}"
            advice = "Give --average to take the mean of the two directions"
            raise error(a, b, f"{cause}, and asymmetric problems are not supported. {advice}")
        distances = np.minimum(distances, distances.T)
    marker, directed = _find_marker(distances), None
    distances[distances == marker] = np.inf
    if not symmetric and average:
        directed, distances = distances, (distances + distances.T) / 2
    penalty = _penalty_for(distances if directed is None else directed)
    distances.clip(max=penalty, out=distances)
    cities = CityMap(name, None, EXPLICIT, names, matrix=distances, directed=directed)
    return replace(cities, penalty=penalty, marker=marker)


def _find_marker(distances: Floats) -> float:
    """The largest finite entry, if it stands far above all the others; otherwise inf."""
    largest = float(distances.max(where=distances < math.inf, initial=0))
    others = float(distances.max(where=distances < largest, initial=0))
    factor = 2 if set(f"{largest:.0f}") == {"9"} else 10
    return largest if largest >= MIN_MARKER and 0 < factor * others < largest else math.inf


def _penalty_for(distances: Floats) -> float:
    """A power of ten above the length of any tour of real roads; inf if no road is missing."""
    finite = distances < math.inf
    if finite.all():
        return math.inf
    longest_tour = len(distances) * float(distances.max(where=finite, initial=0))
    return 10.0 ** (math.floor(math.log10(2 * longest_tour or 1)) + 1)
