"""Parsing a row for each city."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import HEMISPHERES, in_degrees, is_number, parse_numbers
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.tables.angles import MINUS, counts_backwards
from neurotour.engine.files.tables.table import Table
from neurotour.engine.files.tables.titles import GLOBE, PLANE
from neurotour.engine.files.text import quote
from neurotour.engine.maps.checks import check_count, check_latlon, tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import GREAT_CIRCLE, PLAIN, TSPLIB_METRICS

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def read_points(table: Table, name: str, usual_mark: str | None) -> CityMap:
    rows, columns, error = table.body, table.columns, table.document.error
    check_count(len(rows), partial(error, line=rows[-1].line))
    coordinates, metric = _coordinates(table, usual_mark), PLAIN
    if "lat" in columns:
        check_latlon(coordinates, lambda city, cause: error(cause, rows[city].line))
        # A report lists a GEO map's cities in TSPLIB's degrees and minutes.
        metric = TSPLIB_METRICS["GEO"] if "DDD.MM" in table.title(columns["lat"]) else GREAT_CIRCLE
    names = tidy_names(map(unguard, table.cells(columns["name"]))) if "name" in columns else None
    return CityMap(name, coordinates, metric, names)


def without_total(table: Table, usual_mark: str | None) -> Table:
    """Leave out a last row that is labelled as a total or mean, and is one or has no place."""
    last, others = table.body[-1], replace(table, body=table.body[:-1])
    axes = {word: at for word, at in table.columns.items() if word in (*GLOBE, *PLANE)}
    if not axes or not any(map(_TOTAL.fullmatch, last.cells)):
        return table
    if not any(last.cell(at) and not _TOTAL.fullmatch(last.cell(at)) for at in axes.values()):
        return others
    *places, figures = _coordinates(replace(table, columns=axes), usual_mark)
    sums = np.sum(places, axis=0)
    is_one = any(np.allclose(figures, sums / n, rtol=1e-2, atol=0) for n in (1, len(places)))
    return others if is_one else table


def _coordinates(table: Table, usual_mark: str | None) -> Floats:
    if "lat" in table.columns:
        axes, usual_mark = ("latitude", "longitude"), "."
        cells = _angles(table, "lat", "NS") + _angles(table, "lon", "EW")
    else:
        axes, cells = ("x", "y"), table.cells(table.columns["x"]) + table.cells(table.columns["y"])

    def error(index: int, cause: str) -> InputError:
        axis, city = divmod(index, len(table.body))
        return table.document.error(f"in the {axes[axis]} column, {cause}.", table.body[city].line)

    return np.ascontiguousarray(parse_numbers(cells, error, usual_mark).reshape(2, -1).T)


def _angles(table: Table, word: str, compass: str) -> list[str]:
    """In signed degrees. The hemisphere may have a column to itself, or be in the title."""
    cells = table.cells(table.columns[word])
    angles = [in_degrees(cell, compass) for cell in cells]
    if (column := table.columns.get(compass.lower())) is None:
        backwards = counts_backwards(table, compass, table.columns[word])
        if backwards and not any(cell.startswith(MINUS) for cell in cells):
            for city, (angle, cell) in enumerate(zip(angles, cells, strict=True)):
                if is_number(angle) and not set(compass) & set(cell):
                    angles[city] = "-" + angle.lstrip("+")
        return angles
    for city, (angle, side) in enumerate(zip(angles, table.cells(column), strict=True)):
        letter, signed = HEMISPHERES.get(side.lower()), angle.startswith(MINUS)
        if letter == compass[1]:
            angles[city] = angle if signed or not is_number(angle) else "-" + angle.lstrip("+")
        # With no letter, an angle needs a sign of its own, unless it is 0.
        elif (signed if letter == compass[0] else side or not signed) and angle.strip("-−0."):
            wanted = compass[1] if signed else " or ".join(compass)
            cause = f"{quote(angle)} needs {wanted} beside it, not {quote(side)}."
            raise table.document.error(cause, table.body[city].line)
    return angles
