"""Splitting delimited text into rows of cells, whatever the separator."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from neurotour.engine.files.limits import MAX_CELLS
from neurotour.engine.files.tables.table import MAX_TITLE_ROWS, InputRow
from neurotour.engine.files.text import Document
from neurotour.engine.maps.checks import MOST_CITIES

SPACES = " "
# On a tie the first wins: a comma may be a decimal mark.
SEPARATORS = ("\t", ";", "|", SPACES, ",")
SAMPLE_LINES, SAMPLE_WIDTH = 100, 2000
# What only frames a table: Excel's hint, a fence, a rule or brackets.
_FRAME = r'"?sep=.?"?|```\w*|EOF|[|+:\s]*(?:--|==|\|:?-)[-=|+:\s]*'
_NOT_DATA = re.compile(rf"(?:{_FRAME})?[\s,;|\[\]{{}}]*", re.IGNORECASE)
_BRACKETED = re.compile(r"\s*[\[{]?[(\[{]([^()\[\]{}]*)[)\]}][\]}]?\s*[,;]?")
_WORD = re.compile(r'"([^"]*)"|(\S+)')


def find_separator(document: Document) -> str:
    """The separator under which the first lines look most like a table of numbers."""
    if document.sheet:
        return ","
    document.check_size()
    lines = [(line, text[:SAMPLE_WIDTH]) for line, text in islice(_lines(document), SAMPLE_LINES)]
    samples = {
        separator: [InputRow(line, _split(text, separator)) for line, text in lines]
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
    scores = {}
    for separator, sample in samples.items():
        rows = [row for row in sample if row.line in numeric_lines]
        # A cell that ends in a separator counts against this one.
        filled = sum(bool(cell) + cell.endswith((",", ";")) for row in rows for cell in row.cells)
        share = sum(row.values for row in rows) / filled if filled else float(separator != SPACES)
        # Splitting at spaces also splits at tabs, and would cut up the cells between them.
        tabbed = separator == "\t" and len({len(row.cells) for row in rows}) == 1
        headed = any(row.is_header for row in sample)
        scores[separator] = (2 * len(data[separator]) >= most, headed, tabbed, share)
    return max(scores, key=scores.__getitem__)


def split_rows(
    document: Document, separator: str, max_rows: int = MOST_CITIES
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
    return "\n" in cell and any(row.numbers >= (1 if "" in row.cells else 2) for row in rows)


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
