"""Numbers as upright bars."""

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.tui.drawing.canvas import Canvas

EIGHTHS = " ▁▂▃▄▅▆▇█"


def draw_bars(canvas: Canvas, values: Floats, colours: Ints | int) -> None:
    """Draw a column for each value, from the left. The largest fills the height."""
    bars = canvas.part(0, 0, len(values))
    eighths = np.ceil(values[: bars.width] / (values.max() or 1) * bars.height * 8).astype(int)
    below = 8 * np.arange(bars.height)[::-1, None]
    bars.chars[:] = np.array([ord(glyph) for glyph in EIGHTHS])[(eighths - below).clip(0, 8)]
    bars.foreground[:] = colours
