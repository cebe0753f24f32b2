"""Putting each cell under its title, where splitting alone has not."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

from neurotour.engine.files.number_formats import is_number, is_value
from neurotour.engine.files.tables.columns import find_ends
from neurotour.engine.files.tables.contents import SAMPLE, counts_rows
from neurotour.engine.files.tables.rows import SPACES, Row
from neurotour.engine.files.tables.table import Table
from neurotour.engine.files.tables.titles import GLOBE, PLANE, is_header, titled


def lined_up(table: Table, separator: str, least_width: int) -> Table:
    """Spaces and tabs also stand inside names and pad columns. Give each cell its column."""
    if separator == "\t":
        rows = [table.header, *table.body] if table.header else table.body
        if len({len(row.cells) for row in rows}) > 1:
            filled = [[cell for cell in row.cells if cell] for row in rows]
            if len(set(map(len, filled))) == 1:
                for row, cells in zip(rows, filled, strict=True):
                    row.cells[:] = cells
    elif separator == SPACES and (table.header or not find_ends(table)):
        table = replace(table, header=table.header and _spaced_header(table, table.header))
        widths = Counter(
            row.values + sum(not numeric for numeric, _ in groupby(map(is_value, row.cells)))
            for row in table.body[:SAMPLE]
        )
        width = len(table.header.cells) if table.header else widths.most_common(1)[0][0]
        for row in table.body:
            if (extra := len(row.cells) - max(width, least_width)) > 0:
                _join_name(row.cells, extra)
    return table


def _join_name(cells: list[str], extra: int) -> None:
    for start, cell in enumerate(cells):
        if not is_number(cell):
            words = cells[start : start + extra + 1]
            if extra < 2 or sum(map(is_number, words)) < 2:  # Two numbers could be another city.
                cells[start : start + extra + 1] = [" ".join(words)]
            return


def _spaced_header(table: Table, header: Row) -> Row | None:
    """Where spaces separate the cells, not every word of the header is a column's title."""
    widths = [len(row.cells) for row in table.body[:SAMPLE]]
    words: list[str] = []
    for word in header.cells:
        if not word.startswith(("(", "[")):
            words.append(word)
        elif words:  # A unit or a hemisphere belongs to the title before it.
            words[-1] += f" {word}"
    if words[:1] == ["#"] and len(words) > min(widths):
        del words[0]  # It marks a comment, and does not head the cities' numbers.
    titles = Row(header.line, words)
    if len(words) <= max(widths) and is_header(titles):
        return titles
    if not titled(header, "lat") and titled(header, "x") < titled(header, "y"):
        return None  # A sentence, which says no more than is assumed without it.
    cause = f"the header has {len(words)} words for {max(widths)} columns."
    raise table.document.error(f"{cause} Use one word a column, or give --columns.", header.line)


def over_row_numbers(table: Table) -> Table:
    """R and pandas can number the rows in a first column that has no title."""
    header = table.header
    if header and all(len(row.cells) == len(header.cells) + 1 for row in table.body):
        starts_with_axis = any(0 in titled(header, word) for word in (*GLOBE, *PLANE))
        if starts_with_axis and counts_rows(table, 0):
            return replace(table, header=Row(header.line, ["number", *header.cells]))
    return table
