"""The steps of a chain, worked out without touching the tour.

Cutting one edge leaves a path, with a loose end and a fixed one. An exchange links the loose end
to a candidate and cuts one of that city's edges, which makes a new loose end. A city's rank counts
along the path from the first loose end. An exchange only reverses ranges of ranks, so the list of
those reversals is all that a trial has to keep.

Cutting the candidate's farther edge splits a loop off the path, from the lowest ranks. A later
exchange must link into the loop, and that is how a chain carries a stretch of cities elsewhere.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.compiling import part, signed, unsigned

EXCHANGE = np.dtype(
    [
        ("saved", "f8"),  # the cost of the edges cut, less that of those linked
        ("loose", "i4"),  # the new loose end
        ("rank", "i4"),  # the candidate's
        ("loose_rank", "i4"),
        # The chain before it: its exchanges, the cities in its loop, and its reversals.
        ("level", "i4"),
        ("loop", "i4"),
        ("reversals", "i4"),
    ]
)
Exchanges = NDArray[Any]


@part
def ranks_round(trial: Ints, reversals: int, rank: int) -> tuple[int, int, int]:
    """What has become of a rank, and of the two that were beside it."""
    before, after = rank - 1, rank + 1
    for row in range(reversals):
        low, high = trial[row, 0], trial[row, 1]
        rank = _reversed(rank, low, high)
        before, after = _reversed(before, low, high), _reversed(after, low, high)
    return rank, before, after


@part
def _reversed(rank: int, low: int, high: int) -> int:
    return low + high - rank if unsigned(rank - low) <= unsigned(high - low) else rank


@part
def can_cut(rank: int, other: int, loop: int, n: int) -> bool:
    """Whether the two are still linked, and cutting them leaves a path and at most one loop."""
    if abs(other - rank) != 1 or other < 0 or (other < loop) != (rank < loop):
        return False
    return not (loop <= rank < other and (loop > 0 or other == n - 1))


@part
def make_room(untried: Exchanges, bottom: int, top: int, most: int, saved: float) -> int:
    """The place for an exchange among the `most` best, which rise from `bottom`; −1 for none."""
    if top - bottom < most:
        place = top
        while place > bottom and untried[unsigned(place - 1)]["saved"] > saved:
            untried[unsigned(place)] = untried[unsigned(place - 1)]
            place -= 1
        return place
    if saved <= untried[unsigned(bottom)]["saved"]:
        return -1
    place = bottom
    while place + 1 < top and untried[unsigned(place + 1)]["saved"] < saved:
        untried[unsigned(place)] = untried[unsigned(place + 1)]
        place += 1
    return place


@part
def take(trial: Ints, exchange: Any) -> tuple[int, int]:
    """Note an exchange's reversals. Returns the cities in the loop, and the reversals so far."""
    rank, other = signed(exchange["rank"]), signed(exchange["loose_rank"])
    loop, count = signed(exchange["loop"]), signed(exchange["reversals"])
    if rank >= loop:
        return (loop, note(trial, count, loop, other)) if other < rank else (other, count)
    cut = min(rank, other)
    count = note(trial, note(trial, count, 0, cut), cut + 1, loop - 1)
    return 0, (note(trial, count, 0, loop - 1) if other > rank else count)


@part
def note(reversals: Ints, row: int, low: int, high: int) -> int:
    reversals[unsigned(row), 0], reversals[unsigned(row), 1] = low, high
    return row + 1
