"""Numbers as coloured cells, or as upright bars."""

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.phrases import short_number
from neurotour.tui.drawing.canvas import SPACE, Canvas, Span
from neurotour.tui.drawing.theme import BOLD, REVERSE, Colour, Theme

UPPER_HALF = ord("▀")
BLANK = -1  # the level of a place with nothing to show
EIGHTHS = " ▁▂▃▄▅▆▇█"


def value_range(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def levels_of(values: Floats, low: float, high: float, theme: Theme) -> Ints:
    with np.errstate(all="ignore"):
        levels = (values - low) * (len(theme.heat) / ((high - low) or 1.0))
    return np.fmin(np.fmax(levels, 0), len(theme.heat) - 1).astype(np.intp)


def whole_share(room: int, count: int) -> int:
    """The most of `room` that `count` things can share equally, or all if it is too little."""
    return room if room < count else room - room % count


def paint_levels(canvas: Canvas, levels: Ints) -> None:
    """Fill the canvas from its top left, with `theme.rows_per_cell` rows of levels to a line."""
    theme = canvas.theme
    if len(levels) % theme.rows_per_cell:
        levels = np.vstack([levels, np.full_like(levels[:1], BLANK)])
    levels = levels[: canvas.height * theme.rows_per_cell, : canvas.width]
    cells = canvas.part(0, 0, levels.shape[1], len(levels) // theme.rows_per_cell)
    colours = np.where(levels == BLANK, Colour.BACKGROUND, Colour.HEAT + levels)
    if theme.rows_per_cell == 2:
        paint_half_blocks(cells, colours)
        return
    cells.chars[:] = np.where(levels == BLANK, SPACE, theme.shades[levels])
    if theme.many_colours:
        cells.foreground[:], cells.background[:] = theme.contrast[levels], colours
    else:
        cells.foreground[:] = np.where(levels == BLANK, Colour.TEXT, colours)


def paint_half_blocks(canvas: Canvas, colours: Ints) -> None:
    """Fill the canvas with solid colours, two rows of `colours` to a line."""
    upper, lower = colours[::2], colours[1::2]
    canvas.chars[:] = np.where(upper == lower, SPACE, UPPER_HALF)
    canvas.foreground[:], canvas.background[:] = upper, lower


def write_on_heat(canvas: Canvas, x: int, y: int, text: str, level: int) -> None:
    """Write text so that it stays readable on a cell of this level."""
    theme = canvas.theme
    if theme.many_colours:
        canvas.text(x, y, text, theme.contrast[level] | BOLD)
        canvas.part(x, y, len(text), 1).background[:] = Colour.HEAT + level
    else:
        canvas.text(x, y, text, Colour.TEXT | (REVERSE if level >= len(theme.heat) / 2 else 0))


def swatches(values: Floats, theme: Theme) -> list[Span]:
    """For each value from 0 to 1, a character that looks like a cell of that value."""
    levels, solid = levels_of(values, 0, 1, theme).tolist(), theme.rows_per_cell == 2
    return [("■" if solid else chr(theme.shades[level]), Colour.HEAT + level) for level in levels]


def legend(low: float, high: float, theme: Theme, width: int = 6) -> list[Span]:
    scale = swatches(np.linspace(0, 1, width), theme)
    return [
        (f"{short_number(low)} ", Colour.MUTED),
        *scale,
        (f" {short_number(high)}", Colour.MUTED),
    ]


def draw_bars(canvas: Canvas, values: Floats, colours: Ints | int) -> None:
    """Draw a column for each value, from the left. The largest fills the height."""
    bars = canvas.part(0, 0, len(values))
    eighths = np.ceil(values[: bars.width] / (values.max() or 1) * bars.height * 8).astype(int)
    below = 8 * np.arange(bars.height)[::-1, None]
    bars.chars[:] = np.array([ord(glyph) for glyph in EIGHTHS])[(eighths - below).clip(0, 8)]
    bars.foreground[:] = colours
