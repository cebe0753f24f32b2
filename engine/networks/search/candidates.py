"""Choosing each city's candidates, by Held and Karp's node penalties and Helsgaun's alpha-nearness.

A 1-tree is a spanning tree of all cities but one, which is linked by two edges, so every tour is
one. A penalty on each city's edges changes which 1-tree is cheapest, but not which tour. Penalties
are raised where that tree has more than two edges and lowered where it has one, until it is much
like a tour. An edge's alpha is then what it would cost to force it into the tree, and a city's
candidates are the others with the least alpha.

The node penalties are computed on a few edges for each city. They change which edges look good,
so they are computed in rounds, and after each the edges that have come to look good are added.
"""

from typing import NamedTuple, Self

import numpy as np

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.compiling import inline, kernel, unsigned
from neurotour.engine.networks.search.graph import CandidateGraph, Distances
from neurotour.engine.networks.search.tours import starting_tour

MAX_CITIES_PAIRED = 300  # up to here, and in any matrix, every pair of cities is considered
NEAREST = 8  # neighbours that a larger map begins with
WIDENED, ADDED = 0.3, 0.6  # long edges examined, and new edges added, per city in each round
ROUNDS, LAST_STEP = 3, 0.01
MUTUAL = 4  # a city is also the candidate of its best few
NO_CITY, NEVER = -1, 2**62
SPECIAL_CITY = 0  # the city that a 1-tree links by its two cheapest edges
CITY_STEP, GROUP_STEP = 0.15, 0.3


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
    nearness = alphas(edges, edges, penalties, distances).clip(min=0)
    order = fast_argsort(nearness + 1e-4 * distances.lengths(edges))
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

    n, places = len(cities), jittered(cities.cartesian, 1e-11)
    nearest = KDTree(places).query(places, range(2, NEAREST + 2))[1]
    corners = Delaunay(jittered(cities.points, 1e-5)).simplices
    sides = np.column_stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()])
    return nearest, np.vstack([sides, _edges_to(np.arange(n), nearest)])


def _more_edges(edges: Ints, nearest: Ints, penalties: Floats, distances: Distances) -> Ints:
    """New edges that end near the good long ones, since a tour may enter a cluster anywhere."""
    n = len(penalties)

    def best(pairs: Ints, share: float) -> Ints:
        return pairs[fast_argsort(alphas(pairs, edges, penalties, distances))[: round(share * n)]]

    reach = distances.lengths(_edges_to(np.arange(n), nearest[:, -1:]))
    row, end = np.nonzero(distances.lengths(edges)[:, None] > reach[edges])
    far, near = best(np.column_stack([edges[row, 1 - end], edges[row, end]]), WIDENED).T
    new = _distinct(n, _edges_to(far, nearest[near]))
    return best(new[~np.isin(new @ (n, 1), edges @ (n, 1), assume_unique=True)], ADDED)


def _edges_to(cities: Ints, others: Ints) -> Ints:
    """The edges from each city to all those in its row of `others`."""
    return np.column_stack([cities.repeat(others.shape[1]), others.ravel()])


def subgradient_ascent(penalties: Floats, edges: Ints, lengths: Floats, steps: Floats) -> Floats:
    """The penalties after steps of these sizes, each towards a 1-tree with two edges at each city.

    Whole clusters also move together, by steps as large as the gaps between them. One city at a
    time, a cluster would take thousands of steps to get the penalty that it needs.
    """
    n, groups, order = len(penalties), UnionFind.unlinked(len(penalties)), fast_argsort(lengths)
    spans = lengths[order][kruskal(groups, edges[order], NO_CITY)]
    roots, members = _memberships(groups)
    gaps = lengths[order][groups.joined[roots]]
    spacing = np.median(spans[spans > 0]) if spans.any() else 0.0
    (a, b), momentum = np.ascontiguousarray(edges.T), np.zeros(n)
    for step in steps:
        tree = UnionFind.unlinked(n)
        costs = lengths + penalties[a] + penalties[b]
        kruskal(tree, edges.take(fast_argsort(costs), axis=0), SPECIAL_CITY)
        excess = tree.degree - 2
        together = gaps * np.sign(np.bincount(roots, excess[members], n))[roots]
        push = CITY_STEP * spacing * excess + GROUP_STEP * np.bincount(members, together, n)
        momentum = (momentum + push) / 2
        penalties = penalties + step * momentum
    return penalties


def alphas(pairs: Ints, edges: Ints, penalties: Floats, distances: Distances) -> Floats:
    """Each pair's cost, less that of the dearest edge that it could replace in the best 1-tree."""
    costs = distances.costs(edges, penalties)
    tree, order = UnionFind.unlinked(len(penalties)), fast_argsort(costs)
    kruskal(tree, edges[order], SPECIAL_CITY)
    replaced = np.full(len(pairs), np.sort(costs[(edges == SPECIAL_CITY).any(axis=1)])[1])
    inner = (pairs != SPECIAL_CITY).all(axis=1)
    replaced[inner] = costs[order[_joining_rows(tree, pairs[inner])]]
    return distances.costs(pairs, penalties) - replaced


def fast_argsort(costs: Floats) -> Ints:
    """Like a stable argsort, but several times as fast: each index replaces a cost's last bits."""
    keys = (costs - costs.min(initial=0)).view(np.int64)
    mask = (1 << len(costs).bit_length()) - 1
    return np.sort(keys & ~mask | np.arange(len(costs))) & mask


class UnionFind(NamedTuple):
    """Groups of linked cities. When two join, the smaller's root gets the other's as parent."""

    degree: Ints
    parent: Ints
    size: Ints
    joined: Ints
    """The row of the edge by which each city's group joined its parent's."""

    @classmethod
    def unlinked(cls, n: int) -> Self:
        return cls(np.zeros(n, np.intp), np.arange(n), np.ones(n, np.intp), np.full(n, NEVER))


@kernel
def kruskal(groups: UnionFind, edges: Ints, special: int) -> Bools:
    """Take each of the sorted edges unless it closes a cycle, and return which were taken.

    The `special` city joins no group and takes its first two edges, which makes a tree a 1-tree.
    """
    (degree, parent, size, joined), taken = groups, np.empty(len(edges), np.bool_)
    for row in range(len(edges)):
        a, b = edges[row, 0], edges[row, 1]
        if a == special or b == special:
            taken[row] = degree[special] < 2
        else:
            large, small = _root(parent, a), _root(parent, b)
            taken[row] = large != small
            if taken[row]:
                if size[large] < size[small]:
                    large, small = small, large
                parent[small], joined[small] = large, row
                size[large] += size[small]
        degree[a] += taken[row]
        degree[b] += taken[row]
    return taken


@inline
def _root(parent: Ints, city: int) -> int:
    while parent[unsigned(city)] != city:
        city = parent[unsigned(city)]
    return city


def _joining_rows(groups: UnionFind, edges: Ints) -> Ints:
    """For each edge, the row of the edge that first put its two cities in one group."""
    rows, (a, b) = np.full(len(edges), NEVER), edges.T
    waiting = np.arange(len(edges))
    while len(waiting):
        a, b = np.where(groups.joined[a] < groups.joined[b], [a, b], [b, a])
        rows[waiting] = groups.joined[a]
        apart = (groups.parent[a] != b) & (groups.joined[a] < NEVER)
        waiting, a, b = waiting[apart], groups.parent[a[apart]], b[apart]
    return rows


def _memberships(groups: UnionFind) -> tuple[Ints, Ints]:
    """Pairs of a group's root and a member, for every group as it was when it joined another."""
    roots = members = np.arange(len(groups.parent))
    pairs = []
    while (joins := groups.joined[roots] < NEVER).any():
        roots, members = roots[joins], members[joins]
        pairs.append((roots, members))
        roots = groups.parent[roots]
    roots, members = np.hstack(pairs)
    return roots, members
