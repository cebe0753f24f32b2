"""The edges that a short tour might use: a few for each city, and some between its clusters."""

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.placement import on_globe
from neurotour.engine.networks.search.forests import Forest, grown
from neurotour.engine.networks.search.start import starting_tour

MOST_CITIES_COMPARED = 300  # each with every other
TREES, NEAREST = 7, 8


def likely_edges(cities: CityMap) -> Ints:
    """Rows of two cities. They include one tour, and are shuffled so that ties fall evenly."""
    n, rng, tour = len(cities), np.random.default_rng(0), starting_tour(cities)
    few = cities.coordinates is None or n <= MOST_CITIES_COMPARED
    found = _shortest_trees(cities, rng) if few else _neighbours(cities, rng)
    a, b = np.vstack([*found, np.column_stack([tour, np.roll(tour, 1)])]).T
    keys = np.unique((np.minimum(a, b) * n + np.maximum(a, b))[a != b])
    return np.column_stack(np.divmod(rng.permutation(keys), n))


def _shortest_trees(cities: CityMap, rng: np.random.Generator) -> list[Ints]:
    """The shortest spanning tree, then the shortest of the edges that are left, and so on."""
    edges = np.column_stack(np.triu_indices(len(cities), 1))
    edges = edges[rng.permutation(len(edges))]
    edges, trees = edges[np.argsort(cities.between(*edges.T), kind="stable")], []
    for _ in range(TREES):
        taken = grown(Forest.unlinked(len(cities)), edges)
        trees.append(edges[taken])
        edges = edges[~taken]
    return trees


def _neighbours(cities: CityMap, rng: np.random.Generator) -> list[Ints]:
    """Each city's nearest, and the sides of Delaunay's triangles."""
    from scipy.spatial import Delaunay, KDTree

    def jittered(places: Floats, by: float) -> Floats:
        """Neither method copes with cities at one spot, nor triangles with cities in line."""
        return places + by * rng.random(places.shape)

    assert cities.coordinates is not None
    angles = cities.metric.angles
    places = on_globe(angles.to_radians(cities.coordinates)) if angles else cities.points
    places = jittered(places, 1e-11)
    nearest = KDTree(places).query(places, range(2, NEAREST + 2))[1]
    corners = Delaunay(jittered(cities.points, 1e-5)).simplices
    return [
        np.column_stack([np.arange(len(cities)).repeat(NEAREST), nearest.ravel()]),
        np.column_stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()]),
    ]
