"""A table from a user's file: its text split into rows of cells, whatever the separator."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple, SupportsIndex

from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_value
from neurotour.engine.files.text import MAX_CELLS, Document, quote
from neurotour.engine.maps.checks import MAX_CITIES
from neurotour.engine.phrases import clean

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
GLOBE, PLANE = ("lat", "lon"), ("x", "y")
MAX_TITLE_ROWS = 50
SAMPLE_ROWS, SAMPLE_COLUMNS, SAMPLE_WIDTH = 200, 500, 2000
SPACES = " "
SEPARATORS = ("\t", ";", "|", SPACES, ",")  # On a tie the first wins: a comma may be decimal.
_UNITS = re.compile(r"\((?!lat|lon)[^()]*\)|\[[^\[\]]*\]", re.IGNORECASE)
_COMMENT = re.compile(r"(?:#(?!N/A|[A-Z/0]+[!?])|%|//)+(\s|$)?")
# What only frames a table: Excel's hint, a fence, a rule or brackets.
_FRAME = r'"?sep=.?"?|```\w*|EOF|[|+:\s]*(?:--|==|\|:?-)[-=|+:\s]*'
_NOT_DATA = re.compile(rf"(?:{_FRAME})?[\s,;|\[\]{{}}]*", re.IGNORECASE)
_BRACKETED = re.compile(r"\s*[\[{]?[(\[{]([^()\[\]{}]*)[)\]}][\]}]?\s*[,;]?")
# Between spaces, a unit stays with its title, as in "lon (W)".
_WORD = re.compile(r'"([^"]*)"|(\S+(?:(?<=[^\W\d]) [(\[][^()\[\]]*[)\]])?)')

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

    def called(self, column: int) -> str:
        """What a message calls a column of this header."""
        return quote(clean(self.cell(column))) if self.cell(column) else f"column {column + 1}"

    @property
    def values(self) -> int:
        """How many cells are numbers, angles or infinities."""
        return sum(map(is_value, self.cells))

    @property
    def is_comment(self) -> bool:
        """A row with numbers needs a space after the mark, since "#2 depot" can be a name."""
        mark = _COMMENT.match(self.cells[0])
        return mark is not None and (mark[1] is not None or not self.values)

    @property
    def has_comment_mark(self) -> bool:
        return _COMMENT.match(self.cells[0]) is not None

    @property
    def is_header(self) -> bool:
        """Whether the row has titles for both coordinates."""
        return self.values < 2 and (self.has_both(GLOBE) or self.has_both(PLANE))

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

    def error(self, row: SupportsIndex, cause: str) -> InputError:
        """The error for this row of the body."""
        return self.document.error(cause, self.body[row].line)

    def stray(self, row: InputRow, fault: str) -> InputError:
        """The error for a line that is no part of the table, but holds what could be its data."""
        advice = "If it is a title or a note, start the line with # and a space."
        return self.document.error(f"{quote(' '.join(row.cells))} {fault}. {advice}", row.line)

    def cells(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.body]

    @cached_property
    def sample(self) -> list[InputRow]:
        """The top left of the body, which is enough to tell what each column holds."""
        return [row._replace(cells=row.cells[:SAMPLE_COLUMNS]) for row in self.body[:SAMPLE_ROWS]]

    @cached_property
    def numeric_columns(self) -> list[int]:
        """The columns in which at least half of the cells are values."""
        cells = (each for row in self.sample for each in enumerate(row.cells))
        counts = Counter(column for column, cell in cells if is_value(cell))
        return sorted(column for column, count in counts.items() if 2 * count >= len(self.sample))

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

    table: InputTable
    cause: str = ""
    """The doubt, if the table has a known shape."""


def find_separator(document: Document) -> str:
    """The separator under which the first lines look most like a table of numbers."""
    if document.sheet:
        return ","
    document.check_size()
    lines = [(line, text[:SAMPLE_WIDTH]) for line, text in islice(_lines(document), SAMPLE_ROWS)]
    samples = {
        separator: [InputRow(line, _split(text, separator)) for line, text in lines]
        for separator in SEPARATORS
        if any(separator in text for _, text in lines) or separator == SPACES
    }
    data = {key: {row.line for row in rows if row.values >= 2} for key, rows in samples.items()}
    pairs = {
        key: {row.line for row in rows if len(row.cells) >= 3 and row.values}
        for key, rows in samples.items()
    }
    if 2 * max(map(len, data.values())) < max(map(len, pairs.values())):
        data = pairs  # two names and one number
    most, data_lines = max(map(len, data.values())), set().union(*data.values())
    scores = {}
    for separator, sample in samples.items():
        rows = [row for row in sample if row.line in data_lines]
        # A cell that ends in a separator counts against this one.
        filled = sum(bool(cell) + cell.endswith((",", ";")) for row in rows for cell in row.cells)
        share = sum(row.values for row in rows) / filled if filled else float(separator != SPACES)
        # Splitting at spaces also splits at tabs, and would cut up the cells between them.
        tabbed = separator == "\t" and len({len(row.cells) for row in rows}) == 1
        headed = any(row.is_header for row in sample[:MAX_TITLE_ROWS])
        scores[separator] = (2 * len(data[separator]) >= most, headed, tabbed, share)
    return max(scores, key=scores.__getitem__)


def find_header(document: Document, fits: Callable[[InputRow], object]) -> tuple[InputRow, str]:
    """The first line that some separator splits into a header that `fits`, and that separator."""
    for line, text in islice(_lines(document), MAX_TITLE_ROWS):
        for separator in ("\t", ";", "|", ",", SPACES):
            if fits(row := InputRow(line, _split(text[:SAMPLE_WIDTH], separator))):
                return row, separator
    return NO_HEADER, SPACES


def split_rows(
    document: Document, separator: str, max_rows: int = MAX_CITIES
) -> Iterator[InputRow]:
    """The rows that hold anything, with each cell stripped and no empty cells at the end."""
    document.check_size()
    lines_read: list[int] = []  # A quoted cell can span several.

    def texts() -> Iterator[str]:
        for line, text in _lines(document):
            lines_read.append(line)
            yield text + "\n"

    records: Iterator[list[str]] = (
        (_split(text, SPACES) for text in texts())
        if separator == SPACES
        else csv.reader(texts(), delimiter=separator, skipinitialspace=True, strict=True)
    )
    cell_count = 0
    try:
        for row_count, record in enumerate(records, 1):
            line, cells = lines_read[0], [*map(str.strip, record)]
            if len(lines_read) > 1 and any(_swallows_row(cell, separator) for cell in record):
                raise csv.Error
            while cells and not cells[-1]:
                cells.pop()
            cell_count += len(cells)
            if row_count > max_rows + MAX_TITLE_ROWS or cell_count > MAX_CELLS:
                limits = f"{max_rows:,} rows and {MAX_CELLS:,} cells"
                raise document.error(f"a table holds at most {limits}.", line)
            if cells:
                yield InputRow(line, cells, len(record))
            lines_read.clear()
    except csv.Error as error:
        cause = "a quotation mark is out of place, or a cell is far too long."
        raise document.error(cause, lines_read[0]) from error


def _swallows_row(cell: str, separator: str) -> bool:
    """Whether a cell of several lines is really a stray quotation mark and the rows after it."""
    rows = (InputRow(0, [*map(str.strip, text.split(separator))]) for text in cell.split("\n"))
    return "\n" in cell and any(row.values >= (1 if "" in row.cells else 2) for row in rows)


def _lines(document: Document) -> Iterator[tuple[int, str]]:
    for line, match in document.find("^.+"):
        text = match[0].rstrip()
        if text[-1:].isdigit():  # as most lines do, and no frame or bracket
            yield line, text
        elif not _NOT_DATA.fullmatch(text.lstrip()):
            pair = _BRACKETED.fullmatch(text)  # (3, 4), as copied from a program
            yield line, pair[1] if pair else text


def _split(text: str, separator: str) -> list[str]:
    if separator != SPACES:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        return [cell.strip() for cell in cells]
    text = re.sub(r"(?<=\d) +# .*", "", text) if "# " in text else text
    return [quoted or word for quoted, word in _WORD.findall(text)]
