"""Choosing each city's candidates, and Held and Karp's node penalties.

A city's candidates are its nearest cities, and the nearest in each other direction, which let a
tour cross the gaps between clusters.

A penalty on each city's edges changes which spanning tree is cheapest, but not which tour. They are
raised where that tree has more than two edges and lowered where it has one, until it is much like a
tour. On large maps, chains are guided better by costs that include them than by lengths.
"""

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.search.graph import CandidateGraph, Distances

MAX_CITIES_PAIRED = 300  # up to here, and in any matrix, every pair of cities is considered
DIRECTIONS = 6
ROUNDING = 1e-12
CITY_STEP, CLUSTER_STEP, CLUSTER_SCALES = 0.3, 0.4, 10


def candidate_graph(cities: CityMap, count: int) -> CandidateGraph:
    """The graph that links each city to its `count` nearest, and to others all round it."""
    n, distances = len(cities), Distances.of(cities)
    if cities.coordinates is None or n <= MAX_CITIES_PAIRED:
        edges = _edges_from_all_pairs(distances, count)
    else:
        edges = _edges_from_places(cities, count)
    keys = np.unique(np.sort(edges[edges[:, 0] != edges[:, 1]]) @ (n, 1))
    edges = np.column_stack(np.divmod(keys, n))
    lengths = distances.lengths(edges)
    penalties = np.zeros(n)
    if n > MAX_CITIES_PAIRED and lengths.any():
        penalties = node_penalties(n, edges, lengths)

    origins, candidates = edges.ravel(), edges[:, ::-1].ravel().astype(np.uint32)
    costs = (lengths + penalties[edges].sum(axis=1)).repeat(2)
    order = np.lexsort((costs, origins))
    first = np.searchsorted(origins[order], np.arange(n + 1)).astype(np.uint32)
    min_saving = ROUNDING * (lengths.max().item() or 1.0)
    return CandidateGraph(distances, penalties, min_saving, first, candidates[order], costs[order])


def node_penalties(n: int, edges: Ints, lengths: Floats) -> Floats:
    """Subgradient ascent, in which clusters of every size move by steps that suit their gaps.

    One city at a time, a cluster would take thousands of steps to get the penalty that it needs.
    """
    from scipy.sparse import coo_array, csgraph

    def clusters(gap: float) -> Ints:
        close = edges[lengths < gap]
        return csgraph.connected_components(coo_array((np.ones(len(close)), close.T), (n, n)))[1]

    spacing = np.median(lengths[lengths > 0])
    gaps = np.geomspace(spacing, lengths.max(), CLUSTER_SCALES, endpoint=False)
    scales = [(gap, clusters(gap)) for gap in gaps]
    (a, b), penalties, momentum = edges.T, np.zeros(n), np.zeros(n)
    for step in np.geomspace(1, 0.01, min(90, 20 + 2_000_000 // n)):
        costs = lengths + penalties[a] + penalties[b]
        positive = costs - costs.min() + spacing  # to scipy, 0 is no edge
        tree = csgraph.minimum_spanning_tree(coo_array((positive, (a, b)), (n, n)))
        excess = np.bincount(np.concatenate(tree.nonzero()), minlength=n) - 2
        excess[edges[lengths.argmin()]] += 1  # a tour is a path between an edge's two ends
        push = CITY_STEP * spacing * excess
        for gap, cluster in scales:
            push += CLUSTER_STEP * gap * np.sign(np.bincount(cluster, excess))[cluster]
        momentum = (momentum + push) / 2
        penalties += step * momentum
    return penalties


def _edges_from_all_pairs(distances: Distances, count: int) -> Ints:
    """Edges to the nearest cities, and then again and again to the nearest that is not hidden.

    As in Gabriel's graph, a city hides those that lie beyond it. This needs only distances.
    """
    n = len(distances.places)
    everyone = np.arange(n)
    lengths = distances.lengths(np.indices((n, n)).reshape(2, -1).T).reshape(n, n)
    squares = (lengths / (lengths.max() or 1)) ** 2
    chosen = [np.argpartition(squares, min(count, n - 1), axis=1)[:, : count + 1]]
    in_view = np.where(squares > 0, squares, np.inf)
    for _ in range(DIRECTIONS):
        nearest = in_view.argmin(axis=1)
        reach = in_view[everyone, nearest]
        chosen.append(np.where(reach < np.inf, nearest, everyone)[:, None])
        onwards = squares[nearest]
        in_view[(onwards == 0) | (in_view > reach[:, None] + onwards)] = np.inf
    return _edges_to(np.hstack(chosen))


def _edges_from_places(cities: CityMap, count: int) -> Ints:
    """Edges to the nearest cities, and those of a Delaunay triangulation."""
    from scipy.spatial import Delaunay, KDTree

    def jittered(places: Floats, by: float) -> Floats:
        """A k-d tree fails on cities at one spot, and a triangulation also on cities in line."""
        return places + by * np.random.default_rng(0).standard_normal(places.shape)

    places = jittered(cities.cartesian, 1e-11)
    nearest = KDTree(places).query(places, range(2, count + 2))[1]
    corners = Delaunay(jittered(cities.points, 1e-5)).simplices
    sides = np.column_stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()])
    return np.vstack([sides, _edges_to(nearest)])


def _edges_to(others: Ints) -> Ints:
    """The edges from each city to all those in its row of `others`."""
    return np.column_stack([np.arange(len(others)).repeat(others.shape[1]), others.ravel()])
