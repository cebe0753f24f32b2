"""Reading a trace: finding the grids among all that a program prints, and their precision."""

import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, groupby, islice, pairwise
from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import describe, guess_encoding, open_bytes, quote
from neurotour.engine.networks.network import MAX_ITERATIONS

BLANKED = str.maketrans(dict.fromkeys(",;:=|[](){}\"'\ufeff", " "))
MAX_CHARACTERS, MAX_LINES = 10_000_000, 200_000  # from one grid to the next
MAX_EXTRAS = 2  # after a grid, such as its energy and its tour's length
NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
ITERATION = re.compile(r"\b(it(?:er\w*)?)[^\w-]*(\d+)\b", re.IGNORECASE)
FIRST_COUNT = re.compile(r"\W*?([^\W\d]*)\D*?(?<!\d)(\d+)(?![\d.e])")
# numpy's wrappers, Microsoft's -nan(ind), and an energy that says what it is
NOISE = re.compile(r"np\.float\d+|\(ind\)|(?:\b[Ee]nergy[ =:]+|\bE *= *)-?\d\S*?(?=[\s,;:]|$)")
SAMPLED_GRIDS, SAMPLED_CELLS, SAMPLED_BYTES = 6, 10, 1 << 14
SINGLE_PRECISION_DIGITS = 9


@dataclass(frozen=True)
class Numbers:
    """Numbers as they were printed: the longest run of them on a line, or a whole grid."""

    line_number: int
    cells: list[str]
    values: Floats
    opening: str = ""  # the words before a line's run
    label: tuple[str, int] | None = None  # the word before a grid's iteration, and that iteration


@dataclass(frozen=True)
class TraceState:
    """One grid of a trace, with its iteration and the precision of its values."""

    text: Numbers
    iteration: int
    values: Floats
    error: Floats  # one unit in each value's last digit, since a program may round or cut off
    single_precision: bool  # whether a program that works in 32-bit floats could have printed it


def read_trace(source: str | Path, n: int) -> Iterator[TraceState]:
    """Yield the states of an n × n grid, or raise InputError if there are not two or more."""
    name, last, count = describe(source), None, 0
    for iteration, grid in _numbered(_find_grids(_lines(source), n, name)):
        where = f"{name}, line {grid.line_number}"
        if last is None and not np.isfinite(grid.values).all():
            raise InputError(f"{where}: the first state holds a NaN or an infinity.")
        if last and iteration == last.iteration and np.array_equal(grid.values, last.values):
            continue  # many programs print their last state again
        least = last.iteration + 1 if last else 0
        if not least <= iteration <= MAX_ITERATIONS:
            cause = f"must start with an iteration from {least:,} to {MAX_ITERATIONS:,}"
            raise InputError(f"{where} {cause}, not {iteration}. A trace holds one run, in order.")
        state = _measure(grid, iteration)
        if last and not state.values.any():  # a bare 0 says nothing about the digits
            state = replace(state, error=np.minimum(state.error, last.error))
        yield (last := state)
        count += 1
    if count < 2:
        layout = f"each on one line or in {n} rows, as the map has {n} cities"
        raise InputError(f"{name} needs at least two grids of {n} × {n} numbers, {layout}.")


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
        encoding = guess_encoding(file.peek(), describe(source))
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


def _find_grids(lines: Iterable[str], n: int, name: str) -> Iterator[Numbers]:
    """Yield each grid: one line, one pair of brackets, or n rows. Other lines may head it."""
    headings = deque[str](maxlen=20)
    last_grid, size = 0, 0

    def limited() -> Iterator[str]:
        nonlocal size
        for number, text in enumerate(lines, start=1):
            size += len(text)
            if size > MAX_CHARACTERS or number - last_grid > MAX_LINES:
                limit = f"{MAX_LINES:,} lines or {MAX_CHARACTERS:,} characters"
                raise InputError(f"{name}, line {number}: there is no {n} × {n} grid in {limit}.")
            yield text

    parsed = (_parse(number, text, n, name) for number, text in _join_brackets(limited()))
    for (is_row, worded), group in groupby(filter(None, parsed), lambda line: _kind(line, n)):
        rows: list[Numbers] = []
        for line in group:
            grid = None
            if is_row:
                rows.append(line)
                if len(rows) == n:
                    cells = [cell for row in rows for cell in row.cells[-n:]]
                    values = np.array([row.values[-n:] for row in rows])
                    grid = Numbers(rows[0].line_number, cells, values, label=_label(headings))
                    rows = []
            elif n * n <= len(line.cells) <= n * n + 1 + MAX_EXTRAS:
                grid = _one_line(line, headings, n)
            elif len(line.cells) <= 1 + MAX_EXTRAS:
                headings.append(" ".join([line.opening, *line.cells])[:200])
            elif not worded:
                fault = f"{name}, line {line.line_number} has {len(line.cells):,} numbers"
                shapes = f"a row of {n}, or the iteration and a grid of {n * n:,}"
                raise InputError(f"{fault}. For {n} cities a line holds {shapes}.")
            if grid:
                yield grid
                headings.clear()
                last_grid, size = line.line_number, 0
        if rows and not worded:
            cause = f"this grid ends after {len(rows)} of its {n} rows."
            raise InputError(f"{name}, line {rows[0].line_number}: {cause}")


def _kind(line: Numbers, n: int) -> tuple[bool, bool]:
    """Whether it is a grid's row, which may have its number first; and whether words open it."""
    numbered_row = len(line.cells) == n + 1 and line.cells[0].isdecimal()
    return len(line.cells) == n or numbered_row, bool(line.opening)


def _one_line(line: Numbers, headings: Sequence[str], n: int) -> Numbers:
    first, grid, label = line.values[0], slice(n * n), _label([*headings, line.opening])
    if len(line.cells) > n * n and first.is_integer() and not ITERATION.search(line.opening):
        grid, label = slice(1, 1 + n * n), (line.opening.partition(" ")[0], int(first))
    return Numbers(line.line_number, line.cells[grid], line.values[grid].reshape(n, n), label=label)


def _label(headings: Sequence[str]) -> tuple[str, int] | None:
    """Read the label from the nearest heading that names an iteration, or else has any count."""
    named = map(ITERATION.search, reversed(headings))
    counting = map(FIRST_COUNT.match, reversed(headings))
    match = next(filter(None, [*named, *counting]), None)
    return (match[1], int(match[2][:18])) if match else None


def _join_brackets(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Number the lines, and join those over which numpy or JSON has spread one array."""
    first, parts, depth = 0, list[str](), 0
    for number, text in enumerate(lines, start=1):
        if parts and not (depth > 0 and text[0] in " \t[]"):
            yield first, "".join(parts)
            parts = []
        if not parts:
            first, depth = number, 0
        parts.append(text)
        if depth or "[" in text:
            depth += text.count("[") - text.count("]")
    if parts:
        yield first, "".join(parts)


def _parse(number: int, text: str, n: int, name: str) -> Numbers | None:
    """Split a line. Skip one that is blank, or counts off the cities as a header or tour does."""
    if not re.search(r"\d\.\d", text) and not re.search(r",[^\s;,]+,\S", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)  # decimal commas
    words, cells = list[str](), text.translate(BLANKED).split()
    try:
        values = np.array(cells, dtype=np.float64)
    except ValueError:
        words, cells = _longest_run(text, n, f"{name}, line {number}")
        values = np.array(cells, dtype=np.float64)
    counts = all(map(str.isdecimal, cells)) and len({*cells}) >= max(n, len(cells) - 1)
    if counts or not (words or cells):
        return None
    return Numbers(number, cells, values, " ".join(words))


def _longest_run(text: str, n: int, where: str) -> tuple[list[str], list[str]]:
    """The words before a line's longest run of numbers, and the run, if it has n or more."""
    cells = NOISE.sub(" ", text).replace("[[", " grid ", 1).translate(BLANKED).split()
    if "..." in cells and "[[" in text and len(cells) > 36:
        advice = "Call np.set_printoptions(threshold=10**6) first."
        raise InputError(f"{where}: numpy has left out most of this grid. {advice}")
    runs = [list(run) for _, run in groupby(cells, lambda cell: bool(NUMBER.fullmatch(cell)))]
    lengths = [len(run) if NUMBER.fullmatch(run[0]) else 0 for run in runs]
    if sum(lengths) == n * n == len(cells) - 1 and cells[0].isdecimal() and "[[" not in text:
        raise InputError(f"{where}: {quote(runs[1][0])} is not a number.")
    if max(lengths, default=0) < n:
        return cells, []
    index = lengths.index(max(lengths))
    return [cell for run in runs[:index] for cell in run], runs[index]
