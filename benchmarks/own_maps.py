"""What a user's own map gets when no network is named."""

from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.common import Table, proved, quality, tsplib_maps
from neurotour.engine.arrays import Floats
from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.maps.checks import matrix_map
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import euclidean

Rng = np.random.Generator
MAPS_BY_SIZE = {12: 20, 20: 20, 30: 20, 60: 5, 100: 3}


def _clusters(n: int, rng: Rng) -> CityMap:
    return make_map(load_map(f"clusters:{n}:{rng.integers(1000)}").points)


def _globe(n: int, rng: Rng, latitudes: float, longitudes: float) -> CityMap:
    return make_map(rng.uniform(-1, 1, (n, 2)) * (latitudes, longitudes), latlon=True)


def _roads(n: int, rng: Rng) -> Floats:
    """Each up to 40% longer than the straight line."""
    towns = 500 * rng.random((n, 2))
    return np.ceil(euclidean(towns[:, None], towns[None]) * rng.uniform(1, 1.4, (n, n)))


def _few_roads(n: int, rng: Rng, marker: float) -> Floats:
    """A third of the pairs, and one hidden round trip so that there is a tour."""
    built, trip = rng.random((n, n)) < 1 / 3, rng.permutation(n)
    built[trip, np.roll(trip, 1)] = built[np.roll(trip, 1), trip] = True
    return np.where(built, _roads(n, rng), marker)


def _matrix(entries: Floats) -> CityMap:
    return matrix_map("matrix", np.triu(entries, 1) + np.triu(entries, 1).T, None)


KINDS: dict[str, Callable[[int, Rng], CityMap]] = {
    "plane, even": lambda n, rng: make_map(100 * rng.random((n, 2))),
    "plane, clustered": _clusters,
    "globe, one country": lambda n, rng: _globe(n, rng, 5, 8),
    "globe, the tropics": lambda n, rng: _globe(n, rng, 23, 180),
    "globe, all of it": lambda n, rng: _globe(n, rng, 70, 180),
    "matrix of roads": lambda n, rng: _matrix(_roads(n, rng)),
    "matrix, 99999 for no road": lambda n, rng: _matrix(_few_roads(n, rng, 99999)),
    "matrix, inf for no road": lambda n, rng: _matrix(_few_roads(n, rng, np.inf)),
    "matrix of random numbers": lambda n, rng: _matrix(np.ceil(1000 * rng.random((n, n)))),
}


def tables(quick: bool) -> Iterator[Table]:
    sizes, rows = {12: 1} if quick else MAPS_BY_SIZE, []
    for kind, make in KINDS.items():
        gaps = []
        for n, count in sizes.items():
            maps = [proved(make(n, np.random.default_rng([n, each]))) for each in range(count)]
            gaps.append(f"{quality(None, maps).gap:.2%}")
        rows.append([kind, *gaps])
    note = f"Mean gap of one run on each of {', '.join(map(str, sizes.values()))} maps."
    for cities in tsplib_maps(() if quick else ["brg180"]):
        note += f" `{cities.name}`: {quality(None, [cities], range(10)).gap:.2%} over ten seeds."
    header = ["Map", *(f"{n} cities" for n in sizes)]
    yield Table("Your own map, with no `--net`", header, rows, note)
