"""A square table of distances, as a spreadsheet holds it, with or without labels round it."""

from functools import partial

from neurotour.engine.errors import InputError
from neurotour.engine.files.columns import is_header
from neurotour.engine.files.layout import MOST_TITLE_ROWS
from neurotour.engine.files.number_formats import is_number, parse_numbers
from neurotour.engine.files.rows import Row
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.text import Document
from neurotour.engine.maps.checks import FEWEST_CITIES, check_count, matrix_map, tidy_names
from neurotour.engine.maps.city_map import CityMap

BLANKS = ("", "-", "–", "—", "inf", "Inf", "∞")  # what may stand for 0 on the diagonal


def read_distance_table(
    document: Document, rows: list[Row], usual_mark: str | None, name: str
) -> CityMap | None:
    """None unless the rows are labelled as the columns are, or have an empty diagonal."""
    if any(len(row.cells) <= FEWEST_CITIES and is_header(row) for row in rows[:MOST_TITLE_ROWS]):
        return None  # A wider header could be the labels A to Z.
    if by_label := _matched_by_label(rows):
        return _read_square(document, by_label, 1, usual_mark, name)
    for labelled in (0, 1):
        n = max(len(row.cells) for row in rows[-2:]) - labelled
        for size in (n, n + 1):  # The last row's diagonal cell may be blank.
            if _is_square(rows, size, labelled):
                return _read_square(document, rows[-size:], labelled, usual_mark, name)
    return None


def _matched_by_label(rows: list[Row]) -> list[Row] | None:
    """Each row as its label and then its distances, if a header names a column after each row."""
    top = next((index for index, row in enumerate(rows) if row.numbers >= 2), 0)
    header, body = rows[top - 1], rows[top:]
    places = {cell: column for column, cell in enumerate(header.cells) if cell}
    for at in (0, -1):
        labels = [row.cells[at] for row in body]
        columns = [places[label] for label in labels if label in places]
        distinct = len(set(columns)) == len(body) >= max(FEWEST_CITIES, body[0].numbers)
        # A header with no corner cell sits one column to the left.
        if top and distinct and (at or 0 not in columns):
            return [Row(row.line, [row.cells[at], *map(row.cell, columns)]) for row in body]
    return None


def _is_square(rows: list[Row], n: int, labelled: int) -> bool:
    if not FEWEST_CITIES <= n <= len(rows):
        return False
    above, square = rows[:-n], rows[-n:]
    if any(row.numbers >= 2 for row in above[:-1]) or any(
        len(r.cells) > n + labelled for r in square
    ):
        return False
    if above and above[-1].numbers >= 2:  # Only a header that numbers the cities is allowed.
        counting = ([str(city + start) for city in range(n)] for start in (0, 1))
        if above[-1].cells[-n:] not in counting:
            return False
    diagonal = [row.cell(city + labelled) for city, row in enumerate(square)]
    if not (all(map(_is_zero, diagonal)) or set(diagonal) <= set(BLANKS)):
        return False
    pairs = [
        (square[a].cell(b + labelled), square[b].cell(a + labelled))
        for a, b in ((0, 1), (0, 2), (1, 2))
    ]
    # Three rows of three could also be numbered cities.
    return all(is_number(a or b) for a, b in pairs) and (n > 3 or all(a == b for a, b in pairs))


def _is_zero(cell: str) -> bool:
    return is_number(cell) and not cell.lower().partition("e")[0].strip("0.,+-")


def _read_square(
    document: Document, rows: list[Row], labelled: int, usual_mark: str | None, name: str
) -> CityMap:
    n = len(rows)
    check_count(n, partial(document.error, line=rows[-1].line), matrix=True)
    cells = [row.cell(column + labelled) for row in rows for column in range(n)]
    cells[:: n + 1] = ["0"] * n
    # One triangle is enough.
    cells = [cell or cells[index % n * n + index // n] for index, cell in enumerate(cells)]

    def error(index: int, cause: str) -> InputError:
        return document.error(f"in distance {index % n + 1}, {cause}.", rows[index // n].line)

    distances = parse_numbers(cells, error, usual_mark).reshape(n, n)
    labels = [unguard(row.cells[0]) for row in rows]
    names = tidy_names(labels) if labelled and not all(map(str.isdigit, labels)) else None
    return matrix_map(name, distances, lambda a, b, cause: error(a * n + b, cause), names)
