"""Held and Karp's tolls, and Helsgaun's alpha-nearness.

A 1-tree is a spanning tree with one more edge, so every tour is one. A toll on each city's edges
changes which 1-tree is cheapest, but not which tour. Tolls are raised where that tree has more
than two edges and lowered where it has one, until it is much like a tour. An edge's alpha is what
it would then cost to force it into the tree.
"""

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.search.forests import Forest, grown, last_needed, memberships

OUTSIDER = 0  # the city that a 1-tree links by its two cheapest edges
CITY_STEP, GROUP_STEP = 0.15, 0.3


def adjusted(tolls: Floats, edges: Ints, lengths: Floats, steps: Floats) -> Floats:
    """Whole groups of cities also move together, by steps as large as the gaps between them.

    One city at a time, a cluster would take thousands of steps to get the toll that it needs.
    """
    n, groups, order = len(tolls), Forest.unlinked(len(tolls)), ascending(lengths)
    spans = lengths[order][grown(groups, edges[order])]
    leaders, members = memberships(groups)
    gaps = lengths[order][groups.joined[leaders]]
    spacing = np.median(spans[spans > 0]) if spans.any() else 0.0
    (a, b), drift = np.ascontiguousarray(edges.T), np.zeros(n)
    for step in steps:
        tree = Forest.unlinked(n)
        grown(tree, edges.take(ascending(lengths + tolls[a] + tolls[b]), axis=0), OUTSIDER)
        excess = tree.degree - 2
        together = gaps * np.sign(np.bincount(leaders, excess[members], n))[leaders]
        push = CITY_STEP * spacing * excess + GROUP_STEP * np.bincount(members, together, n)
        drift = (drift + push) / 2
        tolls = tolls + step * drift
    return tolls


class OneTree:
    """The cheapest that these edges make."""

    def __init__(self, n: int, edges: Ints, costs: Floats) -> None:
        self._forest, order = Forest.unlinked(n), ascending(costs)
        grown(self._forest, edges[order], OUTSIDER)
        self._costs = costs[order]
        self._outer = np.sort(costs[(edges == OUTSIDER).any(axis=1)])[1]

    def alphas(self, edges: Ints, costs: Floats) -> Floats:
        """Each edge's cost, less that of the dearest edge of the tree that it could replace."""
        inner, replaced = (edges != OUTSIDER).all(axis=1), np.full(len(edges), self._outer)
        replaced[inner] = self._costs[last_needed(self._forest, edges[inner])]
        return costs - replaced


def ascending(costs: Floats) -> Ints:
    """Like a stable argsort, but several times as fast: a row's number replaces its last bits."""
    keys = (costs - costs.min(initial=0)).view(np.int64)
    mask = (1 << len(costs).bit_length()) - 1
    return np.sort(keys & ~mask | np.arange(len(costs))) & mask
