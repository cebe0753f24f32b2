"""2-opt and Or-opt. Each round evaluates many moves at once, then makes the best that apply."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.cycle import Cycle
from neurotour.engine.reference.neighbours import nearest_others

# Pairs of cities tried, over the whole map: all of them up to 1,000 and 100 cities.
TWO_OPT_PAIRS = 1_000_000
OR_OPT_PAIRS = 10_000
MIN_NEIGHBOURS = 8
CITIES_AT_ONCE = 4096
# A move must beat rounding error, or two equal tours could replace each other for ever.
SHRINK = 1 - 1e-13
# Each segment of one to three cities, as the steps from its first city to its middle and last.
HEADINGS = np.array([1, 1, 1, -1, -1])
TO_MIDDLE = np.array([0, 0, 1, 0, -1])
TO_LAST = np.array([0, 1, 2, -1, -2])


@dataclass
class Moves:
    """Moves of one kind that would each shorten the tour."""

    gains: Floats
    cities: Ints
    """A row per move, of the arguments to `make`."""
    make: Callable[..., bool]


class LocalSearch:
    def __init__(self, cities: CityMap) -> None:
        self.n, self.between = len(cities), cities.between
        self.near = nearest_others(cities, max(MIN_NEIGHBOURS, TWO_OPT_PAIRS // self.n))
        self.to_near = self.between(np.arange(self.n)[:, None], self.near)

    def improve(self, tour: Ints, *, or_opt: bool) -> Ints:
        """A tour from the same first city that no move between near cities shortens."""
        cycle = Cycle(tour)
        self._descend(cycle, self._two_opt_moves)
        while or_opt and self._descend(cycle, self._or_opt_moves, self._two_opt_moves):
            pass
        return cycle.starting_at(tour[0])

    def _descend(self, cycle: Cycle, *finders: Callable[[Cycle, Ints], Moves]) -> bool:
        """Try moves at every city, then only where the tour changes. Returns whether it changed."""
        active, changed = np.arange(self.n), False
        while len(active):
            touched: set[int] = set()
            for find in finders:
                for start in range(0, len(active), CITIES_AT_ONCE):
                    touched |= _make_best(find(cycle, active[start : start + CITIES_AT_ONCE]))
            changed |= bool(touched)
            if not touched and len(active) < self.n and len(finders) == 1:
                touched = set(range(self.n))
            active = np.array(sorted(touched), dtype=np.intp)
        return changed

    def _two_opt_moves(self, cycle: Cycle, active: Ints) -> Moves:
        a, heading = np.tile(active, 2), np.repeat([1, -1], len(active))
        b = cycle.along(a, heading)
        ab = self.between(a, b)
        # In a gainful exchange, one of the new edges is shorter than an old one beside it.
        row, rank = np.nonzero(self.to_near[a] < ab[:, None])
        a, b = a[row], b[row]
        c = self.near[a, rank]
        d = cycle.along(c, heading[row])
        gains = (ab[row] + self.between(c, d)) * SHRINK - self.to_near[a, rank] - self.between(b, d)
        good = gains > 0
        return Moves(gains[good], np.column_stack([a, b, c, d])[good], cycle.exchange)

    def _or_opt_moves(self, cycle: Cycle, active: Ints) -> Moves:
        count = max(MIN_NEIGHBOURS, OR_OPT_PAIRS // self.n)
        # The axes are: city, segment, neighbour, side of the neighbour.
        a = active[:, None]
        steps = (-HEADINGS, 0 * HEADINGS, TO_MIDDLE, TO_LAST, TO_LAST + HEADINGS)
        segment = np.stack([cycle.along(a, step) for step in steps], axis=-1)
        before, z, after = segment[..., 0], segment[..., 3], segment[..., 4]
        saved = (self.between(before, a) + self.between(z, after)) * SHRINK
        saved -= self.between(before, after)
        c = self.near[active, :count, None]
        d = cycle.along(c, np.array([1, -1]))
        opened = self.between(c, d) * SHRINK - self.to_near[active, :count, None]
        gains = saved[..., None, None] + opened[:, None]
        gains -= self.between(z[..., None, None], d[:, None])
        city, kind, rank, side = np.nonzero(gains > 0)
        moves = np.column_stack([segment[city, kind], c[city, rank, 0], d[city, rank, side]])
        apart = (moves[:, 1:4, None] != moves[:, None, 5:]).all(axis=(1, 2))
        apart &= moves[:, 0] != moves[:, 4]
        return Moves(gains[city, kind, rank, side][apart], moves[apart], cycle.shift)


def _make_best(moves: Moves) -> set[int]:
    """Make the moves that still apply, best first. Returns the cities to look at again."""
    best = np.argsort(-moves.gains, kind="stable")[: 2 * CITIES_AT_ONCE]
    touched: set[int] = set()
    for move in moves.cities[best].tolist():
        if moves.make(*move):
            touched.update(move)
    return touched | set(moves.cities[:, 0].tolist())
