"""Synapses, which learn which edges good tours use.

Each city has a few, and each leads to another city. When the tour has settled, Hebb's rule
strengthens those that lie on it and lets the others fade. An edge of the tour that has no synapse
grows one in place of the weakest, so they are not confined to the candidates.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.networks.compiling import inline, kernel
from neurotour.engine.networks.search.graph import CandidateGraph, Cities, cost
from neurotour.engine.networks.search.tours import Tour, beside

SYNAPSES_A_CITY = 6
FORGOTTEN = 0.01  # of what one tour teaches; a synapse that has faded to this is gone


class Synapses(NamedTuple):
    """Two arrays with a row for each city. A weight of 0 is no synapse."""

    targets: Cities
    weights: NDArray[np.float32]


@kernel
def learn(synapses: Synapses, tour: Tour, rate: float) -> None:
    targets, weights = synapses
    for i in range(len(targets)):
        for each in range(SYNAPSES_A_CITY):
            faded = (1 - rate) * weights[i, each]
            weights[i, each] = faded if faded > FORGOTTEN * rate else 0.0
        for side in (-1, 1):
            j = beside(tour, i, side)
            each = _synapse_to(synapses, i, j)
            if each < 0:
                each = int(weights[i].argmin())
                targets[i, each], weights[i, each] = j, 0.0
            weights[i, each] += rate


@inline
def weight(synapses: Synapses, i: int, j: int) -> float:
    each = _synapse_to(synapses, i, j)
    return synapses.weights[i, each] if each >= 0 else 0.0


@inline
def _synapse_to(synapses: Synapses, i: int, j: int) -> int:
    for each in range(SYNAPSES_A_CITY):
        if synapses.targets[i, each] == j and synapses.weights[i, each] > 0:
            return each
    return -1


@kernel
def synapse_graph(synapses: Synapses, graph: CandidateGraph) -> CandidateGraph:
    """The graph in which each city's candidates are the targets of its synapses."""
    n, count = len(synapses.targets), 0
    first, targets = np.empty(n + 1, np.uint32), np.empty(n * SYNAPSES_A_CITY, np.uint32)
    costs = np.empty(n * SYNAPSES_A_CITY)
    for i in range(n):
        first[i] = count
        for each in range(SYNAPSES_A_CITY):
            if synapses.weights[i, each] > 0:
                j, link = synapses.targets[i, each], count
                link_cost = cost(graph, i, j)
                while link > first[i] and costs[link - 1] > link_cost:  # cheapest first
                    targets[link], costs[link] = targets[link - 1], costs[link - 1]
                    link -= 1
                targets[link], costs[link] = j, link_cost
                count += 1
    first[n] = count
    return CandidateGraph(graph.distances, graph.penalties, graph.min_saving, first, targets, costs)
