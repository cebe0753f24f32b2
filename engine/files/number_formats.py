"""Numbers as people spell them: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import quote
from neurotour.engine.maps.checks import LARGEST


def _form(mark: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)"
    fraction = r"\.\d*" if mark == "." else r",\d+"  # "5," is a number and a separator.
    return re.compile(rf"[+-]?(?:{whole}(?:{fraction})?|[{mark}]\d+)(?:[eE][+-]?\d+)?")


_FORMS = {".": _form(".", ","), ",": _form(",", ".")}
_EITHER_FORM = re.compile("|".join(form.pattern for form in _FORMS.values()))
_PART = r"(\d+(?:\.\d+)?) ?"
_SECONDS = rf"{_PART}(?:[\"”]|['′]{{2}}) ?"
_MINUTES = rf"{_PART}['′’] ?(?:{_SECONDS})?"
_ANGLE = re.compile(rf"([NSEW]?) ?([+-]?){_PART}(?:° ?(?:{_MINUTES})?)?([NSEW]?)")
_INFINITY = re.compile(r"\+?(inf(inity)?|∞)", re.IGNORECASE)
# Spreadsheets separate with semicolons where the comma is the decimal mark.
_USUAL_MARKS = {",": ".", ";": ","}
_WITH_MARK = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def normalise(cell: str) -> str:
    """Full-width digits, no-break spaces and the typographic minus, as their ASCII selves."""
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")


def is_number(cell: str) -> bool:
    return _EITHER_FORM.fullmatch(normalise(cell)) is not None


def is_value(cell: str) -> bool:
    """Whether a cell is a number, infinity or an angle. N1 and 4W count as labels."""
    if is_number(cell) or _INFINITY.fullmatch(cell):
        return True
    return any(mark in cell for mark in "°º.,") and _angle(cell) is not None


def _angle(cell: str) -> re.Match[str] | None:
    return _ANGLE.fullmatch(normalise(cell.replace("º", "°")).replace(",", "."))


def in_degrees(cell: str, compass: str) -> str:
    """33.9° S or 33°54′S as -33.9, given the compass "NS". Any other text comes back as it is."""
    plain = cell[-1:].isdigit() and not cell[0].isalpha()
    match = None if plain else _angle(cell)
    if match is None:  # No angle reaches a thousand, so a comma is the decimal mark.
        return cell.replace(",", ".") if "," in cell and is_number(cell) else cell
    before, sign, *parts, after = match.groups("")
    degrees, minutes, seconds = (float(part or 0) for part in parts)
    letter = before + after
    contradicted = sign == "-" and letter == compass[0] and degrees + minutes + seconds > 0
    if letter not in ("", *compass) or max(minutes, seconds) > 60 or contradicted:
        return cell
    negative = sign == "-" or letter == compass[1]
    angle = degrees + minutes / 60 + seconds / 3600
    return repr(-angle if negative else angle)


def parse_numbers(
    cells: Sequence[str],
    error: Callable[[int, str], InputError],
    separator: str = ",",
    *,
    infinite: bool = False,
    limit: float = LARGEST,
) -> Floats:
    """The numbers in one file's cells. `error` takes the index of a bad cell, and its fault.

    A cell such as 1,234 reads either way. The other cells decide, and failing them the separator.
    """
    with suppress(ValueError):
        numbers = np.array(cells, dtype=np.float64)
        if separator != ";" and "_" not in "".join(cells) and (abs(numbers) <= limit).all():
            return numbers
    words = {cell for cell in cells if not cell[-1:].isdigit()} if infinite else set()
    if spellings := set(filter(_INFINITY.fullmatch, words)):
        endless = np.array([cell in spellings for cell in cells])
        finite = ["0" if cell in spellings else cell for cell in cells]
        return np.where(endless, np.inf, parse_numbers(finite, error, separator))
    readings = {}  # each cell's value under each decimal mark that can have written it
    for cell in dict.fromkeys(cells):
        text = normalise(cell)
        possible = [mark for mark, form in _FORMS.items() if form.fullmatch(text)]
        if not possible:
            raise error(cells.index(cell), f"{quote(cell)} is not a number" if cell else "no value")
        readings[cell] = {mark: float(text.translate(_WITH_MARK[mark])) for mark in possible}
    marks = {mark for each in readings.values() if len(each) == 1 for mark in each}
    marks = marks or _likely_marks(cells, _USUAL_MARKS.get(separator))
    values = {}
    for cell, each in readings.items():
        low, *others = sorted({each[mark] for mark in each.keys() & marks}, key=abs)
        if others:
            advice = "write it with no thousands separator and another number of decimals"
            cause = f"{quote(cell)} could be {low:g} or {others[0]:g}; {advice}"
            raise error(cells.index(cell), cause)
        if abs(low) > limit:
            raise error(cells.index(cell), f"{quote(cell)} is beyond the limit of {limit:g}")
        values[cell] = low
    return np.array([values[cell] for cell in cells])


def _likely_marks(cells: Sequence[str], usual_mark: str | None) -> set[str]:
    """What the decimal mark could be, when every cell reads either way."""
    if usual_mark and any(usual_mark in cell for cell in cells):
        return {usual_mark}
    return {"."} if all("." in cell for cell in cells) else {".", ","}
