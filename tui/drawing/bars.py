"""Numbers as upright bars."""

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.tui.drawing.canvas import Canvas

EIGHTHS = " ▁▂▃▄▅▆▇█"


def draw_bars(canvas: Canvas, values: Floats, ink: int) -> None:
    """A column for each value. The largest fills the height."""
    eighths = np.ceil(values / (values.max() or 1) * canvas.height * 8).astype(int)
    for y in range(canvas.height):
        filled = (eighths - 8 * (canvas.height - 1 - y)).clip(0, 8)
        canvas.text(0, y, "".join(EIGHTHS[each] for each in filled), ink)
