"""Finding a square matrix of distances among a file's rows, with or without labels round it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product, takewhile

from neurotour.engine.files.number_formats import is_number, is_value
from neurotour.engine.files.tables.table import MAX_TITLE_ROWS, InputRow, InputTable, UnclearTable
from neurotour.engine.maps.checks import MIN_CITIES

BLANKS = {"", "-", "–", "—"}
MAX_LABEL_COLUMNS = 3
MAX_ROWS = 20_000  # far more than a matrix has, with its names and comments
_ZERO = re.compile(r"[+-]?[.,]?0[0.,]*([eE][+-]?\d+)?")


def find_matrix(whole: InputTable) -> InputTable | None:
    """The matrix: rows that are labelled as the columns are, or have one value on the diagonal."""
    rows = [row for row in whole.body if not row.is_comment] if len(whole.body) <= MAX_ROWS else []
    whole, given = replace(whole, body=rows), whole.columns
    table = None if given else _by_labels(whole)
    if table is None or _spare_columns(table):
        squares = _by_diagonal(whole)
        if table:  # Its spare columns may hold further labels.
            squares = (each for each in squares if each.header.cells and not _spare_columns(each))
        table = max(squares, key=_uniformity, default=table)
    if table is None and given:
        raise UnclearTable(whole, "the matrix must have as many rows as columns of distances")
    if table and not given and (spare := _spare_columns(table)):
        title = table.header.called(spare[0])
        raise UnclearTable(table, f"the matrix has a column for {title}, but its row is missing")
    return _with_surroundings(table, rows) if table else None


def are_names(labels: list[str]) -> bool:
    """Whether labels tell the cities apart, and do more than count them from 0 or 1."""
    counts = ([str(city + base) for city in range(len(labels))] for base in (0, 1))
    return len(set(labels)) > 1 and labels not in counts


def _by_labels(whole: InputTable) -> InputTable | None:
    """The rows that a header names, in any order, by a label at their left or right."""
    for (top, header), side in product(enumerate(whole.body[:MAX_TITLE_ROWS]), (0, -1)):
        titles = set(header.cells) - {""}
        below = whole.body[top + 1 : top + 1 + len(titles)]
        labels = list(takewhile(titles.__contains__, (row.cells[side] for row in below)))
        if not MIN_CITIES <= len(labels) == len(set(labels)):
            continue
        if side == 0 and header.cells[0] in labels and header.cells.count(header.cells[0]) == 1:
            header = header._replace(cells=[header.cells[0], *header.cells])  # It lacks a corner.
        column_of = {title: column for column, title in enumerate(header.cells)}
        order, body = [column_of[label] for label in labels], below[: len(labels)]
        columns = {"name": len(body[0].cells) - 1 if side else 0, "matrix": min(order)}
        table = replace(whole, header=header, body=body, columns=columns, matrix_columns=order)
        if 2 * sum(map(is_value, labels)) < len(labels):
            if not header.is_header or _holds_distances(table):
                return table
        elif side == 0 and _holds_distances(table) and _are_city_numbers(table, whole.body[:top]):
            return table
    return None


def _are_city_numbers(table: InputTable, above: list[InputRow]) -> bool:
    """Whether numbers along the top and left are labels, and not the first city's distances."""
    labels, corner = table.cells(0), table.header.cell(0)
    if is_value(corner) and corner not in labels:
        return False
    named_above = bool(above) and len(above[-1].cells) == len(labels) + 1
    could_be_ids = all(map(str.isdecimal, labels)) and corner != _diagonal(table)[0]
    return table.counts_rows(0) or (could_be_ids and not named_above)


def _spare_columns(table: InputTable) -> list[int]:
    """The titled columns outside the square that could belong to a city with no row."""
    used, spare = {0, *table.matrix_columns, *table.header.titled("id", loosely=True)}, []
    for column, title in enumerate(table.header.cells):
        if title and column not in used and not table.counts_rows(column):
            cells = set(table.cells(column)) - BLANKS
            if not cells or 2 * sum(map(is_value, cells)) >= len(cells):
                spare.append(column)
    return spare


def _by_diagonal(whole: InputTable) -> Iterator[InputTable]:
    """Every square that takes in all the rows of numbers, but for one that could be a header."""
    rows, given = whole.body, whole.columns
    first = next((at for at, row in enumerate(rows) if row.values >= 2), None)
    if first is None:
        return
    last = next(at for at in reversed(range(len(rows))) if rows[at].values >= 2)
    width = max(len(rows[at].cells) for at in (first, min(first + 1, last), last))
    # With no labels and a blank diagonal, a triangle's first or last row is an empty line.
    if first and _starts_bare_triangle(rows[first - 1 : first + 2]):
        rows = [*rows[: first - 1], InputRow(rows[first - 1].line, [""]), *rows[first - 1 :]]
        first, last = first + 1, last + 1
    elif last + 1 < len(rows) and rows[last + 1].cells[:-1] == [""] * (width - 1):
        rows = [*rows[: last + 2], InputRow(rows[last + 1].line, [""]), *rows[last + 2 :]]
    for left in [given["matrix"]] if given else range(MAX_LABEL_COLUMNS + 1):
        # A triangle starts with short rows, and a blank diagonal leaves the last column empty.
        for n, start in product((width - left, width - left + 1), range(first - 2, first + 2)):
            if start < 0 or n < MIN_CITIES or not last < start + n <= len(rows):
                continue
            top = rows[first].cells[-n:]
            if start > first and not given and (len(set(top)) == 1 or are_names(top)):
                continue  # A row of numbers is a header only if it counts the cities.
            body = rows[start : start + n]
            named = [at for at in range(left) if are_names([row.cell(at) for row in body])]
            columns = given or {"matrix": left} | ({"name": named[0]} if named else {})
            table = replace(whole, body=body, columns=columns, matrix_columns=range(left, left + n))
            table = _with_header(table, rows[:start])
            fits = n + left == width or not any(_diagonal(table))
            if fits and _holds_distances(table) and (given or _is_no_list(table)):
                yield table


def _with_header(table: InputTable, above: list[InputRow]) -> InputTable:
    """The table under the nearest row above it, if that has a label for each city."""
    n, left = len(table.body), table.columns["matrix"]
    row = next((row for row in reversed(above) if not BLANKS.issuperset(row.cells)), table.header)
    if not n <= len(row.cells) <= n + left or 0 < row.values < n:
        return table
    return replace(table, header=InputRow(row.line, [""] * (n + left - len(row.cells)) + row.cells))


def _starts_bare_triangle(rows: list[InputRow]) -> bool:
    """Whether rows of one, two and three numbers are neither numbered nor end in a diagonal."""
    if [(len(row.cells), row.values) for row in rows] != [(1, 1), (2, 2), (3, 3)]:
        return False
    numbered = [row.cells[0] for row in rows] in (["0", "1", "2"], ["1", "2", "3"])
    return rows[1].cells[-1] != rows[2].cells[-1] and not numbered


def _diagonal(table: InputTable) -> list[str]:
    """The cells on the diagonal, with every spelling of zero as 0."""
    cells = map(InputRow.cell, table.body, table.matrix_columns)
    return ["0" if _ZERO.fullmatch(cell) else cell for cell in cells]


def _uniformity(table: InputTable) -> float:
    """The share of the diagonal that holds its commonest value."""
    return max(Counter(_diagonal(table)).values()) / len(table.body)


def _both_ways(table: InputTable, a: int, b: int) -> set[str]:
    """What the cells from a to b and back hold."""
    rows, columns = table.body, table.matrix_columns
    return {rows[a].cell(columns[b]), rows[b].cell(columns[a])} - BLANKS


def _holds_distances(table: InputTable) -> bool:
    """Whether most of the first city's distances are numbers."""
    roads = [_both_ways(table, 0, city) for city in range(1, len(table.body))]
    return 2 * sum(bool(road) and all(map(is_value, road)) for road in roads) > len(roads)


def _is_no_list(table: InputTable) -> bool:
    """Whether a square is a matrix, and not a few cities with a few numbers each."""
    n, left, corner = len(table.body), table.columns["matrix"], _diagonal(table)[0]
    if _uniformity(table) < (1 if n <= 4 else 0.75):
        return False
    unsure = left and not table.header.cells and corner in BLANKS
    if unsure and is_number(table.body[1].cells[0]) and not table.counts_rows(0):
        return False  # The labels are more likely the first city's distances.
    numbered = n == MIN_CITIES and (table.counts_rows(left) or corner != "0")
    if numbered or table.header.is_header:  # Then it must be symmetric too.
        roads = [(1, 2), *((0, city) for city in range(1, n))]
        return all(len(_both_ways(table, *road)) == 1 for road in roads)
    return True


def _with_surroundings(table: InputTable, rows: list[InputRow]) -> InputTable:
    """The table with any list of names beside it. Numbers that lie outside it are refused."""
    n, error, header = len(table.body), table.document.error, table.header
    width = max(table.matrix_columns[-1] + 1, len(header.cells))
    for row in table.body:
        if any(map(is_value, row.cells[width:])):
            raise error(f"{len(row.cells)} cells, where {width} are expected.", row.line)
    others = [row for row in rows if row.cells != [str(n)]]  # which would be a count
    above = [row for row in others if row.line < (header.line or table.body[0].line)]
    below = [row for row in others if row.line > table.body[-1].line]
    for row in above + below:
        if row.values == len(row.cells):
            raise table.stray(row, f"is no part of the {n} × {n} matrix")
    unnamed = not header.cells and "name" not in table.columns
    lists = [names for names in (below, above) if unnamed and len(names) == n]
    return replace(table, name_rows=lists[0]) if lists else table
