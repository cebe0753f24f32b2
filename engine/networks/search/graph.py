"""A map in the form that compiled code reads: its distances, and its candidate graph."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EARTH_RADIUS, GEO_RADIUS
from neurotour.engine.networks.compiling import inline, kernel, unsigned

Cities = NDArray[np.uint32]

EUC_2D, PLANE, MATRIX, CEIL_2D, ATT, GEO, GLOBE = range(7)
FORMULAS = {"EUC_2D": EUC_2D, "CEIL_2D": CEIL_2D, "ATT": ATT, "GEO": GEO, "great-circle": GLOBE}
MAX_ROUNDED_SPAN = 2.0**52  # beyond it every float is whole


class Distances(NamedTuple):
    """What compiled code needs to compute the distance between any two cities."""

    formula: int
    places: Floats
    """A row per city: its coordinates, its unit vector on the globe, or its row of the matrix."""

    @classmethod
    def of(cls, cities: CityMap) -> Self:
        formula = FORMULAS.get(cities.metric.name, PLANE)
        if cities.coordinates is None:
            assert cities.matrix is not None
            # A missing road need only outweigh any tour of real ones.
            longest = cities.matrix.max(where=cities.matrix < cities.penalty, initial=0) or 1.0
            formula, places = MATRIX, cities.matrix.clip(max=len(cities) * longest)
        elif cities.metric.angles:
            places = cities.cartesian
        elif formula == PLANE or cities.placement.span > MAX_ROUNDED_SPAN:
            formula, places = PLANE, cities.points  # whose squares cannot overflow
        else:
            places = cities.coordinates
        return cls(formula, np.array(places, dtype=np.float64, order="C"))

    def lengths(self, edges: Ints) -> Floats:
        """The length of each edge, which is a row of two cities."""
        return _lengths(self, np.ascontiguousarray(edges))


class CandidateGraph(NamedTuple):
    """For each city, the few others that a move may link it to. `candidates.py` chooses them."""

    distances: Distances
    penalties: Floats
    """An edge costs its length plus the penalties of its ends, which adds the same to any tour."""
    min_saving: float
    """A move that saves less may only seem to, by rounding."""
    first: Cities
    """City i's links have the indices from first[i] up to first[i + 1], cheapest first."""
    candidates: Cities
    costs: Floats
    """With `candidates`, each link's cost and the city that it leads to."""


@inline
def length(distances: Distances, origin: int, destination: int) -> float:
    """The distance in the map's own metric. A plain plane's is scaled to the unit square."""
    formula, places = distances
    a, b = unsigned(origin), unsigned(destination)
    if formula == MATRIX:
        return places[a, b]
    square = (places[a, 0] - places[b, 0]) ** 2 + (places[a, 1] - places[b, 1]) ** 2
    if formula == EUC_2D:
        return np.floor(math.sqrt(square) + 0.5)
    if formula == PLANE:
        return math.sqrt(square)
    if formula == CEIL_2D:
        return np.ceil(math.sqrt(square))
    if formula == ATT:
        return np.ceil(math.sqrt(square / 10))
    chord = math.sqrt(square + (places[a, 2] - places[b, 2]) ** 2)
    arc = 2 * math.asin(min(1.0, chord / 2))
    return np.floor(GEO_RADIUS * arc + 1) if formula == GEO else EARTH_RADIUS * arc


@inline
def cost(graph: CandidateGraph, a: int, b: int) -> float:
    penalties = graph.penalties
    return length(graph.distances, a, b) + penalties[unsigned(a)] + penalties[unsigned(b)]


@kernel
def tour_length(distances: Distances, cities: Cities) -> float:
    total = length(distances, cities[-1], cities[0])
    for stop in range(1, len(cities)):
        total += length(distances, cities[stop - 1], cities[stop])
    return total


@kernel
def _lengths(distances: Distances, edges: Ints) -> Floats:
    lengths = np.empty(len(edges))
    for row in range(len(edges)):
        lengths[row] = length(distances, edges[row, 0], edges[row, 1])
    return lengths
