"""Generated maps like the circuit boards and countries on which a search is hard to tune."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from benchmarks.training.maps import board, clustered, even
from neurotour.engine.arrays import Floats


def strips(n: int, rng: Generator) -> Floats:
    """A few long, dense strips of holes and some patches, far apart on an empty board."""
    pitch, parts = 9 / n + 0.002, []
    while sum(map(len, parts)) < n:
        corner = rng.random(2) * (0.7, 1)
        if rng.random() < 0.6:
            holes, rows = int(rng.uniform(0.03, 0.6) / pitch) + 1, rng.integers(1, 5)
            part = np.argwhere(np.ones((holes, rows))) * (pitch, rng.uniform(0.4, 1) * pitch)
        else:
            part = rng.random((rng.choice([1, 3, 10, n // 25]), 2)) * (0.12, 0.04)
        parts.append(corner + part)
    return np.vstack(parts)[:n]


def rows(n: int, rng: Generator) -> Floats:
    """Short runs of close holes, on lines that are further apart."""
    lines, side, holes = int(1.5 * np.sqrt(n)), int(6 * np.sqrt(n)), set()
    busy = rng.dirichlet(np.full(lines, 1.5))
    while len(holes) < n:
        line, x = rng.choice(lines, p=busy), rng.integers(side)
        for step in rng.choice([1, 1, 1, 2, 3], rng.geometric(0.2)):
            x += step
            holes.add((x / side, 0.6 * line / lines))
    return np.array(sorted(holes))[:n]


def chips(n: int, rng: Generator) -> Floats:
    """Double rows of pins in a regular array, where many tours are nearly as short."""
    pins, parts, across = rng.integers(6, 11), [], int(np.sqrt(n) / 4)
    for place in range(n):
        row, column = divmod(place, across)
        chip = np.argwhere(np.ones((pins - rng.choice([0, 0, 1, 2]), 2))) * (1, 3)
        corner = column * (pins + 2), row * 6 + column % 2 * rng.integers(2)
        parts.append(chip + corner)
        if rng.random() < 0.3:
            parts.append(parts[-1][:1] + np.array([rng.integers(pins), 1.5]))
    return np.vstack(parts)[:n] / (across * (pins + 2))


def lattice(n: int, rng: Generator) -> Floats:
    """A square lattice with some holes missing, where nearly all edges tie."""
    side = int(np.sqrt(n * rng.uniform(1.05, 1.4))) + 1
    return rng.permutation(np.argwhere(np.ones((side, side))))[:n] / side


def towns(n: int, rng: Generator) -> Floats:
    """A country with crowded and empty parts."""
    centres, spreads = rng.random((40, 2)), rng.lognormal(-3, 0.7, (40, 1))
    home = rng.integers(40, size=n)
    return centres[home] + spreads[home] * rng.normal(size=(n, 2))


KINDS: dict[str, Callable[[int, Generator], Floats]] = {
    kind.__name__: kind for kind in (even, towns, clustered, strips, rows, chips, lattice, board)
}
