"""From a table's text to a map, and a line that says how it was read."""

from dataclasses import replace
from itertools import groupby

from neurotour.engine.errors import InputError
from neurotour.engine.files.tables.columns import as_degrees
from neurotour.engine.files.tables.distances import read_matrix, read_pairs
from neurotour.engine.files.tables.faulty_square import (
    odd_distance,
    refuse_missing_first_row,
    refuse_missing_row,
)
from neurotour.engine.files.tables.layout import find_list
from neurotour.engine.files.tables.points import read_points, without_total
from neurotour.engine.files.tables.rows import COMMENT_OUT, Row, find_separator, table_rows
from neurotour.engine.files.tables.square import find_square
from neurotour.engine.files.tables.table import Table, spell
from neurotour.engine.files.tables.titles import is_header
from neurotour.engine.files.text import Document, quote
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.read_options import SKIP, ReadOptions
from neurotour.engine.phrases import clean

# Spreadsheets separate with semicolons where the comma is the decimal mark.
USUAL_MARKS = {",": ".", ";": ","}
MOST_STRETCHES_NAMED = 8


def read_table(document: Document, name: str, options: ReadOptions) -> CityMap:
    separator = find_separator(document, is_header)
    rows = table_rows(document, separator)

    given = {word: place for place, word in enumerate(options.columns) if word != SKIP}
    mark = USUAL_MARKS.get(separator)
    try:
        table = find_square(document, rows, given)
        if table and not given:
            refuse_missing_first_row(table)
        elif not given:
            refuse_missing_row(document, rows)
        table = without_total(table or find_list(document, rows, given, separator), mark)
    except InputError as error:
        raise odd_distance(document, given) or error from None

    if "matrix" in table.columns:
        cities, kind = read_matrix(table, name, mark, options.average), "from a matrix of distances"
    elif "distance" in table.columns:
        cities, kind = read_pairs(table, name, mark, options.average), "from a row for each pair"
    else:
        cities = read_points(table, name, mark)
        kind = "on the globe" if cities.metric.angles else "on a plane"

    used = {row.line for row in (table.header, *table.body, *table.name_rows) if row}
    skipped = [row for row in rows if row.line not in used] if len(used) < len(rows) else []
    reading = f"{kind}{_columns(table)}{_lines(skipped)}"
    if not (given or table.header) and "x" in table.columns and (globe := as_degrees(table)):
        reading += f"; for degrees, give {spell(globe)}"
    warning = " ".join(filter(None, (_doubt(skipped), _marked(table.body))))
    return replace(cities, reading=reading, warning=warning)


def _columns(table: Table) -> str:
    """Such as ": name, lat in 'Breite', lon in column 4"."""

    def place(word: str, column: int) -> str:
        title = clean(table.title(column))
        if title.lower() == word:
            return word
        return f"{word} in {quote(title) if title else f'column {column + 1}'}"

    if "matrix" in table.columns:
        return f" (labels on line {table.header.line})" if table.header else ""
    if not table.header:
        return f" (no header: {spell(table.columns).removeprefix('--columns ')})"
    in_order = sorted(table.columns.items(), key=lambda item: item[1])
    return f" ({', '.join(place(*each) for each in in_order)})"


def _lines(skipped: list[Row]) -> str:
    """Such as "; skipped lines 1-3, 9"."""
    numbered = groupby(enumerate(row.line for row in skipped), lambda pair: pair[1] - pair[0])
    stretches = [[line for _, line in stretch] for _, stretch in numbered]
    named = [f"{s[0]}-{s[-1]}" if s[1:] else str(s[0]) for s in stretches[:MOST_STRETCHES_NAMED]]
    others = sum(map(len, stretches[MOST_STRETCHES_NAMED:]))
    more = f" and {others:,} more" if others else ""
    return f"; skipped line{'s' * (len(skipped) > 1)} {', '.join(named)}{more}" if skipped else ""


def _doubt(skipped: list[Row]) -> str:
    """A note that every command shows, even one whose output has no room for the reading."""
    doubtful = [
        row for row in skipped if row.values >= 2 or (row.comment_mark and not row.is_comment)
    ]
    if not doubtful:
        return ""
    first, more = doubtful[0], f", and {len(doubtful) - 1:,} more like it" * (len(doubtful) > 1)
    return f"Skipped line {first.line}, {quote(' '.join(first.cells))}, which has numbers{more}."


def _marked(body: list[Row]) -> str:
    """Among plainer names, #Rome may have been meant as a comment."""
    marked = [row for row in body if row.cells[0].startswith("#")]
    if not 0 < len(marked) < len(body):
        return ""
    return f"Read line {marked[0].line}, {quote(marked[0].cells[0])}. To skip it, {COMMENT_OUT}."
