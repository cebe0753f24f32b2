"""Numbers as coloured cells."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.phrases import short_number
from neurotour.tui.drawing.canvas import SPACE, Canvas, Span
from neurotour.tui.drawing.look import BOLD, REVERSE, Ink, Look

UPPER_HALF = ord("▀")
BLANK = -1  # the level of a place with nothing to show


def value_range(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def levels_of(values: Floats, low: float, high: float, look: Look) -> Ints:
    with np.errstate(all="ignore"):
        levels = (values - low) * (len(look.heat) / ((high - low) or 1.0))
    return np.fmin(np.fmax(levels, 0), len(look.heat) - 1).astype(np.intp)


def whole_share(room: int, count: int) -> int:
    """The most of `room` that `count` things can share equally, or all if it is too little."""
    return room if room < count else room - room % count


def resample(values: NDArray[Any], size: int, axis: int = 0) -> NDArray[Any]:
    """Stretch or reduce to `size` along an axis. Reducing keeps the largest, so peaks survive."""
    return np.fmax.reduceat(values, np.arange(size) * values.shape[axis] // size, axis=axis)


def paint_levels(canvas: Canvas, levels: Ints) -> None:
    """Fill the canvas from its top left, with `look.rows_per_cell` rows of levels to a line."""
    look = canvas.look
    if len(levels) % look.rows_per_cell:
        levels = np.vstack([levels, np.full_like(levels[:1], BLANK)])
    levels = levels[: canvas.height * look.rows_per_cell, : canvas.width]
    cells = canvas.part(0, 0, levels.shape[1], len(levels) // look.rows_per_cell)
    inks = np.where(levels == BLANK, Ink.PAPER, Ink.HEAT + levels)
    if look.rows_per_cell == 2:
        paint_half_blocks(cells, inks)
        return
    cells.chars[:] = np.where(levels == BLANK, SPACE, look.shades[levels])
    if look.many_colours:
        cells.ink[:], cells.paper[:] = look.contrast[levels], inks
    else:
        cells.ink[:] = np.where(levels == BLANK, Ink.TEXT, inks)


def paint_half_blocks(canvas: Canvas, inks: Ints) -> None:
    """Fill the canvas with solid colours, two rows of `inks` to a line."""
    upper, lower = inks[::2], inks[1::2]
    canvas.chars[:] = np.where(upper == lower, SPACE, UPPER_HALF)
    canvas.ink[:], canvas.paper[:] = upper, lower


def write_on_heat(canvas: Canvas, x: int, y: int, text: str, level: int) -> None:
    """Write text so that it stays readable on a cell of this level."""
    look = canvas.look
    if look.many_colours:
        canvas.text(x, y, text, look.contrast[level] | BOLD)
        canvas.part(x, y, len(text), 1).paper[:] = Ink.HEAT + level
    else:
        canvas.text(x, y, text, Ink.TEXT | (REVERSE if level >= len(look.heat) / 2 else 0))


def swatches(values: Floats, look: Look) -> list[Span]:
    """For each value from 0 to 1, a character that looks like a cell of that value."""
    levels, solid = levels_of(values, 0, 1, look).tolist(), look.rows_per_cell == 2
    return [("■" if solid else chr(look.shades[level]), Ink.HEAT + level) for level in levels]


def legend(low: float, high: float, look: Look, width: int = 6) -> list[Span]:
    scale = swatches(np.linspace(0, 1, width), look)
    return [(f"{short_number(low)} ", Ink.MUTED), *scale, (f" {short_number(high)}", Ink.MUTED)]
