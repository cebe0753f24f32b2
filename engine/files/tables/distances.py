"""Parsing a matrix of distances, or a row for each pair."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from operator import itemgetter

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_number, normalise, parse_numbers
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.tables.matrix import BLANKS, are_names
from neurotour.engine.files.tables.table import InputTable
from neurotour.engine.files.text import quote
from neurotour.engine.maps.checks import LARGEST, check_count, matrix_map, road_name, tidy_names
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
    distances = parse_numbers(cells, bad_cell, table.usual_mark, infinite=True).reshape(n, n)
    left = table.cells(table.columns["name"]) if "name" in table.columns else []
    top = [table.header.cell(column) for column in order]
    beside = [" ".join(row.cells) for row in table.name_rows]
    labels = next(filter(are_names, (left, top, beside)), [])
    cities = _checked(_mirrored(distances), error, labels, average)
    return replace(cities, reading="from a matrix of distances")


def map_from_array(
    rows: Floats, labels: list[str], average: bool, error: Callable[[str], InputError]
) -> CityMap:
    """The map of a square array that was given in Python, under the same rules as a file's."""

    def bad_entry(_a: int, _b: int, cause: str) -> InputError:
        return error(f"{cause.replace('Give --average', 'Give average=True')}.")

    np.fill_diagonal(rows, 0)
    rows = np.where(np.isnan(rows), rows.T, rows)  # NaN is a file's empty cell
    if len(unusable := np.argwhere(~(abs(rows) <= LARGEST) & ~np.isinf(rows))):
        road = road_name(tidy_names(labels), *unusable[0])
        raise error(f"{road} needs a distance of up to {LARGEST:g}, or inf if there is no road.")
    return _checked(_mirrored(rows), bad_entry, labels, average)


def _mirrored(distances: Floats) -> Floats:
    """The matrix, with a triangle that is all zeros filled in from the other."""
    whole = np.triu(distances, 1).any() and np.tril(distances, -1).any()
    return distances if whole else distances + distances.T


def map_from_pairs(table: InputTable, average: bool) -> CityMap:
    """The map of a list of roads. A pair that is listed neither way has no road."""
    rows, error = table.body, table.document.error
    origins, destinations = _ends(table)
    pairs = list(zip(origins, destinations, strict=True))
    labels = list(dict.fromkeys(label for pair in pairs for label in pair))
    if "" in labels:
        line = next(row.line for row, pair in zip(rows, pairs, strict=True) if "" in pair)
        raise error("a pair needs two cities.", line)
    if all(label.isdecimal() for label in labels):
        labels.sort(key=lambda label: (len(label), label))
    check_count(len(labels), lambda cause: error(cause, rows[-1].line), matrix=True)
    lengths = parse_numbers(
        table.cells(table.columns["distance"]),
        lambda index, cause: error(f"in the distance column, {cause}.", rows[index].line),
        table.usual_mark,
        infinite=True,
    )
    number = {label: city for city, label in enumerate(labels)}
    a, b = (np.array([number[label] for label in ends]) for ends in (origins, destinations))
    distances, lines = np.full((len(labels),) * 2, np.inf), np.zeros((len(labels),) * 2, int)
    for ends in ((b, a), (a, b)):
        distances[ends], lines[ends] = lengths, [row.line for row in rows]
    if (contradicted := distances[a, b] != lengths).any():
        index = contradicted.argmax()
        pair, other = " to ".join(map(quote, pairs[index])), lines[a[index], b[index]]
        raise error(f"{pair} has another distance on line {other}.", rows[index].line)
    names = [] if labels == [str(city + 1) for city in range(len(labels))] else labels
    cities = _checked(
        distances, lambda a, b, cause: error(f"{cause}.", lines[a, b]), names, average
    )
    return replace(cities, reading="from a row for each pair")


def _ends(table: InputTable) -> list[list[str]]:
    """Each row's two cities, as first spelt: "St. Ives" and "ST IVES" are one city."""
    ends = [table.cells(table.columns[end]) for end in ("from", "to")]
    first: dict[str, str] = {}
    spelling = {
        label: first.setdefault(normalise(clean(label)).casefold().replace(".", ""), label)
        if not is_number(label)
        else label
        for label in dict.fromkeys(chain(*zip(*ends, strict=True)))
    }
    return [[spelling[label] for label in labels] for labels in ends]


def _checked(
    distances: Floats,
    error: Callable[[int, int, str], InputError],
    labels: list[str],
    average: bool,
) -> CityMap:
    """The map, unless a zero between different places shows that 0 was meant as no road."""
    names = tidy_names(map(unguard, labels))
    np.fill_diagonal(distances, 0)
    if np.count_nonzero(distances == 0) > len(distances):
        _, place = np.unique(distances, axis=0, return_inverse=True)
        if len(zeros := np.argwhere((distances == 0) & (place.reshape(-1, 1) != place.ravel()))):
            a, b = zeros[0]
            cause = (
                f"{road_name(names, a, b)} is zero, yet their other distances differ. "
                "Write inf if there is no road, or a small distance if they are that close"
            )
            raise error(a, b, cause)
    return matrix_map("", distances, error, names, average=average)
