"""Telling a table's cities from its titles, header and notes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from neurotour.engine.maps.columns import ADVICE, PAIRS, TOO_FEW_NUMBERS, Columns, is_header, named
from neurotour.engine.maps.rows import SPACES, Row
from neurotour.engine.maps.spelling import is_number
from neurotour.engine.maps.text import Document, quote

MOST_TITLE_ROWS = 50
_UNIT = re.compile(r"\(.*\)|\[.*\]|[kcm]?m|mi|ft|px|°\s?[NE]?|deg(rees)?|units?", re.IGNORECASE)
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
        top = _find_header(rows)
        start = _first_city(document, rows) if top is None else top
        titles, header = rows[:start], None if top is None else rows[top]
        cities = _without_notes(rows[start:], header)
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
            if not row.is_comment and len(row.cells) <= width:
                self._check_title(row, chosen, width)
        for row in self.cities:
            if len(row.cells) > width and any(map(is_number, row.cells[width:])):
                advice = "Put quotes round a cell that holds the separator."
                cause = f"{len(row.cells)} cells, where {width} are expected."
                raise self.document.error(f"{cause} {advice if self.header else ADVICE}", row.line)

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
            return index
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
