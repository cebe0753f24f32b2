"""Where a map lies on a canvas, and its cities and their labels there."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rich.cells import cell_len

from neurotour.engine.arrays import Floats, Ints
from neurotour.tui.drawing.canvas import Canvas, shorten
from neurotour.tui.drawing.lines import DOTS_PER_CELL, draw_dots
from neurotour.tui.drawing.look import BOLD, REVERSE, Ink

CELLS_PER_LABEL = 12  # any more crowded, and labels hide the tour
FEW_CITIES = 30  # more tend to clump, and need twice that room
CELLS_PER_MARKER = 6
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
        """Points in braille dots. Those far outside are pulled in, to keep lines short."""
        dots = (points - self.centre) * self.scale + self.size / 2
        limit = 2 * self.size.max()
        return np.fmin(np.fmax(dots, -limit), limit)

    def cells(self, points: Floats) -> Ints:
        return (self.dots(points) // DOTS_PER_CELL).astype(np.intp)

    def point_at(self, cell: Cell) -> Floats:
        return ((np.array(cell) + 0.5) * DOTS_PER_CELL - self.size / 2) / self.scale + self.centre


def has_room_for_labels(canvas: Canvas, count: int) -> bool:
    return count * CELLS_PER_LABEL <= canvas.width * canvas.height


def has_room_for_markers(canvas: Canvas, count: int) -> bool:
    return count * CELLS_PER_MARKER <= canvas.width * canvas.height


def draw_markers(canvas: Canvas, cells: Ints, glyph: str, ink: int) -> None:
    x, y = cells[((cells >= 0) & (cells < (canvas.width, canvas.height))).all(axis=1)].T
    canvas.chars[y, x], canvas.ink[y, x] = ord(glyph), ink


def draw_crowd(canvas: Canvas, dots: Floats) -> None:
    """Cities too many for a marker each, as single dots."""
    if not has_room_for_markers(canvas, len(dots)):
        draw_dots(canvas, dots, Ink.MUTED)


def draw_cities(
    canvas: Canvas,
    cells: Ints,
    label: Callable[[int], str],
    marked: Collection[int] = (),
    ink: int = Ink.TEXT | BOLD,
) -> None:
    """Every city with its label where there is room; otherwise only the marked ones."""
    everyone = has_room_for_labels(canvas, len(cells) * (1 + (len(cells) > FEW_CITIES)))
    named = list(range(len(cells))) if everyone else list(marked)[:10]
    longest = min(14, max(4, canvas.width * canvas.height // (4 * max(1, len(named)))))
    labels = [shorten(label(city), longest) for city in named]
    widths = tuple(map(cell_len, labels))
    # On a small panel a letter is its own marker, which leaves more of the tour in sight.
    letters_only = canvas.height < 16 and set(widths) == {1}
    marker = "#" if canvas.look.ascii else "●"
    if has_room_for_markers(canvas, len(cells)) and not letters_only:
        draw_markers(canvas, cells, marker if everyone else "•", Ink.TEXT)
    draw_markers(canvas, cells[list(marked)], marker, Ink.ACCENT)
    anchors = tuple(map(tuple, cells[named].tolist()))
    places = _place_labels(anchors, widths, canvas.width, canvas.height, letters_only)
    for city, text, place in zip(named, labels, places, strict=True):
        if place:
            canvas.text(*place, text, Ink.ACCENT | REVERSE if city in marked else ink)


@lru_cache(maxsize=4)
def _place_labels(
    anchors: tuple[Cell, ...], widths: tuple[int, ...], width: int, height: int, on_top: bool
) -> list[Cell | None]:
    """A free place beside each anchor, on its outer side if possible."""
    taken = set() if on_top else set(anchors)
    places: list[Cell | None] = []
    apart = int(max(widths, default=0) > 1)  # two numbers side by side would read as one
    for (x, y), size in zip(anchors, widths, strict=True):
        sides = [x + 1, x - size][:: 1 if 2 * x >= width else -1]
        levels = [y + 1, y - 1][:: 1 if 2 * y >= height else -1]
        options = [(x, y)] * on_top + [(side, y) for side in sides]
        options += [(side, level) for side in (x - size // 2, *sides) for level in levels]
        for left, row in options:
            needed = {(column, row) for column in range(left, left + size)}
            if 0 <= left <= width - size and 0 <= row < height and not needed & taken:
                taken |= needed | {(left - apart, row), (left + size - 1 + apart, row)}
                places.append((left, row))
                break
        else:
            places.append(None)
    return places
