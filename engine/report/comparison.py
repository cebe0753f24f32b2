"""A study's picture: each network's gap against the map's size, and against its time."""

import io
import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from neurotour.engine.batch.runner import grouped
from neurotour.engine.batch.summary import StudyRow
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.report.canvas import BLUE, FAINT, ORANGE, TEXT, canvas, spelt_for_font

COLOURS = (BLUE, ORANGE, "#1b8a5a", "#8a4fb0", "#c29a00", "#c2407e", "#2aa5c0", TEXT, "#7a5230")
MARKERS = "os^DvP<>"
LINEAR_UP_TO = 40  # percent. Beyond it, the good networks would lie flat on the axis.
PLAIN_TICKS = "{x:,g}"


def comparison_picture(rows: Sequence[StudyRow], kind: str) -> bytes:
    """The picture's file. `kind` is a format that matplotlib writes."""
    with canvas(7.6, 3.3) as figure:
        draw_comparison(figure, rows)
        figure.savefig(file := io.BytesIO(), format=kind)
        return file.getvalue()


def draw_comparison(figure: Figure, rows: Sequence[StudyRow]) -> None:
    """A dot for each row's mean, and a cross for each baseline."""
    by_map = grouped(rows, lambda row: row.map)
    shortest = {name: _shortest(some) for name, some in by_map.items()}
    by_size, by_time = figure.subplots(1, 2, sharey=True)
    networks = grouped(rows, lambda row: f"{row.net} {format_settings(row.settings)}".strip())
    for (name, some), colour, marker in zip(networks.items(), cycle(COLOURS), cycle(MARKERS)):
        gaps = [_percent(row.mean_gap, row.mean_length, shortest[row.map]) for row in some]
        fills = ["white" if row.mean_gap is None else colour for row in some]
        style: dict[str, Any] = {"marker": marker, "edgecolors": colour, "facecolors": fills}
        style |= {"s": 18, "linewidths": 0.8, "alpha": 0.85, "zorder": 3}
        label = spelt_for_font(name if any(row.tours for row in some) else f"{name} (no tour)")
        by_size.scatter([row.cities for row in some], gaps, label=label, **style)
        by_time.scatter([row.mean_seconds for row in some], gaps, **style)
    maps = [some[0] for some in by_map.values()]
    nearest = [_percent(row.nearest_gap, row.nearest_length, shortest[row.map]) for row in maps]
    two_opt = [_percent(row.two_opt_gap, row.two_opt_length, shortest[row.map]) for row in maps]
    for name, gaps, marker in (("nearest neighbour", nearest, "+"), ("2-opt", two_opt, "x")):
        sizes = [row.cities for row in maps]
        by_size.scatter(sizes, gaps, 14, FAINT, marker=marker, lw=0.6, alpha=0.7, label=name)
    by_size.set(title="Gap against size", xlabel="cities", ylabel="mean gap, %")
    by_time.set(title="Gap against time", xlabel="seconds a run")
    if by_size.dataLim.y1 > LINEAR_UP_TO:
        by_size.set_yscale("symlog", linthresh=1, linscale=0.4)
        by_size.yaxis.set_major_formatter(PLAIN_TICKS)
    for axes in (by_size, by_time):
        _log_across(axes)
    hollow = "Hollow: no optimum is known, so the gap is to the shortest tour of the study."
    note = "" if all(row.optimum for row in maps) else hollow
    figure.legend(loc="outside lower center", ncols=4, title=note)
    figure.set_figheight(figure.get_figheight() + 0.045 * len(networks))  # for the legend


def _shortest(rows: Sequence[StudyRow]) -> float | None:
    """The shortest tour found of one map. Where like maps share a row, it is the least mean."""
    found = [row.best_length if row.maps == 1 else row.mean_length for row in rows]
    return min(filter(None, [*found, rows[0].two_opt_length]), default=None)


def _percent(gap: float | None, length: float | None, shortest: float | None) -> float:
    """The gap to the optimum, or else to the shortest tour found. NaN draws nothing."""
    if gap is None:
        gap = length / shortest - 1 if length and shortest else math.nan
    return 100 * gap


def _log_across(axes: Axes) -> None:
    low, high = axes.dataLim.intervalx if axes.dataLim.x1 > 0 else (1, 10)
    low, high = max(low, 1e-6) / 1.5, high * 1.5
    axes.set(xlim=(low, high), xscale="log", axisbelow=True)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.xaxis.set_major_formatter(PLAIN_TICKS)
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.axhline(0, color=FAINT, linewidth=0.5)
    axes.grid()
