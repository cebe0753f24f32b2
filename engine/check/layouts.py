"""Finding the grids, and their iteration numbers, among all that a program prints."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import quote

BLANKED = str.maketrans(dict.fromkeys(",;:=|[](){}\"'\ufeff", " "))
MAX_CHARACTERS, MAX_LINES = 10_000_000, 200_000  # from one grid to the next
MAX_EXTRAS = 2  # after a grid, such as its energy and its tour's length
ITERATION = re.compile(r"\b(it(?:er\w*)?)[^\w-]*(\d+)\b", re.IGNORECASE)
FIRST_COUNT = re.compile(r"\W*?([^\W\d]*)\D*?(?<!\d)(\d+)(?![\d.e])")
# numpy's wrappers, Microsoft's -nan(ind), and an energy that says what it is
NOISE = re.compile(r"np\.float\d+|\(ind\)|(?:\b[Ee]nergy[ =:]+|\bE *= *)-?\d\S*?(?=[\s,;:]|$)")


@dataclass(frozen=True)
class Numbers:
    """Numbers as they were printed: the longest run of them on a line, or a whole grid."""

    line_number: int
    cells: list[str]
    values: Floats
    opening: str = ""  # the words before a line's run
    label: tuple[str, int] | None = None  # the word before a grid's iteration, and that iteration
    extras: int = 0  # how many numbers follow a grid on its line


def find_grids(lines: Iterable[str], n: int, name: str) -> Iterator[Numbers]:
    """Yield each grid: one line, one pair of brackets, or n rows. Other lines may head it."""
    headings = deque[str](maxlen=20)
    misfit, last_grid, size = None, 0, 0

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
                    grid, rows = _block(rows, headings), []
            elif n * n <= len(line.cells) <= n * n + 1 + MAX_EXTRAS:
                grid = _one_line(line, headings, n)
            elif len(line.cells) <= 1 + MAX_EXTRAS:
                headings.append(" ".join([line.opening, *line.cells])[:200])
            elif not worded:
                raise _wrong_count(name, line, n)
            elif not misfit or len(line.cells) > len(misfit.cells):
                misfit = line
            if grid:
                yield grid
                headings.clear()
                last_grid, size = line.line_number, 0
        if rows and not worded:
            cause = f"this grid ends after {len(rows)} of its {n} rows."
            raise InputError(f"{name}, line {rows[0].line_number}: {cause}")
    if misfit and not last_grid:
        raise _wrong_count(name, misfit, n)


def _wrong_count(name: str, found: Numbers, n: int) -> InputError:
    return InputError(
        f"{name}, line {found.line_number} has {len(found.cells):,} numbers. For {n} cities a "
        f"line holds a row of {n}, or the iteration and all {n * n:,} of the grid."
    )


def _kind(line: Numbers, n: int) -> tuple[bool, bool]:
    """Whether it is a grid's row, which may have its number first; and whether words open it."""
    numbered_row = len(line.cells) == n + 1 and line.cells[0].isdecimal()
    return len(line.cells) == n or numbered_row, bool(line.opening)


def _block(rows: list[Numbers], headings: Sequence[str]) -> Numbers:
    n = len(rows)
    cells = [cell for row in rows for cell in row.cells[-n:]]
    values = np.array([row.values[-n:] for row in rows])
    return Numbers(rows[0].line_number, cells, values, label=_label(headings))


def _one_line(line: Numbers, headings: Sequence[str], n: int) -> Numbers:
    extras, first = len(line.cells) - n * n, line.values[0]
    label = _label([*headings, line.opening])
    start = int(extras > 0 and first.is_integer() and not ITERATION.search(line.opening))
    if start:
        label = line.opening.partition(" ")[0], int(first)
    grid = slice(start, start + n * n)
    values = line.values[grid].reshape(n, n)
    return Numbers(line.line_number, line.cells[grid], values, label=label, extras=extras - start)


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
    return (
        None if counts or not (words or cells) else Numbers(number, cells, values, " ".join(words))
    )


def _longest_run(text: str, n: int, where: str) -> tuple[list[str], list[str]]:
    """The words before a line's longest run of numbers, and the run, if it has n or more."""
    cells = NOISE.sub(" ", text).replace("[[", " grid ", 1).translate(BLANKED).split()
    if "..." in cells and "[[" in text and len(cells) > 36:
        advice = "Call np.set_printoptions(threshold=10**6) first."
        raise InputError(f"{where}: numpy has left out most of this grid. {advice}")
    runs = [(numeric, list(run)) for numeric, run in groupby(cells, _is_number)]
    lengths = [len(run) if numeric else 0 for numeric, run in runs]
    if sum(lengths) == n * n == len(cells) - 1 and cells[0].isdecimal() and "[[" not in text:
        word = next(cell for cell in cells if not _is_number(cell))
        raise InputError(f"{where}: {quote(word)} is not a number.")
    if max(lengths, default=0) < n:
        return cells, []
    place = lengths.index(max(lengths))
    return [cell for _, run in runs[:place] for cell in run], runs[place][1]


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True
