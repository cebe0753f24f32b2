"""Held and Karp's node penalties and Helsgaun's alpha-nearness, which both come from 1-trees.

A 1-tree is a spanning tree of all cities but one, which is linked by two edges, so every tour is
one. A penalty on each city's edges changes which 1-tree is cheapest, but not which tour. Penalties
are raised where that tree has more than two edges and lowered where it has one, until it is much
like a tour. An edge's alpha is then what it would cost to force it into the tree.
"""

from typing import NamedTuple, Self

import numpy as np

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.networks.compiling import inline, kernel, unsigned

NO_CITY, NEVER = -1, 2**62
SPECIAL_CITY = 0  # the city that a 1-tree links by its two cheapest edges
CITY_STEP, GROUP_STEP = 0.15, 0.3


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


class OneTree:
    """The cheapest 1-tree that these edges make."""

    def __init__(self, n: int, edges: Ints, costs: Floats) -> None:
        self._groups, order = UnionFind.unlinked(n), fast_argsort(costs)
        kruskal(self._groups, edges[order], SPECIAL_CITY)
        self._costs = costs[order]
        self._special_cost = np.sort(costs[(edges == SPECIAL_CITY).any(axis=1)])[1]

    def alphas(self, edges: Ints, costs: Floats) -> Floats:
        """Each edge's cost, less that of the dearest edge of the tree that it could replace."""
        inner = (edges != SPECIAL_CITY).all(axis=1)
        replaced = np.full(len(edges), self._special_cost)
        replaced[inner] = self._costs[_joining_rows(self._groups, edges[inner])]
        return costs - replaced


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
