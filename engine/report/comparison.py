"""A study's picture: each network's gap against the map's size, and against its time."""

import io
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from neurotour.engine.batch.summary import StudyRow
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.report.canvas import BLUE, FAINT, INK, ORANGE, canvas, spelt_for_font

COLOURS = (BLUE, ORANGE, "#1b8a5a", "#8a4fb0", "#c29a00", "#c2407e", "#2aa5c0", INK, "#7a5230")
MARKERS = "os^DvP<>"
LINEAR_UP_TO = 40  # percent. Beyond it, the good networks would lie flat on the axis.


class Dot(NamedTuple):
    """One mean gap in the picture. With no optimum, the gap is to the shortest tour found."""

    cities: int
    seconds: float
    percent: float
    to_optimum: bool


def comparison_picture(rows: Sequence[StudyRow], kind: str = "png") -> bytes:
    """A dot for each row's mean. `kind` is a format that matplotlib writes."""
    networks, baselines = _dots(rows)
    dots = [dot for some in (*networks.values(), *baselines.values()) for dot in some]
    key_rows = -(-(len(networks) + len(baselines)) // 4)
    with canvas(7.6, 3.1 + 0.18 * key_rows) as figure:
        by_size, by_time = figure.subplots(1, 2, sharey=True)
        for (name, some), colour, marker in zip(networks.items(), cycle(COLOURS), cycle(MARKERS)):
            style: dict[str, Any] = {"marker": marker, "linewidths": 0.8, "edgecolors": colour}
            style |= {"s": 18, "alpha": 0.85, "zorder": 3}
            fills = [colour if dot.to_optimum else "white" for dot in some]
            sizes, times, gaps = ([dot[part] for dot in some] for part in range(3))
            label = spelt_for_font(name if some else f"{name} (no tour)")
            by_size.scatter(sizes, gaps, facecolors=fills, label=label, **style)
            by_time.scatter(times, gaps, facecolors=fills, **style)
        for (name, some), marker in zip(baselines.items(), "+x", strict=True):
            sizes, gaps = [dot.cities for dot in some], [dot.percent for dot in some]
            by_size.scatter(sizes, gaps, 14, FAINT, marker=marker, lw=0.6, alpha=0.7, label=name)
        by_size.set(title="Gap against size", xlabel="cities", ylabel="mean gap, %")
        by_time.set(title="Gap against time", xlabel="seconds a run")
        if max((dot.percent for dot in dots), default=0) > LINEAR_UP_TO:
            by_size.set_yscale("symlog", linthresh=1, linscale=0.4)
            by_size.yaxis.set_major_formatter(FuncFormatter(_plain))
        for axes in (by_size, by_time):
            _log_across(axes)
        hollow = "Hollow: no optimum is known, so the gap is to the shortest tour of the study."
        note = "" if all(dot.to_optimum for dot in dots) else hollow
        figure.legend(loc="outside lower center", ncols=4, title=note)
        figure.savefig(file := io.BytesIO(), format=kind)
        return file.getvalue()


def _dots(rows: Sequence[StudyRow]) -> tuple[dict[str, list[Dot]], dict[str, list[Dot]]]:
    by_map: dict[str, list[StudyRow]] = {}
    for row in rows:
        by_map.setdefault(row.map, []).append(row)
    networks: dict[str, list[Dot]] = {}
    baselines: dict[str, list[Dot]] = {"nearest neighbour": [], "2-opt": []}
    for some in by_map.values():
        first = some[0]
        found = [row.best_length if row.maps == 1 else row.mean_length for row in some]
        shortest = min(filter(None, [*found, first.two_opt_length]), default=None)
        figures = [(baselines["nearest neighbour"], first, first.nearest_length, first.nearest_gap)]
        figures += [(baselines["2-opt"], first, first.two_opt_length, first.two_opt_gap)]
        for row in some:
            series = networks.setdefault(f"{row.net} {format_settings(row.settings)}".strip(), [])
            figures.append((series, row, row.mean_length, row.mean_gap))
        for series, row, length, gap in figures:
            if gap is not None:
                series.append(Dot(row.cities, row.mean_seconds, 100 * gap, True))
            elif length and shortest:
                series.append(
                    Dot(row.cities, row.mean_seconds, 100 * length / shortest - 100, False)
                )
    return networks, baselines


def _log_across(axes: Axes) -> None:
    low, high = axes.dataLim.intervalx if axes.dataLim.x1 > 0 else (1, 10)
    low, high = max(low, 1e-6) / 1.5, high * 1.5
    axes.set(xlim=(low, high), xscale="log", axisbelow=True)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(_plain))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.axhline(0, color=FAINT, linewidth=0.5)
    axes.grid()


def _plain(value: float, _place: int) -> str:
    return f"{value:,g}"
