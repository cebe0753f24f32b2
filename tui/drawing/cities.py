"""Where a map lies on a canvas, and its cities and their labels there."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import product

import numpy as np
from rich.cells import cell_len

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.tui.drawing.canvas import SPACE, Canvas, shorten
from neurotour.tui.drawing.lines import DOTS_PER_CELL, draw_dots
from neurotour.tui.drawing.look import BOLD, REVERSE, Ink
from neurotour.tui.drawing.zoom import Zoom

CELLS_PER_LABEL = 12  # any more crowded, and labels hide the tour
FEW_CITIES = 30  # more tend to clump, and need twice that room
CELLS_PER_MARKER = 6
FAR = 1e9  # dots
SHORT_LABEL, LONGEST_LABEL = 3, 14
Cell = tuple[int, int]


@dataclass(frozen=True)
class Viewport:
    """One scale for both axes, so that proportions are true. North is up."""

    centre: Floats
    scale: Floats
    size: Ints

    @classmethod
    def around(cls, points: Floats, canvas: Canvas, margin: int = 0) -> "Viewport":
        """The largest view of these points that leaves `margin` columns on each side."""
        x, y = points.T
        low, high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
        size = DOTS_PER_CELL * (canvas.width, canvas.height)
        room = np.maximum(size - (2 + 4 * margin, 4 + 4 * min(margin, 1)), 1)
        scale = (room / np.maximum(high - low, 1e-9 if (high > low).any() else 1)).min()
        return cls((low + high) / 2, np.array([scale, -scale]), size)

    def dots(self, points: Floats) -> Floats:
        """Points in braille dots. Those that are not numbers go far outside."""
        return np.fmin(np.fmax((points - self.centre) * self.scale + self.size / 2, -FAR), FAR)

    def zoomed(self, zoom: Zoom) -> "Viewport":
        return Viewport(self.centre + zoom.shift, self.scale * zoom.factor, self.size)

    def cells(self, points: Floats) -> Ints:
        return (self.dots(points) // DOTS_PER_CELL).astype(np.intp)

    def point_at(self, cell: Cell) -> Floats:
        return ((np.array(cell) + 0.5) * DOTS_PER_CELL - self.size / 2) / self.scale + self.centre


def has_room_for_labels(canvas: Canvas, count: int) -> bool:
    return count * CELLS_PER_LABEL <= canvas.width * canvas.height


def has_room_for_markers(canvas: Canvas, count: int) -> bool:
    return count * CELLS_PER_MARKER <= canvas.width * canvas.height


def in_sight(canvas: Canvas, cells: Ints | Floats) -> Bools:
    x, y = cells.T
    return (x >= 0) & (x < canvas.width) & (y >= 0) & (y < canvas.height)


def draw_markers(canvas: Canvas, cells: Ints, glyph: str, ink: int) -> None:
    x, y = cells[in_sight(canvas, cells)].T
    canvas.chars[y, x], canvas.ink[y, x] = ord(glyph), ink


def caption_in_corner(canvas: Canvas, text: str, ink: int) -> Canvas | None:
    """Write in a corner that is free, if one is, and return that part."""
    size = cell_len(text)
    for y, x in product((0, canvas.height - 1), (0, max(0, canvas.width - size))):
        corner = canvas.part(x, y, size, 1)
        if (corner.chars == SPACE).all() and not corner.paper.any():
            corner.text(0, 0, text, ink)
            return corner
    return None


def draw_crowd(canvas: Canvas, dots: Floats) -> None:
    """Cities too many for a marker each, as single dots."""
    if not has_room_for_markers(canvas, int(in_sight(canvas, dots / DOTS_PER_CELL).sum())):
        draw_dots(canvas, dots, Ink.MUTED)


def draw_cities(
    canvas: Canvas,
    cells: Ints,
    label: Callable[[int], str] | None,
    marked: Collection[int] = (),
    ink: int = Ink.TEXT | BOLD,
) -> None:
    """The cities in sight, with labels where those hide nothing. The marked ones come first."""
    seen = np.flatnonzero(in_sight(canvas, cells))
    everyone = has_room_for_labels(canvas, len(seen) * (1 + (len(seen) > FEW_CITIES)))
    first = [city for city in list(marked)[:10] if in_sight(canvas, cells[city])]
    named = [*first, *(seen.tolist() if everyone else [])]
    labels = {city: shorten(label(city), LONGEST_LABEL) for city in named} if label else {}
    # On a small panel a letter is its own marker, which leaves more of the tour in sight.
    letters_only = everyone and canvas.height < 16 and set(map(cell_len, labels.values())) == {1}
    marker = "#" if canvas.look.ascii else "●"
    if has_room_for_markers(canvas, len(seen)) and not letters_only:
        draw_markers(canvas, cells[seen], marker if everyone else "•", Ink.TEXT)
    draw_markers(canvas, cells[list(marked)], marker, Ink.ACCENT)
    free = _FreeCells(canvas)
    for city, text in labels.items():
        x, y = cells[city].tolist()
        short = text[:SHORT_LABEL] if text[:SHORT_LABEL].isalpha() else text.partition("-")[0]
        found: tuple[int, int, str] | None = (
            (x, y, text) if letters_only and free.take_spot(x, y) else None
        )
        found = found or free.beside(x, y, text) or free.beside(x, y, short)
        if city in marked:
            found = found or (x + 1, y, short)
        if found:
            canvas.text(*found, Ink.ACCENT | REVERSE if city in marked else ink)


class _FreeCells:
    """Where a label would cover neither the path, nor a city, nor another label."""

    def __init__(self, canvas: Canvas) -> None:
        self.width, self.height = canvas.width, canvas.height
        self.rows = [bytearray(row.tobytes()) for row in canvas.chars == SPACE]
        self.spots: set[Cell] = set()

    def take_spot(self, x: int, y: int) -> bool:
        """A city's own cell, unless another's letter has it."""
        if (x, y) in self.spots:
            return False
        self.spots.add((x, y))
        self.rows[y][x] = 0
        return True

    def beside(self, x: int, y: int, text: str) -> tuple[int, int, str] | None:
        """A place next to a city, on its outer side if possible, which is then taken."""
        size = cell_len(text)
        sides = [x + 1, x - size][:: 1 if 2 * x >= self.width else -1]
        levels = [y + 1, y - 1][:: 1 if 2 * y >= self.height else -1]
        options = [(side, y) for side in sides]
        options += [(side, level) for side in (x - size // 2, *sides) for level in levels]
        for left, row in options:
            inside = 0 <= left <= self.width - size and 0 <= row < self.height
            if inside and all(self.rows[row][left : left + size]):
                # Two words side by side would read as one.
                first, last = max(0, left - (size > 1)), min(self.width, left + size + (size > 1))
                self.rows[row][first:last] = bytes(last - first)
                self.spots.update((column, row) for column in range(left, left + size))
                return left, row, text
        return None
