"""A batch's picture: its sweep of a parameter, its gaps by size and time, and its differences."""

import io
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FixedLocator

from neurotour.engine.arrays import plottable
from neurotour.engine.batch.differences import Difference
from neurotour.engine.batch.plan import Instance
from neurotour.engine.batch.runner import Batch, grouped
from neurotour.engine.batch.summary import estimate, mean
from neurotour.engine.batch.sweep import GAP, MEASURES, TIME, Curves, Sweep, gaps_of, sweep_of
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.reference.optimum import known_gap
from neurotour.engine.report.canvas import BLUE, FAINT, ORANGE, TEXT, canvas, log_scale
from neurotour.engine.report.labels import legible

COLOURS = (BLUE, ORANGE, "#1b8a5a", "#8a4fb0", "#c29a00", "#c2407e", "#2aa5c0", TEXT, "#7a5230")
MARKERS = "os^DvP<>"
LETTERS_ACROSS = 115
MAX_COMBINATIONS = 20  # a longer sweep is drawn alone, with no row or colour for each value
LINEAR_UP_TO = 10  # percent. Beyond it, the good networks would lie flat on the axis.


def comparison_picture(batch: Batch, kind: str) -> bytes:
    """The picture's file. `kind` is a format that matplotlib writes."""
    with canvas(7.6, 3, repr(batch), *batch.events, *batch.settings) as figure:
        draw_batch(figure, batch)
        figure.savefig(file := io.BytesIO(), format=kind)
        return file.getvalue()


def draw_batch(figure: Figure, batch: Batch) -> None:
    """Draw the parts that the batch has, one under another, and make the figure tall enough."""
    sweep, differences, count = sweep_of(batch), batch.differences, len(batch.combinations())
    inches: dict[Callable[[SubFigure], None], float] = {}  # by the function that draws the part
    if sweep:
        inches[partial(_draw_sweep, sweep)] = 3 + 0.08 * len(sweep.curves)
    if not sweep or (batch.is_study and count <= MAX_COMBINATIONS):
        inches[partial(_draw_gaps, batch)] = 3 + 0.12 * count
    if differences and count <= MAX_COMBINATIONS:
        inches[partial(_draw_differences, differences)] = 0.9 + 0.25 * len(differences)
    figure.set_figheight(sum(inches.values()))
    parts = figure.subfigures(len(inches), height_ratios=[*inches.values()], squeeze=False)
    for draw, part in zip(inches, parts.flat, strict=True):
        draw(part)
    notes = f"{batch.describe()}. Bars are 95% intervals. Gaps cover the runs that have a tour."
    if not all(case.instance.optimum for case in batch.finished):
        notes += "\nA hollow mean has no known optimum, so its gap is to the shortest tour found."
    figure.supxlabel(legible(notes), size=7, color=FAINT, wrap=True)


def draw_strips(axes: Axes, rows: Mapping[str, Sequence[float]], signed: bool = False) -> None:
    """Draw each named row's values as dots, with their mean and its interval."""
    for y, row in enumerate(rows.values()):
        jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(row))
        axes.scatter(row, y + jitter, 12, BLUE, alpha=0.45, linewidths=0)
        centre, low, high = plottable(estimate(row, signed=signed))
        reach = np.abs([[centre - low], [high - centre]])
        axes.errorbar(centre, y, xerr=reach, fmt="|", ms=12, color=TEXT, capsize=2, lw=1)
        if not row:
            axes.text(0.04, y, "no tours", va="center", transform=axes.get_yaxis_transform())
    axes.set_yticks(range(len(rows)), list(map(legible, rows)))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(axis="x")


def _draw_differences(differences: list[Difference], part: SubFigure) -> None:
    points = {each.name: [100 * gap for gap in each.by_map.values()] for each in differences}
    draw_strips(axes := part.subplots(), points, signed=True)
    axes.set_title(legible(f"Paired difference from {differences[0].against}"), wrap=True)
    axes.set_xlabel("mean gap, in percentage points: a dot for each map, and left is better")
    axes.axvline(0, color=FAINT, linewidth=0.7)


def _draw_sweep(sweep: Sweep, part: SubFigure) -> None:
    values, label = np.array(sweep.values), legible(sweep.parameter)
    panels = part.subplots(1, len(sweep.panels), sharex=True, squeeze=False)[0]
    if values[0] >= 0 and np.median(values) <= values[-1] / 4:  # most would be crowded at the left
        panels[0].set_xscale("symlog", linthresh=values[values > 0][0], linscale=0.7)
        panels[0].xaxis.set_major_formatter("{x:,g}")
        label += " (log scale)"
    steps, ticks = np.diff(panels[0].xaxis.get_transform().transform(values)), sweep.values
    if steps.min() / steps.sum() > 0.01 * len(panels) * max(len(f"{x:g} ") for x in ticks):
        panels[0].set_xticks(ticks, list(map(format_value, ticks)))  # since they all have room
    for axes, measure in zip(panels, sweep.panels, strict=True):
        _draw_curves(axes, sweep.curves, measure)
        axes.set(ylabel=measure, xlabel=label)
        if measure == TIME:
            axes.set_ylim(0, 1.1 * axes.get_ylim()[1])  # from 0, or noise would look like an effect
    _legend(part, panels[0], sweep.constants)


def _draw_gaps(batch: Batch, part: SubFigure) -> None:
    """Draw the gaps against size, or run by run if there is one size, and against time."""
    by_size: Curves = {
        name: grouped((c for c in cases if c.gaps()), lambda c: len(c.instance.cities))
        for name, cases in batch.combinations().items()
    }
    sizes = [size for curve in by_size.values() for size in curve]
    maps = list(dict.fromkeys(case.instance for case in batch.finished))
    baselines, several = maps[0].baselines, len(set(sizes)) > 1
    panels = part.subplots(1, 2 if len(sizes) > 1 else 1, squeeze=False, sharey=several)[0]
    if several:
        groups = grouped(maps, lambda each: len(each.cities))
        for name, marker in zip(baselines, "+x", strict=True):
            means = plottable([mean(_baseline_gaps(some, name)) for some in groups.values()])
            panels[0].plot(list(groups), means, marker, color=FAINT, ms=4, mew=0.6, label=name)
        _draw_scatter(panels[0], by_size, "Gap against size", "cities")
    else:
        gaps = {name: gaps_of(cases) for name, cases in batch.combinations().items()}
        gaps |= {name: _baseline_gaps(maps, name) for name in baselines}
        draw_strips(panels[0], gaps)
        panels[0].set(title="Each run’s gap, and the mean", xlabel="gap, %")
        panels[0].axvline(0, color=FAINT, linewidth=0.5)
        _gap_scale(panels[0].xaxis)
    if len(sizes) > 1:
        by_time = {
            name: {MEASURES[TIME](cases)[0] or 0: cases for cases in curve.values()}
            for name, curve in by_size.items()
        }
        _draw_scatter(panels[1], by_time, "Gap against time", TIME)
        _legend(part, panels[0 if several else 1])


def _draw_scatter(axes: Axes, curves: Curves, title: str, xlabel: str) -> None:
    _draw_curves(axes, curves, GAP, linestyle="")
    axes.set(title=title, xlabel=xlabel, ylabel=GAP)
    log_scale(axes.xaxis)
    axes.axhline(0, color=FAINT, linewidth=0.5)
    _gap_scale(axes.yaxis)


def _gap_scale(axis: Any) -> None:
    if axis.get_data_interval().max() > LINEAR_UP_TO:
        getattr(axis.axes, f"set_{axis.axis_name}scale")("symlog", linthresh=1, linscale=0.4)
        axis.set_major_locator(FixedLocator([0, 1, 3, 10, 30, 100, 300, 1000]))
        axis.set_major_formatter("{x:,g}")
        axis.axes.autoscale_view()


def _draw_curves(axes: Axes, curves: Curves, measure: str, **style: Any) -> None:
    """Draw each point's mean and interval. A lone tour has no interval, so it is labelled."""
    for (name, curve), colour, marker in zip(curves.items(), cycle(COLOURS), cycle(MARKERS)):
        centre, low, high = plottable([*map(MEASURES[measure], curve.values())]).reshape(-1, 3).T
        style |= {"color": colour, "marker": marker, "ms": 4, "lw": 1, "capsize": 2}
        label = legible(name if curve else f"{name} (no tour)")
        axes.errorbar([*curve], centre, np.abs([centre - low, high - centre]), label=label, **style)
        for (x, cases), y in zip(curve.items(), centre, strict=True):
            if measure == GAP and not all(case.instance.optimum for case in cases):
                axes.plot(x, y, marker, color="white", markersize=2.2, zorder=3)
            if measure == GAP and len(gaps_of(cases)) == 1 < len(cases[0].results):
                axes.annotate("  1 tour", (x, y), size=6, color=colour, va="center")
    axes.grid()


def _legend(part: SubFigure, axes: Axes, title: str = "") -> None:
    handles, labels = axes.get_legend_handles_labels()
    columns = max(1, LETTERS_ACROSS // (8 + max(map(len, labels))))
    part.legend(handles, labels, loc="outside lower center", ncols=columns, title=title)


def _baseline_gaps(maps: list[Instance], name: str) -> list[float]:
    gaps = (known_gap(each.baselines[name], each.yardstick) for each in maps)
    return [100 * gap for gap in gaps if gap is not None]
