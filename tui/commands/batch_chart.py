"""The picture of a sweep: how convergence and tour length follow one parameter."""

import math
from collections.abc import Callable, Mapping, Sequence

from neurotour.engine.batch.runner import grouped
from neurotour.engine.batch.summary import StudyRow
from neurotour.engine.networks.parameters import format_settings, format_value
from neurotour.tui.commands.output import prose_width, wrap

HEIGHT = 11
MARKERS = "ox*#@%&$"
CONVERGED = "converged %"
FIGURES: dict[str, Callable[[StudyRow], float | None]] = {
    CONVERGED: lambda row: 100 * row.share("converged"),
    "ms/run": lambda row: 1000 * row.mean_seconds,
    "mean gap %": lambda row: row.mean_gap and 100 * row.mean_gap,
    "mean length": lambda row: row.mean_length,
}


def sweep_chart(rows: Sequence[StudyRow], swept: Mapping[str, list[float]]) -> str:
    """Two charts against the parameter with the most values, with a curve for each other choice."""
    import plotext

    across = max(swept, key=lambda name: len(swept[name]))
    rows = [row for row in rows if across in row.settings]

    def curve_name(row: StudyRow) -> str:
        rest = {k: v for k, v in row.settings.items() if k in swept and k != across}
        return f"{row.net} {format_settings(rest)}".strip()

    def panel(title: str) -> list[str]:
        heights = [y for y in map(FIGURES[title], rows) if y is not None]
        if not heights:
            return [""] * HEIGHT
        plotext.clear_figure()
        plotext.limit_size(False, False)
        plotext.plot_size((prose_width() - 2) // 2, HEIGHT)
        for marker, curve in zip(MARKERS, curves.values(), strict=False):
            by_x = {swept[across].index(row.settings[across]): FIGURES[title](row) for row in curve}
            xs = sorted(x for x in by_x if by_x[x] is not None)
            plotext.plot(xs, [by_x[x] for x in xs], marker=".")
            plotext.scatter(xs, [by_x[x] for x in xs], marker=marker)
        low, high = (0, 100) if title == CONVERGED else (min(heights), max(heights))
        high = max(high, low + (abs(low) or 1) / 100)
        plotext.title(f"{title} by {across}")
        plotext.xlim(-0.3, len(swept[across]) - 0.7)
        plotext.xticks(range(len(swept[across])), list(map(format_value, swept[across])))
        plotext.ylim(low, high)
        levels = [low, (low + high) / 2, high]
        digits = max(0, 1 - math.floor(math.log10(high - low)))
        plotext.yticks(levels, [f"{y:.{digits}f}" if digits < 7 else f"{y:.6g}" for y in levels])
        return plotext.uncolorize(plotext.build()).splitlines()

    curves = grouped(rows, curve_name)
    if not 0 < len(curves) <= len(MARKERS):
        return ""
    left = panel("ms/run" if all(row.converged == row.runs for row in rows) else CONVERGED)
    right = panel("mean gap %" if any(row.gaps for row in rows) else "mean length")
    picture = [f"{a}  {b}".rstrip() for a, b in zip(left, right, strict=True)]
    key = "   ".join(f"{marker} {name}" for marker, name in zip(MARKERS, curves, strict=False))
    return "\n".join([*picture, wrap(key, "  ")])
