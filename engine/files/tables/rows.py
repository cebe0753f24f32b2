"""From delimited text to rows of cells, whatever the separator."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from neurotour.engine.files.number_formats import is_number, is_value
from neurotour.engine.files.text import Document
from neurotour.engine.maps.checks import MOST_CITIES

SPACES = " "
# On a tie the first wins: a comma may be a decimal mark.
SEPARATORS = ("\t", ";", "|", SPACES, ",")
MOST_TITLE_ROWS = 50
MOST_CELLS = 4_100_000
LONGEST_LINE = 100_000
SAMPLE_LINES = 100
COMMENT_OUT = "start the line with # and a space"
SAMPLE_WIDTH = 2000
# What only frames a table: Excel's hint, a fence, a rule or brackets.
_FRAME = r'"?sep=.?"?|```\w*|EOF|[|+:\s]*(?:--|==|\|:?-)[-=|+:\s]*'
_NOT_DATA = re.compile(rf"(?:{_FRAME})?[\s,;|\[\]{{}}]*", re.IGNORECASE)
_JSON = re.compile(r'[\s\[]*\{\s*"')
_BRACKETED = re.compile(r"\s*[\[{]?[(\[{]([^()\[\]{}]*)[)\]}][\]}]?\s*[,;]?")
_COMMENT = re.compile(r"(?:#(?!N/A|[A-Z/0]+[!?])|%|//)+(\s|$)?")
_WORD = re.compile(r'"([^"]*)"|(\S+)')


class Row(NamedTuple):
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
        """Numbers, angles and infinities."""
        return sum(map(is_value, self.cells))

    @property
    def comment_mark(self) -> re.Match[str] | None:
        return _COMMENT.match(self.cells[0]) if self.cells[0][:1] in "#%/" else None

    @property
    def is_comment(self) -> bool:
        """A name may start with #, as in "#2 depot", and so does a spreadsheet's #N/A."""
        mark = self.comment_mark
        return mark is not None and (mark[1] is not None or not self.numbers)


def find_separator(
    document: Document, is_header: Callable[[Row], bool] = lambda _row: False
) -> str:
    """The separator under which the first lines look most like a table of numbers."""
    lines = [(line, text[:SAMPLE_WIDTH]) for line, text in islice(_lines(document), SAMPLE_LINES)]
    samples = {
        separator: [Row(line, _split(text, separator)) for line, text in lines]
        for separator in SEPARATORS
        if any(separator in text for _, text in lines) or separator == SPACES
    }
    data = {key: {row.line for row in rows if row.values >= 2} for key, rows in samples.items()}
    pairs = {
        key: {row.line for row in rows if len(row.cells) >= 3 and row.numbers}
        for key, rows in samples.items()
    }
    if 2 * max(map(len, data.values())) < max(map(len, pairs.values())):
        data = pairs  # Two names and one number
    most, numeric_lines = max(map(len, data.values())), set().union(*data.values())

    def fit(separator: str) -> tuple[bool, bool, bool, float]:
        rows = [row for row in samples[separator] if row.line in numeric_lines]
        # A cell that ends in a separator counts against this one.
        filled = sum(bool(cell) + cell.endswith((",", ";")) for row in rows for cell in row.cells)
        share = sum(row.values for row in rows) / filled if filled else -(separator == SPACES)
        # Splitting at spaces also splits at tabs, and would cut up the cells between them.
        tabbed = separator == "\t" and len({len(row.cells) for row in rows}) == 1
        headed = any(map(is_header, samples[separator]))
        return 2 * len(data[separator]) >= most, headed, tabbed, share

    return max(samples, key=fit)


def table_rows(document: Document, separator: str) -> list[Row]:
    """All the rows of a map's table. One that is past a limit is refused early."""
    if _JSON.match(document.text):
        raise document.error("this is JSON. Save the cities as CSV, with a row for each.")
    for line, _ in document.find(f"^.{{{LONGEST_LINE + 1}}}"):
        raise document.error(f"the line is longer than {LONGEST_LINE:,} characters.", line)
    rows, cells = [], 0
    for row in split_rows(document, separator):
        rows.append(row)
        cells += len(row.cells)
        if len(rows) > MOST_CITIES + MOST_TITLE_ROWS:
            cause = f"a map holds at most {MOST_CITIES:,} cities, and a table as many rows."
            raise document.error(cause, row.line)
        if cells > MOST_CELLS:
            raise document.error(f"a table holds at most {MOST_CELLS:,} cells.", row.line)
    if not rows:
        raise document.error("there are no cities in the file.")
    return rows


def split_rows(document: Document, separator: str) -> Iterator[Row]:
    """The rows that hold anything, with each cell stripped and no empty cells at the end."""
    starts: list[int] = []

    def texts() -> Iterator[str]:
        for line, text in _lines(document):
            starts.append(line)
            yield text + "\n"

    records: Iterator[list[str]] = (
        (_split(text, SPACES) for text in texts())
        if separator == SPACES
        else csv.reader(texts(), delimiter=separator, skipinitialspace=True, strict=True)
    )
    try:
        for record in records:
            cells = [*map(str.strip, record)]
            if len(starts) > 1 and any(_swallows_row(cell, separator) for cell in record):
                raise csv.Error
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(starts[0], cells, len(record))
            starts.clear()
    except csv.Error as error:
        cause = "a quotation mark is out of place, or a cell is far too long."
        raise document.error(cause, starts[0]) from error


def _swallows_row(cell: str, separator: str) -> bool:
    """Whether a cell of several lines is rather a stray quotation mark and the rows after it."""
    lines = (Row(0, [part.strip() for part in text.split(separator)]) for text in cell.split("\n"))
    return "\n" in cell and any(
        row.numbers >= 2 or (row.numbers and "" in row.cells) for row in lines
    )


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
    return [quoted or word for quoted, word in _WORD.findall(text)] if '"' in text else text.split()
