"""Line charts by plotext, kept clear of the input that makes it raise or hang."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.runs.recording import Curve
from neurotour.tui.drawing.canvas import SPACE, Canvas
from neurotour.tui.drawing.heat import paint_half_blocks
from neurotour.tui.drawing.lines import DOTS_PER_CELL, draw_dots
from neurotour.tui.drawing.theme import BOLD, REVERSE, Colour

LARGEST = 1e100
BEFORE, BEFORE_COLOUR = "x", Colour.PATH  # how an earlier run's curve is drawn
LEVEL_GLYPHS = "⠉⠒⠤⣀"  # a level is placed as finely as a curve, or one could seem to cross it
ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 6, 8, 10)
COLOUR_CODE = re.compile(r"\x1b\[(?:38;5;(\d+)|[\d;]*)m")


class Level(NamedTuple):
    """A value to compare with, drawn as a labelled line across the chart."""

    label: str
    value: float
    colour: int


class Series(NamedTuple):
    curve: Curve
    colour: int
    style: Literal["line", "dots", "area"] = "line"
    """An area lies between the curve and 0, and covers the areas that come before it."""
    letter: str = ""
    """Fills an area where the terminal cannot show solid colours."""


def draw_chart(
    canvas: Canvas,
    series: Sequence[Series],
    *,
    last_iteration: int,
    before: Curve | None = None,
    levels: Sequence[Level] = (),
    marks: Mapping[int, str] = {},
    cursor: int | None = None,
    headroom: float | None = None,
    anchors: Sequence[float] = (),
    ceiling: float = math.inf,
) -> bool:
    """Draw the curves over the earlier run's. Return False if there is nothing to draw.

    With `headroom`, the axis stops at that multiple of the levels and the latest values. With
    `anchors`, it takes those in and ends on round numbers, so that it seldom moves. It goes no
    further from 0 than about `ceiling`.
    """
    curves = [reduce_curve(each.curve, canvas.width) for each in series]
    main = curves[0]
    earlier = reduce_curve(before, canvas.width // 2) if before else main[:, :0]
    if not (main[0].any() or earlier.size) or canvas.height < 3 or canvas.width < 16:
        return False

    values = [*np.hstack([*curves, earlier])[1], *anchors, *(level.value for level in levels)]
    highest, (low, high) = max(values), np.clip([min(values), max(values)], -ceiling, ceiling)
    low, high = _rounded_out(low, high) if anchors else (low, high)
    highest = highest if highest > ceiling else high
    if headroom:
        latest = [*main[1, -1:], *earlier[1, -1:], *(level.value for level in levels)]
        high = min(high, headroom * max(latest))
    if high - low <= 1e-9 * abs(high):
        low, high = low - (abs(low) or 1) * 0.01, high + (abs(high) or 1) * 0.01
    axes = _Axes(max([1, last_iteration, *earlier[0]]), low, high, clipped=high < highest)

    marker = "*" if canvas.theme.ascii else "braille"
    lines = [(earlier, BEFORE, int(BEFORE_COLOUR))]
    for each, points in zip(series, curves, strict=True):
        if each.style == "line":
            lines.append((points, marker, int(each.colour)))
    field = _plot_lines(canvas, axes, lines)
    if field.width:
        for each in series:
            if each.style == "dots":  # plotext takes too long over thousands
                x, y = axes.scaled(np.stack([each.curve.iterations, each.curve.values]))
                size = DOTS_PER_CELL * (field.width, field.height) - 1
                draw_dots(field, np.column_stack([x, 1 - y]) * size + 0.5, each.colour)
        if areas := [each for each in series if each.style == "area"]:
            _fill_areas(field, axes, areas)
        _draw_levels(field, axes, levels)
        _draw_marks(field, axes, marks)
        if cursor is not None:
            column = field.part(axes.column(cursor, field), 0, 1)
            column.chars[:], column.foreground[:] = ord("│"), Colour.TEXT
    return True


class _Axes(NamedTuple):
    """A chart runs from iteration 0 to `right`, and from the value `low` to `high`."""

    right: float
    low: float
    high: float
    clipped: bool
    """Whether some values lie above `high`."""

    def scaled(self, points: Floats) -> Floats:
        """Rows x and y of points, each as a share of its axis."""
        return np.stack([points[0] / self.right, (points[1] - self.low) / (self.high - self.low)])

    def column(self, iteration: int, field: Canvas) -> int:
        return round(min(1, iteration / self.right) * (field.width - 1))


def _plot_lines(canvas: Canvas, axes: _Axes, lines: Sequence[tuple[Floats, str, int]]) -> Canvas:
    """Draw the axes, and each line with its marker and colour. Return the field inside the axes."""
    from textual_plotext import Plot  # the first frame has no curve, and need not wait for this

    right, low, high, clipped = axes
    heights = np.linspace(0, 1, 3 if canvas.height > 9 or canvas.height in (6, 8) else 2)
    labels = _tick_labels(low + heights * (high - low), clipped)
    plot = Plot()
    # plot_size alone would clip to the size of the process's terminal.
    plot.plot_size(canvas.width, canvas.height)
    plot._set_size(canvas.width, canvas.height)
    plot.theme("clear")
    plot.frame(False)
    plot.yaxes(True, False)
    # plotext sees only the unit square, where its arithmetic is safe at any magnitude.
    plot.xlim(0, 1)
    plot.ylim(0, 1)
    plot.xticks([0, 0.5, 1], ["0", f"{right / 2:.10g}" if right % 2 == 0 else "", f"{right:.0f}"])
    plot.yticks(heights.tolist(), labels)
    plot.scatter([0], [0], marker=" ")  # with no data it would draw no axes
    for points, marker, colour in lines:
        plot.plot(*axes.scaled(points).clip(0, 1).tolist(), marker=marker, color=colour)
    for y, line in enumerate(plot.build().splitlines()):
        pieces = COLOUR_CODE.split(line)  # the escape codes carry our colours as colour numbers
        colours = [int(code or Colour.MUTED) for code in [None, *pieces[1::2]]]
        canvas.spans(0, y, zip(pieces[::2], colours, strict=True))
    return canvas.part(len(labels[0]) + 1, 0, None, canvas.height - 1)


def _fill_areas(field: Canvas, axes: _Axes, areas: Sequence[Series]) -> None:
    rows = field.height * field.theme.rows_per_cell
    x = np.linspace(0, axes.right, field.width)
    y = axes.high - (np.arange(rows)[:, None] + 0.5) / rows * (axes.high - axes.low)
    colours = np.full((rows, field.width), Colour.BACKGROUND)
    letters = np.full((rows, field.width), SPACE)
    for each in areas:
        edge = np.interp(x, each.curve.iterations, each.curve.values, right=0)
        inside = (np.minimum(edge, 0) < y) & (y < np.maximum(edge, 0))
        colours[inside], letters[inside] = each.colour, ord(each.letter)
    if field.theme.rows_per_cell == 2:
        paint_half_blocks(field, colours % BOLD)
    else:
        field.chars[:], field.foreground[:] = letters, colours


def _draw_marks(field: Canvas, axes: _Axes, marks: Mapping[int, str]) -> None:
    """Draw a dotted line at each iteration, with its letter on top. A drag gets one line."""
    last_x, last_letter = 0, ""
    for iteration, letter in marks.items():
        x = axes.column(iteration, field)
        if letter != last_letter or x > last_x + 1:
            column = field.part(x, 0, 1)
            blank = column.chars == SPACE
            column.chars[blank], column.foreground[blank] = ord("┊"), Colour.MUTED
            column.text(0, 0, letter, Colour.TEXT | REVERSE)
        last_x, last_letter = x, letter


def reduce_curve(curve: Curve, buckets: int) -> Floats:
    """Rows x and y of the finite points, thinned to the lowest and highest of each bucket."""
    points = np.stack([curve.iterations, curve.values])[:, np.abs(curve.values) < LARGEST]
    count = points.shape[1]
    if count <= 2 * buckets or buckets < 1:
        return points
    size = -(-count // buckets)
    padded = np.pad(points[1], (0, -count % size), mode="edge").reshape(-1, size)
    firsts = np.arange(len(padded)) * size
    kept = np.r_[0, firsts + padded.argmin(axis=1), firsts + padded.argmax(axis=1), count - 1]
    return points[:, sorted(set(kept.clip(max=count - 1).tolist()))]


def round_up(iteration: int) -> int:
    """A round number to end the axis on, so that it seldom has to move."""
    power = 10 ** int(math.log10(max(10, iteration)))
    return next(int(each * power) for each in ROUND_NUMBERS if each * power >= iteration)


def _rounded_out(low: float, high: float) -> tuple[float, float]:
    if not 1e-100 < high - low < LARGEST:
        return low, high
    unit = 10.0 ** math.floor(math.log10((high - low) / 2))
    unit *= 2 if high - low > 8 * unit else 1
    # A hair beyond a round number is not worth a whole unit more.
    return unit * math.floor(low / unit + 0.01), unit * math.ceil(high / unit - 0.01)


def _tick_labels(values: Floats, clipped: bool) -> list[str]:
    """The values, written with as few digits as tell them apart."""
    largest = np.abs(values).max()
    values = np.where(np.abs(values) < 1e-3 * largest, 0, values)
    for digits in range(3, 12):
        if 1e-2 <= largest < 1e7:
            decimals = max(0, digits - 1 - math.floor(math.log10(largest)))
            labels = [f"{value:z.{decimals}f}" for value in values]
        else:
            labels = [f"{value:z.{digits}g}".replace("e-0", "e-") for value in values]
        if len(set(labels)) == len(labels):
            break
    if clipped:
        labels[-1] = ">" + labels[-1]
    return [label.rjust(max(5, *map(len, labels))) for label in labels]


def _draw_levels(field: Canvas, axes: _Axes, levels: Sequence[Level]) -> None:
    """Draw each level behind the curves, with its label where that hides the least of them."""
    clear = (field.chars == SPACE) & (field.background == Colour.BACKGROUND)
    depths = [(axes.high - level.value) / (axes.high - axes.low) for level in levels]
    dot_rows = np.round(np.clip(depths, 0, 1) * (4 * field.height - 1)).astype(int)
    rows = (dot_rows // 4).tolist()
    for y, dot_row in zip(rows, dot_rows, strict=True):
        glyph = "╌" if field.theme.ascii else LEVEL_GLYPHS[dot_row % 4]
        field.chars[y, clear[y]], field.foreground[y, clear[y]] = ord(glyph), Colour.FAINT
    cost = np.where(clear, 0.0, 1.0)
    for level, y in sorted(zip(levels, rows, strict=True), key=lambda pair: pair[0].value):
        hidden = np.convolve(cost[y], np.ones(len(level.label)), mode="valid")
        x = int(hidden.argmin())
        if hidden[x] < np.inf:
            end = field.text(x, y, level.label, level.colour)
            cost[y, max(0, x - 1) : end + 1] = np.inf
