"""Cities from CSV, TSV or a plain list."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.columns import Columns, from_contents, from_header, is_header
from neurotour.engine.files.distance_table import read_distance_table
from neurotour.engine.files.layout import MOST_TITLE_ROWS, Layout
from neurotour.engine.files.number_formats import in_degrees, parse_numbers
from neurotour.engine.files.rows import Row, find_separator, split_rows
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.text import Document
from neurotour.engine.maps.checks import MOST_CITIES, check_count, check_latlon, tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import GREAT_CIRCLE, PLAIN

MOST_CELLS = 4_100_000
LONGEST_LINE = 100_000
# Spreadsheets separate with semicolons where the comma is the decimal mark.
USUAL_MARKS = {",": ".", ";": ","}
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def read_table(document: Document, name: str) -> CityMap:
    separator = find_separator(document, is_header)
    rows, usual_mark = _bounded_rows(document, separator), USUAL_MARKS.get(separator)
    if matrix := read_distance_table(document, rows, usual_mark, name):
        return matrix
    layout = Layout.of(document, rows, separator)
    check_count(len(layout.cities), partial(document.error, line=rows[-1].line))
    rows = layout.cities
    if layout.header:
        chosen = from_header(document, layout.header, rows)
    else:
        chosen = from_contents(document, rows)
    layout.check(chosen)
    coordinates = _coordinates(document, rows, chosen, usual_mark)
    if _is_summary(rows[-1], coordinates):
        rows, coordinates = rows[:-1], coordinates[:-1]
        check_count(len(rows), partial(document.error, line=rows[-1].line))
    if chosen.latlon:
        check_latlon(coordinates, lambda city, cause: document.error(cause, rows[city].line))
    column = chosen.name
    names = None if column is None else tidy_names(unguard(row.cell(column)) for row in rows)
    metric = GREAT_CIRCLE if chosen.latlon else PLAIN
    return CityMap(name, coordinates, metric, names, warning=layout.assumption(chosen))


def _bounded_rows(document: Document, separator: str) -> list[Row]:
    for line, _ in document.find(f"^.{{{LONGEST_LINE + 1}}}"):
        raise document.error(f"the line is longer than {LONGEST_LINE:,} characters.", line)
    rows, cells = [], 0
    for row in split_rows(document, separator):
        rows.append(row)
        cells += len(row.cells)
        if len(rows) > MOST_CITIES + MOST_TITLE_ROWS:
            raise document.error(f"a map holds at most {MOST_CITIES:,} cities.", row.line)
        if cells > MOST_CELLS:
            raise document.error(f"a table holds at most {MOST_CELLS:,} cells.", row.line)
    if not rows:
        raise document.error("there are no cities in the file.")
    return rows


def _coordinates(
    document: Document, rows: list[Row], chosen: Columns, usual_mark: str | None
) -> Floats:
    cells = [row.cell(column) for row in rows for column in (chosen.first, chosen.second)]
    axes = ("latitude", "longitude") if chosen.latlon else ("x", "y")

    def error(index: int, cause: str) -> InputError:
        return document.error(f"in the {axes[index % 2]} column, {cause}.", rows[index // 2].line)

    if chosen.latlon:
        cells = [angle for row in rows for angle in _angles(row, chosen)]
        usual_mark = "."
    return parse_numbers(cells, error, usual_mark).reshape(-1, 2)


def _angles(row: Row, chosen: Columns) -> Iterator[str]:
    """A hemisphere's letter may have the next column to itself."""
    for column, compass in ((chosen.first, "NS"), (chosen.second, "EW")):
        beside = row.cell(column + 1) if column + 1 in chosen.hemispheres else ""
        yield in_degrees(row.cell(column) + beside.upper(), compass)


def _is_summary(last: Row, coordinates: Floats) -> bool:
    """Whether the last row is labelled as a total or mean, and is one."""
    others = coordinates[:-1]
    return any(map(_SUMMARY.fullmatch, last.cells)) and any(
        np.allclose(coordinates[-1], figure, rtol=1e-2, atol=0)
        for figure in (others.sum(axis=0), others.mean(axis=0))
    )
