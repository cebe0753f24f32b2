"""The pull of a batch of cities on a large ring, without visiting every neuron for each."""

import math

import numpy as np

from neurotour.engine.arrays import Ints, Points
from neurotour.engine.networks.ring.ring import flat, strength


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
