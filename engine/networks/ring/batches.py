"""A batch of cities on a large ring: their winners and their pull, in less than quadratic time."""

import math

import numpy as np

from neurotour.engine.arrays import Floats, Ints, Points, as_pairs
from neurotour.engine.networks.ring.ring import (
    DISTANCES_AT_ONCE,
    flat,
    strength,
    stretch,
    with_ends,
)

OWN_DISTANCE = 0.1  # tells apart neurons on a straight part of the ring
MAX_MEASURED = 20_000  # pairs of city and neuron; beyond that a shortlist is faster
AROUND_LAST = np.arange(-2, 3)[:, None]
ALONG_CURVE = np.arange(-4, 4)[:, None]
SPREAD = (
    (16, 0x0000FFFF0000FFFF),
    (8, 0x00FF00FF00FF00FF),
    (4, 0x0F0F0F0F0F0F0F0F),
    (2, 0x3333333333333333),
    (1, 0x5555555555555555),
)


def mean_pull(w: Points, c: Points, j: Ints, theta: float) -> Points:
    """Σ r (c − w) / max(1, Σ r) for each neuron, where r is taken as 0 beyond three widths."""
    k = w.shape[1]
    reach = min(1 + int(k / math.pi * math.asin(min(1, 3 * math.sqrt(theta)))), k // 2)
    apart = np.arange(-reach, reach + 1)[:k]
    r = strength(apart, k, theta)
    pulled = flat((j[..., None] + apart) % k, w)
    total = np.bincount(pulled, r[None].repeat(j.size, axis=0).ravel(), w.size).reshape(w.shape)
    pull = w * -total
    np.add.at(pull.ravel(), pulled, (c[..., None] * r).ravel())
    pull *= 1 / np.maximum(1, total)
    return pull


def least_stretched(w: Points, c: Points, last_winners: Ints, turn: int) -> Ints:
    """For each seed and city, the neuron that the city would stretch least."""
    rings = with_ends(w)
    if w.shape[1] * c.shape[1] <= MAX_MEASURED:
        distances, stretches = stretch(rings, c)
        stretches += OWN_DISTANCE * distances
        return stretches.argmin(axis=2)

    def on_shortlist(ring: Points, c: Points, last_winners: Ints) -> Ints:
        j = shortlist(ring[1:-1], c, last_winners, turn)
        before, own, after = (np.abs(ring[step:].take(j) - c) for step in range(3))
        chords = np.abs(ring[2:] - ring[:-2]).take(j)
        return _cheapest(j, before + after - chords + OWN_DISTANCE * own)

    return np.array(list(map(on_shortlist, rings, c, last_winners)))


def nearest(w: Points, c: Points, last_winners: Ints) -> Ints:
    """For each city, the nearest neuron on its shortlist or next to that one."""

    def nearest_of(j: Ints, c: Points) -> Ints:
        j = (_cheapest(j, np.abs(w.take(j) - c)) + AROUND_LAST) % len(w)
        return _cheapest(j, np.abs(w.take(j) - c))

    j = shortlist(w, c, last_winners, turn=0)
    parts = 1 + j.size // DISTANCES_AT_ONCE
    return np.hstack(list(map(nearest_of, np.array_split(j, parts, 1), np.array_split(c, parts))))


def shortlist(w: Points, c: Points, last_winners: Ints, turn: int) -> Ints:
    """For each city, a column of neurons: those round its last winner, and some near the city."""
    even, odd = _beside(w, 0, c, 2 * turn + 1), _beside(w, 1, c, 2 * turn + 2)
    return np.concatenate([(last_winners + AROUND_LAST) % len(w), even, odd])


def _cheapest(j: Ints, costs: Floats) -> Ints:
    return j[costs.argmin(axis=0), np.arange(j.shape[1])]


def _beside(w: Points, first: int, c: Points, turn: int) -> Ints:
    """For each city, a column of every second neuron next to it on a curve that fills the plane.

    Near points may lie either side of a seam in the curve, so each turn shifts the plane.
    """
    w = w[first::2]
    shift = complex(turn * 0.7548776662 % 1, turn * 0.5698402910 % 1)
    order = _z_order(np.concatenate([w, c]) + shift)
    is_neuron = order < len(w)
    cities = (~is_neuron).nonzero()[0]
    neurons_before = np.empty_like(cities)
    neurons_before[order[cities] - len(w)] = cities - np.arange(len(c))
    neurons = first + 2 * order.compress(is_neuron)
    return neurons.take(neurons_before + ALONG_CURVE, mode="clip")


def _z_order(points: Points) -> Ints:
    """The order of points between 0 and 2 by the interleaved bits of their x and y."""
    index_bits = len(points).bit_length()
    cells = 2 ** ((63 - index_bits) // 2)
    bits = (as_pairs(points) * (cells / 2)).astype(np.int64) & (cells - 1)
    for shift, mask in SPREAD:
        bits |= bits << shift
        bits &= mask
    # Sorting keys that end in their own index is several times faster than argsort.
    keys = (bits[:, 0] << 1 | bits[:, 1]) << index_bits | np.arange(len(points))
    keys.sort()
    return keys & (2**index_bits - 1)
