"""Lin-Kernighan chains of exchanges, found by beam search before the tour is changed.

Cutting the edge from city i to its neighbour z leaves a path, with a loose end i and a fixed end
z. An exchange links the loose end to a candidate j and cuts an edge of j, which frees a new loose
end. Linking the loose end to z closes the chain, and after one exchange that is a 2-opt move.

    i a b j c d z    link i-j, cut b-j:    b a i j c d z      the first three are reversed
    i a b j c d z    link i-j, cut j-c:    (i a b j) c d z    the first four form a subtour

After a subtour has formed, the next exchange must link into it and cut it open, which carries a
segment of cities elsewhere. A city's rank is its index along the path, with any subtour first.
Exchanges only reverse ranges of ranks, so a chain is kept as a list of reversals.

The search lengthens its best few chains by one exchange at a time, and stops at the first that
closes with a saving. Chains with a subtour gain more easily, so they compete only with each other.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Bools, Ints
from neurotour.engine.networks.compiling import inline, signed, unsigned
from neurotour.engine.networks.search.graph import CandidateGraph, Cities, cost
from neurotour.engine.networks.search.tours import (
    Tour,
    beside,
    city_at,
    linked,
    rearrange,
    stop_of,
    wrapped,
)

Reversals = NDArray[np.int32]
CAUTION = 0.5  # the share of the cost of closing that counts against a chain's score
# A step of work lengthens one short chain, reads this many reversals, or moves this many cities.
REVERSALS_A_STEP, CITIES_A_STEP = 32, 150
CHAIN = np.dtype(
    [
        ("gain", "f8"),  # the cost of the edges cut so far, less that of those linked
        ("score", "f8"),  # by which chains compete
        # Its last exchange:
        ("rank", "i4"),  # the candidate's
        ("loose", "i4"),
        ("loose_rank", "i4"),
        # The chain before that exchange:
        ("parent", "i4"),  # its slot
        ("reversals", "i4"),
        ("subtour_size", "i4"),
    ],
    align=True,
)
RECORD = np.dtype([("gain", "f8"), ("search", "i8")])


class Beam(NamedTuple):
    """The arrays in which chains are worked out."""

    width: int
    depth: int
    max_steps: int
    chains: NDArray[Any]
    """Four lists of `width` slots, best first: without and with a subtour, for two levels."""
    counts: Ints
    reversals: Reversals
    """For each slot, a row for each reversal of its chain: the lowest rank and the highest."""
    records: NDArray[Any]
    """The best gain with which a search has freed each city, without and with a subtour."""
    found: Reversals
    """The reversals of the chain that was found, after a first row that holds their number."""
    buffer: Cities
    steps: Ints
    """One number, which counts the work done. It also tells one search from the next."""


def new_beam(n: int, width: int, depth: int, max_steps: int) -> Beam:
    rows = 2 * depth + 2
    chains, counts = np.zeros(4 * width, CHAIN), np.zeros(4, np.intp)
    reversals, found = np.empty((4 * width, rows, 2), np.int32), np.empty((rows, 2), np.int32)
    records, buffer, steps = np.zeros((n, 2), RECORD), np.empty(n, np.uint32), np.ones(1, np.intp)
    return Beam(width, depth, max_steps, chains, counts, reversals, records, found, buffer, steps)


@inline
def find_chain(graph: CandidateGraph, tour: Tour, beam: Beam, i: int, side: int) -> float:
    """Search for a chain that cuts i's edge on this `side`, and return the length that it saves.

    The chain is left in `beam.found`. If there is none, the saving is 0.
    """
    fixed, search, root = beside(tour, i, side), beam.steps[0], beam.chains[0]
    root["gain"], root["loose"] = cost(graph, i, fixed), i
    root["reversals"] = root["subtour_size"] = 0
    beam.counts[0], beam.counts[1] = 1, 0
    for level in range(beam.depth):
        these = 2 * (level % 2)
        longer = 2 - these
        beam.counts[longer] = beam.counts[longer + 1] = 0
        for each in range(these, these + 2):
            for slot in range(each * beam.width, each * beam.width + beam.counts[each]):
                if level > 0:
                    chain = beam.chains[unsigned(slot)]
                    _make_exchange(beam, chain, beam.reversals[unsigned(slot)], 0)
                saving = _lengthen(graph, tour, beam, slot, longer, search, i, side)
                if saving > 0:
                    return saving
        if beam.counts[longer] + beam.counts[longer + 1] == 0:
            break
    return 0.0


@inline
def _lengthen(
    graph: CandidateGraph,
    tour: Tour,
    beam: Beam,
    slot: int,
    longer: int,
    search: int,
    i: int,
    side: int,
) -> float:
    """Offer each next exchange of one chain to the `longer` lists, unless one closes and saves."""
    n, origin, fixed = len(tour.cities), stop_of(tour, i), beside(tour, i, side)
    chain = beam.chains[unsigned(slot)]
    loose, subtour_size = signed(chain["loose"]), signed(chain["subtour_size"])
    beam.steps[0] += 1 + chain["reversals"] // REVERSALS_A_STEP
    for link in range(graph.first[unsigned(loose)], graph.first[unsigned(loose + 1)]):
        after_link = chain["gain"] - graph.costs[link]
        if after_link <= 0:  # the gain criterion; the later links cost still more
            break
        city = signed(graph.candidates[link])
        if city == fixed or linked(tour, loose, city):
            continue
        first_rank = wrapped((origin - stop_of(tour, city)) * side, n)
        reversals = beam.reversals[unsigned(slot)]
        rank, before, after = _current_ranks(reversals, chain["reversals"], first_rank)
        for way in range(2):
            other = after if way else before
            if not _can_cut(rank, other, subtour_size, n):
                continue
            split = int(subtour_size == 0 and other > rank)
            freed = beside(tour, city, -side if way else side)
            gain, record = (
                after_link + cost(graph, city, freed),
                beam.records[unsigned(freed), unsigned(split)],
            )
            if record["search"] == search and record["gain"] >= gain:
                continue
            closing = cost(graph, freed, fixed)
            saves = not split and gain - closing > graph.min_saving
            score = np.inf if saves else gain - CAUTION * closing
            index = _make_room(beam, longer + split, score)
            if index < 0:
                continue
            record["search"], record["gain"] = search, gain
            new = beam.chains[unsigned(index)]
            new["gain"], new["score"], new["parent"] = gain, score, slot
            new["rank"], new["loose"], new["loose_rank"] = rank, freed, other
            new["reversals"], new["subtour_size"] = chain["reversals"], subtour_size
            if saves:
                _make_exchange(beam, new, beam.found, 1)
                beam.found[0, 0] = new["reversals"]
                return gain - closing
    return 0.0


@inline
def apply_chain(tour: Tour, beam: Beam, i: int, side: int, touched: Bools) -> None:
    """Change the tour by the chain that `find_chain` has just found, and mark its cities."""
    n, origin, done, count = len(tour.cities), stop_of(tour, i), 0, 0
    segments = beam.reversals[0]  # reused, as rows of a first stop and a signed size
    while done < n:
        # Undo the reversals, to find where the new path's next segment was, and its size.
        rank, way, size = done, 1, n - done
        for row in range(beam.found[0, 0], 0, -1):
            low, high = signed(beam.found[row, 0]), signed(beam.found[row, 1])
            near, far = (low - rank, high - rank) if way > 0 else (rank - high, rank - low)
            if near > 0:
                size = min(size, near)
            elif far >= 0:
                rank, way, size = low + high - rank, -way, min(size, far + 1)
        first = wrapped(origin - side * rank, n)
        touched[city_at(tour, first)] = True
        touched[city_at(tour, first - side * way * (size - 1))] = True
        count = _append(segments, count, first, -side * way * size)
        done += size
    beam.steps[0] += rearrange(tour, segments, count, beam.buffer) // CITIES_A_STEP


@inline
def _current_ranks(reversals: Reversals, count: int, rank: int) -> tuple[int, int, int]:
    """The ranks, after the reversals, of the city that began at `rank` and its two neighbours."""
    before, after = rank - 1, rank + 1
    for row in range(unsigned(count)):
        low, high = signed(reversals[row, 0]), signed(reversals[row, 1])
        rank = _reversed(rank, low, high)
        before, after = _reversed(before, low, high), _reversed(after, low, high)
    return rank, before, after


@inline
def _reversed(rank: int, low: int, high: int) -> int:
    return low + high - rank if unsigned(rank - low) <= unsigned(high - low) else rank


@inline
def _can_cut(rank: int, other: int, subtour_size: int, n: int) -> bool:
    """Whether the loose end may link to the city at `rank`, and cut its edge to that at `other`."""
    if abs(other - rank) != 1:  # the chain has cut that edge already
        return False
    if subtour_size > 0:
        return rank < subtour_size and 0 <= other < subtour_size
    return rank > 1 and other < n - 1


@inline
def _make_room(beam: Beam, which: int, score: float) -> int:
    """Free the slot at which a chain belongs in one of the lists; −1 if it is not good enough."""
    chains, first, count = beam.chains, which * beam.width, beam.counts[unsigned(which)]
    slot = first + min(count, beam.width - 1)
    if count == beam.width and chains[unsigned(slot)]["score"] >= score:
        return -1
    beam.counts[unsigned(which)] = min(count + 1, beam.width)
    while slot > first and chains[unsigned(slot - 1)]["score"] < score:
        chains[unsigned(slot)] = chains[unsigned(slot - 1)]
        slot -= 1
    return slot


@inline
def _make_exchange(beam: Beam, chain: Any, rows: Reversals, start: int) -> None:
    """Write out a chain's reversals from row `start`, and bring its last exchange into account."""
    parents, count = beam.reversals[unsigned(chain["parent"])], start
    for row in range(unsigned(chain["reversals"])):
        count = _append(rows, count, parents[row, 0], parents[row, 1])
    rank, other = signed(chain["rank"]), signed(chain["loose_rank"])
    subtour_size = signed(chain["subtour_size"])
    if subtour_size == 0 and other > rank:  # The cut beyond the candidate closes a subtour.
        chain["subtour_size"] = other
    elif subtour_size == 0:  # The cut before it reverses the path up to there.
        count = _append(rows, count, 0, other)
    else:  # The subtour opens here, and joins the path.
        cut, chain["subtour_size"] = min(rank, other), 0
        count = _append(rows, count, 0, cut)
        count = _append(rows, count, cut + 1, subtour_size - 1)
        if other > rank:
            count = _append(rows, count, 0, subtour_size - 1)
    chain["reversals"] = count - start


@inline
def _append(rows: Reversals, count: int, first: int, second: int) -> int:
    rows[unsigned(count), 0], rows[unsigned(count), 1] = first, second
    return count + 1
