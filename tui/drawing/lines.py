"""Lines and dots in braille, which has 2 × 4 square dots to a cell, or in ASCII."""

import numpy as np

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.tui.drawing.canvas import SPACE, Canvas
from neurotour.tui.drawing.theme import Colour

DOTS_PER_CELL = np.array([2, 4])
BRAILLE = 0x2800
BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint8)
STROKES = np.array([ord(stroke) for stroke in "-\\|/"], np.uint32)
MAX_SAMPLES = 60_000  # dots; a tangle of more is a solid blot, so only some lines are drawn


def draw_dots(canvas: Canvas, dots: Floats, colour: int) -> None:
    """Light the `dots`, which are rows of (x, y) counted in braille dots from the top left."""
    x, y = dots[in_sight(canvas, dots / DOTS_PER_CELL)].astype(np.intp).T
    rows, columns = y >> 2, x >> 1
    canvas.foreground[rows, columns] = colour
    if canvas.theme.ascii:
        canvas.chars[rows, columns] = ord(".")
        return
    lit = np.zeros((canvas.height, 4, canvas.width, 2), np.uint8)
    lit[rows, y & 3, columns, x & 1] = BRAILLE_BITS[y & 3, x & 1]
    bits = lit[..., 0] | lit[..., 1]
    bits = bits[:, 0] | bits[:, 1] | bits[:, 2] | bits[:, 3]
    beneath = np.where(canvas.chars >> 8 == BRAILLE >> 8, canvas.chars, BRAILLE)
    np.copyto(canvas.chars, beneath | bits, where=bits > 0)


def draw_lines(canvas: Canvas, starts: Floats, ends: Floats, colour: int) -> None:
    starts, ends = _clipped(canvas, starts, ends)
    grain = DOTS_PER_CELL if canvas.theme.ascii else np.array([1, 1])
    starts, ends = (starts // grain + 0.5) * grain, (ends // grain + 0.5) * grain
    spans = ends - starts
    steps = np.maximum(np.abs(spans[:, 0]) / grain[0], np.abs(spans[:, 1]) / grain[1])
    line, place = _samples(steps.astype(np.intp))
    dots = starts[line] + spans[line] * (place / np.maximum(steps[line], 1))[:, None]
    if canvas.theme.ascii:
        slopes = np.round(np.arctan2(spans[:, 1], spans[:, 0]) / (np.pi / 4)).astype(int) % 4
        inside = in_sight(canvas, dots / DOTS_PER_CELL)
        x, y = (dots[inside] // grain).astype(np.intp).T
        canvas.chars[y, x], canvas.foreground[y, x] = STROKES[slopes[line[inside]]], colour
    else:
        draw_dots(canvas, dots, colour)


def draw_loop(canvas: Canvas, dots: Floats, colour: int) -> None:
    dots = np.floor(dots)
    moved = np.r_[True, (dots[1:, 0] != dots[:-1, 0]) | (dots[1:, 1] != dots[:-1, 1])]
    corners = dots[moved]
    draw_lines(canvas, corners, np.roll(corners, -1, axis=0), colour)


def draw_band(canvas: Canvas, dots: Floats) -> None:
    """Draw a loop as a broad stroke, behind what is already there."""
    stroke = Canvas(canvas.width, canvas.height, canvas.theme)
    draw_loop(stroke, dots, Colour.TEXT)
    paint_band(canvas, stroke.chars != SPACE)


def paint_band(canvas: Canvas, cells: Bools) -> None:
    if canvas.theme.many_colours:
        canvas.background[cells] = Colour.BAND
    else:
        blank = cells & (canvas.chars == SPACE)
        canvas.chars[blank], canvas.foreground[blank] = ord("~"), Colour.ACCENT


def _clipped(canvas: Canvas, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """The part of each line that lies on the canvas (Liang and Barsky)."""
    if in_sight(canvas, np.vstack([starts, ends]) / DOTS_PER_CELL).all():
        return starts, ends
    spans, size = ends - starts, DOTS_PER_CELL * (canvas.width, canvas.height)
    pace = np.where(spans == 0, 1e-9, spans)
    near, far = (-1 - starts) / pace, (size - starts) / pace
    enters = np.minimum(near, far).max(axis=1, initial=0, keepdims=True)
    leaves = np.maximum(near, far).min(axis=1, initial=1, keepdims=True)
    seen = (enters <= leaves)[:, 0]
    return (starts + enters * spans)[seen], (starts + leaves * spans)[seen]


def _samples(steps: Ints) -> tuple[Ints, Ints]:
    """For each dot to light, its line and how many steps along that line it lies."""
    lines = np.arange(0, len(steps), 1 + int(steps.sum()) // MAX_SAMPLES)
    counts = steps[lines] + 1
    firsts = np.repeat(counts.cumsum() - counts, counts)
    return np.repeat(lines, counts), np.arange(len(firsts)) - firsts


def in_sight(canvas: Canvas, cells: Ints | Floats) -> Bools:
    x, y = cells.T
    return (x >= 0) & (x < canvas.width) & (y >= 0) & (y < canvas.height)
