"""Reading a network's starting state from a file of bare numbers."""

import math
from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.files.limits import MAX_LINES
from neurotour.engine.files.number_formats import normalise
from neurotour.engine.files.tables.rows import find_separator, split_rows
from neurotour.engine.files.tables.table import MAX_TITLE_ROWS, InputRow
from neurotour.engine.files.text import Document, quote


def read_matrix(source: str | Path) -> Floats:
    """Rows of equal length. Comments are skipped, and so are titles above the first number."""
    document = Document.read(source)
    rows: list[list[float]] = []
    titles = 0
    for row in split_rows(document, find_separator(document), max_rows=MAX_LINES):
        if row.is_comment:
            continue
        if not rows and titles < MAX_TITLE_ROWS and _is_title(row):
            titles += 1
        elif rows and len(row.cells) != len(rows[0]):
            cause = f"{len(row.cells)} numbers, where the rows above have {len(rows[0])}."
            raise document.error(cause, row.line)
        else:
            rows.append(_numbers(document, row))
    if not rows:
        raise document.error("there are no rows of numbers.")
    return np.array(rows)


def _is_title(row: InputRow) -> bool:
    return not row.cells[0].lstrip("+-.")[:1].isdigit() and 2 * row.numbers < len(row.cells)


def _numbers(document: Document, row: InputRow) -> list[float]:
    """The row's numbers. No state reaches the thousands, so a comma is the decimal mark."""
    numbers = []
    for column, cell in enumerate(row.cells, 1):
        try:
            number = float(normalise(cell).replace(",", "."))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            cause = f"{quote(cell)} in column {column} is not a finite number."
            raise document.error(cause, row.line)
        numbers.append(number)
    return numbers
