"""Reading a trace one state at a time, with the precision each state was printed to."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.check.layouts import MAX_CHARACTERS, Numbers, find_grids
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import decode, describe, open_bytes
from neurotour.engine.networks.network import MOST_ITERATIONS

SAMPLED_GRIDS = 6
SAMPLED_CELLS = 10
SINGLE_PRECISION_DIGITS = 9
SAMPLED_BYTES = 1 << 14


@dataclass(frozen=True)
class TraceState:
    """One grid of a trace, with its iteration and the precision of its values."""

    text: Numbers
    iteration: int
    values: Floats
    error: Floats  # one unit in each value's last digit, since a program may round or cut off
    single_precision: bool  # whether a program that works in 32-bit floats could have printed it

    def transposed(self) -> "TraceState":
        return replace(self, values=self.values.T, error=self.error.T)


def read_trace(source: str | Path, n: int) -> Iterator[TraceState]:
    """Yield the states of an n × n grid, or raise InputError if there are not two or more."""
    name, last, count = describe(source), None, 0
    for iteration, grid in _numbered(find_grids(_lines(source), n, name)):
        where = f"{name}, line {grid.line_number}"
        if not 0 <= iteration <= MOST_ITERATIONS:
            raise InputError(
                f"{where} must start with an iteration number from 0 to {MOST_ITERATIONS:,}, "
                f"not {iteration:.8g}."
            )
        if last is None and not np.isfinite(grid.values).all():
            raise InputError(f"{where}: the first state holds a NaN or an infinity.")
        if last and iteration == last.iteration and np.array_equal(grid.values, last.values):
            continue  # many programs print their last state again
        if last and iteration <= last.iteration:
            raise InputError(
                f"{where}: iteration {iteration} comes after iteration {last.iteration}. "
                "A trace holds one run, in order."
            )
        state = _measure(grid, iteration)
        if last and not state.values.any():  # a bare 0 says nothing about the digits
            state = replace(state, error=np.minimum(state.error, last.error))
        yield (last := state)
        count += 1
    if count < 2:
        raise InputError(
            f"{name} needs at least two lines of {1 + n * n:,} numbers: the iteration, then the "
            f"{n} × {n} grid. Blocks of {n} rows will do as well."
        )


def _numbered(grids: Iterator[Numbers]) -> Iterator[tuple[int, Numbers]]:
    """Pair grids with iterations: by their commonest label or, with no labels, by counting."""
    grids = (grid for grid in grids if not _is_distance_table(grid.values))
    first = list(islice(grids, SAMPLED_GRIDS))
    words = Counter(grid.label[0] for grid in first if grid.label)
    word = max(words, key=lambda word: (words[word], not word), default="")
    grids = chain(first, grids)
    if words[word] < 2:
        return _in_turn(grids)
    return ((grid.label[1], grid) for grid in grids if grid.label and grid.label[0] == word)


def _in_turn(grids: Iterator[Numbers]) -> Iterator[tuple[int, Numbers]]:
    before = None
    for count, (grid, after) in enumerate(pairwise(chain(grids, [None]))):
        if grid and (after or count < 2 or grid.cells != before):  # not the last state again
            yield count, replace(grid, label=None)
            before = grid.cells


def _is_distance_table(values: Floats) -> bool:
    if values[0, 0] or np.count_nonzero(values) != values.size - len(values):
        return False
    return not values.diagonal().any() and np.array_equal(values, values.T)


def _lines(source: str | Path) -> Iterator[str]:
    """Read the file line by line, since a trace can be too large to hold whole."""
    with open_bytes(source) as raw, io.BufferedReader(raw, SAMPLED_BYTES) as file:
        encoding = decode(file.peek(), describe(source)).encoding
        text = io.TextIOWrapper(file, encoding, errors="replace")
        yield from iter(lambda: text.readline(MAX_CHARACTERS + 1), "")


def _measure(grid: Numbers, iteration: int) -> TraceState:
    """Work out a grid's precision from the significant digits and the decimals that it shows.

    %g drops trailing zeros, so both are counted over cells of all sizes, not in each alone.
    """
    values, n = grid.values, len(grid.values)
    if not np.isfinite(values).all():
        return TraceState(grid, iteration, values, np.zeros((n, n)), single_precision=False)
    sizes = np.abs(values)
    by_size = sizes.argsort(axis=None)
    ranks = [k * (n * n - 1) // (SAMPLED_CELLS - 1) for k in range(SAMPLED_CELLS)]
    sample = [Decimal(grid.cells[by_size[rank]]).as_tuple() for rank in ranks]
    digits = max(len(each.digits) for each in sample)
    finest = min(0, *(int(each.exponent) for each in sample))
    with np.errstate(all="ignore"):
        error = 10 ** np.maximum(np.floor(np.log10(sizes)) + 1 - digits, finest)
        fits_single = (np.abs(values.astype(np.float32) - values) <= error).all()
    single = digits <= SINGLE_PRECISION_DIGITS or bool(fits_single)
    return TraceState(grid, iteration, values, error, single)
