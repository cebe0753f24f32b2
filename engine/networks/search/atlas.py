"""A map in the form that kernels read: its distances, and each city's candidates."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EARTH_RADIUS, GEO_RADIUS
from neurotour.engine.maps.placement import on_globe
from neurotour.engine.networks.compiling import kernel, part, unsigned

Cities = NDArray[np.uint32]

EUC_2D, PLANE, MATRIX, CEIL_2D, ATT, GEO, GLOBE = range(7)
FORMULAS = {"EUC_2D": EUC_2D, "CEIL_2D": CEIL_2D, "ATT": ATT, "GEO": GEO, "great-circle": GLOBE}
WIDEST_ROUNDED = 2.0**52  # beyond it every float is whole


class Atlas(NamedTuple):
    formula: int
    places: Floats
    """A row per city: its coordinates, its unit vector on the globe, or its row of the matrix."""
    tolls: Floats
    """Added to each edge at a city. Every tour pays the same, but good edges stand out."""
    first: Cities
    """City i's candidates are those from first[i] up to first[i + 1], cheapest first."""
    candidates: Cities
    costs: Floats
    """Of the edge to each candidate, tolls included."""


class Ruler(NamedTuple):
    """The first two fields of an atlas, which measure rows of two cities."""

    formula: int
    places: Floats

    @classmethod
    def of(cls, cities: CityMap) -> Self:
        formula = FORMULAS.get(cities.metric.name, PLANE)
        if cities.coordinates is None:
            assert cities.matrix is not None
            # A missing road need only outweigh any tour of real ones.
            longest = cities.matrix.max(where=cities.matrix < cities.penalty, initial=0) or 1.0
            formula, places = MATRIX, cities.matrix.clip(max=len(cities) * longest)
        elif cities.metric.angles:
            places = on_globe(cities.metric.angles.to_radians(cities.coordinates))
        elif formula == PLANE or cities.placement.span > WIDEST_ROUNDED:
            formula, places = PLANE, cities.points  # whose squares cannot overflow
        else:
            places = cities.coordinates
        return cls(formula, np.array(places, dtype=np.float64, order="C"))

    def lengths(self, edges: Ints) -> Floats:
        lengths = np.empty(len(edges))
        _measure(self.formula, self.places, np.ascontiguousarray(edges), lengths)
        return lengths

    def costs(self, edges: Ints, tolls: Floats) -> Floats:
        return self.lengths(edges) + tolls[edges[:, 0]] + tolls[edges[:, 1]]


@part
def distance(formula: int, places: Floats, origin: int, destination: int) -> float:
    """The map's own metric, for one pair. A plain plane's is scaled to the unit square."""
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


@part
def length(atlas: Atlas, a: int, b: int) -> float:
    return distance(atlas.formula, atlas.places, a, b)


@part
def cost(atlas: Atlas, a: int, b: int) -> float:
    return length(atlas, a, b) + atlas.tolls[unsigned(a)] + atlas.tolls[unsigned(b)]


@kernel
def _measure(formula: int, places: Floats, edges: Ints, lengths: Floats) -> None:
    for row in range(len(edges)):
        lengths[row] = distance(formula, places, edges[row, 0], edges[row, 1])
