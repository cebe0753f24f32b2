"""Reading a table as a map, and saying how it was read or why it was not."""

from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from neurotour.engine.errors import InputError
from neurotour.engine.files.tables.columns import as_degrees, possible_readings
from neurotour.engine.files.tables.layout import find_list
from neurotour.engine.files.tables.matrix import find_matrix
from neurotour.engine.files.tables.parsing import parse_table, without_total
from neurotour.engine.files.tables.table import (
    MAX_TITLE_ROWS,
    PLANE,
    Columns,
    InputRow,
    InputTable,
    UnclearTable,
    find_separator,
    split_rows,
)
from neurotour.engine.files.text import Document, quote
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.read_options import SKIP, ReadOptions

NO_KNOWN_SHAPE = (
    "cannot tell what this table holds. It needs a row for each city (name,x,y), "
    "a row for each pair (from,to,km), or a square matrix of distances."
)
ROWS_SHOWN, CELLS_SHOWN, MAX_LISTED = 3, 7, 8


def read_table(document: Document, name: str, options: ReadOptions) -> CityMap:
    separator = find_separator(document)
    given = {word: column for column, word in enumerate(options.columns) if word != SKIP}
    whole = InputTable(document, separator, list(split_rows(document, separator)), given)
    try:
        return replace(_read(whole, options.average), name=name)
    except UnclearTable as unclear:
        cause, table = unclear.cause, unclear.table
        working, errors = _try(whole, possible_readings(table), options.average)
        if cause and errors and not working:
            raise errors[0] from None  # A bad cell or line must be mended first.
        text = f"{cause}." if cause else NO_KNOWN_SHAPE
        if working:
            offers = dict.fromkeys(f"--columns {_words(one)} for {_kind(one)}" for one in working)
            text += f" Give {', or '.join(offers)}."
        elif document.sheet:
            text += " Only a workbook's first sheet is read."
        if not cause:
            text += _first_lines(whole.body)
        if document.code_page and not text.isascii():
            text += " If the letters look wrong, give the file's --encoding, such as gbk."
        raise document.error(text, table.header.line if cause else None) from None


def _read(whole: InputTable, average: bool) -> CityMap:
    """The map, from the columns that are given, or else from those that the table suggests."""
    # A wider header with x and y in it could be a matrix's labels, A to Z.
    is_titled = any(len(row.cells) <= 3 and row.is_header for row in whole.body[:MAX_TITLE_ROWS])
    is_list = "matrix" not in whole.columns if whole.columns else is_titled
    table = find_list(whole) if is_list else find_matrix(whole) or find_list(whole)
    table = without_total(table)
    cities = parse_table(table, average)
    used = {row.line for row in (table.header, *table.body, *table.name_rows)}
    skipped = [row for row in whole.body if row.line not in used]
    reading = _reading(table, cities.reading, skipped)
    if "x" in table.columns and not whole.columns and not table.header.has_both(PLANE):
        reading += _hint_for_degrees(table, cities)
    return replace(cities, reading=reading, warning=_warning(table.body, skipped))


def _try(
    whole: InputTable, readings: list[Columns], average: bool
) -> tuple[list[Columns], list[InputError]]:
    """The readings that give a map, and the errors of those that do not."""
    working, errors = [], []
    for columns in readings:
        try:
            _read(replace(whole, columns=columns), average)
            working.append(columns)
        except InputError as error:
            errors.append(error)
        except UnclearTable:
            continue
    return working, errors


def _hint_for_degrees(table: InputTable, plane: CityMap) -> str:
    """The --columns that read x and y as degrees. Under unknown titles, that is a refusal."""
    assert plane.coordinates is not None
    # The rows with the largest x and y settle whether a large table reads as degrees.
    largest = [table.body[city] for city in abs(plane.coordinates).argmax(axis=0)]
    sample = replace(table, body=table.body[:MAX_TITLE_ROWS] + largest)
    degrees, _ = _try(sample, as_degrees(table, table.columns), average=False)
    if degrees and table.header.cells:
        titles = " and ".join(table.header.called(table.columns[word]) for word in PLANE)
        raise UnclearTable(table, f"{titles} are not known titles, and could be degrees")
    choices = " or ".join(f"--columns {_words(columns)}" for columns in degrees)
    return f"; for degrees, give {choices}" if degrees else ""


def _first_lines(rows: list[InputRow]) -> str:
    """Such as " Line 1: [1] 'Town' [2] 'Place'.", from the row above the first number."""
    first = next((at for at, row in enumerate(rows[:MAX_TITLE_ROWS]) if row.values), 0)
    text = ""
    for row in rows[max(first - 1, 0) :][:ROWS_SHOWN]:
        cells = [f"[{at}] {quote(cell)}" for at, cell in enumerate(row.cells[:CELLS_SHOWN], 1)]
        if len(row.cells) > CELLS_SHOWN:
            cells[-1] = f"... [{len(row.cells)}] {quote(row.cells[-1])}"
        text += f" Line {row.line}: {' '.join(cells)}."
    return text


def _reading(table: InputTable, kind: str, skipped: list[InputRow]) -> str:
    """Such as "on a plane (name in 'Town', x, y); did not use column 'load'; skipped line 1"."""
    header, used = table.header, {*table.columns.values(), *table.matrix_columns}
    if "matrix" in table.columns:
        text = f"{kind} (labels on line {header.line})" if header.cells else kind
    elif header.cells:
        words = (
            word if header.cell(at).lower() == word else f"{word} in {header.called(at)}"
            for word, at in sorted(table.columns.items(), key=itemgetter(1))
        )
        text = f"{kind} ({', '.join(words)})"
    else:
        text = f"{kind} (no header: {_words(table.columns)})"
    filled = {at for row in table.body for at, cell in enumerate(row.cells) if cell}
    if unused := sorted(filled - used):
        titles = [quote(header.cell(at)) if header.cell(at) else str(at + 1) for at in unused]
        by_title = header.cells and len(unused) <= MAX_LISTED
        listed = ", ".join(titles if by_title else _ranges([at + 1 for at in unused]))
        text += f"; did not use {'columns' if len(unused) > 1 else 'column'} {listed}"
    if skipped:
        ranges = _ranges([row.line for row in skipped])
        listed = ", ".join(ranges[:MAX_LISTED]) + (" and more" if ranges[MAX_LISTED:] else "")
        text += f"; skipped {'lines' if len(skipped) > 1 else 'line'} {listed}"
    return text


def _words(columns: Columns) -> str:
    """The value of --columns that chooses these, such as "name,-,x,y"."""
    words = {column: word for word, column in columns.items()}
    return ",".join(words.get(column, SKIP) for column in range(max(words) + 1))


def _kind(columns: Columns) -> str:
    if "lat" in columns:
        return "degrees with hemispheres" if "ns" in columns or "ew" in columns else "degrees"
    return "a plane" if "x" in columns else "pairs" if "from" in columns else "a matrix"


def _ranges(numbers: list[int]) -> list[str]:
    """Rising numbers, with each run of consecutive ones written as "1-3"."""
    groups = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in group] for _, group in groups]
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def _warning(body: list[InputRow], skipped: list[InputRow]) -> str:
    """A note on skipped lines that could be cities, and on cities that could be comments."""
    notes = []
    doubtful = [r for r in skipped if r.values >= 2 or (r.has_comment_mark and not r.is_comment)]
    if doubtful:
        line, text = doubtful[0].line, quote(" ".join(doubtful[0].cells))
        more = f", and {len(doubtful) - 1:,} more like it" if len(doubtful) > 1 else ""
        notes.append(f"Skipped line {line}, {text}, which has numbers{more}.")
    marked = [row for row in body if row.cells[0].startswith("#")]
    if 0 < len(marked) < len(body):
        line, text = marked[0].line, quote(marked[0].cells[0])
        notes.append(f"Read line {line}, {text}. To skip it, start the line with # and a space.")
    return " ".join(notes)
