"""Where a map lies on a canvas, and its cities and their labels there."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import product

import numpy as np
from rich.cells import cell_len

from neurotour.engine.arrays import Floats, Ints
from neurotour.tui.drawing.canvas import SPACE, Canvas, shorten
from neurotour.tui.drawing.lines import DOTS_PER_CELL, draw_dots, in_sight
from neurotour.tui.drawing.theme import BOLD, REVERSE, Colour

CELLS_PER_LABEL = 12  # any more crowded, and labels hide the tour
FEW_CITIES = 30  # more tend to clump, and need twice that room
CELLS_PER_MARKER = 6
FAR = 1e9  # dots
SHORT_LABEL, MAX_LABEL = 3, 14
Cell = tuple[int, int]


@dataclass(frozen=True)
class Viewport:
    """Turns points of a map into places on a canvas, in true proportions and with north up."""

    centre: Floats
    scale: Floats
    size: Ints

    @classmethod
    def around(cls, points: Floats, canvas: Canvas, margin: int = 0) -> "Viewport":
        """The viewport that shows these points largest, with `margin` columns on each side."""
        x, y = points.T
        low, high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
        size = DOTS_PER_CELL * (canvas.width, canvas.height)
        room = np.maximum(size - (2 + 4 * margin, 8 if margin else 4), 1)
        scale = (room / np.maximum(high - low, 1e-9 if (high > low).any() else 1)).min()
        return cls((low + high) / 2, np.array([scale, -scale]), size)

    def dots(self, points: Floats) -> Floats:
        """Where the points lie, in braille dots. Those that are not numbers go far outside."""
        return np.fmin(np.fmax((points - self.centre) * self.scale + self.size / 2, -FAR), FAR)

    def zoomed(self, factor: float, shift: tuple[float, float]) -> "Viewport":
        return Viewport(self.centre + shift, self.scale * factor, self.size)

    def cells(self, points: Floats) -> Ints:
        return (self.dots(points) // DOTS_PER_CELL).astype(np.intp)

    def point_at(self, cell: Cell) -> Floats:
        return ((np.array(cell) + 0.5) * DOTS_PER_CELL - self.size / 2) / self.scale + self.centre


def has_room_for_markers(canvas: Canvas, count: int) -> bool:
    return count * CELLS_PER_MARKER <= canvas.width * canvas.height


def draw_markers(canvas: Canvas, cells: Ints, glyph: str, colour: int) -> None:
    x, y = cells[in_sight(canvas, cells)].T
    canvas.chars[y, x], canvas.foreground[y, x] = ord(glyph), colour


def caption_in_corner(canvas: Canvas, text: str, colour: int) -> Canvas | None:
    """Write in a corner that is free, if one is, and return that part."""
    size = cell_len(text)
    for y, x in product((0, canvas.height - 1), (0, max(0, canvas.width - size))):
        corner = canvas.part(x, y, size, 1)
        with_gaps = canvas.part(max(0, x - 1), y, size + 1, 1)
        if (with_gaps.chars == SPACE).all() and not corner.background.any():
            corner.text(0, 0, text, colour)
            return corner
    return None


def draw_crowd(canvas: Canvas, dots: Floats) -> None:
    """Draw the cities as single dots, if they are too many for a marker each."""
    if not has_room_for_markers(canvas, int(in_sight(canvas, dots / DOTS_PER_CELL).sum())):
        draw_dots(canvas, dots, Colour.MUTED)


def draw_cities(
    canvas: Canvas,
    cells: Ints,
    label: Callable[[int], str] | None,
    marked: Collection[int] = (),
    colour: int = Colour.TEXT | BOLD,
) -> None:
    """Draw the cities, with labels where those hide nothing. Marked cities are labelled first."""
    seen = np.flatnonzero(in_sight(canvas, cells))
    cells_each = CELLS_PER_LABEL if len(seen) <= FEW_CITIES else 2 * CELLS_PER_LABEL
    everyone = len(seen) * cells_each <= canvas.chars.size
    first = [city for city in list(marked)[:10] if in_sight(canvas, cells[city])]
    named = [*first, *(seen.tolist() if everyone else [])]
    labels = {city: shorten(label(city), MAX_LABEL) for city in named} if label else {}
    # On a small panel a letter is its own marker, which leaves more of the tour in sight.
    letters_only = everyone and canvas.height < 16 and set(map(cell_len, labels.values())) == {1}
    marker = "#" if canvas.theme.ascii else "●"
    if has_room_for_markers(canvas, len(seen)) and not letters_only:
        draw_markers(canvas, cells[seen], marker if everyone else "•", Colour.TEXT)
    draw_markers(canvas, cells[list(marked)], marker, Colour.ACCENT)
    free = _FreeCells(canvas)
    for city, text in labels.items():
        x, y = cells[city].tolist()
        short = text[:SHORT_LABEL] if text[:SHORT_LABEL].isalpha() else text.partition("-")[0]
        found = free.on(x, y, text) if letters_only else None
        found = found or free.beside(x, y, text) or free.beside(x, y, short)
        if city in marked:
            found = found or (x + 1, y, short)
        if found:
            canvas.text(*found, Colour.ACCENT | REVERSE if city in marked else colour)


class _FreeCells:
    """The cells in which a label would cover neither the path, nor a city, nor another label."""

    def __init__(self, canvas: Canvas) -> None:
        self.width, self.height = canvas.width, canvas.height
        self.rows = [bytearray(row.tobytes()) for row in canvas.chars == SPACE]
        self.spots: set[Cell] = set()

    def on(self, x: int, y: int, letter: str) -> tuple[int, int, str] | None:
        """Take a city's own cell for its letter, unless another label has it."""
        if (x, y) in self.spots:
            return None
        self.spots.add((x, y))
        self.rows[y][x] = 0
        return x, y, letter

    def beside(self, x: int, y: int, text: str) -> tuple[int, int, str] | None:
        """Take a place next to a city, if possible on the side nearer the edge of the canvas."""
        size = cell_len(text)
        sides = [x + 1, x - size] if 2 * x >= self.width else [x - size, x + 1]
        levels = [y + 1, y - 1] if 2 * y >= self.height else [y - 1, y + 1]
        options = [(side, y) for side in sides]
        options += [(side, level) for side in (x - size // 2, *sides) for level in levels]
        for left, row in options:
            inside = 0 <= left <= self.width - size and 0 <= row < self.height
            if inside and all(self.rows[row][left : left + size]):
                gap = 1 if size > 1 else 0  # two words side by side would read as one
                first, last = max(0, left - gap), min(self.width, left + size + gap)
                self.rows[row][first:last] = bytes(last - first)
                self.spots.update((column, row) for column in range(left, left + size))
                return left, row, text
        return None
