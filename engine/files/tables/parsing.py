"""Parsing a table strictly, once its rows and columns are known."""

import re
from dataclasses import replace
from functools import partial
from operator import itemgetter

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_number, normalise, parse_numbers
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.tables.angles import signed_degrees
from neurotour.engine.files.tables.matrix import BLANKS, are_names
from neurotour.engine.files.tables.table import GLOBE, PLANE, InputTable
from neurotour.engine.maps.checks import check_count, check_latlon, road_name, table_map, tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import GREAT_CIRCLE, PLAIN, TSPLIB_METRICS
from neurotour.engine.phrases import clean

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def parse_table(table: InputTable, average: bool) -> CityMap:
    """The map of a matrix, of a row for each pair, or of a row for each city."""
    if "matrix" in table.columns:
        return _matrix(table, average)
    if "distance" in table.columns:
        return _pairs(table, average)
    check_count(len(table.body), partial(table.error, -1))
    coordinates, columns = _coordinates(table), table.columns
    names = tidy_names(map(unguard, table.cells(columns["name"]))) if "name" in columns else None
    if "x" in columns:
        return CityMap("", coordinates, PLAIN, names, reading="on a plane")
    check_latlon(coordinates, table.error)
    # A report lists a GEO map's cities in TSPLIB's degrees and minutes.
    in_minutes = "DDD.MM" in table.header.cell(columns["lat"])
    metric = TSPLIB_METRICS["GEO"] if in_minutes else GREAT_CIRCLE
    return CityMap("", coordinates, metric, names, reading="on the globe")


def without_total(table: InputTable) -> InputTable:
    """Leave out a last "city" that is labelled as a total or mean, and is one or has no place."""
    last, others = table.body[-1], replace(table, body=table.body[:-1])
    axes = {word: at for word, at in table.columns.items() if word in (*GLOBE, *PLANE)}
    if not (axes and others.body and any(map(_TOTAL.fullmatch, last.cells))):
        return table
    if not any(last.cell(at) and not _TOTAL.fullmatch(last.cell(at)) for at in axes.values()):
        return others
    *places, figures = _coordinates(replace(table, columns=axes))
    sums = np.sum(places, axis=0)
    is_one = any(np.allclose(figures, sums / n, rtol=1e-2, atol=0) for n in (1, len(places)))
    return others if is_one else table


def _coordinates(table: InputTable) -> Floats:
    if "lat" in table.columns:
        axes, separator = ("latitude", "longitude"), ","  # These have decimal points by now.
        cells = signed_degrees(table, "ns") + signed_degrees(table, "ew")
    else:
        axes, separator = PLANE, table.separator
        cells = table.cells(table.columns["x"]) + table.cells(table.columns["y"])

    def error(index: int, cause: str) -> InputError:
        axis, city = divmod(index, len(table.body))
        return table.error(city, f"in the {axes[axis]} column, {cause}")

    return np.ascontiguousarray(parse_numbers(cells, error, separator).reshape(2, -1).T)


def _matrix(table: InputTable, average: bool) -> CityMap:
    rows, order, n = table.body, table.matrix_columns, len(table.body)
    check_count(n, partial(table.error, -1), matrix=True)

    def bad_cell(index: int, cause: str) -> InputError:
        return table.error(index // n, f"in column {order[index % n] + 1}, {cause}")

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
    names = tidy_names(map(unguard, labels))
    cities = table_map(distances, lambda a, _b, cause: table.error(a, cause), names, average)
    return replace(cities, reading="from a matrix of distances")


def _pairs(table: InputTable, average: bool) -> CityMap:
    """The map of a list of roads. A pair that is listed neither way has no road."""
    ends = [row.cell(table.columns[end]) for row in table.body for end in ("from", "to")]
    if "" in ends:
        raise table.error(ends.index("") // 2, "a pair needs two cities")
    first: dict[str, str] = {}
    spelling = {label: first.setdefault(_key(label), label) for label in dict.fromkeys(ends)}
    labels = list(first.values())
    if all(label.isdecimal() for label in labels):
        labels.sort(key=lambda label: (len(label), label))
    check_count(len(labels), partial(table.error, -1), matrix=True)

    def bad_cell(index: int, cause: str) -> InputError:
        return table.error(index, f"in the distance column, {cause}")

    cells = table.cells(table.columns["distance"])
    lengths = parse_numbers(cells, bad_cell, table.separator, infinite=True)
    number = {label: city for city, label in enumerate(labels)}
    a, b = np.array([number[spelling[label]] for label in ends]).reshape(-1, 2).T
    distances, rows = np.full((len(labels),) * 2, np.inf), np.zeros((len(labels),) * 2, int)
    for way in ((b, a), (a, b)):
        distances[way], rows[way] = lengths, np.arange(len(lengths))
    counted = labels == [str(city + 1) for city in range(len(labels))]
    names = None if counted else tidy_names(map(unguard, labels))
    if (contradicted := distances[a, b] != lengths).any():
        index = contradicted.argmax()
        pair, other = road_name(names, a[index], b[index]), table.body[rows[a, b][index]]
        raise table.error(index, f"{pair} has another distance on line {other.line}")
    cities = table_map(distances, lambda a, b, why: table.error(rows[a, b], why), names, average)
    return replace(cities, reading="from a row for each pair")


def _key(label: str) -> str:
    """The form in which labels are compared: "St. Ives" and "ST IVES" are one city."""
    return label if is_number(label) else normalise(clean(label)).casefold().replace(".", "")
