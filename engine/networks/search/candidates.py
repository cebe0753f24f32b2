"""Choosing each city's candidates: the others with the least alpha-nearness (see `one_tree.py`).

The node penalties are computed on a few edges for each city. They change which edges look good,
so they are computed in rounds, and after each the edges that have come to look good are added.
"""

import numpy as np

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.placement import on_globe
from neurotour.engine.networks.search.graph import CandidateGraph, Distances
from neurotour.engine.networks.search.one_tree import OneTree, fast_argsort, subgradient_ascent
from neurotour.engine.networks.search.tours import starting_tour

MAX_CITIES_PAIRED = 300  # up to here, and in any matrix, every pair of cities is considered
NEAREST = 8  # neighbours that a larger map begins with
WIDENED, ADDED = 0.3, 0.6  # long edges examined, and new edges added, per city in each round
ROUNDS, LAST_STEP = 3, 0.01
MUTUAL = 4  # a city is also the candidate of its best few


def candidate_graph(cities: CityMap, count: int) -> CandidateGraph:
    """The graph with `count` candidates for each city, and those for which it is among the best."""
    n, distances, tour = len(cities), Distances.of(cities), starting_tour(cities)
    paired, penalties = cities.coordinates is None or n <= MAX_CITIES_PAIRED, np.zeros(n)
    if paired:
        pairs = _distinct(n, np.column_stack(np.triu_indices(n, 1)))
        edges = pairs[_chosen(pairs, penalties, distances, count).any(axis=1)]
    else:
        nearest, edges = _sparse_edges(cities)
    edges = _distinct(n, edges, np.column_stack([tour, np.roll(tour, 1)]))  # so all are connected

    steps = np.geomspace(1, LAST_STEP, min(20 + n, 200, max(50, 3_000_000 // n)))
    for some in np.array_split(steps, ROUNDS):
        penalties = subgradient_ascent(penalties, edges, distances.lengths(edges), some)
        if paired:
            good = _chosen(pairs, penalties, distances, count).any(axis=1)
            edges = _distinct(n, edges, pairs[good])
        else:
            edges = np.vstack([edges, _more_edges(edges, nearest, penalties, distances)])

    row, end = np.nonzero(_chosen(edges, penalties, distances, count))
    origins, candidates = edges[row, end], edges[row, 1 - end].astype(np.uint32)
    costs = distances.costs(edges[row], penalties)
    order = np.lexsort((costs, origins))
    first = np.searchsorted(origins[order], np.arange(n + 1)).astype(np.uint32)
    return CandidateGraph(distances, penalties, first, candidates[order], costs[order])


def _chosen(edges: Ints, penalties: Floats, distances: Distances, count: int) -> Bools:
    """For both ends of each edge, whether that city takes the other as a candidate."""
    costs = distances.costs(edges, penalties)
    alphas = OneTree(len(penalties), edges, costs).alphas(edges, costs).clip(min=0)
    order = fast_argsort(alphas + 1e-4 * distances.lengths(edges))
    ends = edges[order].ravel()
    counts, indices, ranks = np.bincount(ends), np.empty_like(ends), np.empty_like(edges)
    firsts = (counts.cumsum() - counts).repeat(counts)
    indices[fast_argsort(ends.astype(np.float64))] = np.arange(len(ends)) - firsts
    ranks[order] = indices.reshape(-1, 2)
    return (ranks < count) | (ranks[:, ::-1] < min(count, MUTUAL))


def _distinct(n: int, *edges: Ints) -> Ints:
    """Each edge once, shuffled so that ties fall evenly."""
    a, b = np.vstack(edges).T
    keys = np.sort((np.minimum(a, b) * n + np.maximum(a, b))[a != b])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.column_stack(np.divmod(np.random.default_rng(0).permutation(keys), n))


def _sparse_edges(cities: CityMap) -> tuple[Ints, Ints]:
    """Each city's nearest neighbours; and the edges to them and of a Delaunay triangulation."""
    from scipy.spatial import Delaunay, KDTree

    def jittered(places: Floats, by: float) -> Floats:
        """A k-d tree fails on cities at one spot, and a triangulation also on cities in line."""
        return places + by * np.random.default_rng(0).standard_normal(places.shape)

    assert cities.coordinates is not None
    n, angles = len(cities), cities.metric.angles
    places = on_globe(angles.to_radians(cities.coordinates)) if angles else cities.points
    places = jittered(places, 1e-11)
    nearest = KDTree(places).query(places, range(2, NEAREST + 2))[1]
    corners = Delaunay(jittered(cities.points, 1e-5)).simplices
    sides = np.column_stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()])
    return nearest, np.vstack([sides, _edges_to(np.arange(n), nearest)])


def _more_edges(edges: Ints, nearest: Ints, penalties: Floats, distances: Distances) -> Ints:
    """New edges that end near the good long ones, since a tour may enter a cluster anywhere."""
    n, tree = len(penalties), OneTree(len(penalties), edges, distances.costs(edges, penalties))

    def best(pairs: Ints, share: float) -> Ints:
        alphas = tree.alphas(pairs, distances.costs(pairs, penalties))
        return pairs[fast_argsort(alphas)[: round(share * n)]]

    reach = distances.lengths(_edges_to(np.arange(n), nearest[:, -1:]))
    row, end = np.nonzero(distances.lengths(edges)[:, None] > reach[edges])
    far, near = best(np.column_stack([edges[row, 1 - end], edges[row, end]]), WIDENED).T
    new = _distinct(n, _edges_to(far, nearest[near]))
    return best(new[~np.isin(new @ (n, 1), edges @ (n, 1), assume_unique=True)], ADDED)


def _edges_to(cities: Ints, others: Ints) -> Ints:
    """The edges from each city to all those in its row of `others`."""
    return np.column_stack([cities.repeat(others.shape[1]), others.ravel()])
