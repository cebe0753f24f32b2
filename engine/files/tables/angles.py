"""The parts of an angle that stand outside its cell: a hemisphere, or minutes."""

import re

from neurotour.engine.files.number_formats import in_degrees, is_number
from neurotour.engine.files.tables.table import Columns, InputTable, UnclearTable, words_of
from neurotour.engine.files.text import quote

COMPASS = {"ns": "lat", "ew": "lon"}
HEMISPHERES = {
    "N": ("n", "north", "northern", "nord", "norte"),
    "S": ("s", "south", "southern", "süd", "sud", "sur", "sul"),
    "E": ("e", "east", "eastern", "ost", "est", "este"),
    "W": ("w", "west", "western", "ouest", "oeste", "ovest"),
    "O": ("o",),  # west in some languages, and east in others
}
LETTERS = {word: letter for letter, words in HEMISPHERES.items() for word in words}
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
    elif _title_sides(table, word, column) == {negative} and _unsigned(table, column):
        sides = [positive if positive in cell else negative for cell in cells]
    else:
        return angles
    for city, (angle, side) in enumerate(zip(angles, sides, strict=True)):
        signed = angle.startswith(MINUS)
        if side == negative:
            angles[city] = "-" + angle.lstrip("+") if is_number(angle) and not signed else angle
        elif side != ("" if signed else positive) and angle.strip("-−0."):  # 0 needs no side.
            wanted = negative if signed else f"{positive} or {negative}"
            raise table.error(city, f"{quote(angle)} needs {wanted} beside it, not {quote(side)}")
    return angles


def find_hemispheres(table: InputTable, axes: Columns) -> tuple[Columns, Columns]:
    """The columns that hold hemispheres, and those that could just as well name regions."""
    if "lat" not in axes:
        return {}, {}
    likely: Columns = {}
    for word, angle in COMPASS.items():
        ranks = {}
        for column in _text_columns(table, axes):
            sides = [side for side in _sides(table, column) if side]
            mostly = 2 * sum(map(sides.count, word.upper())) > len(sides)
            if mostly or (sides and column in table.header.titled(word)):
                follows = column == axes[angle] + 1
                ranks[column] = _is_called(table, word, column), word[1].upper() in sides, follows
        if ranks:
            likely[word] = max(ranks, key=ranks.__getitem__)
    sure = {word: column for word, column in likely.items() if _is_called(table, word, column)}
    one_for_each = len(likely) == 2 and not sure and _unsigned(table, axes["lat"], axes["lon"])
    last_angle = max(axes["lat"], axes["lon"])
    doubtful: Columns = {}
    for word, column in likely.items() - sure.items():
        sides, angles = _sides(table, column), table.cells(axes[COMPASS[word]])
        follows = column == axes[COMPASS[word]] + 1
        beside = zip(sides, angles, strict=True)
        moves = any(side == word[1].upper() and not cell.startswith(MINUS) for side, cell in beside)
        mixed = set(sides) & (set("NSEW") - set(word.upper())) and column > last_angle
        if (follows and len(likely) == 2) or (moves and one_for_each):
            sure[word] = column
        elif moves and not mixed:  # Otherwise it makes no difference, or names regions.
            is_letters = max(map(len, table.cells(column))) == 1
            found = sure if follows and is_letters else doubtful
            found[word] = column
    return sure, doubtful


def check_angles(table: InputTable, axes: Columns) -> None:
    """Raise UnclearTable if a title, or a column that is not used, could change the angles."""
    if minutes := _minutes(table, axes):
        cause = "could make these degrees and minutes. If so, join each angle in a cell, as 41°05′N"
        raise UnclearTable(table, f"{table.header.called(min(minutes))} {cause}")
    sure, doubtful = find_hemispheres(table, axes)
    if suspects := [*doubtful.values(), *_foreign(table, axes, sure)]:
        cause = "could hold hemispheres or regions. Hemispheres are written N and S, or E and W"
        raise UnclearTable(table, f"{table.header.called(suspects[0])} {cause}")
    for word, angle in COMPASS.items():
        in_title = _title_sides(table, word, axes[angle])
        if word not in sure and in_title in ({word[1].upper()}, {"O"}):
            signs = {c.startswith(MINUS) for c in table.cells(axes[angle]) if c.strip("-−0.,")}
            if len(signs) == 2 or (in_title == {"O"} and signs == {False}):
                cause = f"leaves the signs in doubt. Make south or west negative, under {angle}"
                raise UnclearTable(table, f"{table.header.called(axes[angle])} {cause}")


def _foreign(table: InputTable, axes: Columns, found: Columns) -> list[int]:
    """Unused columns that look like hemispheres in a language that is not known."""
    if len(found) == 2 or not _unsigned(table, axes["lat"], axes["lon"]):
        return []
    text = [at for at in _text_columns(table, axes) if at not in found.values()]
    values = {column: set(_sides(table, column)) - {""} for column in text}
    binary = {at for at in text if len(values[at]) <= 2 and values[at] - set("NSEW")}
    after_each = {axes["lat"] + 1, axes["lon"] + 1}
    return [
        column
        for column in text
        if column in table.header.titled("hemisphere")
        or (column in binary and re.fullmatch(r"\w ?/ ?\w", table.header.cell(column)))
        or (column in binary & after_each and after_each <= {*binary, *found.values()})
        or (column in binary and column == axes["lon"] + 1 and "O" in values[column])
        or (column in binary and found and max(map(len, values[column])) == 1)
    ]


def _minutes(table: InputTable, axes: Columns) -> set[int]:
    """Beside whole degrees, the columns of numbers under 60 after each, or under the title min."""

    def mostly(form: re.Pattern[str], column: int) -> bool:
        cells = [cell for row in table.sample if (cell := row.cell(column))]
        return 2 * sum(bool(form.fullmatch(cell)) for cell in cells) > len(cells)

    angles = {axes["lat"], axes["lon"]}
    after, called = {at + 1 for at in angles}, {*table.header.titled("minutes", loosely=True)}
    minutes = {column for column in (after | called) - angles if mostly(_MINUTES, column)}
    are_whole = all(mostly(_WHOLE, column) for column in angles)
    return minutes if are_whole and (after <= minutes or called & minutes) else set()


def _sides(table: InputTable, column: int) -> list[str]:
    """The column's cells, with each word for a hemisphere as N, S, E or W."""
    sides = [LETTERS.get(cell.lower(), cell) for cell in table.cells(column)]
    # O is west in Spanish and French, and east in German and Dutch. Its opposite tells which.
    opposite = ({*sides} | _title_sides(table, "ew", column)) & {"E", "W"}
    meaning = "O" if len(opposite) != 1 else "W" if "E" in opposite else "E"
    return [meaning if side == "O" else side for side in sides]


def _title_sides(table: InputTable, word: str, column: int) -> set[str]:
    """The hemispheres that a column's title names, as "Longitude (°W)" names W."""
    title, letters = table.header.cell(column), "NS" if word == "ns" else "EWO"
    words = [] if _NO_HEMISPHERE.search(title) else words_of(re.sub(r"[()\[\]º]", " ", title))
    return {LETTERS[each] for each in words if each in LETTERS} & set(letters)


def _text_columns(table: InputTable, axes: Columns) -> list[int]:
    width = max(len(row.cells) for row in table.sample)
    taken = {axes["lat"], axes["lon"], *table.header.titled("name"), *table.numeric_columns}
    return [column for column in range(width) if column not in taken]


def _is_called(table: InputTable, word: str, column: int) -> bool:
    meanings = (word, COMPASS[word], "hemisphere")
    return any(column in table.header.titled(each, loosely=True) for each in meanings)


def _unsigned(table: InputTable, *columns: int) -> bool:
    return not any(cell.startswith(MINUS) for column in columns for cell in table.cells(column))
