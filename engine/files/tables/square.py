"""Finding a square of distances, with or without labels round it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product, takewhile

from neurotour.engine.files.number_formats import is_number, is_value
from neurotour.engine.files.tables.contents import counts_rows
from neurotour.engine.files.tables.rows import COMMENT_OUT, MOST_TITLE_ROWS, Row
from neurotour.engine.files.tables.table import Columns, Table
from neurotour.engine.files.tables.titles import is_header
from neurotour.engine.files.text import Document, quote
from neurotour.engine.maps.checks import FEWEST_CITIES

BLANKS = {"", "-", "–", "—"}
MOST_LABEL_COLUMNS = 3
MOST_ROWS = 20_000  # far more than a matrix has, with its names and comments


def find_square(document: Document, rows: list[Row], given: Columns) -> Table | None:
    """None unless the rows are labelled as the columns are, or have one value on the diagonal."""
    if given and "matrix" not in given:
        return None
    top = [row for row in rows[:MOST_TITLE_ROWS] if len(row.cells) <= FEWEST_CITIES]
    if not given and any(map(is_header, top)):
        return None  # A wider header could be the labels A to Z.
    rows = [row for row in rows if not row.is_comment] if len(rows) <= MOST_ROWS else []
    table = _by_label(document, rows) if not given else None
    table = table or max(_by_diagonal(document, rows, given), key=_uniformity, default=None)
    if table:
        return _with_surroundings(table, rows)
    if given:
        raise document.error("the matrix must have as many rows as columns of distances.")
    return None


def diagonal_of(table: Table) -> list[str]:
    """With every spelling of zero as 0."""
    cells = (row.cell(city + table.columns["matrix"]) for city, row in enumerate(table.body))
    return [
        "0" if is_number(c) and not c.lower().split("e")[0].strip("0.,+-") else c for c in cells
    ]


def count_up(labels: list[str]) -> bool:
    return any(labels == [str(city + base) for city in range(len(labels))] for base in (0, 1))


def _by_label(document: Document, rows: list[Row]) -> Table | None:
    """A header that names a column after each row, in any order. Labels are left or right."""
    for (top, header), side in product(enumerate(rows[:MOST_TITLE_ROWS]), (0, -1)):
        places = {cell: column for column, cell in enumerate(header.cells) if cell}
        below = rows[top + 1 : top + 1 + len(places)]
        body = list(takewhile(lambda row: row.cells[side] in places, below))  # noqa: B023
        columns = [places[row.cells[side]] for row in body]
        if not FEWEST_CITIES <= len(body) == len(set(columns)):
            continue
        cornerless = side == 0 and 0 in columns
        columns = [column + cornerless for column in columns]
        square = [Row(row.line, [row.cells[side], *map(row.cell, columns)]) for row in body]
        table = Table(document, header, square, {"name": 0, "matrix": 1})
        others = {column + cornerless for column in places.values()} - {0, *columns}
        only_notes = all(_holds_words(body, column) for column in others)
        if only_notes and _holds_distances(table) and _are_labels(table, side, rows[:top]):
            return table
    return None


def _holds_words(rows: list[Row], column: int) -> bool:
    cells = {row.cell(column) for row in rows} - BLANKS
    return bool(cells) and not any(map(is_value, cells))


def _are_labels(table: Table, side: int, above: list[Row]) -> bool:
    """A matrix with no labels has the same numbers along its top and its left, too."""
    labels, corner = table.cells(0), table.title(0)
    if 2 * sum(map(is_value, labels)) < len(labels):
        return True
    if side or (is_value(corner) and corner not in labels):
        return False
    named_above = any(len(row.cells) == len(labels) + 1 for row in above[-1:])
    could_be_ids = all(map(str.isdecimal, labels)) and corner != diagonal_of(table)[0]
    return counts_rows(table, 0) or (could_be_ids and not named_above)


def _by_diagonal(document: Document, rows: list[Row], given: Columns) -> Iterator[Table]:
    """Every square that takes in all the rows of numbers, but for one that could be a header."""
    first = next((at for at, row in enumerate(rows) if row.values >= 2), None)
    if first is None:
        return
    last = next(at for at in reversed(range(len(rows))) if rows[at].values >= 2)
    width = max(len(rows[at].cells) for at in (first, min(first + 1, last), last))
    # With no labels and a blank diagonal, a triangle's first or last row is an empty line.
    if first and _starts_bare_triangle(Table(document, None, rows[first - 1 : first + 2])):
        rows = [*rows[: first - 1], Row(rows[first - 1].line, [""]), *rows[first - 1 :]]
        first, last = first + 1, last + 1
    elif last + 1 < len(rows) and rows[last + 1].cells[:-1] == [""] * (width - 1):
        rows = [*rows[: last + 2], Row(rows[last + 1].line, [""]), *rows[last + 2 :]]
    for labels in [given["matrix"]] if given else range(MOST_LABEL_COLUMNS + 1):
        # A triangle starts with short rows, and a blank diagonal leaves the last column empty.
        for n, start in product((width - labels, width - labels + 1), range(first - 2, first + 2)):
            if start < 0 or n < FEWEST_CITIES or not last < start + n <= len(rows):
                continue
            if start > first and not (given or count_up(rows[first].cells[-n:])):
                continue
            above = rows[start - 1 - (start > 1 and BLANKS.issuperset(rows[start - 1].cells))]
            headed = start and n <= len(above.cells) <= n + labels and not 0 < above.values < n
            columns = given or ({"name": 0, "matrix": labels} if labels else {"matrix": 0})
            table = Table(document, above if headed else None, rows[start : start + n], columns)
            fits = n + labels == width or not any(diagonal_of(table))
            if fits and _holds_distances(table) and (given or _is_no_list(table)):
                yield table


def _starts_bare_triangle(top: Table) -> bool:
    """Rows of one, two and three numbers, which are neither numbered nor end in a diagonal."""
    sizes = [(len(row.cells), row.values) for row in top.body]
    ends = {row.cells[-1] for row in top.body[1:]}
    return sizes == [(1, 1), (2, 2), (3, 3)] and len(ends) > 1 and not counts_rows(top, 0)


def _uniformity(table: Table) -> float:
    return max(Counter(diagonal_of(table)).values()) / len(table.body)


def _edges(table: Table) -> list[tuple[str, str]]:
    """The first city's distances, there and back."""
    at, (first, *others) = table.columns["matrix"], table.body
    return [(first.cell(at + city), row.cell(at)) for city, row in enumerate(others, 1)]


def _holds_distances(table: Table) -> bool:
    edges = [set(pair) - BLANKS for pair in _edges(table)]
    return 2 * sum(bool(pair) and all(map(is_value, pair)) for pair in edges) > len(edges)


def _is_no_list(table: Table) -> bool:
    """A few cities with a few numbers each can make a square too, but hardly a symmetric one."""
    n, at, body = len(table.body), table.columns["matrix"], table.body
    if _uniformity(table) < (1 if n <= 4 else 0.75):
        return False
    unsure = at and not table.header and diagonal_of(table)[0] in BLANKS
    if unsure and is_number(body[1].cells[0]) and not counts_rows(table, 0):
        return False  # The labels would rather be the first city's distances.
    numbered = n == FEWEST_CITIES and (counts_rows(table, at) or diagonal_of(table)[0] != "0")
    if not numbered and not (table.header and is_header(table.header)):
        return True
    edges = [*_edges(table), (body[1].cell(at + 2), body[2].cell(at + 1))]
    return all(len(set(pair) - BLANKS) == 1 for pair in edges)


def _with_surroundings(table: Table, rows: list[Row]) -> Table:
    """Take up a list of names, and refuse any sign of a city that the square lacks."""
    n, header, error = len(table.body), table.header, table.document.error
    first, last = (header or table.body[0]).line, table.body[-1].line
    above, below = [r for r in rows if r.line < first], [r for r in rows if r.line > last]
    labels = {"", *table.cells(0)} if "name" in table.columns else set()
    for row in above + below:
        if (
            row.line < first
            and len(labels) > n
            and labels < {"", *row.cells}
            and len(row.cells) > n + 1
        ):
            extra = next(cell for cell in reversed(row.cells) if cell not in labels)
            raise error(f"there is a column for {quote(extra)}, but no row.", row.line)
        if row.values == len(row.cells) > 0 and row.cells != [str(n)]:
            cause = f"{quote(' '.join(row.cells))} is no part of the {n} × {n} matrix."
            raise error(f"{cause} If it is a note, {COMMENT_OUT}.", row.line)
    for beside in (below, above):
        names = [row for row in beside if row.cells != [str(n)]]
        if len(names) == n and not header and "name" not in table.columns:
            return replace(table, name_rows=names)
    return table
