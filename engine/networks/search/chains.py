"""The move: a Lin-Kernighan chain of exchanges, closed by linking the path's two ends."""

from typing import NamedTuple

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.compiling import part, signed, unsigned
from neurotour.engine.networks.search.atlas import Atlas, Cities, cost
from neurotour.engine.networks.search.exchanges import (
    EXCHANGE,
    Exchanges,
    can_cut,
    make_room,
    note,
    ranks_round,
    take,
)
from neurotour.engine.networks.search.tours import Tour, beside, linked, rearrange, stop_of, wrapped

BREADTH = [1, 1, 3]  # and 1 from there on


class Chain(NamedTuple):
    """Room to work in, and the best chain that was found."""

    breadth: Ints
    """How many exchanges are tried at each level."""
    untried: Exchanges
    trial: Ints
    """A row per reversal: its lowest and highest rank."""
    best: Ints
    """The same, after a first row that holds their number."""
    spare: Cities


def new_chain(n: int, depth: int) -> Chain:
    breadth, shape = (BREADTH + [1] * depth)[:depth], (3 * depth + 1, 2)
    trial, best = np.empty(shape, np.intp), np.empty(shape, np.intp)
    untried, spare = np.empty(sum(breadth), EXCHANGE), np.empty(n, np.uint32)
    return Chain(np.array(breadth), untried, trial, best, spare)


@part
def find_chain(
    atlas: Atlas, tour: Tour, chain: Chain, i: int, side: int, link: int, least: float
) -> float:
    """What is saved by a chain that cuts i's edge on one `side`, and gives it this `link`.

    It goes on while it has cut more than it has linked, and closes where that saves most. Only a
    saving above `least` counts: without one, the answer is `least`.
    """
    n, origin, fixed = len(tour.cities), stop_of(tour, i), beside(tour, i, side)
    loose, saved, most, needed = i, cost(atlas, i, fixed), least, least
    first, last = link, link + 1
    level = loop = reversals = top = 0
    while True:
        bottom = top
        for each in range(first, last):
            left = saved - atlas.costs[unsigned(each)]
            if left <= needed:
                break
            city = signed(atlas.candidates[unsigned(each)])
            if city == fixed or linked(tour, loose, city):
                continue
            was = wrapped((origin - stop_of(tour, city)) * side, n)
            rank, before, after = ranks_round(chain.trial, reversals, was)
            for way in range(2):
                other = after if way else before
                if rank == loop + 1 or not can_cut(rank, other, loop, n):
                    continue
                freed = beside(tour, city, -side if way else side)
                worth, breadth = left + cost(atlas, city, freed), chain.breadth[unsigned(level)]
                place = make_room(chain.untried, bottom, top, breadth, worth)
                if place >= 0:
                    top, new = min(top + 1, bottom + breadth), chain.untried[unsigned(place)]
                    new["saved"], new["rank"] = worth, rank
                    new["loose"], new["loose_rank"] = freed, other
                    new["level"], new["loop"], new["reversals"] = level, loop, reversals
        if top == 0 or (top == bottom and most > least):
            return most

        top -= 1
        taken = chain.untried[unsigned(top)]
        saved, loose, level = taken["saved"], signed(taken["loose"]), taken["level"] + 1
        loop, reversals = take(chain.trial, taken)
        closed = least if loop else saved - cost(atlas, loose, fixed)
        if closed > most and not linked(tour, loose, fixed):
            most, chain.best[0, 0] = closed, reversals
            for row in range(reversals):
                note(chain.best, row + 1, chain.trial[row, 0], chain.trial[row, 1])
        first, needed = signed(atlas.first[unsigned(loose)]), max(most, 0.0)
        last = signed(atlas.first[unsigned(loose + 1)]) if level < len(chain.breadth) else first


@part
def make_chain(tour: Tour, chain: Chain, i: int, side: int) -> None:
    """Change the tour by the chain that was just found."""
    n, origin, done, count = len(tour.cities), stop_of(tour, i), 0, 0
    while done < n:
        # Undo the reversals, to find where the next run of the new path was, and its size.
        rank, way, size = done, 1, n - done
        for row in range(chain.best[0, 0], 0, -1):
            low, high = chain.best[row, 0], chain.best[row, 1]
            near, far = (low - rank, high - rank) if way > 0 else (rank - high, rank - low)
            if near > 0:
                size = min(size, near)
            elif far >= 0:
                rank, way, size = low + high - rank, -way, min(size, far + 1)
        count = note(chain.trial, count, wrapped(origin - side * rank, n), -side * way * size)
        done += size
    rearrange(tour, chain.trial, count, chain.spare)
