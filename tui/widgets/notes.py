"""A few sentences beside the pictures."""

import textwrap
from collections.abc import Sequence

from neurotour.tui.drawing.canvas import Canvas, Span, shorten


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
