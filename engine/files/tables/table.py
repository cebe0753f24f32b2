"""A table from a user's file: its rows, and what its titles and cells say about each column."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_number, is_value
from neurotour.engine.files.text import Document, quote

TITLES = {
    "lat": "lat latitude lattitude latdd intptlat latitud latitudine breitengrad breite "
    "широта 緯度 纬度 위도",
    "lon": "lon lng long longitude longtitude londd longdd intptlong longitud longitudine "
    "längengrad länge долгота 経度 经度 경도",
    "x": "x xcoord xcoordinate xpos easting",
    "y": "y ycoord ycoordinate ypos northing",
    "z": "z",
    "ns": "ns",
    "ew": "ew eo ow",
    "hemisphere": "hemisphere hemispheres hemi hem hemisferio halbkugel",
    "minutes": "min mins minute minutes minuten minutos",
    "name": "name city label town place location stadt ort nom ville",
    "id": "id number no nr node index",
    "from": "from source origin src start von",
    "to": "to target destination dest dst end nach",
}
GLOBE, PLANE, ENDS = ("lat", "lon"), ("x", "y"), ("from", "to")
MAX_TITLE_ROWS = 50
SAMPLE_ROWS, SAMPLE_COLUMNS = 200, 500
# Spreadsheets separate with semicolons where the comma is the decimal mark.
DECIMAL_MARKS = {",": ".", ";": ","}
_UNITS = re.compile(r"\((?!lat|lon)[^()]*\)|\[[^\[\]]*\]", re.IGNORECASE)
_COMMENT = re.compile(r"(?:#(?!N/A|[A-Z/0]+[!?])|%|//)+(\s|$)?")

Columns = dict[str, int]
"""The index of each column that is used, by its word in --columns."""


def words_of(title: str) -> list[str]:
    """A title's words in lower case, without its unit: "posX (km)" has pos and x."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNITS.sub("", title[:80]))
    return re.findall(r"[^\W\d_]+", spaced.lower())


class InputRow(NamedTuple):
    """A line of a file, split into cells. With no cells, it stands for a missing header."""

    line: int
    cells: list[str]
    width: int = 0
    """The number of cells as written, with the empty ones at the end."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def numbers(self) -> int:
        return sum(map(is_number, self.cells))

    @property
    def values(self) -> int:
        """How many cells are numbers, angles or infinities."""
        return sum(map(is_value, self.cells))

    @property
    def is_comment(self) -> bool:
        """A row with numbers needs a space after the mark, since "#2 depot" can be a name."""
        mark = _COMMENT.match(self.cells[0])
        return mark is not None and (mark[1] is not None or not self.numbers)

    @property
    def has_comment_mark(self) -> bool:
        return _COMMENT.match(self.cells[0]) is not None

    @property
    def is_header(self) -> bool:
        """Whether the row has titles for both coordinates."""
        return self.numbers < 2 and (self.has_both(GLOBE) or self.has_both(PLANE))

    def titled(self, word: str, *, loosely: bool = False) -> list[int]:
        """The columns called just this; failing those, or `loosely`, any with it in the title."""
        known, titles = TITLES[word].split(), [*map(words_of, self.cells[:SAMPLE_COLUMNS])]
        whole = ["".join(words) for words in titles]
        if not loosely and (exact := next((each for each in known if each in whole), None)):
            return [column for column, title in enumerate(whole) if title == exact]
        return [at for at, words in enumerate(titles) if {*words, whole[at]}.intersection(known)]

    def has_both(self, pair: tuple[str, str]) -> bool:
        first, second = (set(self.titled(word)) for word in pair)
        return bool(first and second and not first & second)


NO_HEADER = InputRow(0, [])


@dataclass(frozen=True)
class InputTable:
    """A file's rows and columns, which reading narrows down to those that hold the map."""

    document: Document
    separator: str
    body: list[InputRow]
    """At first every row of the file; in the end, a row for each city or pair of cities."""
    columns: Columns
    """At first those of --columns, if it was given."""
    header: InputRow = NO_HEADER
    matrix_columns: Sequence[int] = ()
    """In a matrix, the column of each city's distances."""
    name_rows: Sequence[InputRow] = ()
    """A list of names above or below a matrix."""

    def stray(self, row: InputRow, fault: str) -> InputError:
        """The error for a line that is no part of the table, but holds what could be its data."""
        advice = "If it is a title or a note, start the line with # and a space."
        return self.document.error(f"{quote(' '.join(row.cells))} {fault}. {advice}", row.line)

    def cells(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.body]

    @property
    def usual_mark(self) -> str | None:
        return DECIMAL_MARKS.get(self.separator)

    @cached_property
    def numeric_columns(self) -> list[int]:
        """The columns in which at least half of the cells are values."""
        sample = [row.cells[:SAMPLE_COLUMNS] for row in self.body[:SAMPLE_ROWS]]
        counts = Counter(at for cells in sample for at, cell in enumerate(cells) if is_value(cell))
        return sorted(column for column, count in counts.items() if 2 * count >= len(sample))

    def whole_numbers(self, column: int) -> list[int]:
        """The column's cells as whole numbers, or nothing unless they all are."""
        with suppress(ValueError):
            numbers = [float(row.cell(column).replace(",", ".")) for row in self.body]
            if all(map(float.is_integer, numbers)):
                return [*map(int, numbers)]
        return []

    def counts_rows(self, column: int) -> bool:
        numbers, count = self.whole_numbers(column), len(self.body)
        return numbers in (list(range(count)), list(range(1, count + 1)))


@dataclass
class UnclearTable(Exception):
    """A table has several readings, or none. `read_table` tries them and words the refusal."""

    readings: dict[str, Columns]
    """Each possible choice of columns, by what it would give, such as "a plane"."""
    cause: str = ""
    """The doubt, if the table has a known shape."""
    line: int | None = None
