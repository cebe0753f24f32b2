"""Files of bare numbers: a network's starting state, or a trace."""

from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.maps.rows import Row, find_separator, split_rows
from neurotour.engine.maps.spelling import normalise
from neurotour.engine.maps.text import Document, describe, quote

MOST_MEGABYTES = 256  # A trace of 10,000 iterations at 20 cities takes about 90.


def read_number_rows(source: str | Path) -> list[tuple[int, list[str]]]:
    """Each row's line number and its cells, as text that `float` reads, nan and inf included.

    Comments are skipped, and so are titles and headers above the first number.
    """
    document = Document.read(source, MOST_MEGABYTES)
    rows: list[tuple[int, list[str]]] = []
    for row in split_rows(document, find_separator(document)):
        if row.is_comment:
            continue
        try:
            list(map(float, row.cells))
        except ValueError:
            if rows or not _is_heading(row):
                rows.append((row.line, _respell(document, row)))
        else:
            rows.append((row.line, row.cells))
    if not rows:
        raise document.error("there are no rows of numbers.")
    return rows


def read_matrix(source: str | Path) -> Floats:
    """Rows of equal length, all finite."""
    rows = read_number_rows(source)
    error = Document(describe(source), "").error
    first_line, width = rows[0][0], len(rows[0][1])
    for line, cells in rows:
        if len(cells) != width:
            raise error(f"{len(cells)} numbers, where line {first_line} has {width}.", line)
    matrix = np.array([cells for _, cells in rows], dtype=np.float64)
    for row, column in np.argwhere(~np.isfinite(matrix))[:1]:
        line, cells = rows[row]
        raise error(f"{quote(cells[column])} is not a finite number.", line)
    return matrix


def _is_heading(row: Row) -> bool:
    return 2 * row.numbers < len(row.cells) and not row.cells[0].lstrip("+-.")[:1].isdigit()


def _respell(document: Document, row: Row) -> list[str]:
    cells = [normalise(cell).replace(",", ".") for cell in row.cells]
    for column, cell in enumerate(cells):
        try:
            float(cell)
        except ValueError:
            cause = f"{quote(row.cells[column])} in column {column + 1} is not a number."
            raise document.error(cause, row.line) from None
    return cells
