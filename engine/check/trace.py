"""Reading a trace one state at a time, with the precision each state was printed to."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import decode, describe, open_bytes, quote
from neurotour.engine.networks.network import MOST_ITERATIONS

PUNCTUATION = ",;:|[](){}\"'\ufeff"
BLANKED = str.maketrans(dict.fromkeys(PUNCTUATION, " "))
SAMPLED_CELLS = 10
SINGLE_PRECISION_DIGITS = 9
LONGEST_LINE = 10_000_000
SAMPLED_BYTES = 1 << 14


@dataclass(frozen=True)
class Printed:
    """One line of a trace."""

    line: int
    iteration: int
    values: Floats
    error: Floats
    """One unit in each value's last digit: a program may round or cut off."""
    single: bool
    """Whether a program working in 32-bit floats could have printed this."""


def read_trace(source: str | Path, n: int) -> Iterator[Printed]:
    """The states of an n × n grid. Headers, and remarks that start with a word, are skipped."""
    name, last = describe(source), None
    for line, text in enumerate(_lines(source), start=1):
        cells = _split(text, 1 + n * n)
        if not cells or not _is_number(cells[0]):
            continue
        where = f"{name}, line {line}"
        try:
            numbers = np.array(cells, dtype=np.float64)
        except ValueError:
            if last is None or len(cells) < n * n:
                continue
            word = next(cell for cell in cells if not _is_number(cell))
            raise InputError(f"{where}: {quote(word)} is not a number.") from None
        if last is None and (np.diff(numbers) == 1).all():
            continue  # a header that numbers the columns
        if len(cells) != 1 + n * n:
            raise InputError(
                f"{where} has {len(cells):,} numbers. For {n} cities a line holds "
                f"{1 + n * n:,}: the iteration, then the {n} × {n} grid, row by row."
            )
        if not numbers[0].is_integer() or not 0 <= numbers[0] <= MOST_ITERATIONS:
            raise InputError(
                f"{where} must start with an iteration number from 0 to {MOST_ITERATIONS:,}, "
                f"not {cells[0][:40]}."
            )
        if last is None and not np.isfinite(numbers).all():
            raise InputError(f"{where}: the first state holds a NaN or an infinity.")
        state = _measure(line, cells, numbers, n)
        if last and state.iteration == last.iteration and np.array_equal(state.values, last.values):
            continue  # many programs print their last state again
        if last and state.iteration <= last.iteration:
            raise InputError(
                f"{where}: iteration {state.iteration} comes after iteration {last.iteration}. "
                "A trace holds one run, in order."
            )
        yield (last := state)


def _lines(source: str | Path) -> Iterator[str]:
    """A trace can be far larger than any map, so it is never held whole."""
    with open_bytes(source) as raw, io.BufferedReader(raw, SAMPLED_BYTES) as file:
        encoding = decode(file.peek(), describe(source)).encoding
        text = io.TextIOWrapper(file, encoding, errors="replace")
        yield from iter(lambda: text.readline(LONGEST_LINE), "")


def _split(text: str, width: int) -> list[str]:
    """The line's cells. Commas are decimal marks when only that gives the right count."""
    text = text.replace("(ind)", "")  # Microsoft's C prints -nan(ind)
    cells = text.translate(BLANKED).split()
    if len(cells) > width:
        with_points = text.replace(",", ".").translate(BLANKED).split()
        if len(with_points) == width:
            return with_points
    return cells


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _measure(line: int, cells: list[str], numbers: Floats, n: int) -> Printed:
    """A format keeps so many digits or so many decimals; the coarser of the two limits a value.

    %g drops trailing zeros, so both are read from cells of all sizes, and not from each alone.
    """
    values = numbers[1:].reshape(n, n)
    if not np.isfinite(values).all():
        return Printed(line, int(numbers[0]), values, np.zeros((n, n)), single=False)
    sizes = np.abs(values)
    by_size = sizes.argsort(axis=None)
    ranks = [k * (n * n - 1) // (SAMPLED_CELLS - 1) for k in range(SAMPLED_CELLS)]
    sample = [Decimal(cells[1 + by_size[rank]]).as_tuple() for rank in ranks]
    digits = max(len(each.digits) for each in sample)
    finest = min(0, *(int(each.exponent) for each in sample))
    with np.errstate(all="ignore"):
        error = 10 ** np.maximum(np.floor(np.log10(sizes)) + 1 - digits, finest)
        fits_single = (np.abs(values.astype(np.float32) - values) <= error).all()
    single = digits <= SINGLE_PRECISION_DIGITS or bool(fits_single)
    return Printed(line, int(numbers[0]), values, error, single)
