"""A city's turn: its looks at moves, and the record of what came of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.networks.compiling import part
from neurotour.engine.networks.search.atlas import Atlas, length
from neurotour.engine.networks.search.chains import Chain
from neurotour.engine.networks.search.tours import Tour, beside

Words = NDArray[np.uint64]
NOBODY = -1
REMEMBERED = 64  # turns: the bits of a word


class Bench(NamedTuple):
    """What a sweep works with. The last four are one seed's part of a `SearchState`."""

    atlas: Atlas
    chain: Chain
    looks: int
    tour: Tour
    dice: Words
    partner: NDArray[np.int32]
    moves: Words


@part
def chance(dice: Words) -> float:
    """A random number in [0, 1), from Knuth's linear congruential generator."""
    dice[0] = dice[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (dice[0] >> np.uint64(11)) * 2.0**-53


@part
def look(bench: Bench, i: int) -> tuple[int, int, int, float]:
    """At random: a candidate and its link in the atlas; a side of i and that edge's length."""
    atlas = bench.atlas
    choice = int(chance(bench.dice) * 2 * (atlas.first[i + 1] - atlas.first[i]))
    link, side = atlas.first[i] + (choice >> 1), 2 * (choice & 1) - 1
    return atlas.candidates[link], link, side, length(atlas, i, beside(bench.tour, i, side))


@part
def record(bench: Bench, i: int, partner: int) -> bool:
    """Note how a turn ended. Returns whether a move was made."""
    moved = partner != NOBODY
    bench.moves[i] = bench.moves[i] << np.uint64(1) | np.uint64(moved)
    if moved:
        bench.partner[i] = partner
    return moved
