"""Finding winners on a large ring without measuring from every city to every neuron."""

from collections.abc import Callable

import numpy as np

from neurotour.engine.arrays import Floats, Ints, Points, as_pairs
from neurotour.engine.networks.ring import stretch, with_ends

OWN_DISTANCE = 0.15  # tells apart neurons on a straight stretch of the ring
MOST_MEASURED = 30_000  # pairs of city and neuron; beyond that a shortlist is faster
STRIDE = 2
SHIFTS = 2
SIDE = 4
OWN = 3
WIN = 2
SLIDE = 0
CELLS = 2**29  # across the unit square
SPREAD = (
    (16, 0x0000FFFF0000FFFF),
    (8, 0x00FF00FF00FF00FF),
    (4, 0x0F0F0F0F0F0F0F0F),
    (2, 0x3333333333333333),
    (1, 0x5555555555555555),
)


def least_stretched(w: Points, c: Points, last_winners: Ints, turn: int) -> Ints:
    """For each seed and city, the neuron whose two links the city would lengthen least."""
    ring = with_ends(w)
    if w.shape[1] * c.shape[1] <= MOST_MEASURED:
        distances, stretches = stretch(ring, c)
        return (stretches + OWN_DISTANCE * distances).argmin(axis=2)
    chords = np.abs(ring[:, 2:] - ring[:, :-2])

    def search(ring: Points, chords: Floats, c: Points, last_winners: Ints) -> Ints:
        def cost(j: Ints) -> Floats:
            before, own, after = (np.abs(ring[step:].take(j) - c) for step in range(3))
            return _stretch(before, own, after, chords.take(j))

        w = ring[1:-1]
        if SLIDE:
            w = w + (turn * 0.618 % 1) * (ring[2:] - w)
        return _search(cost, w, c, last_winners, turn)

    return np.stack(list(map(search, ring, chords, c, last_winners)))


def nearest(w: Points, c: Points, last_winners: Ints) -> Ints:
    """For each city, the nearest neuron of its shortlist."""
    return _search(lambda j: np.abs(w.take(j) - c), w, c, last_winners, turn=0)


def _stretch(before: Floats, own: Floats, after: Floats, chord: Floats) -> Floats:
    return before + after - chord + OWN_DISTANCE * own


def _search(
    cost: Callable[[Ints], Floats], w: Points, c: Points, last_winners: Ints, turn: int
) -> Ints:
    def around(j: Ints, reach: int) -> Ints:
        return (j + np.arange(-reach, reach + 1)[:, None]) % len(w)

    def best(j: Ints) -> Ints:
        return j[cost(j).argmin(axis=0), np.arange(len(c))]

    first = turn % STRIDE
    nearby = [
        first + STRIDE * _beside(w[first::STRIDE], c, SHIFTS * turn + t + 1) for t in range(SHIFTS)
    ]
    j = best(np.concatenate([around(last_winners, OWN), *nearby]))
    return best(around(j, WIN)) if WIN else j


def _beside(w: Points, c: Points, turn: int) -> Ints:
    """For each city, a column of the neurons next to it on a curve that fills the plane.

    Near points may lie either side of a seam in the curve, so each turn shifts the plane.
    """
    shift = complex(turn * 0.7548776662 % 1, turn * 0.5698402910 % 1)
    codes = _z_order(np.concatenate([w, c]) + shift)
    order = codes[: len(w)].argsort()
    slots = codes[order].searchsorted(codes[len(w) :])
    return order.take(slots + np.arange(-SIDE, SIDE)[:, None], mode="clip")


def _z_order(points: Points) -> Ints:
    """Each point's place on the curve: the bits of x and y, interleaved."""
    bits = (as_pairs(points) * CELLS).astype(np.int64) & (4 * CELLS - 1)
    for shift, mask in SPREAD:
        bits |= bits << shift
        bits &= mask
    return bits[:, 0] << 1 | bits[:, 1]
