"""From delimited text to rows of cells, whatever the separator."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from neurotour.engine.files.number_formats import is_number
from neurotour.engine.files.text import Document

SPACES = " "
# On a tie the first wins: a comma may be a decimal mark.
SEPARATORS = ("\t", ";", "|", SPACES, ",")
SAMPLE_LINES = 100
SAMPLE_WIDTH = 2000
_NOT_DATA = re.compile(r'\s*("?sep=.?"?|```\w*|EOF)?[\s,;|:\[\]{}-]*', re.IGNORECASE)
_BRACKETED = re.compile(r"\s*[\[{]?[(\[{]([^()\[\]{}]*)[)\]}][\]}]?\s*[,;]?")
_COMMENT = re.compile(r"(?:#(?!N/A|[A-Z/0]+[!?])|%|//)+(\s|$)?")
_WORD = re.compile(r'"([^"]*)"|(\S+)')


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def numbers(self) -> int:
        return sum(map(is_number, self.cells))

    @property
    def is_comment(self) -> bool:
        """A name may start with #, as in "#2 depot", and so does a spreadsheet's #N/A."""
        mark = _COMMENT.match(self.cells[0])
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
    data = {key: {row.line for row in rows if row.numbers >= 2} for key, rows in samples.items()}
    most, numeric_lines = max(map(len, data.values())), set().union(*data.values())

    def fit(separator: str) -> tuple[bool, bool, bool, float]:
        rows = [row for row in samples[separator] if row.line in numeric_lines]
        filled = sum(bool(cell) for row in rows for cell in row.cells)
        share = sum(row.numbers for row in rows) / filled if filled else -(separator == SPACES)
        # Splitting at spaces also splits at tabs, and would cut up the cells between them.
        tabbed = separator == "\t" and len({len(row.cells) for row in rows}) == 1
        headed = any(map(is_header, samples[separator]))
        return 2 * len(data[separator]) >= most, headed, tabbed, share

    return max(samples, key=fit)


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
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(starts[0], cells)
            starts.clear()
    except csv.Error as error:
        cause = "a quotation mark is out of place, or a cell is far too long."
        raise document.error(cause, starts[0]) from error


def _lines(document: Document) -> Iterator[tuple[int, str]]:
    for line, match in document.find("^.+"):
        text = match[0].rstrip()
        if text[:1].isdigit() or not _NOT_DATA.fullmatch(text.lstrip()):
            pair = _BRACKETED.fullmatch(text)  # (3, 4), as copied from a program
            yield line, pair[1] if pair else text


def _split(text: str, separator: str) -> list[str]:
    if separator != SPACES:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        return [cell.strip() for cell in cells]
    text = re.sub(r"(?<=\d) +# .*", "", text) if "# " in text else text
    return [quoted or word for quoted, word in _WORD.findall(text)] if '"' in text else text.split()
