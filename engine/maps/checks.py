"""What every map must satisfy, wherever it comes from."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EXPLICIT
from neurotour.engine.phrases import clean

FEWEST_CITIES = 3
MOST_CITIES = 200_000
MOST_CITIES_IN_MATRIX = 2_000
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
    for city, axis in np.argwhere(abs(coordinates) > (90, 360))[:1]:
        what, most = ("longitude", 360) if axis else ("latitude", 90)
        raise error(
            city, f"{what} {coordinates[city, axis]:g} is outside -{most} to {most} degrees."
        )


def tidy_names(names: Iterable[object]) -> tuple[str, ...] | None:
    """Names that are safe to show. A city with none goes by its number."""
    tidy = [clean(str(name))[:LONGEST_NAME].rstrip() for name in names]
    return tuple(name or str(city) for city, name in enumerate(tidy, 1)) if any(tidy) else None


def matrix_map(
    name: str,
    distances: Floats,
    error: Callable[[int, int, str], InputError],
    names: tuple[str, ...] | None = None,
) -> CityMap:
    """Takes over `distances`. `error` takes the row and column of a bad entry, and its fault."""
    np.fill_diagonal(distances, 0)  # No tour uses it, and some files put a huge number there.
    for a, b in np.argwhere(distances < 0)[:1]:
        raise error(a, b, f"the distance from city {a + 1} to city {b + 1} is negative")
    if not np.array_equal(distances, distances.T):
        for a, b in np.argwhere(~np.isclose(distances, distances.T, rtol=1e-12, atol=0))[:1]:
            there, back = f"{distances[a, b]:.12g}", f"{distances[b, a]:.12g}"
            cause = f"city {a + 1} to city {b + 1} is {there} but the way back is {back}"
            raise error(a, b, f"{cause}, and asymmetric problems are not supported")
        distances = np.minimum(distances, distances.T)
    metric = replace(EXPLICIT, whole=bool((distances == distances.round()).all()))
    return CityMap(name, None, metric, names, matrix=distances)
