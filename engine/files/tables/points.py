"""Parsing a table that has a row for each city."""

import re
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import parse_numbers
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.tables.angles import signed_degrees
from neurotour.engine.files.tables.table import GLOBE, PLANE, InputTable
from neurotour.engine.maps.checks import check_count, check_latlon, tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import GREAT_CIRCLE, PLAIN, TSPLIB_METRICS

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def map_from_points(table: InputTable) -> CityMap:
    rows, columns, error = table.body, table.columns, table.document.error
    check_count(len(rows), lambda cause: error(cause, rows[-1].line))
    coordinates = _coordinates(table)
    names = tidy_names(map(unguard, table.cells(columns["name"]))) if "name" in columns else None
    if "x" in columns:
        return CityMap("", coordinates, PLAIN, names, reading="on a plane")
    check_latlon(coordinates, lambda city, cause: error(cause, rows[city].line))
    # A report lists a GEO map's cities in TSPLIB's degrees and minutes.
    in_minutes = "DDD.MM" in table.header.cell(columns["lat"])
    metric = TSPLIB_METRICS["GEO"] if in_minutes else GREAT_CIRCLE
    return CityMap("", coordinates, metric, names, reading="on the globe")


def without_total(table: InputTable) -> InputTable:
    """Leave out a last row that is labelled as a total or mean, and is one or has no place."""
    last, others = table.body[-1], replace(table, body=table.body[:-1])
    if not others.body or not any(map(_TOTAL.fullmatch, last.cells)):
        return table
    axes = {word: at for word, at in table.columns.items() if word in (*GLOBE, *PLANE)}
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
        return table.document.error(f"in the {axes[axis]} column, {cause}.", table.body[city].line)

    return np.ascontiguousarray(parse_numbers(cells, error, separator).reshape(2, -1).T)
