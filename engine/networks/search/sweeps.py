"""The two kinds of turn that a city can have: a warm one, and one in which the tour settles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.networks.compiling import inline, kernel, signed
from neurotour.engine.networks.search.graph import CandidateGraph, length
from neurotour.engine.networks.search.moves import Beam, apply_chain, find_chain
from neurotour.engine.networks.search.synapses import Synapses, weight
from neurotour.engine.networks.search.tours import Tour, beside, linked, reverse, stop_of, wrapped

Words = NDArray[np.uint64]
DONE = -1  # stands for the next turn of a sweep that has ended
MAX_REVERSAL = 2000  # cities; on a huge map, longer ones would take most of a hot wave's time


class Workspace(NamedTuple):
    """What a warm sweep works with. The last four are one seed's part of a `SearchState`."""

    graph: CandidateGraph
    looks: int
    sweep: int
    """The number of this sweep in the run."""
    tour: Tour
    zeta: Floats
    rng_state: Words
    moves: Words


@inline
def trial_move(work: Workspace, i: int, look: int) -> tuple[int, int, float]:
    """City i's next 2-opt move: the candidate j, the side on which both are cut, and the gain.

    A city goes through its moves in order. The gain is the length saved over that of the edge cut
    at i, and is minus infinity for a move that cannot be made.
    """
    graph, tour = work.graph, work.tour
    count = i + work.sweep * work.looks + look
    first, side = signed(graph.first[i]), 1 if count % 2 else -1
    j = signed(graph.candidates[first + count // 2 % (graph.first[i + 1] - first)])
    apart = abs(stop_of(tour, i) - stop_of(tour, j))
    if linked(tour, i, j) or min(apart, len(tour.cities) - apart) > MAX_REVERSAL:
        return j, side, -np.inf
    a, b, distances = beside(tour, i, side), beside(tour, j, side), graph.distances
    cut = length(distances, i, a)
    saving = cut + length(distances, j, b) - length(distances, i, j) - length(distances, a, b)
    return j, side, saving / max(cut, graph.min_saving)


@inline
def make_move(work: Workspace, i: int, j: int, side: int) -> None:
    """Link i to j, and their neighbours on this side to each other."""
    first, last = (i, j) if side > 0 else (j, i)
    tour, n = work.tour, len(work.tour.cities)
    start = stop_of(tour, first) + (side > 0)
    reverse(tour, start, wrapped(stop_of(tour, last) - stop_of(tour, first), n))
    work.moves[i] |= np.uint64(1)


@kernel
def settle(
    graph: CandidateGraph,
    tour: Tour,
    beam: Beam,
    synapses: Synapses,
    certain: float,
    excited: Bools,
    order: Ints,
    turn: int,
) -> int:
    """Let each excited city in turn look for a chain that shortens the tour.

    A chain excites the cities that it touches, and a city that finds none falls quiet. No chain
    begins at an edge whose synapse is `certain`. Returns the turn at which to go on if the steps
    ran out, and DONE once every city is quiet.
    """
    quiet = 0
    while quiet < len(order):
        if beam.steps[0] > beam.max_steps:
            return turn
        i, turn, quiet = order[turn], wrapped(turn + 1, len(order)), quiet + 1
        if not excited[i]:
            continue
        excited[i] = False
        for side in (1, -1):
            if weight(synapses, i, beside(tour, i, side)) >= certain:
                continue
            if find_chain(graph, tour, beam, i, side) > 0:
                apply_chain(tour, beam, i, side, excited)
                quiet = 0
                break
    return DONE
