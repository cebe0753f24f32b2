"""Reading a network's starting state from a file of bare numbers."""

from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.files.number_formats import parse_numbers
from neurotour.engine.files.tables.table import MAX_TITLE_ROWS, InputRow, find_separator, split_rows
from neurotour.engine.files.text import MAX_LINES, Document


def read_starting_state(source: str | Path) -> Floats:
    """Rows of equal length. Comments are skipped, and so are titles above the first number."""
    document = Document.read(source)
    rows: list[Floats] = []
    for index, row in enumerate(split_rows(document, find_separator(document), MAX_LINES)):
        if row.is_comment or (not rows and index < MAX_TITLE_ROWS and _is_title(row)):
            continue
        if rows and len(row.cells) != len(rows[0]):
            cause = f"{len(row.cells)} numbers, where the rows above have {len(rows[0])}."
            raise document.error(cause, row.line)
        rows.append(_numbers(document, row))
    if not rows:
        raise document.error("there are no rows of numbers.")
    return np.array(rows)


def _is_title(row: InputRow) -> bool:
    return not row.cells[0].lstrip("+-.")[:1].isdigit() and 2 * row.values < len(row.cells)


def _numbers(document: Document, row: InputRow) -> Floats:
    """The row's numbers. No state reaches the thousands, so a comma is the decimal mark."""
    return parse_numbers(
        [cell.replace(",", ".") for cell in row.cells],
        lambda column, cause: document.error(f"in column {column + 1}, {cause}", row.line),
        limit=np.finfo(float).max.item(),
    )
