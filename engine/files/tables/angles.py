"""The parts of an angle that stand outside its cell: a hemisphere, or minutes."""

import re
from collections import Counter

from neurotour.engine.files.number_formats import HEMISPHERES
from neurotour.engine.files.tables.contents import SAMPLE, numeric_columns
from neurotour.engine.files.tables.table import Columns, Table
from neurotour.engine.files.tables.titles import mentioning, titled, words_of
from neurotour.engine.files.text import quote

COMPASS = {"ns": "lat", "ew": "lon"}
MINUS = ("-", "−")
_WHOLE = re.compile(r"[NSEW]? ?[-+−]?\d+([.,]0*)?[°º]? ?[NSEW]?")
_MINUTES = re.compile(r"[0-5]?\d([.,]\d+)?['′’]? ?[NSEW]?")
# As in "west negative", "(-W)", "d m s" and "city's".
_NO_HEMISPHERE = re.compile(r"neg|minus|[(\[=][-−]|[-−]\s*([)\]=]|for)|\bm\b|['’]s", re.IGNORECASE)


def hemispheres(table: Table, chosen: Columns) -> Columns:
    """Columns that are mostly N and S, or E and W. Of several, the likeliest."""
    found = {word: each[0] for word in COMPASS if (each := _candidates(table, chosen, word))}
    # N alone may stand for "no".
    certain = (
        _is_called(table, word, column) or word[1].upper() in _letters(table, column)
        for word, column in found.items()
    )
    return found if len(found) == 2 or any(certain) else {}


def settled_hemispheres(table: Table, chosen: Columns) -> Columns:
    """The same, but for a column that names regions. One that could be either is refused."""
    found = hemispheres(table, chosen)
    untitled = {word: at for word, at in found.items() if not _is_called(table, word, at)}
    paired = len(found) == 2
    has_signs = any(cell.startswith(MINUS) for at in _angles(chosen) for cell in table.cells(at))
    for word, column in untitled.items():
        angle, cells = chosen[COMPASS[word]], table.cells(column)
        follows, sides = column == angle + 1, [HEMISPHERES.get(cell.lower()) for cell in cells]
        if paired and follows:
            continue
        moves = any(
            side == word[1].upper() and not cell.startswith(MINUS)
            for side, cell in zip(sides, table.cells(angle), strict=True)
        )
        sole = len(_candidates(table, chosen, word)) == 1
        if moves and sole and len(untitled) == 2 and not has_signs:
            continue
        if not moves or (set(sides) - {None, *word.upper()} and column > max(_angles(chosen))):
            del found[word]
        elif not follows or max(map(len, cells)) > 1:
            cause = f"{quote(table.title(column))} could hold hemispheres or regions"
            signed = {key: at for key, at in chosen.items() if at not in found.values()} | found
            regions = chosen | {key: at for key, at in found.items() if key != word}
            raise table.ambiguous(cause, {"hemispheres": signed, "regions": regions})
    for column in set(titled(table.header, "hemisphere")) - set(found.values()):
        if not any(cell.startswith(MINUS) for cell in table.cells(chosen["lat"])):
            cause = f"{quote(table.title(column))} must hold N and S, or E and W"
            raise table.ambiguous(cause, {"a map without it": chosen | found})
    return found


def counts_backwards(table: Table, word: str, column: int) -> bool:
    """Whether an angle's title says that it is south or west, as "Longitude (°W)" does."""
    title = table.title(column)
    letters = {HEMISPHERES.get(each) for each in words_of(re.sub(r"[()\[\]º]", " ", title))}
    return letters & {*word.upper()} == {word[1].upper()} and not _NO_HEMISPHERE.search(title)


def refuse_two_signs(table: Table, chosen: Columns) -> None:
    """Under "Longitude (W)", 74 and -2 leave open which of them is west."""
    for word, angle in COMPASS.items():
        if word not in chosen and counts_backwards(table, word, column := chosen[angle]):
            cells = [cell for cell in table.cells(column) if re.search("[1-9]", cell)]
            if 0 < sum(cell.startswith(MINUS) for cell in cells) < len(cells):
                side = "south" if word == "ns" else "west"
                cause = (
                    f"{quote(table.title(column))} has both signs. If {side} is positive, "
                    f"reverse them and call the column {angle}"
                )
                raise table.ambiguous(cause, {f"{side} as negative": chosen})


def refuse_minutes(table: Table, chosen: Columns) -> None:
    """Whole degrees, with numbers under 60 after each of them or under a title such as min."""

    def mostly(form: re.Pattern[str], column: int) -> bool:
        cells = [cell for row in table.body[:SAMPLE] if (cell := row.cell(column))]
        return 2 * sum(bool(form.fullmatch(cell)) for cell in cells) > len(cells)

    angles = _angles(chosen)
    after, called = {at + 1 for at in angles}, {*mentioning(table.header, "minutes")}
    minutes = {at for at in (after | called) - angles if mostly(_MINUTES, at)}
    if (after <= minutes or called & minutes) and all(mostly(_WHOLE, at) for at in angles):
        cause = (
            "these could be degrees and minutes, in separate columns. "
            "If so, join each angle in one cell, as 41°05′N"
        )
        raise table.ambiguous(cause, {"whole degrees": chosen | hemispheres(table, chosen)})


def _angles(chosen: Columns) -> set[int]:
    return {chosen[angle] for angle in COMPASS.values()}


def _candidates(table: Table, chosen: Columns, word: str) -> list[int]:
    width = min(500, max(len(row.cells) for row in table.body[:SAMPLE]))
    taken = {*_angles(chosen), *titled(table.header, "name"), *numeric_columns(table)}
    own = titled(table.header, word)

    def fits(column: int) -> bool:
        letters = _letters(table, column)
        mostly = 2 * sum(letters[letter] for letter in word.upper()) > letters.total()
        return mostly or bool(letters and column in own)

    def rank(column: int) -> tuple[bool, bool, bool]:
        negative = word[1].upper() in _letters(table, column)
        return _is_called(table, word, column), negative, column == chosen[COMPASS[word]] + 1

    return sorted(filter(fits, sorted({*range(width), *own} - taken)), key=rank, reverse=True)


def _letters(table: Table, column: int) -> Counter[str | None]:
    return Counter(HEMISPHERES.get(cell.lower()) for cell in table.cells(column) if cell)


def _is_called(table: Table, word: str, column: int) -> bool:
    meanings = (word, COMPASS[word], "hemisphere")
    return any(column in mentioning(table.header, meaning) for meaning in meanings)
