"""Finding the grids, and their iteration numbers, among all that a program prints."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import quote

BLANKED = str.maketrans(dict.fromkeys(",;:=|[](){}\"'\ufeff", " "))
LONGEST_LINE = 10_000_000
MOST_EXTRAS = 2  # after a grid, such as its energy and its tour's length
ITERATION = re.compile(r"\b(it(?:er\w*)?)[^\w-]*(\d+)\b", re.IGNORECASE)
FIRST_COUNT = re.compile(r"\W*?([^\W\d]*)\D*?(?<!\d)(\d+)(?![\d.e])")
# numpy's wrappers, Microsoft's -nan(ind), and an energy that says what it is
NOISE = re.compile(r"np\.float\d+|\(ind\)|(?:\b[Ee]nergy[ =:]+|\bE *= *)-?\d\S*?(?=[\s,;:]|$)")


@dataclass(frozen=True)
class Shown:
    """The numbers of one grid."""

    line: int
    cells: list[str]
    values: Floats
    label: tuple[str, int] | None
    """The word before its iteration's number, and that number."""
    extras: int = 0


@dataclass(frozen=True)
class _Line:
    """A line's longest run of numbers, and the words before it."""

    number: int
    opening: str
    cells: list[str]
    values: Floats


def find_grids(lines: Iterable[str], n: int, name: str) -> Iterator[Shown]:
    """A grid is one line, or one pair of brackets, or n rows. Other lines may head it."""
    headings: list[str] = []
    misfit, found = None, False
    parsed = (_parse(number, text, n, name) for number, text in _join_brackets(lines))
    for (is_row, worded), group in groupby(filter(None, parsed), lambda line: _kind(line, n)):
        rows: list[_Line] = []
        for line in group:
            grid = None
            if is_row:
                rows.append(line)
                if len(rows) == n:
                    grid, rows = _block(rows, headings), []
            elif n * n <= len(line.cells) <= n * n + 1 + MOST_EXTRAS:
                grid = _one_line(line, headings, n)
            elif len(line.cells) <= 1 + MOST_EXTRAS:
                headings = [*headings[-20:], " ".join([line.opening, *line.cells])]
            elif not worded:
                raise _wrong_count(name, line.number, len(line.cells), n)
            elif not misfit or len(line.cells) > len(misfit.cells):
                misfit = line
            if grid:
                yield grid
                headings, found = [], True
        if rows and not worded:
            cause = f"this grid ends after {len(rows)} of its {n} rows."
            raise InputError(f"{name}, line {rows[0].number}: {cause}")
    if misfit and not found:
        raise _wrong_count(name, misfit.number, len(misfit.cells), n)


def _wrong_count(name: str, line: int, count: int, n: int) -> InputError:
    return InputError(
        f"{name}, line {line} has {count:,} numbers. For {n} cities a line holds a row of {n}, "
        f"or the iteration and all {n * n:,} of the grid."
    )


def _kind(line: _Line, n: int) -> tuple[bool, bool]:
    """Whether it is a grid's row, which may have its number first; and whether words open it."""
    numbered_row = len(line.cells) == n + 1 and line.cells[0].isdecimal()
    return len(line.cells) == n or numbered_row, bool(line.opening)


def _block(rows: list[_Line], headings: list[str]) -> Shown:
    n = len(rows)
    cells = [cell for row in rows for cell in row.cells[-n:]]
    values = np.array([row.values[-n:] for row in rows])
    return Shown(rows[0].number, cells, values, _label(headings))


def _one_line(line: _Line, headings: list[str], n: int) -> Shown:
    extras, first = len(line.cells) - n * n, line.values[0]
    label = _label([*headings, line.opening])
    start = int(extras > 0 and first.is_integer() and not ITERATION.search(line.opening))
    if start:
        label = line.opening.partition(" ")[0], int(first)
    grid = slice(start, start + n * n)
    values = line.values[grid].reshape(n, n)
    return Shown(line.number, line.cells[grid], values, label, extras - start)


def _label(headings: list[str]) -> tuple[str, int] | None:
    """From the nearest heading that names an iteration or, failing that, that counts anything."""
    named = map(ITERATION.search, reversed(headings))
    counting = map(FIRST_COUNT.match, reversed(headings))
    match = next(filter(None, [*named, *counting]), None)
    return (match[1], int(match[2][:18])) if match else None


def _join_brackets(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """numpy and JSON spread one array over lines that are indented or open with a bracket."""
    first, parts, depth, size = 0, list[str](), 0, 0
    for number, text in enumerate(lines, start=1):
        if parts and not (depth > 0 and text[0] in " \t[]" and size < LONGEST_LINE):
            yield first, "".join(parts)
            parts = []
        if not parts:
            first, depth, size = number, 0, 0
        parts.append(text)
        size += len(text)
        if depth or "[" in text:
            depth += text.count("[") - text.count("]")
    if parts:
        yield first, "".join(parts)


def _parse(number: int, text: str, n: int, name: str) -> _Line | None:
    """None for a blank line, or one that counts off the cities, as a header or a tour does."""
    if not re.search(r"\d\.\d", text) and not re.search(r",[^\s;,]+,\S", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)  # decimal commas
    words, cells = list[str](), text.translate(BLANKED).split()
    try:
        values = np.array(cells, dtype=np.float64)
    except ValueError:
        words, cells = _longest_run(text, n, f"{name}, line {number}")
        values = np.array(cells, dtype=np.float64)
    counts = all(map(str.isdecimal, cells)) and len({*cells}) >= max(n, len(cells) - 1)
    return None if counts or not (words or cells) else _Line(number, " ".join(words), cells, values)


def _longest_run(text: str, n: int, where: str) -> tuple[list[str], list[str]]:
    """The words before it, and the run. A line with few numbers is all words."""
    cells = NOISE.sub(" ", text).replace("[[", " grid ", 1).translate(BLANKED).split()
    if "..." in cells and "[[" in text and len(cells) > 36:
        advice = "Call np.set_printoptions(threshold=10**6) first."
        raise InputError(f"{where}: numpy has left out most of this grid. {advice}")
    runs = [(numeric, list(run)) for numeric, run in groupby(cells, _is_number)]
    lengths = [len(run) * numeric for numeric, run in runs]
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
