"""Parsing a matrix of distances, or a row for each pair."""

from collections.abc import Callable
from functools import partial
from itertools import chain

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_number, normalise, parse_numbers
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.tables.square import BLANKS, count_up
from neurotour.engine.files.tables.table import Table
from neurotour.engine.files.text import quote
from neurotour.engine.maps.checks import LARGEST, check_count, matrix_map, road_name, tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import clean


def read_matrix(table: Table, name: str, usual_mark: str | None, average: bool) -> CityMap:
    rows, first, n = table.body, table.columns["matrix"], len(table.body)
    check_count(n, partial(table.document.error, line=rows[-1].line), matrix=True)

    def error(a: int, b: int, cause: str) -> InputError:
        return table.document.error(f"{cause}.", rows[a].line)

    def bad_cell(index: int, cause: str) -> InputError:
        return error(index // n, index % n, f"in distance {index % n + 1}, {cause}")

    for city, row in enumerate(rows):
        if len(row.cells) > first + n:
            raise error(city, n, f"{len(row.cells)} cells, where {first + n} are expected")
    cells = [cell for row in rows for cell in (row.cells + [""] * (first + n))[first : first + n]]
    cells[:: n + 1] = ["0"] * n
    if not BLANKS.isdisjoint(cells):  # One triangle is enough.
        cells = [cells[i % n * n + i // n] if c in BLANKS else c for i, c in enumerate(cells)]
    distances = parse_numbers(cells, bad_cell, usual_mark, infinite=True).reshape(n, n)
    return _checked(name, _mirrored(distances), error, _matrix_names(table), average)


def read_array(
    name: str, rows: Floats, labels: list[str], average: bool, error: Callable[[str], InputError]
) -> CityMap:
    def bad_entry(_a: int, _b: int, cause: str) -> InputError:
        return error(f"{cause.replace('Give --average', 'Give average=True')}.")

    np.fill_diagonal(rows, 0)
    rows = np.where(np.isnan(rows), rows.T, rows)  # NaN is a file's empty cell
    for a, b in np.argwhere(~(abs(rows) <= LARGEST) & ~np.isinf(rows))[:1]:
        road = road_name(tidy_names(labels), a, b)
        raise error(f"{road} needs a distance of up to {LARGEST:g}, or inf if there is no road.")
    return _checked(name, _mirrored(rows), bad_entry, labels, average)


def _mirrored(distances: Floats) -> Floats:
    """A triangle of zeros stands for the other triangle."""
    whole = np.triu(distances, 1).any() and np.tril(distances, -1).any()
    return distances if whole else distances + distances.T


def _matrix_names(table: Table) -> list[str]:
    """From the left, the top or a list beside the matrix, unless they only count the cities."""
    n = len(table.body)
    for labels in (
        table.cells(table.columns["name"]) if "name" in table.columns else [],
        table.cells(1) if table.columns == {"name": 0, "matrix": 2} else [],
        table.header.cells[-n:] if table.header else [],
        [" ".join(row.cells) for row in table.name_rows],
    ):
        if len(set(labels)) > 1 and not count_up(labels):
            return labels
    return []


def read_pairs(table: Table, name: str, usual_mark: str | None, average: bool) -> CityMap:
    """A pair that is listed neither way has no road."""
    rows, error = table.body, table.document.error
    origins, destinations = _ends(table)
    pairs = list(zip(origins, destinations, strict=True))
    labels = list(dict.fromkeys(label for pair in pairs for label in pair))
    if "" in labels:
        line = next(row.line for row, pair in zip(rows, pairs, strict=True) if "" in pair)
        raise error("a pair needs two cities.", line)
    if all(label.isdecimal() for label in labels):
        labels.sort(key=lambda label: (len(label), label))
    check_count(len(labels), partial(error, line=rows[-1].line), matrix=True)
    lengths = parse_numbers(
        table.cells(table.columns["distance"]),
        lambda index, cause: error(f"in the distance column, {cause}.", rows[index].line),
        usual_mark,
        infinite=True,
    )
    number = {label: city for city, label in enumerate(labels)}
    a, b = (np.array([number[label] for label in ends]) for ends in (origins, destinations))
    distances, lines = np.full((len(labels),) * 2, np.inf), np.zeros((len(labels),) * 2, int)
    for ends in ((b, a), (a, b)):
        distances[ends], lines[ends] = lengths, [row.line for row in rows]
    for index in np.flatnonzero(distances[a, b] != lengths)[:1]:
        pair, other = " to ".join(map(quote, pairs[index])), lines[a[index], b[index]]
        raise error(f"{pair} has another distance on line {other}.", rows[index].line)
    names = [] if labels == [str(city + 1) for city in range(len(labels))] else labels
    return _checked(
        name, distances, lambda a, b, cause: error(f"{cause}.", lines[a, b]), names, average
    )


def _ends(table: Table) -> list[list[str]]:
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
    name: str,
    distances: Floats,
    error: Callable[[int, int, str], InputError],
    labels: list[str],
    average: bool,
) -> CityMap:
    """Some tables write 0 for "no road". It is a distance only between two rows for one place."""
    names = tidy_names(map(unguard, labels))
    np.fill_diagonal(distances, 0)
    if np.count_nonzero(distances == 0) > len(distances):
        _, place = np.unique(distances, axis=0, return_inverse=True)
        for a, b in np.argwhere((distances == 0) & (place.reshape(-1, 1) != place.ravel()))[:1]:
            cause = (
                f"{road_name(names, a, b)} is zero, yet their other distances differ. "
                "Write inf if there is no road, or a small distance if they are that close"
            )
            raise error(a, b, cause)
    return matrix_map(name, distances, error, names, average=average)
