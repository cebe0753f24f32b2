"""Telling the rows of a list, of cities or of pairs, from its header, titles and notes."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby
from statistics import median_high

from neurotour.engine.files.number_formats import is_number, is_value
from neurotour.engine.files.tables.columns import choose_columns, find_ends
from neurotour.engine.files.tables.table import (
    MAX_TITLE_ROWS,
    NO_HEADER,
    SAMPLE_ROWS,
    SPACES,
    InputRow,
    InputTable,
    UnclearTable,
)
from neurotour.engine.maps.checks import MIN_CITIES

_UNIT = re.compile(r"\(.*\)|\[.*\]|[kcm]?m|mi|ft|px|°\s?[NE]?|deg(rees)?|units?", re.IGNORECASE)
_MISSING = re.compile(r"#[\w/]+[!?]|#?n/?a|nan|null|none|-?inf|[-?]", re.IGNORECASE)
PAIRS_SEARCHED = 5000
_NUMERIC_WORDS = ("x", "y", "lat", "lon", "distance")
_PANDAS_HEADER = ["", "0", "1"]


def find_list(whole: InputTable) -> InputTable:
    """The table of cities or pairs among a file's rows, with its columns given or else chosen."""
    above, table = _divide(whole)
    header, body, separator, given = table.header, table.body, table.separator, whole.columns
    if not body:
        raise UnclearTable(table, "there are no cities under the header")
    if separator == SPACES and (header.cells or not find_ends(table)):
        table = _rejoin_words(table)
    elif separator == "\t":
        table = _without_padding(table)
    if not table.header.cells and above and _is_unknown_header(above[-1], table):
        table = replace(table, header=above.pop())
    # R can number the rows in a first column that has no title.
    titles = table.header.cells
    one_longer = all(len(row.cells) == len(titles) + 1 for row in table.body)
    if one_longer and table.counts_rows(0) and InputRow(0, titles[:2]).is_header:
        table = replace(table, header=InputRow(header.line, ["number", *titles]))
    if not given:
        table = replace(table, columns=choose_columns(table))
    _check_rows(table, above, bool(given))
    if not given and not table.header.cells and separator == "," and body[0].cells == ["0", "1"]:
        floats = all("." in cell for row in body[1:] for cell in row.cells)
        if floats and len(body) > MIN_CITIES:  # pandas writes 0,1 above an array.
            cause = "its first row, 0,1, could be a city, or a header in place of x,y"
            raise UnclearTable(table, cause)
    return table


def _divide(whole: InputTable) -> tuple[list[InputRow], InputTable]:
    """The rows above the table, and the table, with its header if that names the coordinates."""
    header, rows, spaced = NO_HEADER, whole.body, whole.separator == SPACES
    for row in rows[:MAX_TITLE_ROWS]:  # A title can mention x and y too, so take the last.
        if header.cells and row.values >= 2:
            break
        header = row if row.is_header else header
    rows = [row for row in rows if row is header or not row.is_comment]
    # A city has two numbers. A pair has one, after two names.
    usual = median_high([0, *(row.values for row in rows[-SAMPLE_ROWS:])])
    least = 2 if usual >= 2 or header.cells else 1
    rows = [row for row in rows if row is header or not row.has_comment_mark or row.values >= least]

    def is_data(row: InputRow) -> bool:
        return row.values >= 2 or (row.values >= least and len(row.cells) >= 3)

    if header.cells:
        start = rows.index(header)
        body = [row for row in rows[start:] if row.cells != header.cells]
        units = [cell for cell in body[0].cells if cell] if body else []
        if len(units) > 1 and all(map(_UNIT.fullmatch, units)):
            del body[0]
    else:
        start = next((at for at, row in enumerate(rows[:MAX_TITLE_ROWS]) if is_data(row)), -1)
        if start < 0 or len(rows) - start < min(MIN_CITIES, start):
            raise UnclearTable(replace(whole, body=[]))
        start = _true_start(rows, start, one_name_will_do=least == 1 and not spaced)
        body = rows[start:]
    for at in range(len(body) - 1, 0, -1):
        is_prose = not body[at].values or (spaced and len(body[at].cells) > 3)
        if not is_prose or is_data(body[at]):
            break
        if body[at].line > body[at - 1].line + 1:  # Footnotes stand after an empty row.
            del body[at:]
    return rows[:start], replace(whole, header=header, body=body)


def _true_start(rows: list[InputRow], start: int, one_name_will_do: bool) -> int:
    """Where a list begins: its first row of numbers may be a heading, or follow a faulty pair."""
    first, others = rows[start].cells, len(rows) - start - 1
    has_two_counts = first[1:] == [str(others)] and len(rows[-1].cells) > 2  # of cities and pairs
    if others and (has_two_counts or first == _PANDAS_HEADER):
        return start + 1
    names = {cell for row in rows[start : start + PAIRS_SEARCHED] for cell in row.cells[:2]}
    while start and len(ends := rows[start - 1].cells[:2]) == 2 and all(ends):
        if sum(end in names for end in ends) < (1 if one_name_will_do else 2):
            break
        start -= 1
    return start


def _is_unknown_header(row: InputRow, table: InputTable) -> bool:
    """Whether the row stands over the table with a word for each column of numbers."""
    first = table.body[0]
    if row.values or any(map(_MISSING.fullmatch, row.cells)):
        return False
    if table.separator == SPACES:
        return len(row.cells) == len(first.cells) and row.line == first.line - 1
    titles = [row.cell(column) for column, cell in enumerate(first.cells) if is_value(cell)]
    return sum(map(bool, titles)) >= min(2, len(titles))


def _without_padding(table: InputTable) -> InputTable:
    """The table without its empty cells, if extra tabs only line its columns up."""
    rows = [table.header, *table.body]
    filled = [row._replace(cells=[*filter(None, row.cells)]) for row in rows]
    before, after = ({len(row.cells) for row in each} - {0} for each in (rows, filled))
    is_padded = len(before) > 1 and len(after) == 1
    return replace(table, header=filled[0], body=filled[1:]) if is_padded else table


def _rejoin_words(table: InputTable) -> InputTable:
    """The table with the names whole that splitting at spaces has cut up."""
    sample, titles = table.sample, list(table.header.cells)
    if titles[:1] == ["#"] and any(len(row.cells) < len(titles) for row in sample):
        del titles[0]  # It marks a comment, and does not head the cities' numbers.
    header = InputRow(table.header.line, titles)
    if not header.is_header or all(len(row.cells) < len(titles) for row in sample):
        # A sentence can be skipped if it says only what is assumed: x, and then y.
        says_more = header.titled("lat") or header.titled("x") > header.titled("y")
        header = NO_HEADER
        if says_more and not table.columns:
            raise UnclearTable(replace(table, header=header))
    widths = Counter(  # with each run of words as one cell
        row.values + sum(not numeric for numeric, _ in groupby(map(is_value, row.cells)))
        for row in sample
    )
    width = len(header.cells) or widths.most_common(1)[0][0]
    width = max([width, *(column + 1 for column in table.columns.values())])
    body = [_join_name(row, width) if len(row.cells) > width else row for row in table.body]
    return replace(table, header=header, body=body)


def _join_name(row: InputRow, width: int) -> InputRow:
    """The row with its surplus cells joined to its first word, unless they could be a city."""
    start = next((at for at, cell in enumerate(row.cells) if not is_number(cell)), len(row.cells))
    end = start + len(row.cells) - width + 1
    name = row.cells[start:end]
    if not name or sum(map(is_number, name)) >= 2:
        return row
    return row._replace(cells=[*row.cells[:start], " ".join(name), *row.cells[end:]])


def _check_rows(table: InputTable, above: list[InputRow], given: bool) -> None:
    """Refuse what would otherwise lose a city or shift its numbers."""
    error, header, last = table.document.error, table.header, max(table.columns.values())
    width = len(header.cells) or max(median_high(len(row.cells) for row in table.body), last + 1)
    for row in above:
        if row.cells != _PANDAS_HEADER and len(row.cells) <= width and _could_be_city(row, table):
            raise table.stray(row, "is neither a city nor a header")
    for row in table.body:
        if len(row.cells) <= width or not any(map(is_number, row.cells[width:])):
            continue
        if len(row.cells) > header.width:
            cause = f"{len(row.cells)} cells, where {width} are expected."
            raise error(f"{cause} Put quotes round a cell that holds the separator.", row.line)
        if not given:
            raise UnclearTable(table, f"on line {row.line}, a number's column has no title")


def _could_be_city(row: InputRow, table: InputTable) -> bool:
    """Whether a row above the table could be one of its own, with a value missing or mistyped."""
    is_count = all(map(str.isdecimal, row.cells))
    if is_count and "distance" in table.columns and len(row.cells) <= 2:
        return False
    columns = [at for word, at in table.columns.items() if word in _NUMERIC_WORDS]
    filled = [is_value(row.cell(at)) or _MISSING.fullmatch(row.cell(at)) for at in columns]
    if table.header.cells:
        return all(filled) and len(filled) > 1
    if is_count:
        return row.cells != [str(sum(len(each.cells) > 1 for each in table.body))]
    if row.line < table.body[0].line - 1:  # Set apart, "Survey of 2024" is a title.
        return any(filled) and len(row.cells) - row.values < 2
    return any(filled) or (min(columns) >= len(row.cells) and row.width > max(columns))
