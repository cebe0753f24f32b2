"""Missing roads: the entries of a matrix that are inf, or a marker such as 99999."""

import math

import numpy as np

from neurotour.engine.arrays import Bools, Floats

MIN_MARKER = 999
SURCHARGE, MIN_COST = 0.5, 1.25  # as multiples of the longest road
MAX_STOPOVERS = 100


def find_marker(distances: Floats) -> float:
    """The largest finite entry, if it stands far above all the others; otherwise inf."""
    largest = float(distances.max(where=distances < math.inf, initial=0))
    others = float(distances.max(where=distances < largest, initial=0))
    factor = 2 if set(f"{largest:.0f}") == {"9"} else 10
    return largest if largest >= MIN_MARKER and 0 < factor * others < largest else math.inf


def penalty_for(distances: Floats) -> float:
    """A power of ten above the length of any tour of real roads; inf if no road is missing."""
    finite = distances < math.inf
    if finite.all():
        return math.inf
    longest_tour = len(distances) * float(distances.max(where=finite, initial=0))
    return 10.0 ** (math.floor(math.log10(2 * longest_tour or 1)) + 1)


def with_detours(distances: Floats, roads: Bools) -> Floats:
    """The distances over the longest road, with each missing road replaced by a detour.

    Detours come from the Floyd-Warshall algorithm, which on a large map passes only some cities.
    """
    scaled = np.where(roads, distances, np.inf) / (distances.max(where=roads, initial=0) or 1.0)
    if roads.all():
        return scaled
    paths = scaled.copy()
    for via in range(0, len(paths), math.ceil(len(paths) / MAX_STOPOVERS)):
        np.minimum(paths, paths[:, via, None] + paths[via], out=paths)
    return np.where(roads, scaled, paths.clip(max=paths.max(where=paths < np.inf, initial=1)))


def with_surcharges(detours: Floats, roads: Bools) -> Floats:
    """The same distances, with each missing road made longer than its detour and than any road.

    It is only a little longer, or a grid could not tell the real roads' lengths apart.
    """
    return np.where(roads, detours, np.maximum(detours + SURCHARGE, MIN_COST))
