"""Which cities each may link to: Held and Karp's tolls, and Helsgaun's alpha-nearness.

A 1-tree is a spanning tree with one more edge, so every tour is one. A toll on each city's edges
changes which 1-tree is cheapest, but not which tour. Tolls are raised where that tree has more
than two edges and lowered where it has one, until it is much like a tour. An edge's alpha is what
it would then cost to force it into the tree, and a city's candidates are its edges of least alpha.
"""

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.search.atlas import Atlas, formula_and_places, measure
from neurotour.engine.networks.search.edges import likely_edges
from neurotour.engine.networks.search.forests import Forest, grown, last_needed, memberships

OUTSIDER = 0  # the city that a 1-tree links by its two cheapest edges
CITY_STEP, GROUP_STEP, LAST_STEP = 0.15, 0.3, 0.01
MUTUAL = 4  # a city is also the candidate of its best few


def make_atlas(cities: CityMap, count: int) -> Atlas:
    """With `count` candidates for each city, and those for which it is among the best."""
    n, edges, (formula, places) = len(cities), likely_edges(cities), formula_and_places(cities)
    lengths = np.empty(len(edges))
    measure(formula, places, edges, lengths)
    tolls = find_tolls(n, edges, lengths)
    costs = lengths + tolls[edges].sum(axis=1)
    nearness = np.tile(_alphas(n, edges, costs) + 1e-4 * lengths, 2)

    origins, ends, costs = edges.T.ravel(), edges.T[::-1].ravel(), np.tile(costs, 2)
    order, ranks = np.lexsort((nearness, origins)), np.empty(len(origins), np.intp)
    ranks[order] = np.arange(len(order)) - np.searchsorted(origins[order], origins[order])
    kept = np.flatnonzero((ranks < count) | (np.roll(ranks, len(edges)) < min(count, MUTUAL)))
    kept = kept[np.lexsort((costs[kept], origins[kept]))]
    first = np.searchsorted(origins[kept], np.arange(n + 1)).astype(np.uint32)
    return Atlas(formula, places, tolls, first, ends[kept].astype(np.uint32), costs[kept])


def find_tolls(n: int, edges: Ints, lengths: Floats) -> Floats:
    """Whole groups of cities also move together, by steps as large as the gaps between them.

    One city at a time, a cluster would take thousands of rounds to get the toll that it needs.
    """
    groups, order = Forest.unlinked(n), np.argsort(lengths, kind="stable")
    spans = lengths[order][grown(groups, edges[order])]
    leaders, members = memberships(groups)
    gaps = lengths[order][groups.joined[leaders]]
    spacing = np.median(spans[spans > 0]) if spans.any() else 0.0
    a, b = np.ascontiguousarray(edges.T)
    tolls, drift = np.zeros(n), np.zeros(n)
    for step in np.geomspace(1, LAST_STEP, min(200, max(50, 3_000_000 // n), 20 + n)):
        tree = Forest.unlinked(n)
        grown(tree, edges.take(_ascending(lengths + tolls[a] + tolls[b]), axis=0), OUTSIDER)
        excess = tree.degree - 2
        together = gaps * np.sign(np.bincount(leaders, excess[members], n))[leaders]
        push = CITY_STEP * spacing * excess + GROUP_STEP * np.bincount(members, together, n)
        drift = (drift + push) / 2
        tolls += step * drift
    return tolls


def _alphas(n: int, edges: Ints, costs: Floats) -> Floats:
    """Each edge's cost, less that of the dearest edge of the 1-tree that it could replace."""
    tree, order = Forest.unlinked(n), _ascending(costs)
    grown(tree, edges[order], OUTSIDER)
    outer = (edges == OUTSIDER).any(axis=1)
    replaced = np.full(len(edges), np.sort(costs[outer])[1])
    replaced[~outer] = costs[order][last_needed(tree, edges[~outer])]
    return np.maximum(costs - replaced, 0)


def _ascending(costs: Floats) -> Ints:
    """Like a stable argsort, but several times as fast: a row's number replaces its last bits."""
    keys = (costs - costs.min()).view(np.int64)
    mask = (1 << len(costs).bit_length()) - 1
    return np.sort(keys & ~mask | np.arange(len(costs))) & mask
