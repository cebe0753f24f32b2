"""A copy of the terminal's screen, so that only the cells that changed are sent."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rich.cells import split_graphemes
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style

Pen = tuple[str, str, str]
"""The SGR codes for attributes, foreground and background."""
Cell = tuple[str, Pen]

PLAIN: Pen = ("", "39", "49")
UNKNOWN: Cell = ("\0", PLAIN)
ATTRIBUTES = {"bold": "1", "dim": "2", "italic": "3", "underline": "4", "reverse": "7"}
# Characters outside these ranges may take no cell, or two.
UNEVEN = re.compile("[^ -\u02ff\u0370-\u0482\u2010-\u2027\u2030-\u22ff\u2500-\u25fc\u2800-\u28ff]")


class Mirror:
    def __init__(self, colours: ColorSystem | None) -> None:
        self.colours = colours
        self._wanted: list[list[Cell]] = []
        self._shown: list[list[Cell]] = []
        self._stale: set[int] = set()

    @property
    def up_to_date(self) -> bool:
        return not self._stale

    def resize(self, width: int, height: int) -> None:
        if [len(row) for row in self._wanted] != [width] * height:
            self._wanted = [[(" ", PLAIN)] * width for _ in range(height)]
            self.forget()

    def forget(self) -> None:
        """The terminal may be showing anything: send every cell again."""
        self._shown = [[UNKNOWN] * len(row) for row in self._wanted]
        self._stale = set(range(len(self._wanted)))

    def put(self, x: int, y: int, segments: Iterable[Segment]) -> None:
        if y >= len(self._wanted):
            return
        cells: list[Cell] = []
        for text, style, _ in segments:
            cells += _cells(text, style, self.colours)
        row = self._wanted[y]
        cells = cells[: max(0, len(row) - x)]
        if row[x : x + len(cells)] != cells:
            row[x : x + len(cells)] = cells
            self._stale.add(y)

    def take_changes(self, budget: float) -> str:
        """Escape codes for whole rows, of about `budget` characters.

        The rows that changed least go first: those are the ones that answer a key.
        """
        changed = {y: self._changed_columns(y) for y in self._stale}
        out: list[str] = []
        size = 0
        for y in sorted(changed, key=lambda y: (len(changed[y]), y)):
            if size >= budget and changed[y]:
                break
            out.append(_encode(y, self._wanted[y], changed[y]))
            size += len(out[-1])
            self._shown[y] = self._wanted[y].copy()
            self._stale.remove(y)
        return "".join(out)

    def _changed_columns(self, y: int) -> list[int]:
        wanted, shown = self._wanted[y], self._shown[y]
        columns = [x for x, cell in enumerate(wanted) if cell != shown[x]]
        # Terminals treat half of a wide character unpredictably, so such a row goes whole.
        split = any(not wanted[x][0] or not shown[x][0] for x in columns)
        return list(range(len(wanted))) if split else columns


@lru_cache(maxsize=2048)
def _cells(text: str, style: Style | None, colours: ColorSystem | None) -> list[Cell]:
    pen, blank = _pens(style, colours)
    glyphs: Iterable[str] = text
    if UNEVEN.search(text):
        spans, _ = split_graphemes(text)
        glyphs = [cell for start, end, size in spans for cell in [text[start:end], ""][:size]]
    return [blank if glyph == " " else (glyph, pen) for glyph in glyphs]


@lru_cache(maxsize=2048)
def _pens(style: Style | None, colours: ColorSystem | None) -> tuple[Pen, Cell]:
    """The pen for a style, and a space in it. A space usually needs no foreground."""
    style = style or Style.null()
    attributes = ";".join(code for name, code in ATTRIBUTES.items() if getattr(style, name))
    _, front, back = PLAIN
    if colours and style.color:
        front = ";".join(style.color.downgrade(colours).get_ansi_codes())
    if colours and style.bgcolor:
        back = ";".join(style.bgcolor.downgrade(colours).get_ansi_codes(foreground=False))
    pen = (attributes, front, back)
    return pen, (" ", pen if style.reverse or style.underline else ("", "", back))


def _encode(y: int, row: list[Cell], columns: list[int]) -> str:
    if not columns:
        return ""
    cursor = columns[0]
    out = [f"\x1b[{y + 1};{cursor + 1}H\x1b[m"]
    pen = current = PLAIN
    for x in columns:
        if x != cursor:
            out.append(f"\x1b[{x - cursor}C")
        cursor = x + 1
        glyph, wanted = row[x]
        if wanted is not pen:
            pen = wanted
            codes, current = _change_pen(current, wanted)
            out.append(codes)
        out.append(glyph)
    return "".join(out)


@lru_cache(maxsize=8192)
def _change_pen(current: Pen, wanted: Pen) -> tuple[str, Pen]:
    """The fewest codes that give the wanted pen, and the pen that results."""
    attributes, front, back = wanted
    codes = []
    if attributes != current[0]:
        codes, current = ["0", attributes], PLAIN
    front = front or current[1]
    codes += [new for new, old in zip((front, back), current[1:], strict=True) if new != old]
    change = ";".join(filter(None, codes))
    return f"\x1b[{change}m" if change else "", (attributes, front, back)
