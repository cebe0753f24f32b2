"""The move: a Lin-Kernighan chain of exchanges, worked out in full before the tour is changed.

Cutting the edge from city i to its neighbour z leaves a path, with a loose end i and a fixed end
z. An exchange links the loose end to a candidate j and cuts an edge of j, which frees a new loose
end. Linking the loose end to z closes the chain, and after one exchange that is a 2-opt move.

    i a b j c d z    link i-j, cut b-j:    b a i j c d z      the first three are reversed
    i a b j c d z    link i-j, cut j-c:    (i a b j) c d z    the first four form a subtour

A chain with a subtour cannot close until a later exchange links into the subtour and cuts it open,
which carries a segment of cities elsewhere. A city's rank is its index along the path, with any
subtour first. Exchanges only reverse ranges of ranks, so a chain is kept as a list of reversals.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.compiling import inline, signed, unsigned
from neurotour.engine.networks.search.graph import CandidateGraph, Cities, cost
from neurotour.engine.networks.search.tours import Tour, beside, linked, rearrange, stop_of, wrapped

BREADTH = [1, 1, 3]  # and 1 from there on
EXCHANGE = np.dtype(
    [
        ("saved", "f8"),  # the cost of the edges cut so far, less that of those linked
        ("loose", "i4"),  # the new loose end
        ("rank", "i4"),  # the candidate's
        ("loose_rank", "i4"),
        # The chain before it: how many exchanges, cities in its subtour, and reversals.
        ("level", "i4"),
        ("subtour", "i4"),
        ("reversals", "i4"),
    ]
)


class Chain(NamedTuple):
    """The arrays in which a chain is worked out."""

    breadth: Ints
    """How many exchanges are tried at each level."""
    untried: NDArray[Any]
    """A stack of `EXCHANGE` records, with each level's best on top."""
    trial: Ints
    """The chain being tried, as a row for each reversal: its lowest and highest rank."""
    best: Ints
    """The reversals of the best chain found, after a first row that holds their number."""
    buffer: Cities


def new_chain(n: int, depth: int) -> Chain:
    breadth, shape = (BREADTH + [1] * depth)[:depth], (3 * depth + 1, 2)
    trial, best = np.empty(shape, np.intp), np.empty(shape, np.intp)
    untried, buffer = np.empty(sum(breadth), EXCHANGE), np.empty(n, np.uint32)
    return Chain(np.array(breadth), untried, trial, best, buffer)


@inline
def find_chain(
    graph: CandidateGraph, tour: Tour, chain: Chain, i: int, side: int, link: int, threshold: float
) -> float:
    """Search depth first for a chain that cuts i's edge on this `side` and begins with `link`.

    Returns the length that it saves, and leaves it in `chain.best`. If no chain saves more than
    `threshold`, which is negative to allow a loss, it returns `threshold`.
    """
    n, origin, fixed = len(tour.cities), stop_of(tour, i), beside(tour, i, side)
    loose, saved, best, needed = i, cost(graph, i, fixed), threshold, threshold
    first, last = link, link + 1
    level = subtour = reversals = top = 0
    while True:
        # Stack the best few exchanges from the loose end.
        bottom = top
        for each in range(first, last):
            left = saved - graph.costs[unsigned(each)]
            if left <= needed:  # the gain criterion; the later links cost still more
                break
            city = signed(graph.candidates[unsigned(each)])
            if city == fixed or linked(tour, loose, city):
                continue
            first_rank = wrapped((origin - stop_of(tour, city)) * side, n)
            rank, before, after = _current_ranks(chain.trial, reversals, first_rank)
            for way in range(2):
                other = after if way else before
                if rank == subtour + 1 or not _can_cut(rank, other, subtour, n):
                    continue
                freed = beside(tour, city, -side if way else side)
                saving, breadth = left + cost(graph, city, freed), chain.breadth[unsigned(level)]
                index = _make_room(chain.untried, bottom, top, breadth, saving)
                if index >= 0:
                    top, new = min(top + 1, bottom + breadth), chain.untried[unsigned(index)]
                    new["saved"], new["rank"] = saving, rank
                    new["loose"], new["loose_rank"] = freed, other
                    new["level"], new["subtour"], new["reversals"] = level, subtour, reversals
        # At a dead end, backtrack only if no chain has been good enough yet.
        if top == 0 or (top == bottom and best > threshold):
            return best

        # Take the top exchange, and see what closing the chain after it would save.
        top -= 1
        taken = chain.untried[unsigned(top)]
        saved, loose, level = taken["saved"], signed(taken["loose"]), taken["level"] + 1
        subtour, reversals = _add_exchange(chain.trial, taken)
        closed = threshold if subtour else saved - cost(graph, loose, fixed)
        if closed > best and not linked(tour, loose, fixed):
            best, chain.best[0, 0] = closed, reversals
            for row in range(reversals):
                _append(chain.best, row + 1, chain.trial[row, 0], chain.trial[row, 1])
        first, needed = signed(graph.first[unsigned(loose)]), max(best, 0.0)
        last = signed(graph.first[unsigned(loose + 1)]) if level < len(chain.breadth) else first


@inline
def apply_chain(tour: Tour, chain: Chain, i: int, side: int) -> None:
    """Change the tour by the chain that `find_chain` has just found."""
    n, origin, done, count = len(tour.cities), stop_of(tour, i), 0, 0
    segments = chain.trial  # which is free again
    while done < n:
        # Undo the reversals, to find where the new path's next segment was, and its size.
        rank, way, size = done, 1, n - done
        for row in range(chain.best[0, 0], 0, -1):
            low, high = chain.best[row, 0], chain.best[row, 1]
            near, far = (low - rank, high - rank) if way > 0 else (rank - high, rank - low)
            if near > 0:
                size = min(size, near)
            elif far >= 0:
                rank, way, size = low + high - rank, -way, min(size, far + 1)
        count = _append(segments, count, wrapped(origin - side * rank, n), -side * way * size)
        done += size
    rearrange(tour, segments, count, chain.buffer)


@inline
def _current_ranks(trial: Ints, reversals: int, rank: int) -> tuple[int, int, int]:
    """The ranks, after the reversals, of the city that began at `rank` and its two neighbours."""
    before, after = rank - 1, rank + 1
    for row in range(reversals):
        low, high = trial[row, 0], trial[row, 1]
        rank = _reversed(rank, low, high)
        before, after = _reversed(before, low, high), _reversed(after, low, high)
    return rank, before, after


@inline
def _reversed(rank: int, low: int, high: int) -> int:
    return low + high - rank if unsigned(rank - low) <= unsigned(high - low) else rank


@inline
def _can_cut(rank: int, other: int, subtour: int, n: int) -> bool:
    """Whether two ranks are linked, and cutting them leaves a path and at most one subtour."""
    if abs(other - rank) != 1 or other < 0 or (other < subtour) != (rank < subtour):
        return False
    return not (subtour <= rank < other and (subtour > 0 or other == n - 1))


@inline
def _make_room(untried: NDArray[Any], bottom: int, top: int, breadth: int, saved: float) -> int:
    """Free the index at which an exchange belongs among this level's best; −1 if it does not."""
    if top - bottom < breadth:
        index = top
        while index > bottom and untried[unsigned(index - 1)]["saved"] > saved:
            untried[unsigned(index)] = untried[unsigned(index - 1)]
            index -= 1
        return index
    if saved <= untried[unsigned(bottom)]["saved"]:
        return -1
    index = bottom
    while index + 1 < top and untried[unsigned(index + 1)]["saved"] < saved:
        untried[unsigned(index)] = untried[unsigned(index + 1)]
        index += 1
    return index


@inline
def _add_exchange(trial: Ints, exchange: Any) -> tuple[int, int]:
    """Append an exchange's reversals. Returns the subtour's size, and the number of reversals."""
    rank, other = signed(exchange["rank"]), signed(exchange["loose_rank"])
    subtour, count = signed(exchange["subtour"]), signed(exchange["reversals"])
    if rank >= subtour:
        return (subtour, _append(trial, count, subtour, other)) if other < rank else (other, count)
    cut = min(rank, other)  # The candidate is in the subtour, which opens here and joins the path.
    count = _append(trial, count, 0, cut)
    count = _append(trial, count, cut + 1, subtour - 1)
    return 0, (_append(trial, count, 0, subtour - 1) if other > rank else count)


@inline
def _append(rows: Ints, count: int, first: int, second: int) -> int:
    rows[unsigned(count), 0], rows[unsigned(count), 1] = first, second
    return count + 1
