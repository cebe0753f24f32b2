"""A rectangle of character cells, held in arrays so that numpy can paint it, and text to fit it."""

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import pairwise

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.strip import Strip

from neurotour.tui.drawing.glyphs import to_ascii
from neurotour.tui.drawing.theme import BOLD, REVERSE, Colour, Theme

Span = tuple[str, int]
"""Some text and its colour."""

SPACE = ord(" ")
SECOND_HALF = "\0"  # fills the cell that a wide character spills into


def shorten(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1) + "…" if width > 2 else set_cell_size(text, max(0, width))


def whole_words(text: str, width: int) -> str:
    """Shorten the text between words, because a number cut short reads as another."""
    kept = shorten(text, width)
    return kept if kept == text or " " not in kept else kept.rpartition(" ")[0] + " …"


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(text) for text, _ in spans)


class Canvas:
    def __init__(self, width: int, height: int, theme: Theme) -> None:
        self.width, self.height, self.theme = width, height, theme
        self.chars = np.full((height, width), SPACE, np.uint32)
        self.foreground = np.full((height, width), Colour.TEXT, np.uint8)
        self.background = np.zeros((height, width), np.uint8)

    def part(self, x: int, y: int, width: int | None = None, height: int | None = None) -> "Canvas":
        """A window on this canvas: what is painted there is painted here."""
        right = None if width is None else x + max(0, width)
        bottom = None if height is None else y + max(0, height)
        window, area = copy(self), np.s_[y:bottom, x:right]
        window.chars = self.chars[area]
        window.foreground = self.foreground[area]
        window.background = self.background[area]
        window.height, window.width = window.chars.shape
        return window

    def text(self, x: int, y: int, text: str, colour: int = Colour.TEXT) -> int:
        """Write `text`, clipped to the canvas, and return the column after it."""
        cells = text if text.isascii() else _one_per_cell(text)
        left, right = max(x, 0), min(x + len(cells), self.width)
        if 0 <= y < self.height and left < right:
            codes = np.frombuffer(cells.encode("utf-32-le", "replace"), np.uint32)
            self.chars[y, left:right] = codes[left - x : right - x]
            self.foreground[y, left:right] = colour
        return x + len(cells)

    def spans(self, x: int, y: int, spans: Iterable[Span]) -> int:
        for text, colour in spans:
            x = self.text(x, y, text, colour)
        return x

    def centred(self, y: int, text: str, colour: int = Colour.TEXT) -> None:
        self.text((self.width - cell_len(text)) // 2, y, text, colour)

    def heading(self, title: str, *details: Span) -> "Canvas":
        """Rule off the top line with a title and, on the right, details. Returns what is below."""
        self.text(0, 0, "─" * self.width, Colour.FAINT)
        room = self.width - width_of(details) - bool(details)
        self.text(0, 0, shorten(title, room) + " ", Colour.TEXT | BOLD)
        if details:
            self.spans(max(0, room), 0, [(" ", Colour.TEXT), *details])
        return self.part(0, 1)

    def strips(self) -> list[Strip]:
        width = self.width
        if not self.chars.size:
            return [Strip.blank(width)] * self.height
        # A space takes the colour before it, so that it joins that segment.
        colours, places = self.foreground.ravel(), np.arange(self.foreground.size)
        coloured = (self.chars.ravel() != SPACE) | (colours >= REVERSE)
        coloured[1:] |= colours[:-1] >= REVERSE
        colours = colours[np.maximum.accumulate(places * coloured)]
        pens = colours + 256 * self.background.ravel().astype(np.intp)
        starts = np.r_[True, pens[1:] != pens[:-1]]
        starts[::width] = True
        cuts = np.flatnonzero(starts)
        text = self.chars.tobytes().decode("utf-32-le")
        bounds = [*cuts.tolist(), len(text)]
        pieces = [text[start:end] for start, end in pairwise(bounds)]
        if SECOND_HALF in text:
            # Painting over half of a wide character must not shift the rest of its line.
            pieces = [set_cell_size(each.replace(SECOND_HALF, ""), len(each)) for each in pieces]
        if self.theme.ascii:
            pieces = [to_ascii(piece) for piece in pieces]
        segments = list(map(Segment, pieces, map(self.theme.style, pens[cuts].tolist())))
        rows = np.searchsorted(cuts, np.arange(self.height + 1) * width).tolist()
        return [Strip(segments[a:b], width) for a, b in pairwise(rows)]


def _one_per_cell(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    widths = {char: cell_len(char) for char in set(text)}
    if set(widths.values()) == {1}:
        return text
    return "".join((char + SECOND_HALF)[: widths[char]] for char in text)


def wrap_notes(notes: Sequence[Span], width: int) -> list[Span]:
    return [
        (line, colour)
        for text, colour in notes
        for paragraph in text.split("\n")
        for line in textwrap.wrap(paragraph, max(1, width), break_on_hyphens=False) or [""]
    ]


def paint_notes(canvas: Canvas, notes: Sequence[Span], last: Span | None = None) -> None:
    """Draw as much of `notes` as fits, keeping a line after them for `last`."""
    lines, room = wrap_notes(notes, canvas.width), canvas.height - bool(last)
    if len(lines) > room > 0:
        text, colour = lines[room - 1]
        lines[room - 1] = shorten(text + " …", canvas.width), colour
    for y, (text, colour) in enumerate([*lines[:room], *filter(None, [last])]):
        canvas.text(0, y, shorten(text, canvas.width), colour)
