"""The generated maps that the attention network learns on: even, clustered and board-like."""

import numpy as np
from numpy.random import Generator

from neurotour.engine.arrays import Floats


def even(n: int, rng: Generator) -> Floats:
    """Cities anywhere in a square or, less often, in an oblong."""
    height = 1 if rng.random() < 0.7 else rng.uniform(0.25, 1)
    return rng.random((n, 2)) * (1, height)


def clustered(n: int, rng: Generator) -> Floats:
    """Oval clusters of many sizes, with some cities scattered between them."""
    count = rng.integers(2, 3 + int(np.sqrt(n)))
    centres = rng.random((count, 2))
    spread = rng.uniform(0.05, 0.4) / np.sqrt(count)
    shapes = rng.normal(0, spread, (count, 2, 2)) * rng.lognormal(0, 0.4, (count, 1, 1))
    cluster = rng.choice(count, n, p=rng.dirichlet(np.full(count, 2)))
    points = centres[cluster] + np.einsum("nij,nj->ni", shapes[cluster], rng.normal(size=(n, 2)))
    scattered = rng.random(n) < rng.choice([0, 0.1, 0.3])
    points = np.where(scattered[:, None], rng.random((n, 2)), points)
    # Real coordinates are often rounded, which makes ties and puts some cities at one spot.
    step = rng.uniform(0.05, 0.3) / np.sqrt(n)
    return step * np.round(points / step) if rng.random() < 0.15 else points


def board(n: int, rng: Generator) -> Floats:
    """Holes on a lattice, as in a circuit board: rows of pins, blocks and single holes."""
    side = int(np.sqrt(n) * rng.uniform(1.3, 7)) + 2
    drilled, share = np.zeros((side, side), bool), rng.choice([1, 1, 0.9, 0.6])
    kinds = rng.dirichlet([1.5, 1, 1, 0.4])
    while drilled.sum() < n:
        pins, pitch = rng.integers(3, 4 + int(2 * np.sqrt(n))), rng.choice([1, 1, 1, 2, 3])
        # Each part's rows, its holes in a row, and the step from one row to the next.
        parts = [(1, 1, 1), (1, pins, 1), (2, pins, rng.integers(1, 7))]
        parts.append((rng.integers(2, pins), pins // 2 + 1, pitch))
        rows, holes, step = parts[rng.choice(4, p=kinds)]
        x, y = rng.integers(side, size=2)
        facing = drilled if rng.random() < 0.5 else drilled.T
        part = facing[y::step, x::pitch][:rows, :holes]
        part |= rng.random(part.shape) < share
    points = rng.permutation(np.argwhere(drilled))[:n] * (1, rng.choice([1, rng.uniform(0.5, 1)]))
    return (points + rng.normal(0, rng.choice([0, 0, 0.02, 0.2]), (n, 2))) / side


KINDS, KIND_SHARES = (even, clustered, board), (0.45, 0.25, 0.3)
SIZES, SIZE_SHARES = ((30, 60), (60, 200), (200, 1000)), (0.62, 0.27, 0.11)


def training_maps(count: int, rng: Generator) -> list[Floats]:
    """Maps of random kinds, which are all of one random size."""
    n = rng.integers(*rng.choice(SIZES, p=SIZE_SHARES))
    return [kind(n, rng) for kind in rng.choice(KINDS, count, p=KIND_SHARES)]
