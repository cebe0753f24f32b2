"""Kruskal's algorithm, which gives shortest spanning trees and the groups that they join."""

from typing import NamedTuple, Self

import numpy as np

from neurotour.engine.arrays import Bools, Ints
from neurotour.engine.networks.compiling import kernel, part, unsigned

NEVER = 2**62
NO_CITY = -1


class Forest(NamedTuple):
    """Groups of linked cities. When two join, the smaller's leader gets a parent."""

    degree: Ints
    parent: Ints
    size: Ints
    joined: Ints
    """The row of the edge by which each city's group joined its parent's."""

    @classmethod
    def unlinked(cls, n: int) -> Self:
        return cls(np.zeros(n, np.intp), np.arange(n), np.ones(n, np.intp), np.full(n, NEVER))


@kernel
def grow(forest: Forest, edges: Ints, outsider: int, taken: Bools) -> None:
    """Take each edge in turn, unless it closes a loop.

    The `outsider` joins no group and takes its first two edges, which makes a tree a 1-tree.
    """
    degree, parent, size, joined = forest
    for row in range(len(edges)):
        a, b = edges[row, 0], edges[row, 1]
        if a == outsider or b == outsider:
            taken[row] = degree[outsider] < 2
        else:
            large, small = _leader(parent, a), _leader(parent, b)
            taken[row] = large != small
            if taken[row]:
                if size[large] < size[small]:
                    large, small = small, large
                parent[small], joined[small] = large, row
                size[large] += size[small]
        degree[a] += taken[row]
        degree[b] += taken[row]


@part
def _leader(parent: Ints, city: int) -> int:
    while parent[unsigned(city)] != city:
        city = parent[unsigned(city)]
    return city


def grown(forest: Forest, edges: Ints, outsider: int = NO_CITY) -> Bools:
    taken = np.empty(len(edges), np.bool_)
    grow(forest, edges, outsider, taken)
    return taken


def last_needed(forest: Forest, edges: Ints) -> Ints:
    """For each edge, the row of the edge that first put its two cities in one group."""
    rows, (a, b) = np.full(len(edges), NEVER), edges.T
    waiting = np.arange(len(edges))
    while len(waiting):
        a, b = np.where(forest.joined[a] < forest.joined[b], [a, b], [b, a])
        rows[waiting] = forest.joined[a]
        apart = (forest.parent[a] != b) & (forest.joined[a] < NEVER)
        waiting, a, b = waiting[apart], forest.parent[a[apart]], b[apart]
    return rows


def memberships(forest: Forest) -> tuple[Ints, Ints]:
    """Pairs of a group's leader and a member, for every group as it was when it joined another."""
    leaders = members = np.arange(len(forest.parent))
    pairs = []
    while (joins := forest.joined[leaders] < NEVER).any():
        leaders, members = leaders[joins], members[joins]
        pairs.append((leaders, members))
        leaders = forest.parent[leaders]
    leaders, members = np.hstack(pairs)
    return leaders, members
