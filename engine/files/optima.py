"""A table of the optimal lengths of several maps."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_number, parse_numbers
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.tables.rows import SPACES, split_rows
from neurotour.engine.files.tables.table import DECIMAL_MARKS, MAX_TITLE_ROWS, InputRow
from neurotour.engine.files.text import Document, quote
from neurotour.engine.phrases import clean

NAME_TITLES = ("name", "map", "instance")


def read_optima(source: str | Path, encoding: str | None = None) -> dict[str, float]:
    """Each map's optimum, from the columns called name and optimum, or from the only two."""
    document = Document.read(source, encoding)
    separator = _separator(document)
    rows = [row for row in split_rows(document, separator) if not row.is_comment]
    header = next(filter(_is_header, rows[:MAX_TITLE_ROWS]), None)
    titles = _titles(header) if header else ["name", "optimum"]
    name = next((titles.index(title) for title in NAME_TITLES if title in titles), 0)
    length = titles.index("optimum")
    if rows and not header and len(rows[0].cells) == 2 and not is_number(rows[0].cells[1]):
        header = rows[0]
    rows = [row for row in rows if not header or row.line > header.line]
    for row in rows:
        if len(row.cells) > len(titles):
            cause = "a table of optima needs a header such as name,optimum, with a title a column."
            raise document.error(cause, row.line)
    if not (rows := [row for row in rows if row.cell(length)]):
        raise document.error("there are no optima. Write a name,optimum line for each map.")
    lengths = parse_numbers(
        [row.cell(length) for row in rows],
        lambda index, cause: document.error(f"for the optimum, {cause}.", rows[index].line),
        DECIMAL_MARKS.get(separator),
    )
    optima: dict[str, float] = {}
    for row, optimum in zip(rows, lengths.tolist(), strict=True):
        label = clean(unguard(row.cell(name)))
        if optimum < 0:
            raise document.error(f"the optimum of {quote(label)} is negative.", row.line)
        if optima.setdefault(label, optimum) != optimum:
            raise document.error(f"{quote(label)} already has another optimum.", row.line)
    return optima


def optima_titles(path: Path) -> list[str]:
    """The file's titles if it lists optima, so that it is not taken for a map; otherwise none."""
    with suppress(InputError, StopIteration):
        document = Document.read(path)
        rows = split_rows(document, _separator(document))
        return _titles(next(filter(_is_header, islice(rows, MAX_TITLE_ROWS))))
    return []


def _separator(document: Document) -> str:
    """The separator in the header, or else in the last row."""
    document.check_size()
    lines = [line for line in document.text.strip().split("\n") if not line.startswith("#")] or [""]
    headers = (line for line in lines[:MAX_TITLE_ROWS] if "optimum" in line.casefold())
    line = [lines[-1], *headers][-1]
    return next((each for each in "\t;|,:" if each in line), SPACES)


def _titles(row: InputRow) -> list[str]:
    return [cell.casefold() for cell in row.cells]


def _is_header(row: InputRow) -> bool:
    titles = _titles(row)
    return "optimum" in titles and any(title in titles for title in NAME_TITLES)
