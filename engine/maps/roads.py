"""Entries of a matrix that mean "no road": inf, or a marker such as 99999."""

import math

import numpy as np

from neurotour.engine.arrays import Bools, Floats

LEAST_MARKER = 999
SURCHARGE, LEAST_COST = 0.5, 1.25  # in longest roads
MOST_STOPOVERS = 100


def find_marker(distances: Floats) -> float:
    """The largest finite entry, if it stands far above all the others; otherwise inf."""
    largest = float(distances.max(where=distances < math.inf, initial=0))
    others = float(distances.max(where=distances < largest, initial=0))
    factor = 2 if set(f"{largest:.0f}") == {"9"} else 10
    return largest if largest >= LEAST_MARKER and 0 < factor * others < largest else math.inf


def penalty_for(distances: Floats) -> float:
    """A power of ten above the length of any tour of real roads; inf if no entry is."""
    finite = distances < math.inf
    if finite.all():
        return math.inf
    longest_tour = len(distances) * float(distances.max(where=finite, initial=0))
    return 10.0 ** (math.floor(math.log10(2 * longest_tour or 1)) + 1)


def with_detours(distances: Floats, roads: Bools) -> Floats:
    """Over the longest road, with each missing one as the way round by other cities."""
    scaled = np.where(roads, distances, np.inf) / (distances.max(where=roads, initial=0) or 1.0)
    if roads.all():
        return scaled
    ways = scaled.copy()
    for via in range(0, len(ways), -(-len(ways) // MOST_STOPOVERS)):
        np.minimum(ways, ways[:, via, None] + ways[via], out=ways)
    return np.where(roads, scaled, ways.clip(max=ways.max(where=ways < np.inf, initial=1)))


def discouraged(detours: Floats, roads: Bools) -> Floats:
    """A missing road is longer than its detour and than any road. Far longer, it blinds a grid."""
    return np.where(roads, detours, np.maximum(detours + SURCHARGE, LEAST_COST))
