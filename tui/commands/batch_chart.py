"""The picture of a sweep: how convergence and tour length follow one parameter."""

import math
from collections.abc import Callable, Sequence
from typing import TextIO

from neurotour.engine.batch.summary import StudyRow, Summary
from neurotour.engine.networks.parameters import format_settings, format_value
from neurotour.tui.commands.output import MAX_PROSE_WIDTH, width, wrap

HEIGHT = 11
MARKERS = "ox*#@%&$"
PLAIN_FRAME = str.maketrans("─│┌┐└┘├┤┬┴┼", "-|+++++++++")

CONVERGED = "converged %"
FIGURES: dict[str, Callable[[Summary], float | None]] = {
    CONVERGED: lambda summary: 100 * summary.share("converged"),
    "ms/run": lambda summary: 1000 * summary.mean_seconds,
    "mean gap %": lambda summary: summary.mean_gap and 100 * summary.mean_gap,
    "mean length": lambda summary: summary.mean_length,
}

Curves = dict[str, dict[int, Summary]]


def sweep_chart(rows: Sequence[StudyRow], swept: Sequence[str], stream: TextIO) -> str:
    """Two charts against the parameter with the most values, with a curve for each other choice."""
    values = {
        name: sorted({row.settings[name] for row in rows if name in row.settings}) for name in swept
    }
    across = max(swept, key=lambda name: len(values[name]))
    curves: Curves = {}
    for row in rows:
        given = row.settings
        if across in given:
            rest = {name: given[name] for name in swept if name != across and name in given}
            curve = curves.setdefault(f"{row.net} {format_settings(rest)}".strip(), {})
            curve[values[across].index(given[across])] = row
    if len(values[across]) < 2 or len(curves) > len(MARKERS):
        return ""
    ticks = [format_value(value) for value in values[across]]
    summaries = [row for row in rows if across in row.settings]
    all_converged = all(each.converged == each.runs for each in summaries)
    titles = (
        "ms/run" if all_converged else CONVERGED,
        "mean gap %" if any(each.gaps for each in summaries) else "mean length",
    )
    left, right = (_panel(curves, ticks, title, across) for title in titles)
    picture = "\n".join(f"{a}  {b}".rstrip() for a, b in zip(left, right, strict=True))
    if not stream.encoding.lower().startswith("utf"):
        picture = picture.translate(PLAIN_FRAME)
    key = "   ".join(f"{marker} {name}" for marker, name in zip(MARKERS, curves, strict=False))
    return f"{picture}\n{wrap(key, '  ')}"


def _panel(curves: Curves, ticks: list[str], title: str, across: str) -> list[str]:
    import plotext

    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size((min(width(), MAX_PROSE_WIDTH) - 3) // 2, HEIGHT)
    heights: list[float] = []
    for marker, curve in zip(MARKERS, curves.values(), strict=False):
        points = [(x, y) for x in sorted(curve) if (y := FIGURES[title](curve[x])) is not None]
        if points:
            xs, ys = zip(*points, strict=True)
            plotext.plot(xs, ys, marker=".")
            plotext.scatter(xs, ys, marker=marker)
            heights += ys
    if not heights:
        return [""] * HEIGHT
    low, high = (0, 100) if title == CONVERGED else (min(heights), max(heights))
    high = max(high, low + (abs(low) or 1) / 100)
    plotext.title(f"{title} by {across}")
    plotext.xlim(-0.3, len(ticks) - 0.7)
    plotext.xticks(range(len(ticks)), ticks)
    plotext.ylim(low, high)
    levels = [low, (low + high) / 2, high]
    digits = max(0, 1 - math.floor(math.log10(high - low)))
    plotext.yticks(levels, [f"{y:.{digits}f}" if digits < 7 else f"{y:.6g}" for y in levels])
    return plotext.uncolorize(plotext.build()).splitlines()
