"""Cities from CSV, TSV or a plain list."""

import re

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.maps import columns
from neurotour.engine.maps.checks import MOST_CITIES, check_count, check_latlon, tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.columns import ADVICE, Columns
from neurotour.engine.maps.distance_table import read_distance_table
from neurotour.engine.maps.metrics import GREAT_CIRCLE, PLAIN
from neurotour.engine.maps.rows import SPACES, Row, find_separator, split_rows
from neurotour.engine.maps.spelling import is_number, parse_numbers
from neurotour.engine.maps.text import Document, quote
from neurotour.engine.spreadsheet import unguard

MOST_CELLS = 4_100_000
LONGEST_LINE = 100_000
MOST_TITLE_ROWS = 50
# Spreadsheets separate with semicolons where the comma is the decimal mark.
USUAL_MARKS = {",": ".", ";": ","}
_UNIT = re.compile(r"\(.*\)|\[.*\]|[kcm]?m|mi|ft|px|°\s?[NE]?|deg(rees)?|units?", re.IGNORECASE)
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)
_MISSING = re.compile(r"#[\w/]+[!?]|#?n/?a|nan|null|-?inf", re.IGNORECASE)
_COMPASS = re.compile(r"([^°NSEW]+)°? ?([NSEW]?)")


def read_table(document: Document, name: str) -> CityMap:
    separator = find_separator(document, columns.is_header)
    rows, usual_mark = _bounded_rows(document, separator), USUAL_MARKS.get(separator)
    top = _find_header(rows, separator)
    if top is None and (matrix := read_distance_table(document, rows, usual_mark, name)):
        return matrix
    header = None if top is None else rows[top]
    start = _first_data(document, rows) if top is None else top + 1
    titles, rows = rows[:start], _without_notes(rows[start:], header)
    check_count(document, len(rows), rows[-1].line if rows else titles[-1].line)
    if separator == SPACES:
        rows = columns.join_names(rows, header)
    if header:
        chosen = columns.from_header(document, header, rows)
    else:
        chosen = columns.from_contents(document, rows)
    _check_titles(document, titles, rows, chosen)
    _check_widths(document, rows, header, chosen)
    coordinates = _coordinates(document, rows, chosen, usual_mark)
    if _is_summary(rows[-1], coordinates):
        rows, coordinates = rows[:-1], coordinates[:-1]
        check_count(document, len(rows), rows[-1].line)
    if chosen.latlon:
        check_latlon(coordinates, lambda city, cause: document.error(cause, rows[city].line))
    column = chosen.name
    names = None if column is None else tidy_names(unguard(row.cell(column)) for row in rows)
    return CityMap(name, coordinates, GREAT_CIRCLE if chosen.latlon else PLAIN, names)


def _bounded_rows(document: Document, separator: str) -> list[Row]:
    for line, _ in document.find(f"^.{{{LONGEST_LINE + 1}}}"):
        raise document.error(f"the line is longer than {LONGEST_LINE:,} characters.", line)
    rows, cells = [], 0
    for row in split_rows(document, separator):
        rows.append(row)
        cells += len(row.cells)
        if len(rows) > MOST_CITIES + MOST_TITLE_ROWS:
            raise document.error(f"a map holds at most {MOST_CITIES:,} cities.", row.line)
        if cells > MOST_CELLS:
            raise document.error(f"a table holds at most {MOST_CELLS:,} cells.", row.line)
    if not rows:
        raise document.error("there are no cities in the file.")
    return rows


def _find_header(rows: list[Row], separator: str) -> int | None:
    """A title can mention x and y too, so take the last such row before the numbers begin."""
    found = None
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if found is not None and row.numbers >= 2:
            break
        if not columns.is_header(row):
            continue
        if separator == SPACES:
            widths = [len(each.cells) for each in rows[index:][:200] if each.numbers >= 2] or [0]
            # A leading # either marks a comment or heads the cities' numbers.
            titles = row.cells[row.cells[0] == "#" and len(row.cells) > min(widths) :]
            if len(titles) > max(widths):
                continue  # A sentence.
            rows[index] = Row(row.line, titles)
        found = index
    return found


def _first_data(document: Document, rows: list[Row]) -> int:
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if row.numbers >= 2 and not row.is_comment:
            return index
    raise document.error(columns.TOO_FEW_NUMBERS, rows[min(1, len(rows) - 1)].line)


def _without_notes(rows: list[Row], header: Row | None) -> list[Row]:
    """Drop comments, repeats of the header, and a row of units under it."""
    if header and rows and len(units := [cell for cell in rows[0].cells if cell]) > 1:
        rows = rows[1:] if all(map(_UNIT.fullmatch, units)) else rows
    return [row for row in rows if not (row.is_comment or (header and row.cells == header.cells))]


def _check_titles(document: Document, titles: list[Row], rows: list[Row], chosen: Columns) -> None:
    """Nothing above the cities may be a damaged city, or half a header."""
    width = len(rows[0].cells)
    for row in titles:
        if row.is_comment or row.cells == [str(len(rows))] or len(row.cells) > width:
            continue
        cells = row.cell(chosen.first), row.cell(chosen.second)
        numbers = [is_number(cell) or _MISSING.fullmatch(cell) for cell in cells]
        if all(numbers) or (any(numbers) and not columns.is_header(titles[-1])):
            cause = "is neither a city nor a header. If it is a title, start the line with #."
            raise document.error(f"{quote(' '.join(row.cells))} {cause}", row.line)
    if titles and len(titles[-1].cells) == width and not columns.is_header(titles[-1]):
        for pair in columns.PAIRS:
            for present, absent in (pair, pair[::-1]):
                if columns.named(titles[-1], present):
                    cause = f"there is a column for {present} but none for {absent}."
                    raise document.error(cause, titles[-1].line)


def _check_widths(document: Document, rows: list[Row], header: Row | None, chosen: Columns) -> None:
    """A number beyond the last column means that a separator has shifted the row."""
    width = len(header.cells) if header else _usual_width(rows, chosen)
    for row in rows:
        if len(row.cells) > width and any(map(is_number, row.cells[width:])):
            cause = f"{len(row.cells)} cells, where {width} are expected."
            advice = "Put quotes round a cell that holds the separator." if header else ADVICE
            raise document.error(f"{cause} {advice}", row.line)


def _usual_width(rows: list[Row], chosen: Columns) -> int:
    return max(sorted(len(row.cells) for row in rows)[len(rows) // 2], chosen.second + 1)


def _coordinates(
    document: Document, rows: list[Row], chosen: Columns, usual_mark: str | None
) -> Floats:
    cells = [row.cell(column) for row in rows for column in (chosen.first, chosen.second)]
    axes = ("latitude", "longitude") if chosen.latlon else ("x", "y")

    def error(index: int, cause: str) -> InputError:
        return document.error(f"in the {axes[index % 2]} column, {cause}.", rows[index // 2].line)

    if chosen.latlon:
        cells = [_signed(cell, "EW" if index % 2 else "NS") for index, cell in enumerate(cells)]
        # No angle reaches a thousand, so either mark is the decimal one.
        cells, usual_mark = [c.replace(",", ".") if is_number(c) else c for c in cells], "."
    return parse_numbers(cells, error, usual_mark).reshape(-1, 2)


def _signed(cell: str, compass: str) -> str:
    """33.9° S as -33.9."""
    match = None if cell[-1:].isdigit() else _COMPASS.fullmatch(cell)
    if not match or match[2] not in compass or not is_number(match[1].strip()):
        return cell
    return ("-" if match[2] == compass[1] else "") + match[1].strip()


def _is_summary(last: Row, coordinates: Floats) -> bool:
    """Whether the last row is labelled as a total or mean, and is one."""
    others = coordinates[:-1]
    return any(map(_SUMMARY.fullmatch, last.cells)) and any(
        np.allclose(coordinates[-1], figure, rtol=1e-2, atol=0)
        for figure in (others.sum(axis=0), others.mean(axis=0))
    )
