"""Telling a table's cities from its titles, header and notes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from neurotour.engine.files.columns import (
    ADVICE,
    PAIRS,
    TOO_FEW_NUMBERS,
    Columns,
    counts_rows,
    is_header,
    named,
)
from neurotour.engine.files.number_formats import is_number
from neurotour.engine.files.rows import SPACES, Row
from neurotour.engine.files.text import Document, quote

MOST_TITLE_ROWS = 50
_UNIT = re.compile(r"\(.*\)|\[.*\]|[kcm]?m|mi|ft|px|°\s?[NE]?|deg(rees)?|units?", re.IGNORECASE)
_PANDAS_HEADER = ["", "0", "1"]
_MISSING = re.compile(r"#[\w/]+[!?]|#?n/?a|nan|null|-?inf", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    document: Document
    titles: list[Row]
    header: Row | None
    """Only one that names both coordinates; any other counts as a title."""
    cities: list[Row]

    @classmethod
    def of(cls, document: Document, rows: list[Row], separator: str) -> "Layout":
        _refuse_sideways(document, rows)
        top = _find_header(rows)
        start = _first_city(document, rows) if top is None else top
        titles, header = rows[:start], None if top is None else rows[top]
        cities = _without_notes(rows[start:], header)
        if cities and header:
            header = _over_row_labels(header, cities)
        elif separator == "," and cities and _numbers_columns(cities):
            cause = "this could be a city, or a header that numbers the columns."
            raise document.error(
                f"{cause} Write 0.0,1.0 for a city, or x,y for a header.", cities[0].line
            )
        if cities and separator == SPACES:
            header = header and _spaced_header(document, header, cities)
            _join_names(cities, header)
        if separator == "\t":
            _close_gaps(cities, header)
        return cls(document, titles, header, cities)

    def check(self, chosen: Columns) -> None:
        """Refuse what would otherwise lose a city or shift its numbers unnoticed."""
        widths = sorted(len(row.cells) for row in self.cities)
        usual = max(widths[len(widths) // 2], chosen.second + 1)
        width = len(self.header.cells) if self.header else usual
        for row in self.titles:
            if not row.is_comment and len(row.cells) <= width and row.cells != _PANDAS_HEADER:
                self._check_title(row, chosen, width)
        for row in self.cities:
            if len(row.cells) > width and any(map(is_number, row.cells[width:])):
                advice = "Put quotes round a cell that holds the separator."
                cause = f"{len(row.cells)} cells, where {width} are expected."
                raise self.document.error(f"{cause} {advice if self.header else ADVICE}", row.line)

    def assumption(self, chosen: Columns) -> str:
        """What the user should know when the columns have titles that mean nothing here."""
        if self.header or not self.titles or self.titles[-1].is_comment:
            return ""
        row = self.titles[-1]
        if row.numbers or len(row.cells) != len(self.cities[0].cells):
            return ""
        x, y = (quote(row.cell(column)) for column in (chosen.first, chosen.second))
        return f"Took {x} as x and {y} as y. For places on the globe, call them lat and lon."

    def _check_title(self, row: Row, chosen: Columns, width: int) -> None:
        cells = row.cell(chosen.first), row.cell(chosen.second)
        numbers = [is_number(cell) or _MISSING.fullmatch(cell) for cell in cells]
        is_count = row.cells == [str(len(self.cities))]
        if all(numbers) or (any(numbers) and not self.header and not is_count):
            cause = "is neither a city nor a header. If it is a title, start the line with #."
            raise self.document.error(f"{quote(' '.join(row.cells))} {cause}", row.line)
        if not self.header and row is self.titles[-1] and len(row.cells) == width:
            for present, absent in (*PAIRS, *(pair[::-1] for pair in PAIRS)):
                if named(row, present):
                    cause = f"there is a column for {present} but none for {absent}."
                    raise self.document.error(cause, row.line)


def _refuse_sideways(document: Document, rows: list[Row]) -> None:
    labels = Row(rows[0].line, [row.cells[0] for row in rows[-2:]])
    if len(rows) <= 3 and is_header(labels) and rows[-1].numbers > 2:
        cause = "the cities run across the page. Transpose the table, so that each has a row."
        raise document.error(cause, rows[-2].line)


def _over_row_labels(header: Row, cities: list[Row]) -> Row:
    """R and pandas can number the rows in a first column that has no title."""
    shifted = all(len(row.cells) == len(header.cells) + 1 for row in cities)
    starts_with_axis = any(0 in named(header, role) for pair in PAIRS for role in pair)
    if shifted and starts_with_axis and counts_rows(cities, 0):
        return Row(header.line, ["number", *header.cells])
    return header


def _numbers_columns(rows: list[Row]) -> bool:
    """Whether the first row looks like what pandas writes above an array of floats."""
    floats = (len(row.cells) == 2 and all("." in cell for cell in row.cells) for row in rows[1:])
    return rows[0].cells == ["0", "1"] and len(rows) > 3 and all(floats)


def _find_header(rows: list[Row]) -> int | None:
    """A title can mention x and y too, so take the last such row before the numbers begin."""
    found = None
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if found is not None and row.numbers >= 2:
            break
        if is_header(row):
            found = index
    return found


def _first_city(document: Document, rows: list[Row]) -> int:
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if row.numbers >= 2 and not row.is_comment:
            return index + (row.cells == _PANDAS_HEADER and counts_rows(rows[index + 1 :], 0))
    raise document.error(TOO_FEW_NUMBERS, rows[min(1, len(rows) - 1)].line)


def _without_notes(rows: list[Row], header: Row | None) -> list[Row]:
    """Drop the header and its repeats, comments, a row of units, and a footnote set apart."""
    rows = [row for row in rows if not (row.is_comment or (header and row.cells == header.cells))]
    units = [cell for cell in rows[0].cells if cell] if header and rows else []
    if len(units) > 1 and all(map(_UNIT.fullmatch, units)):
        del rows[0]
    if len(rows) > 1 and not rows[-1].numbers and rows[-1].line > rows[-2].line + 1:
        del rows[-1]
    return rows


def _spaced_header(document: Document, header: Row, cities: list[Row]) -> Row | None:
    """Where spaces separate the cells, not every word of the header is a column's title."""
    widths = [len(row.cells) for row in cities[:200]]
    words = [word for word in header.cells if not word.startswith(("(", "["))]
    if words[:1] == ["#"] and len(words) > min(widths):
        del words[0]  # It marks a comment, and does not head the cities' numbers.
    titles = Row(header.line, words)
    if len(words) <= max(widths) and is_header(titles):
        return titles
    if not named(header, "lat") and named(header, "x") < named(header, "y"):
        return None  # A sentence, which says no more than is assumed without it.
    cause = f"the header has {len(words)} words for {max(widths)} columns. Use one word a column."
    raise document.error(cause, header.line)


def _join_names(cities: list[Row], header: Row | None) -> None:
    """Where spaces separate the cells, put names of several words together again."""
    widths = Counter(
        row.numbers + sum(not numeric for numeric, _ in groupby(map(is_number, row.cells)))
        for row in cities[:200]
    )
    width = len(header.cells) if header else widths.most_common(1)[0][0]
    for row in cities:
        if (extra := len(row.cells) - width) > 0:
            for at in (at for at, cell in enumerate(row.cells) if not is_number(cell)):
                row.cells[at : at + extra + 1] = [" ".join(row.cells[at : at + extra + 1])]
                break


def _close_gaps(cities: list[Row], header: Row | None) -> None:
    """Extra tabs only line the columns up, if every row is alike without them."""
    rows = [header, *cities] if header else cities
    if len({len(row.cells) for row in rows}) < 2:
        return
    filled = [[cell for cell in row.cells if cell] for row in rows]
    if len(set(map(len, filled))) == 1:
        for row, cells in zip(rows, filled, strict=True):
            row.cells[:] = cells
