"""Line charts by plotext, kept clear of the input that makes it raise or hang."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.runs.recording import Curve
from neurotour.tui.drawing.canvas import SPACE, Canvas
from neurotour.tui.drawing.lines import DOTS_PER_CELL, draw_dots
from neurotour.tui.drawing.look import REVERSE, Ink

LARGEST = 1e100
BEFORE, BEFORE_INK = "x", Ink.PATH  # how an earlier run's curve is drawn
ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 6, 8, 10)
COLOUR_CODE = re.compile(r"\x1b\[(?:38;5;(\d+)|[\d;]*)m")


@dataclass(frozen=True)
class Level:
    """A value to compare with, drawn as a labelled line across the chart."""

    label: str
    value: float
    ink: int


@dataclass(frozen=True)
class Series:
    curve: Curve
    ink: int
    letter: str = ""
    """Tells it from the others where colour cannot."""
    points: bool = False
    """Whether each value is a dot of its own, with no line to the next."""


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
    """Draw the curves over the earlier run's. False if there is nothing to draw.

    With `headroom`, the axis stops at that multiple of the levels and the latest values. With
    `anchors`, it takes those in and ends on round numbers, so that it seldom moves. It goes no
    further from 0 than about `ceiling`.
    """
    curves = [reduce_curve(each.curve, canvas.width) for each in series]
    main = curves[0]
    earlier = reduce_curve(before, canvas.width // 2) if before else main[:, :0]
    if not (main[0].any() or earlier.size) or canvas.height < 3 or canvas.width < 16:
        return False
    from textual_plotext import Plot  # the first frame has no curve, and need not wait for this

    values = [*np.hstack([*curves, earlier])[1], *anchors, *(level.value for level in levels)]
    highest, (low, high) = max(values), np.clip([min(values), max(values)], -ceiling, ceiling)
    low, high = _rounded_out(low, high) if anchors else (low, high)
    highest = highest if highest > ceiling else high
    if headroom:
        latest = [*main[1, -1:], *earlier[1, -1:], *(level.value for level in levels)]
        high = min(high, headroom * max(latest))
    if high - low <= 1e-9 * abs(high):
        low, high = low - (abs(low) or 1) * 0.01, high + (abs(high) or 1) * 0.01
    right = max([1, last_iteration, *earlier[0]])
    # plotext sees only the unit square, where its arithmetic is safe at any magnitude.
    origin, extent = np.array([[0], [low]]), np.array([[right], [high - low]])
    heights = np.linspace(0, 1, 3 if canvas.height > 9 or canvas.height in (6, 8) else 2)
    labels = _tick_labels(low + heights * (high - low), clipped=high < highest)

    plot = Plot()
    # plot_size alone would clip to the size of the process's terminal.
    plot.plot_size(canvas.width, canvas.height)
    plot._set_size(canvas.width, canvas.height)
    plot.theme("clear")
    plot.frame(False)
    plot.yaxes(True, False)
    plot.xlim(0, 1)
    plot.ylim(0, 1)
    plot.xticks([0, 0.5, 1], ["0", f"{right / 2:.10g}" if right % 2 == 0 else "", f"{right:.0f}"])
    plot.yticks(heights.tolist(), labels)
    ascii_only = canvas.look.ascii
    x, y = ((earlier - origin) / extent).clip(0, 1).tolist()
    plot.plot(x, y, marker=BEFORE, color=int(BEFORE_INK))
    scaled = [((points - origin) / extent).clip(0, 1) for points in curves]
    lettered = ascii_only or canvas.look.depth == "none"
    markers = [each.letter * lettered or ("*" if ascii_only else "braille") for each in series]
    for each, points, marker in zip(series, scaled, markers, strict=True):
        if not each.points:  # plotext takes too long over thousands
            plot.plot(*points.tolist(), marker=marker, color=int(each.ink))
    if len(series) > 1 and scaled[0].size:  # the first shows through, where another runs along it
        x = np.arange(0, scaled[0][0, -1], 2.5 / canvas.width)
        y = np.interp(x, *scaled[0])
        plot.scatter(x.tolist(), y.tolist(), marker=markers[0], color=int(series[0].ink))
    _copy_plot(plot.build(), canvas)

    field = canvas.part(len(labels[0]) + 1, 0, None, canvas.height - 1)
    if not field.width:
        return True
    for each in (each for each in series if each.points):
        x, y = (np.stack([each.curve.iterations, each.curve.values]) - origin) / extent
        dots = np.column_stack([x, 1 - y]) * (DOTS_PER_CELL * (field.width, field.height) - 1)
        draw_dots(field, dots + 0.5, each.ink)
    _draw_levels(field, levels, low, high)
    previous = -2, ""
    for iteration, letter in marks.items():
        place = round(min(1, iteration / right) * (field.width - 1))
        trailing, previous = letter == previous[1] and place - previous[0] <= 1, (place, letter)
        if trailing:  # a drag gets one mark
            continue
        column = field.part(place, 0, 1)
        blank = column.chars == ord(" ")
        column.chars[blank], column.ink[blank] = ord("┊"), Ink.MUTED
        column.text(0, 0, letter, Ink.TEXT | REVERSE)
    if cursor is not None:
        x_cursor = round(min(1, cursor / right) * (field.width - 1))
        for row in range(field.height):
            field.text(x_cursor, row, "│", Ink.TEXT)
    return True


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
    """With as few digits as tell them apart."""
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


def _copy_plot(built: str, canvas: Canvas) -> None:
    """The inks went into plotext as colour numbers, and come back in its escape codes."""
    for y, line in enumerate(built.splitlines()):
        pieces = COLOUR_CODE.split(line)
        inks = [int(code or Ink.MUTED) for code in [None, *pieces[1::2]]]
        canvas.spans(0, y, zip(pieces[::2], inks, strict=True))


def _draw_levels(field: Canvas, levels: Sequence[Level], low: float, high: float) -> None:
    """Draw each level behind the curves, with its label where that hides the least of them."""
    clear = field.chars == SPACE
    rows = [round((high - level.value) / (high - low) * (field.height - 1)) for level in levels]
    rows = np.clip(rows, 0, field.height - 1).astype(int).tolist()
    for y in rows:
        field.chars[y, clear[y]], field.ink[y, clear[y]] = ord("╌"), Ink.FAINT
    cost = np.where(clear, 0.0, 1.0)
    for level, y in sorted(zip(levels, rows, strict=True), key=lambda pair: pair[0].value):
        hidden = np.convolve(cost[y], np.ones(len(level.label)), mode="valid")
        x = int(hidden.argmin())
        if hidden[x] < np.inf:
            end = field.text(x, y, level.label, level.ink)
            cost[y, max(0, x - 1) : end + 1] = np.inf
