"""Saying what is wrong with a matrix, where reading it as a list would blame its coordinates."""

import re
from contextlib import suppress
from itertools import islice

from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_value
from neurotour.engine.files.tables.contents import counts_rows, numeric_columns
from neurotour.engine.files.tables.rows import (
    MOST_TITLE_ROWS,
    SAMPLE_WIDTH,
    SEPARATORS,
    Row,
    split_rows,
)
from neurotour.engine.files.tables.square import find_square
from neurotour.engine.files.tables.table import Columns, Table
from neurotour.engine.files.tables.titles import mentioning
from neurotour.engine.files.text import Document, quote
from neurotour.engine.maps.checks import FEWEST_CITIES

MOST_SEARCHED = 500  # rows, so that the refusal of a large file stays quick
_NO_ROW = "the matrix has a column for {}, but its row is missing"
_MEASURE = re.compile(r"[$€£~]?\d")


def refuse_missing_row(document: Document, rows: list[Row]) -> None:
    """Most titles in a header name a row below it, but one names none."""
    for top, header in enumerate(rows[:MOST_TITLE_ROWS]):
        titles = [cell for cell in header.cells[1:] if cell]
        labels = {row.cells[0] for row in rows[top + 1 : top + 2 + len(titles)]}
        missing = [title for title in titles if title not in labels]
        named = len(labels.intersection(header.cells) - {""})
        if missing and named >= max(FEWEST_CITIES, len(missing)) and not header.values:
            raise document.error(f"{_NO_ROW.format(quote(missing[0]))}.", header.line)


def refuse_missing_first_row(table: Table) -> None:
    """The first city's column then passes for one more column of labels."""
    header, column, n = table.header, table.columns["matrix"] - 1, len(table.body)
    if not header or column < 1 or len(header.cells) <= n or counts_rows(table, column):
        return
    title = header.cells[-n - 1]
    known = any(mentioning(Row(0, [title]), word) for word in ("id", "name", "y", "lon"))
    if title and not known and column in numeric_columns(table):
        cause = f"{_NO_ROW.format(quote(title))}. Add the row if that is a city"
        raise table.ambiguous(cause, {"a map without it": table.columns})


def odd_distance(document: Document, given: Columns) -> InputError | None:
    """The first cell such as "30 km" or 0:30, if as numbers such cells would make a matrix."""
    # Such cells also mislead the choice of a separator.
    for separator in (each for each in SEPARATORS if each in document.text[:SAMPLE_WIDTH]):
        with suppress(InputError):
            rows = {row.line: row for row in islice(split_rows(document, separator), MOST_SEARCHED)}
            plainer = [row._replace(cells=[*map(_plain, row.cells)]) for row in rows.values()]
            if not (table := find_square(document, plainer, given)):
                continue
            for row in table.body:
                for cell in rows[row.line].cells[table.columns["matrix"] :]:
                    if _plain(cell) != cell:
                        cause = f"in the matrix, {quote(cell)} is not a number."
                        return document.error(f"{cause} Write each distance as one.", row.line)
    return None


def _plain(cell: str) -> str:
    return re.sub(r"\D", "", cell) if _MEASURE.match(cell) and not is_value(cell) else cell
