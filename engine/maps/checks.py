"""What every map must satisfy, wherever it comes from."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EXPLICIT
from neurotour.engine.maps.roads import find_marker, penalty_for
from neurotour.engine.phrases import clean

FEWEST_CITIES = 3
MOST_CITIES = 200_000
MOST_CITIES_IN_MATRIX = 2_000
MOST_DEGREES = (90, 360)  # of latitude and of longitude
LONGEST_NAME = 200
LARGEST = 1e300  # Leaves room to add up the longest tour.


def check_count(
    count: int, error: Callable[[str], InputError] = InputError, *, matrix: bool = False
) -> None:
    kind, most = ("matrix", MOST_CITIES_IN_MATRIX) if matrix else ("map", MOST_CITIES)
    if count < FEWEST_CITIES:
        raise error(f"a tour needs at least {FEWEST_CITIES} cities, not {count}.")
    if count > most:
        raise error(f"a {kind} holds at most {most:,} cities.")


def check_latlon(coordinates: Floats, error: Callable[[int, str], InputError]) -> None:
    for city, axis in np.argwhere(abs(coordinates) > MOST_DEGREES)[:1]:
        what, most = ("longitude", 360) if axis else ("latitude", 90)
        raise error(
            city, f"{what} {coordinates[city, axis]:g} is outside -{most} to {most} degrees."
        )


def tidy_names(names: Iterable[object]) -> tuple[str, ...] | None:
    """Names that are safe to show. A city with none goes by its number."""
    tidy = [clean(str(name))[:LONGEST_NAME].rstrip() for name in names]
    return tuple(name or str(city) for city, name in enumerate(tidy, 1)) if any(tidy) else None


def road_name(names: tuple[str, ...] | None, a: int, b: int) -> str:
    return f"{names[a]!r} to {names[b]!r}" if names else f"city {a + 1} to city {b + 1}"


def matrix_map(
    name: str,
    distances: Floats,
    error: Callable[[int, int, str], InputError],
    names: tuple[str, ...] | None = None,
    *,
    average: bool = False,
) -> CityMap:
    """Takes over `distances`. `error` takes the row and column of a bad entry, and its fault."""
    np.fill_diagonal(distances, 0)  # No tour uses it, and some files put a huge number there.
    for a, b in np.argwhere(distances < 0)[:1]:
        cause = f"the distance from {road_name(names, a, b)} is negative"
        raise error(a, b, f"{cause}. Write inf if there is no road")
    if average:
        # Half of a marker is neither a distance nor a marker.
        longer = np.maximum(distances, distances.T)
        distances = np.where(longer < find_marker(distances), (distances + distances.T) / 2, longer)
    elif not np.array_equal(distances, distances.T):
        for a, b in np.argwhere(~np.isclose(distances, distances.T, rtol=1e-12, atol=0))[:1]:
            there, back = f"{distances[a, b]:.12g}", f"{distances[b, a]:.12g}"
            cause = f"{road_name(names, a, b)} is {there} but the way back is {back}"
            advice = "Give --average to take the mean of the two directions"
            raise error(a, b, f"{cause}, and asymmetric problems are not supported. {advice}")
        distances = np.minimum(distances, distances.T)
    penalty = penalty_for(distances)
    distances = distances.clip(max=penalty, out=distances)
    metric = replace(EXPLICIT, whole=bool((distances == distances.round()).all()))
    return CityMap(name, None, metric, names, matrix=distances, penalty=penalty)
