"""Which columns of a table hold the coordinates and the names."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from neurotour.engine.files.number_formats import is_number
from neurotour.engine.files.rows import Row
from neurotour.engine.files.text import Document

ROLES = {
    "lat": (
        *("lat", "latitude", "lattitude", "latdd", "intptlat", "latitud", "latitudine"),
        *("breitengrad", "breite", "широта", "緯度", "纬度", "위도"),
    ),
    "lon": (
        *("lon", "lng", "long", "longitude", "longtitude", "londd", "longdd", "intptlong"),
        *("longitud", "longitudine", "längengrad", "länge", "долгота"),
        *("経度", "经度", "경도"),
    ),
    "x": ("x", "xcoord", "xcoordinate", "xpos", "easting"),
    "y": ("y", "ycoord", "ycoordinate", "ypos", "northing"),
    "z": ("z",),
    "name": ("name", "city", "label", "town", "place", "location", "stadt", "ort", "nom", "ville"),
    "id": ("id", "number", "no", "nr", "node", "index"),
}
PAIRS = (("lat", "lon"), ("x", "y"))
ADVICE = "Add a header line that names the columns, such as name,x,y or name,lat,lon."
TOO_FEW_NUMBERS = "each city needs two numbers: x and y or, under a header, lat and lon."
_UNITS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_WORDS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Columns:
    first: int
    """x, or latitude."""
    second: int
    name: int | None
    latlon: bool = False
    hemispheres: tuple[int, ...] = ()
    """Columns of N and S, or E and W, that follow an angle."""


def named(header: Row, role: str) -> list[int]:
    """The columns with this role, as in X or "x (km)"; failing those, as in x_coord or posX."""
    titles = [
        _WORDS.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNITS.sub("", cell[:80])).lower())
        for cell in header.cells[:500]
    ]
    for word in ROLES[role]:
        if exact := [column for column, words in enumerate(titles) if "".join(words) == word]:
            return exact
    return [column for column, words in enumerate(titles) if set(words) & set(ROLES[role])]


def is_header(row: Row) -> bool:
    return row.numbers < 2 and _pair_in(row) is not None


def _pair_in(row: Row) -> tuple[str, str] | None:
    for pair in PAIRS:
        first, second = (set(named(row, role)) for role in pair)
        if first and second and not first & second:
            return pair
    return None


def from_header(document: Document, header: Row, rows: list[Row]) -> Columns:
    pair = _pair_in(header)
    assert pair is not None
    for role in pair:
        if len(found := named(header, role)) > 1:
            cause = f"columns {found[0] + 1} and {found[1] + 1} could both be {role}. Rename one."
            raise document.error(cause, header.line)
    for column in named(header, "z"):
        if len({row.cell(column) for row in rows}) > 1:
            cause = "three-dimensional maps are not supported. Remove or rename the z column."
            raise document.error(cause, header.line)
    first, second = (named(header, role)[0] for role in pair)
    latlon = pair == PAIRS[0]
    hemispheres = tuple(
        column + 1
        for column, compass in ((first, {"N", "S"}), (second, {"E", "W"}))
        if latlon and all(row.cell(column + 1).upper() in compass for row in rows)
    )
    others = [c for c in range(len(header.cells)) if c not in (first, second, *hemispheres)]
    titled = [column for column in named(header, "name") if column in others]
    names = [
        *(column for column in titled if _holds_names(rows, column)),
        *(column for column in titled if not counts_rows(rows, column)),
        *(column for column in others if _holds_names(rows, column)),
        *(each for each in named(header, "id") if each in others and not counts_rows(rows, each)),
        *titled,
    ]
    return Columns(first, second, next(iter(names), None), latlon, hemispheres)


def from_contents(document: Document, rows: list[Row]) -> Columns:
    """With no header: two columns of numbers, and perhaps the cities' numbers and names."""
    sample = rows[:200]
    every = range(max(len(row.cells) for row in sample))
    counts = Counter(c for row in sample for c, cell in enumerate(row.cells) if is_number(cell))
    numeric = [column for column in every if 2 * counts[column] >= len(sample)]
    if len(numeric) == 3 and _identifies(rows, *numeric):
        numeric = numeric[1:]
    elif len(numeric) == 3 and counts_rows(rows, numeric[2]):
        numeric = numeric[:2]
    elif len(numeric) > 2:
        cause = f"cannot tell which of {len(numeric)} columns of numbers are x and y. {ADVICE}"
        square = " A table of distances must be square, with 0 all along its diagonal."
        raise document.error(cause + square if len(numeric) > 3 else cause, rows[0].line)
    elif len(numeric) < 2 or (numeric[1] > numeric[0] + 1 and counts_rows(rows, numeric[0])):
        raise document.error(TOO_FEW_NUMBERS, rows[0].line)
    names = (column for column in every if column not in numeric and _holds_names(rows, column))
    return Columns(numeric[0], numeric[1], next(names, None))


def _holds_names(rows: list[Row], column: int) -> bool:
    """Mostly words, and mostly different ones."""
    sample = rows[:200]
    words = {row.cell(column) for row in sample if not is_number(row.cell(column))} - {""}
    return 2 * len(words) > len(sample)


def _whole_numbers(rows: list[Row], column: int) -> list[int]:
    """The column's whole numbers, however spelt, down to the first cell that is not one."""
    numbers = []
    with suppress(ValueError):
        for row in rows:
            if not (number := float(row.cell(column).replace(",", "."))).is_integer():
                break
            numbers.append(int(number))
    return numbers


def counts_rows(rows: list[Row], column: int) -> bool:
    return _whole_numbers(rows, column) in (
        list(range(start, start + len(rows))) for start in (0, 1)
    )


def _identifies(rows: list[Row], column: int, *others: int) -> bool:
    """Distinct whole numbers: with few gaps between them, or beside columns of fractions."""
    ids = set(_whole_numbers(rows, column))
    if len(ids) < len(rows):
        return False
    fractions = (len(_whole_numbers(rows, other)) < len(rows) for other in others)
    return max(ids) - min(ids) < 2 * len(rows) or all(fractions)
