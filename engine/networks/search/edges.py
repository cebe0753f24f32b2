"""The edges of a large map that a short tour might use, without a look at every pair."""

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.placement import on_globe
from neurotour.engine.networks.search.atlas import Ruler
from neurotour.engine.networks.search.tolls import OneTree, ascending

NEAREST = 8
WIDENED, ADDED = 0.3, 0.6  # edges in each round, for each city


def distinct(n: int, *edges: Ints) -> Ints:
    """Each edge once, shuffled so that ties fall evenly."""
    a, b = np.vstack(edges).T
    keys = np.sort((np.minimum(a, b) * n + np.maximum(a, b))[a != b])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.column_stack(np.divmod(np.random.default_rng(0).permutation(keys), n))


def nearest_and_triangles(cities: CityMap) -> tuple[Ints, Ints]:
    """A row of each city's nearest others; and the edges to them, with Delaunay's."""
    from scipy.spatial import Delaunay, KDTree

    def jittered(places: Floats, by: float) -> Floats:
        """Neither method copes with cities at one spot, nor triangles with cities in line."""
        return places + by * np.random.default_rng(0).standard_normal(places.shape)

    assert cities.coordinates is not None
    n, angles = len(cities), cities.metric.angles
    places = on_globe(angles.to_radians(cities.coordinates)) if angles else cities.points
    places = jittered(places, 1e-11)
    nearest = KDTree(places).query(places, range(2, NEAREST + 2))[1]
    corners = Delaunay(jittered(cities.points, 1e-5)).simplices
    sides = np.column_stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()])
    return nearest, np.vstack([sides, _fans(np.arange(n), nearest)])


def suggested(edges: Ints, nearest: Ints, tolls: Floats, ruler: Ruler) -> Ints:
    """A tour may enter a cluster anywhere, so a good long edge suggests those that end near it."""
    n, tree = len(tolls), OneTree(len(tolls), edges, ruler.costs(edges, tolls))

    def best(pairs: Ints, share: float) -> Ints:
        return pairs[ascending(tree.alphas(pairs, ruler.costs(pairs, tolls)))[: round(share * n)]]

    reach = ruler.lengths(_fans(np.arange(n), nearest[:, -1:]))
    row, end = np.nonzero(ruler.lengths(edges)[:, None] > reach[edges])
    far, near = best(np.column_stack([edges[row, 1 - end], edges[row, end]]), WIDENED).T
    new = distinct(n, _fans(far, nearest[near]))
    return best(new[~np.isin(new @ (n, 1), edges @ (n, 1), assume_unique=True)], ADDED)


def _fans(cities: Ints, others: Ints) -> Ints:
    return np.column_stack([cities.repeat(others.shape[1]), others.ravel()])
