"""The parts of an angle that stand outside its cell: a hemisphere, or minutes."""

import re
from functools import partial

from neurotour.engine.files.number_formats import HEMISPHERES, in_degrees, is_number
from neurotour.engine.files.tables.table import (
    SAMPLE_COLUMNS,
    SAMPLE_ROWS,
    Columns,
    InputTable,
    UnclearTable,
    words_of,
)
from neurotour.engine.files.text import quote

COMPASS = {"ns": "lat", "ew": "lon"}
MINUS = ("-", "−")
_WHOLE = re.compile(r"[NSEW]? ?[-+−]?\d+([.,]0*)?[°º]? ?[NSEW]?")
_MINUTES = re.compile(r"[0-5]?\d([.,]\d+)?['′’]? ?[NSEW]?")
# As in "west negative", "(-W)", "d m s" and "city's".
_NO_HEMISPHERE = re.compile(r"neg|minus|[(\[=][-−]|[-−]\s*([)\]=]|for)|\bm\b|['’]s", re.IGNORECASE)


def signed_degrees(table: InputTable, word: str) -> list[str]:
    """The latitudes (for "ns") or longitudes ("ew"), with south or west as a minus sign."""
    positive, negative, column = word[0].upper(), word[1].upper(), table.columns[COMPASS[word]]
    cells = table.cells(column)
    angles = [in_degrees(cell, positive + negative) for cell in cells]
    if word in table.columns:
        sides = _sides(table, table.columns[word])
    elif _title_sides(table, word, column) == {negative} and not _is_signed(cells):
        sides = [positive if positive in cell else negative for cell in cells]
    else:
        return angles
    for city, (angle, side) in enumerate(zip(angles, sides, strict=True)):
        signed = angle.startswith(MINUS)
        if side == negative:
            angles[city] = "-" + angle.lstrip("+") if is_number(angle) and not signed else angle
        elif side != ("" if signed else positive) and angle.strip("-−0."):  # 0 needs no side.
            wanted = negative if signed else f"{positive} or {negative}"
            cause = f"{quote(angle)} needs {wanted} beside it, not {quote(side)}."
            raise table.document.error(cause, table.body[city].line)
    return angles


def likely_hemispheres(table: InputTable, angles: Columns) -> Columns:
    """For each angle, the likeliest of the columns that are mostly N and S, or E and W."""
    found, header = {}, table.header
    for word, angle in COMPASS.items():
        ranks = {}
        for column in _text_columns(table, angles) if angle in angles else ():
            sides = [side for side in _sides(table, column) if side]
            mostly = 2 * sum(map(sides.count, word.upper())) > len(sides)
            if mostly or (sides and column in header.titled(word)):
                follows = column == angles[angle] + 1
                ranks[column] = _is_called(table, word, column), word[1].upper() in sides, follows
        if ranks:
            found[word] = max(ranks, key=ranks.__getitem__)
    # N alone may stand for "no".
    only_north = [*found] == ["ns"] and "S" not in _sides(table, found["ns"])
    return {} if only_north and not _is_called(table, "ns", found["ns"]) else found


def settle_angles(table: InputTable, chosen: Columns) -> Columns:
    """The columns of hemispheres. Any other that could change the angles makes them unclear."""
    found = likely_hemispheres(table, chosen)
    angles = {word: chosen[angle] for word, angle in COMPASS.items()}

    unclear = partial(_unclear, table, chosen)
    has_signs = any(_is_signed(table.cells(column)) for column in angles.values())
    untitled = {word: at for word, at in found.items() if not _is_called(table, word, at)}
    paired = len(found) == 2
    for word, column in untitled.items():
        follows, sides = column == angles[word] + 1, _sides(table, column)
        beside = zip(sides, table.cells(angles[word]), strict=True)
        moves = any(side == word[1].upper() and not cell.startswith(MINUS) for side, cell in beside)
        if (paired and follows) or (moves and len(untitled) == 2 and not has_signs):
            continue
        mixed = set(sides) & (set("NSEW") - set(word.upper())) and column > max(angles.values())
        if mixed or not moves:  # It names regions, or makes no difference.
            del found[word]
        elif not follows or max(map(len, table.cells(column))) > 1:
            regions = {key: at for key, at in found.items() if key not in untitled}
            readings = {"hemispheres": found, "regions": regions}
            raise unclear(column, "could hold hemispheres or regions", readings)
    if not has_signs and (foreign := _foreign_hemispheres(table, chosen, found)):
        cause = "could hold hemispheres. If so, it must hold N and S, or E and W"
        raise unclear(foreign[0], cause, {"a map without it": found})
    for word, column in angles.items():
        in_title, side = _title_sides(table, word, column), "south" if word == "ns" else "west"
        if word not in found and in_title in ({word[1].upper()}, {"O"}):
            signs = {cell.startswith(MINUS) for cell in table.cells(column) if cell.strip("-−0.,")}
            if len(signs) == 2 or (in_title == {"O"} and signs == {False}):
                cause = f"leaves the signs in doubt. If {side} is positive, reverse them"
                readings = {f"{side} as negative": found}
                raise unclear(column, f"{cause} and call it {COMPASS[word]}", readings)
    return found


def _foreign_hemispheres(table: InputTable, chosen: Columns, found: Columns) -> list[int]:
    """Unused columns that look like hemispheres in a language that is not known."""
    text = [at for at in _text_columns(table, chosen) if at not in found.values()]
    values = {column: set(_sides(table, column)) - {""} for column in text}
    binary = {at for at in text if len(values[at]) <= 2 and values[at] - set("NSEW")}
    after_each = {chosen[angle] + 1 for angle in COMPASS.values()}
    return [
        column
        for column in (text if len(found) < 2 else [])
        if column in table.header.titled("hemisphere")
        or (column in binary and re.fullmatch(r"\w ?/ ?\w", table.header.cell(column)))
        or (column in binary & after_each and after_each <= {*binary, *found.values()})
        or (column in binary and column == chosen["lon"] + 1 and "O" in values[column])
        or (column in binary and found and max(map(len, values[column])) == 1)
    ]


def refuse_minutes(table: InputTable, chosen: Columns) -> None:
    """Refuse whole degrees with numbers under 60 after each of them, or under the title min."""

    def mostly(form: re.Pattern[str], column: int) -> bool:
        cells = [cell for row in table.body[:SAMPLE_ROWS] if (cell := row.cell(column))]
        return 2 * sum(bool(form.fullmatch(cell)) for cell in cells) > len(cells)

    angles = {chosen["lat"], chosen["lon"]}
    after, called = {at + 1 for at in angles}, {*table.header.titled("minutes", loosely=True)}
    minutes = {column for column in (after | called) - angles if mostly(_MINUTES, column)}
    if (after <= minutes or called & minutes) and all(mostly(_WHOLE, at) for at in angles):
        cause = "could make these degrees and minutes. If so, join each angle in a cell, as 41°05′N"
        readings = {"whole degrees": likely_hemispheres(table, chosen)}
        raise _unclear(table, chosen, min(minutes), cause, readings)


def _unclear(
    table: InputTable, chosen: Columns, column: int, cause: str, choices: dict[str, Columns]
) -> UnclearTable:
    """The doubt about a column, with a reading for each choice of the columns of hemispheres."""
    title = table.header.cell(column)
    readings = {
        what: {word: at for word, at in chosen.items() if at not in sides.values()} | sides
        for what, sides in choices.items()
    }
    named = quote(title) if title else f"column {column + 1}"
    return UnclearTable(readings, f"{named} {cause}", table.header.line)


def _sides(table: InputTable, column: int) -> list[str]:
    """The column's cells, with each word for a hemisphere as N, S, E or W."""
    sides = [HEMISPHERES.get(cell.lower(), cell) for cell in table.cells(column)]
    # O is west in Spanish and French, and east in German and Dutch. Its opposite tells which.
    opposite = ({*sides} | _title_sides(table, "ew", column)) & {"E", "W"}
    meaning = "O" if len(opposite) != 1 else "W" if "E" in opposite else "E"
    return [meaning if side == "O" else side for side in sides]


def _title_sides(table: InputTable, word: str, column: int) -> set[str]:
    """The hemispheres that a column's title names, as "Longitude (°W)" names W."""
    title, letters = table.header.cell(column), "NS" if word == "ns" else "EWO"
    words = [] if _NO_HEMISPHERE.search(title) else words_of(re.sub(r"[()\[\]º]", " ", title))
    return {HEMISPHERES[each] for each in words if each in HEMISPHERES} & set(letters)


def _text_columns(table: InputTable, chosen: Columns) -> list[int]:
    width = min(SAMPLE_COLUMNS, max(len(row.cells) for row in table.body[:SAMPLE_ROWS]))
    taken = {chosen["lat"], chosen["lon"], *table.header.titled("name"), *table.numeric_columns}
    return [column for column in range(width) if column not in taken]


def _is_called(table: InputTable, word: str, column: int) -> bool:
    meanings = (word, COMPASS[word], "hemisphere")
    return any(column in table.header.titled(each, loosely=True) for each in meanings)


def _is_signed(cells: list[str]) -> bool:
    return any(cell.startswith(MINUS) for cell in cells)
