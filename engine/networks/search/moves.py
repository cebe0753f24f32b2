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
        ("gain", "f8"),  # the cost of the edges cut so far, less that of those linked
        ("loose", "i4"),  # the new loose end
        ("rank", "i4"),  # the candidate's
        ("loose_rank", "i4"),
        # The chain before it: how many exchanges, cities in its subtour, and reversals.
        ("level", "i4"),
        ("subtour_size", "i4"),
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
    `threshold`, which is negative to allow a loss, it returns `threshold`. Only the first link
    may lose: from there on the open chain must stay in credit.
    """
    n, origin, fixed = len(tour.cities), stop_of(tour, i), beside(tour, i, side)
    loose, gain = i, cost(graph, i, fixed)  # the gain is what the open chain has saved so far
    best_gain = prune_below = threshold
    first, last = link, link + 1
    level = subtour_size = reversals = top = 0
    while True:
        # Stack the best few exchanges from the loose end.
        bottom = top
        for each in range(first, last):
            after_link = gain - graph.costs[unsigned(each)]
            if after_link <= prune_below:  # the gain criterion; the later links cost still more
                break
            city = signed(graph.candidates[unsigned(each)])
            if city == fixed or linked(tour, loose, city):
                continue
            first_rank = wrapped((origin - stop_of(tour, city)) * side, n)
            rank, before, after = _current_ranks(chain.trial, reversals, first_rank)
            for way in range(2):
                other = after if way else before
                if rank == subtour_size + 1 or not _can_cut(rank, other, subtour_size, n):
                    continue
                freed = beside(tour, city, -side if way else side)
                after_cut = after_link + cost(graph, city, freed)
                breadth = chain.breadth[unsigned(level)]
                index = _make_room(chain.untried, bottom, top, breadth, after_cut)
                if index >= 0:
                    top, new = min(top + 1, bottom + breadth), chain.untried[unsigned(index)]
                    new["gain"], new["rank"] = after_cut, rank
                    new["loose"], new["loose_rank"] = freed, other
                    new["level"], new["reversals"] = level, reversals
                    new["subtour_size"] = subtour_size
        # At a dead end, backtrack only if no chain has been good enough yet.
        if top == 0 or (top == bottom and best_gain > threshold):
            return best_gain

        # Take the top exchange, and see what closing the chain after it would save.
        top -= 1
        taken = chain.untried[unsigned(top)]
        gain, loose, level = taken["gain"], signed(taken["loose"]), taken["level"] + 1
        subtour_size, reversals = _add_exchange(chain.trial, taken)
        closed_gain = threshold if subtour_size else gain - cost(graph, loose, fixed)
        if closed_gain > best_gain and not linked(tour, loose, fixed):
            best_gain, chain.best[0, 0] = closed_gain, reversals
            for row in range(reversals):
                _append(chain.best, row + 1, chain.trial[row, 0], chain.trial[row, 1])
        first, prune_below = signed(graph.first[unsigned(loose)]), max(best_gain, 0.0)
        last = signed(graph.first[unsigned(loose + 1)]) if level < len(chain.breadth) else first


@inline
def apply_chain(tour: Tour, chain: Chain, i: int, side: int) -> None:
    """Change the tour by the chain that `find_chain` has just found."""
    n, origin, done, count = len(tour.cities), stop_of(tour, i), 0, 0
    segments = chain.trial  # reused, as rows of a first stop and a signed size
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
def _can_cut(rank: int, other: int, subtour_size: int, n: int) -> bool:
    """Whether two ranks are linked, and cutting them leaves a path and at most one subtour."""
    if abs(other - rank) != 1 or other < 0 or (other < subtour_size) != (rank < subtour_size):
        return False
    forms_subtour = subtour_size <= rank < other
    return not (forms_subtour and (subtour_size > 0 or other == n - 1))


@inline
def _make_room(untried: NDArray[Any], bottom: int, top: int, breadth: int, gain: float) -> int:
    """Free the index at which an exchange belongs among this level's best; −1 if it does not."""
    if top - bottom < breadth:
        index = top
        while index > bottom and untried[unsigned(index - 1)]["gain"] > gain:
            untried[unsigned(index)] = untried[unsigned(index - 1)]
            index -= 1
        return index
    if gain <= untried[unsigned(bottom)]["gain"]:
        return -1
    index = bottom
    while index + 1 < top and untried[unsigned(index + 1)]["gain"] < gain:
        untried[unsigned(index)] = untried[unsigned(index + 1)]
        index += 1
    return index


@inline
def _add_exchange(trial: Ints, exchange: Any) -> tuple[int, int]:
    """Append an exchange's reversals. Returns the subtour's size, and the number of reversals."""
    rank, other = signed(exchange["rank"]), signed(exchange["loose_rank"])
    subtour_size, count = signed(exchange["subtour_size"]), signed(exchange["reversals"])
    if subtour_size <= rank < other:  # The cut beyond the candidate closes a subtour.
        return other, count
    if subtour_size <= rank:  # The cut before it reverses the path up to there.
        return subtour_size, _append(trial, count, subtour_size, other)
    cut = min(rank, other)  # The candidate is in the subtour, which opens here and joins the path.
    count = _append(trial, count, 0, cut)
    count = _append(trial, count, cut + 1, subtour_size - 1)
    return 0, (_append(trial, count, 0, subtour_size - 1) if other > rank else count)


@inline
def _append(rows: Ints, count: int, first: int, second: int) -> int:
    rows[unsigned(count), 0], rows[unsigned(count), 1] = first, second
    return count + 1
