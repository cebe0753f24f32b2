"""Parsing a matrix of distances, or a row for each pair."""

from dataclasses import replace
from operator import itemgetter

import numpy as np

from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_number, normalise, parse_numbers
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.tables.matrix import BLANKS, are_names
from neurotour.engine.files.tables.table import InputTable
from neurotour.engine.maps.checks import check_count, road_name, table_map, tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import clean


def map_from_matrix(table: InputTable, average: bool) -> CityMap:
    rows, order, n = table.body, table.matrix_columns, len(table.body)
    check_count(n, lambda cause: table.document.error(cause, rows[-1].line), matrix=True)

    def error(a: int, b: int, cause: str) -> InputError:
        return table.document.error(f"{cause}.", rows[a].line)

    def bad_cell(index: int, cause: str) -> InputError:
        return error(index // n, index % n, f"in column {order[index % n] + 1}, {cause}")

    padding, pick = [""] * (max(order) + 1), itemgetter(*order)
    cells = [cell for row in rows for cell in pick(row.cells + padding)]
    cells[:: n + 1] = ["0"] * n
    if not BLANKS.isdisjoint(cells):  # One triangle is enough.
        cells = [cells[i % n * n + i // n] if c in BLANKS else c for i, c in enumerate(cells)]
    distances = parse_numbers(cells, bad_cell, table.separator, infinite=True).reshape(n, n)
    left = table.cells(table.columns["name"]) if "name" in table.columns else []
    top = [table.header.cell(column) for column in order]
    beside = [" ".join(row.cells) for row in table.name_rows]
    labels = next(filter(are_names, (left, top, beside)), [])
    cities = table_map(distances, error, tidy_names(map(unguard, labels)), average)
    return replace(cities, reading="from a matrix of distances")


def map_from_pairs(table: InputTable, average: bool) -> CityMap:
    """The map of a list of roads. A pair that is listed neither way has no road."""
    rows, error = table.body, table.document.error
    ends = [row.cell(table.columns[end]) for row in rows for end in ("from", "to")]
    if "" in ends:
        raise error("a pair needs two cities.", rows[ends.index("") // 2].line)
    first: dict[str, str] = {}
    spelling = {label: first.setdefault(_key(label), label) for label in dict.fromkeys(ends)}
    labels = list(first.values())
    if all(label.isdecimal() for label in labels):
        labels.sort(key=lambda label: (len(label), label))
    check_count(len(labels), lambda cause: error(cause, rows[-1].line), matrix=True)
    lengths = parse_numbers(
        table.cells(table.columns["distance"]),
        lambda index, cause: error(f"in the distance column, {cause}.", rows[index].line),
        table.separator,
        infinite=True,
    )
    number = {label: city for city, label in enumerate(labels)}
    a, b = np.array([number[spelling[label]] for label in ends]).reshape(-1, 2).T
    distances, lines = np.full((len(labels),) * 2, np.inf), np.zeros((len(labels),) * 2, int)
    for way in ((b, a), (a, b)):
        distances[way], lines[way] = lengths, [row.line for row in rows]
    if (contradicted := distances[a, b] != lengths).any():
        index = contradicted.argmax()
        pair, other = road_name(tidy_names(labels), a[index], b[index]), lines[a[index], b[index]]
        raise error(f"{pair} has another distance on line {other}.", rows[index].line)
    counted = labels == [str(city + 1) for city in range(len(labels))]
    names = None if counted else tidy_names(map(unguard, labels))
    cities = table_map(distances, lambda a, b, text: error(f"{text}.", lines[a, b]), names, average)
    return replace(cities, reading="from a row for each pair")


def _key(label: str) -> str:
    """The form in which labels are compared: "St. Ives" and "ST IVES" are one city."""
    return label if is_number(label) else normalise(clean(label)).casefold().replace(".", "")
