"""A table of the optimal lengths of several maps."""

from contextlib import suppress
from pathlib import Path

from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import parse_numbers
from neurotour.engine.files.spreadsheet import unguard
from neurotour.engine.files.tables.table import InputRow, find_header, split_rows
from neurotour.engine.files.text import Document, quote
from neurotour.engine.phrases import clean

NAME_TITLES = ("name", "map", "instance")


def read_optima(source: str | Path, encoding: str | None = None) -> dict[str, float]:
    """Each map's optimum, from the columns called name and optimum."""
    document = Document.read(source, encoding)
    document.check_size()
    header, separator = find_header(document, _titles)
    if not (titles := _titles(header)):
        raise document.error("a table of optima needs a header such as name,optimum.")
    name = next(titles.index(title) for title in NAME_TITLES if title in titles)
    length = titles.index("optimum")
    below = (row for row in split_rows(document, separator) if row.line > header.line)
    rows = [row for row in below if row.cell(length) and not row.is_comment]
    if not rows:
        raise document.error("there are no optima. Write a name,optimum line for each map.")
    lengths = parse_numbers(
        [row.cell(length) for row in rows],
        lambda index, cause: document.error(f"for the optimum, {cause}.", rows[index].line),
        separator,
    )
    optima: dict[str, float] = {}
    for row, optimum in zip(rows, lengths.tolist(), strict=True):
        label = clean(unguard(row.cell(name)))
        if len(row.cells) > len(titles):
            raise document.error("there are more cells than titles.", row.line)
        if optimum < 0:
            raise document.error(f"the optimum of {quote(label)} is negative.", row.line)
        if optima.setdefault(label, optimum) != optimum:
            raise document.error(f"{quote(label)} already has another optimum.", row.line)
    return optima


def optima_titles(path: Path) -> list[str]:
    """The file's titles if it lists optima, so that it is not taken for a map; otherwise none."""
    with suppress(InputError):
        return _titles(find_header(Document.read(path), _titles)[0])
    return []


def _titles(row: InputRow) -> list[str]:
    """The row's titles in lower case, if it is the header of a table of optima; otherwise none."""
    titles = [cell.casefold() for cell in row.cells]
    return titles if "optimum" in titles and any(each in titles for each in NAME_TITLES) else []
