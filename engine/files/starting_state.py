"""A file of bare numbers: a network's starting state."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.files.number_formats import normalise
from neurotour.engine.files.tables.rows import Row, find_separator, split_rows
from neurotour.engine.files.text import Document, quote


def read_matrix(source: str | Path) -> Floats:
    """Rows of equal length. Comments are skipped, and so are titles above the first number."""
    document = Document.read(source)
    rows: list[Floats] = []
    for row in split_rows(document, find_separator(document)):
        if row.is_comment or (not rows and _is_heading(row)):
            continue
        if rows and len(row.cells) != len(rows[0]):
            cause = f"{len(row.cells)} numbers, where the rows above have {len(rows[0])}."
            raise document.error(cause, row.line)
        rows.append(_numbers(document, row))
    if not rows:
        raise document.error("there are no rows of numbers.")
    return np.array(rows)


def _is_heading(row: Row) -> bool:
    return not row.cells[0].lstrip("+-.")[:1].isdigit() and 2 * row.numbers < len(row.cells)


def _numbers(document: Document, row: Row) -> Floats:
    """No state reaches the thousands, so a comma in a cell is the decimal mark."""
    numbers = np.full(len(row.cells), np.nan)
    for column, cell in enumerate(row.cells):
        with suppress(ValueError):
            numbers[column] = float(normalise(cell).replace(",", "."))
    for column in np.flatnonzero(~np.isfinite(numbers))[:1]:
        cause = f"{quote(row.cells[column])} in column {column + 1} is not a finite number."
        raise document.error(cause, row.line)
    return numbers
