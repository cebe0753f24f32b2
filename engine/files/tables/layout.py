"""Telling the rows of a list, of cities or of pairs, from its header, titles and notes."""

import re
from dataclasses import replace
from functools import partial
from statistics import median_high

from neurotour.engine.files.number_formats import is_number, is_value
from neurotour.engine.files.tables.alignment import lined_up, over_row_numbers
from neurotour.engine.files.tables.columns import TOO_FEW_NUMBERS, choose_columns
from neurotour.engine.files.tables.contents import SAMPLE
from neurotour.engine.files.tables.rows import COMMENT_OUT, MOST_TITLE_ROWS, SPACES, Row
from neurotour.engine.files.tables.table import Columns, Table
from neurotour.engine.files.tables.titles import GLOBE, PLANE, is_header
from neurotour.engine.files.text import Document, quote
from neurotour.engine.maps.checks import FEWEST_CITIES, check_count

_UNIT = re.compile(r"\(.*\)|\[.*\]|[kcm]?m|mi|ft|px|°\s?[NE]?|deg(rees)?|units?", re.IGNORECASE)
_MISSING = re.compile(r"#[\w/]+[!?]|#?n/?a|nan|null|none|-?inf|[-?]", re.IGNORECASE)
MOST_PAIRS_SEARCHED = 5000
_PANDAS_HEADER = ["", "0", "1"]


def find_list(document: Document, rows: list[Row], given: Columns, separator: str) -> Table:
    _refuse_sideways(document, rows)
    above, header, body = _divide(document, rows, separator)
    if len(body) < FEWEST_CITIES:
        check_count(len(body), partial(document.error, line=rows[-1].line))
    table = lined_up(Table(document, header, body), separator, max(given.values(), default=0) + 1)
    if table.header is None and above and _is_unknown_header(above[-1], table, separator):
        table = replace(table, header=above.pop())
    elif table.header is None and separator == "," and not given:
        _refuse_numbered_header(table)
    table = over_row_numbers(table)
    table = replace(table, columns=given or choose_columns(table))
    _check_rows(table, above, bool(given))
    return table


def _divide(
    document: Document, rows: list[Row], separator: str
) -> tuple[list[Row], Row | None, list[Row]]:
    """The rows above the table, a header that names the coordinates, and the table's own rows."""
    header = None
    for row in rows[:MOST_TITLE_ROWS]:  # A title can mention x and y too, so take the last.
        if header and row.numbers >= 2:
            break
        header = row if is_header(row) else header
    rows = [row for row in rows if row is header or not row.is_comment]
    # A city has two numbers. A pair has one, after two names.
    least = 2 if median_high([0, *(row.values for row in rows[-SAMPLE:])]) >= 2 or header else 1
    rows = [row for row in rows if row is header or not row.comment_mark or row.values >= least]

    def is_data(row: Row) -> bool:
        return row.values >= 2 or (row.values >= least and len(row.cells) >= 3)

    if header:
        start = rows.index(header)
        body = [row for row in rows[start:] if row.cells != header.cells]
        units = [cell for cell in body[0].cells if cell] if body else []
        body = body[len(units) > 1 and all(map(_UNIT.fullmatch, units)) :]
    else:
        start = next((at for at, row in enumerate(rows[:MOST_TITLE_ROWS]) if is_data(row)), -1)
        if start < 0:
            raise document.error(TOO_FEW_NUMBERS, rows[:2][-1].line if rows else None)
        start += rows[start].cells == _PANDAS_HEADER
        body = rows[start:]
    end = len(body)
    while end > 1 and _is_prose(body[end - 1], separator) and not is_data(body[end - 1]):
        end -= 1
        if body[end].line > body[end - 1].line + 1:  # Footnotes stand after an empty row.
            del body[end:]
    return rows[:start], header, body


def _is_prose(row: Row, separator: str) -> bool:
    return not row.values or (separator == SPACES and len(row.cells) > 3)


def _is_unknown_header(row: Row, table: Table, separator: str) -> bool:
    """Whether the row stands over the table with a word for each column of numbers."""
    first = table.body[0]
    if row.values or any(map(_MISSING.fullmatch, row.cells)) or _names_a_pair(row, table):
        return False
    if separator == SPACES:
        return len(row.cells) == len(first.cells) and row.line == first.line - 1
    return sum(bool(row.cell(at)) for at, cell in enumerate(first.cells) if is_value(cell)) >= min(
        2, first.values
    )


def _names_a_pair(row: Row, table: Table) -> bool:
    if len(row.cells) < 2:
        return False
    return set(row.cells[:2]) <= {
        cell for each in table.body[:MOST_PAIRS_SEARCHED] for cell in each.cells[:2]
    } - {""}


def _refuse_sideways(document: Document, rows: list[Row]) -> None:
    last, labels = rows[-1], Row(0, [row.cells[0] for row in rows[-2:]])
    if len(rows) <= 3 and is_header(labels) and last.numbers > 2:
        cause = "the cities run across the page. Transpose the table, so that each has a row."
        raise document.error(cause, rows[-2].line)
    if len(rows) < FEWEST_CITIES and len(re.findall(r"\d[\d.]*", " ".join(last.cells))) >= 6:
        cause = "the cities seem to be on one line. Give a line for each city."
        raise document.error(cause, last.line)


def _refuse_numbered_header(table: Table) -> None:
    """pandas writes 0,1 above an array of floats."""
    first, *others = table.body
    floats = (len(row.cells) == 2 and all("." in cell for cell in row.cells) for row in others)
    if first.cells == ["0", "1"] and len(others) >= FEWEST_CITIES and all(floats):
        cause = "this could be a city, or a header that numbers the columns."
        advice = "Write x,y for a header, or give --columns x,y for a city."
        raise table.document.error(f"{cause} {advice}", first.line)


def _check_rows(table: Table, above: list[Row], given: bool) -> None:
    """Refuse what would otherwise lose a city or shift its numbers."""
    error, body, last = table.document.error, table.body, max(table.columns.values())
    widths = sorted(len(row.cells) for row in body)
    width = len(table.header.cells) if table.header else max(median_high(widths), last + 1)
    if last >= max(widths[-1], len(table.header.cells) if table.header else 0):
        cause = f"--columns has {last + 1} words, but the table has {widths[-1]} columns."
        raise error(cause, body[0].line)
    for row in above:
        if row.cells != _PANDAS_HEADER and len(row.cells) <= width and _could_be_city(row, table):
            cause = f"is neither a city nor a header. If it is a title, {COMMENT_OUT}."
            raise error(f"{quote(' '.join(row.cells))} {cause}", row.line)
    for row in body if widths[-1] > width else ():
        if not any(map(is_number, row.cells[width:])):
            continue
        if not table.header or len(row.cells) > table.header.width:
            cause = f"{len(row.cells)} cells, where {width} are expected."
            raise error(f"{cause} Put quotes round a cell that holds the separator.", row.line)
        if not given:
            cause = f"line {row.line} has a number in a column with no title"
            raise table.ambiguous(cause, {"a map without it": table.columns})


def _could_be_city(row: Row, table: Table) -> bool:
    """Whether a row above the table could be one of its own, with a value missing or mistyped."""
    places = [table.columns[word] for word in (*GLOBE, *PLANE, "distance") if word in table.columns]
    filled = [is_value(row.cell(at)) or _MISSING.fullmatch(row.cell(at)) for at in places]
    if "distance" in table.columns and _names_a_pair(row, table):
        return True
    if table.header:
        return all(filled) and len(filled) > 1
    if len(row.cells) == 1 and row.cells[0].isdecimal():
        return row.cells[0] != str(sum(len(each.cells) > 1 for each in table.body))
    if row.line < table.body[0].line - 1:  # Set apart, "Survey of 2024" is a title.
        return any(filled) and len(row.cells) - row.values < 2
    return any(filled) or (min(places) >= len(row.cells) and row.width > max(places))
