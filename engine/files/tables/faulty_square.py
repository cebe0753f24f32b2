"""Saying what is wrong with a matrix, where reading it as a list would blame its coordinates."""

import re
from contextlib import suppress

from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_value
from neurotour.engine.files.tables.rows import MOST_TITLE_ROWS, Row
from neurotour.engine.files.tables.square import MOST_ROWS, find_square
from neurotour.engine.files.tables.table import Columns
from neurotour.engine.files.text import Document, quote
from neurotour.engine.maps.checks import FEWEST_CITIES

_MEASURE = re.compile(r"[$€£~]?\d")


def refuse_missing_row(document: Document, rows: list[Row]) -> None:
    """Most titles in a header name a row below it, but one names none."""
    for top, header in enumerate(rows[:MOST_TITLE_ROWS]):
        titles = [cell for cell in header.cells[1:] if cell]
        labels = {row.cells[0] for row in rows[top + 1 : top + 2 + len(titles)]}
        missing = [title for title in titles if title not in labels]
        named = len(labels.intersection(header.cells) - {""})
        if missing and named >= max(FEWEST_CITIES, len(missing)) and not header.values:
            cause = f"the matrix has a column for {quote(missing[0])}, but its row is missing."
            raise document.error(cause, header.line)


def odd_distance(document: Document, rows: list[Row], given: Columns) -> InputError | None:
    """The first cell such as "30 km" or 0:30, if as numbers such cells would make a matrix."""

    def plain(cell: str) -> str:
        return re.sub(r"\D", "", cell) if _MEASURE.match(cell) and not is_value(cell) else cell

    written = {row.line: row for row in rows[:MOST_ROWS]}
    plainer = [row._replace(cells=[*map(plain, row.cells)]) for row in written.values()]
    with suppress(InputError):
        if table := find_square(document, plainer, given):
            for row in table.body:
                for cell in written[row.line].cells[table.columns["matrix"] :]:
                    if plain(cell) != cell:
                        cause = f"in the matrix, {quote(cell)} is not a number."
                        return document.error(f"{cause} Write each distance as one.", row.line)
    return None
