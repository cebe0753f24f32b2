"""A square table of distances, as a spreadsheet holds it, with or without labels round it."""

from neurotour.engine.errors import InputError
from neurotour.engine.maps.checks import FEWEST_CITIES, check_count, matrix_map, tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.rows import Row
from neurotour.engine.maps.spelling import is_number, parse_numbers
from neurotour.engine.maps.text import Document
from neurotour.engine.spreadsheet import unguard

BLANKS = ("", "-", "–", "—")


def read_distance_table(
    document: Document, rows: list[Row], usual_mark: str | None, name: str
) -> CityMap | None:
    """None unless the last rows make a square with nothing on its diagonal."""
    for labelled in (0, 1):
        n = max(len(row.cells) for row in rows[-2:]) - labelled
        for size in (n, n + 1):  # The last row's diagonal cell may be blank.
            if _is_square(rows, size, labelled):
                return _read_square(document, rows[-size:], labelled, usual_mark, name)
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
    diagonal = (row.cell(city + labelled) for city, row in enumerate(square))
    if not all(cell in BLANKS or _is_zero(cell) for cell in diagonal):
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
    check_count(document, n, rows[-1].line, matrix=True)
    cells = [row.cell(column + labelled) for row in rows for column in range(n)]
    cells[:: n + 1] = [cell if cell not in BLANKS else "0" for cell in cells[:: n + 1]]
    # One triangle is enough.
    cells = [cell or cells[index % n * n + index // n] for index, cell in enumerate(cells)]

    def error(index: int, cause: str) -> InputError:
        return document.error(
            f"in column {index % n + labelled + 1}, {cause}.", rows[index // n].line
        )

    distances = parse_numbers(cells, error, usual_mark).reshape(n, n)
    labels = [unguard(row.cells[0]) for row in rows]
    names = tidy_names(labels) if labelled and not all(map(str.isdigit, labels)) else None
    return matrix_map(name, distances, lambda a, b, cause: error(a * n + b, cause), names)
