"""The energy, the tour's length and a chaotic neuron by iteration, with the events."""

from collections.abc import Callable
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import EngFormatter, MaxNLocator

from neurotour.engine.arrays import Floats, plottable
from neurotour.engine.report.canvas import BLUE, GOLD, ORANGE, RULE, TEXT, Drawing, log_scale
from neurotour.engine.report.labels import drawn_labels, legible
from neurotour.engine.runs.events import Move
from neurotour.engine.runs.recording import Curve, History
from neurotour.engine.runs.snapshot import Snapshot

MAX_MARKS = 50  # or a drag's hundreds of moves would paint the chart over
LONGEST_IN_FULL = 10_000


def draw_curves(drawing: Drawing, figure: FigureBase, record: History, *, stacked: bool) -> None:
    """Chart the energy, and a chaotic neuron or else the tour's length, if there was a tour."""
    last, network = record.last, record.last.network
    count = 2 if record.neuron or record.had_a_tour else 1
    shape = (count, 1) if stacked else (1, count)
    panels = figure.subplots(*shape, sharex=True, squeeze=False).ravel()
    title = legible(network.energy_name[:1].upper() + network.energy_name[1:])
    _draw_curve(drawing, panels[0], title, record.energy, TEXT, lambda now: now.energy)
    if panels[0].dataLim.y0 > 0 and panels[0].dataLim.y1 > network.energy_ceiling:
        log_scale(panels[0].yaxis)  # or the first few values would flatten the rest
        panels[0].set_title(f"{title} (log scale)")
    axes, events = panels[-1], last.setup.until(last.iteration).events
    if record.neuron:
        (city, stop), curve = record.neuron
        title = f"Neuron: {drawn_labels(network.cities)[city]} at stop {stop + 1}"
        _draw_curve(drawing, axes, title, curve, BLUE, lambda now: now.output[city, stop])
        for line in axes.lines[:2]:  # the whole run and its past, as dots, so that branches show
            line.set(linestyle="", marker=".", markersize=2, markeredgewidth=0)
    elif record.had_a_tour:
        real = network.cities.real_length  # a tour that needs a missing road has none
        _draw_curve(drawing, axes, "Tour length", record.length, BLUE, lambda now: real(now.length))
        if record.optimum and record.optimum.real_length is not None:
            moved = max((each.iteration for each in events if isinstance(each, Move)), default=0)
            axes.hlines(record.optimum.length, moved, last.iteration, GOLD, lw=3, zorder=1.9)
    begins = (event.iteration for event in reversed(events))
    marks = {each * MAX_MARKS // (1 + last.iteration): each for each in begins}  # one to a stretch
    for axes, iteration in product(panels, marks.values()):
        axes.axvline(iteration, color=ORANGE, linewidth=0.7, linestyle="--", zorder=1.9)


def _draw_curve(
    drawing: Drawing,
    axes: Axes,
    title: str,
    curve: Curve,
    colour: str,
    value: Callable[[Snapshot], float | None],
) -> None:
    """What is still to come is pale."""
    points = np.array([curve.iterations, plottable(curve.values)])

    def past(now: Snapshot) -> Floats:
        sampled = points[:, : np.searchsorted(curve.iterations, now.iteration)]
        return np.column_stack([sampled, plottable([now.iteration, value(now)])])

    axes.plot(*points, color=RULE, linewidth=1, zorder=1.8)
    (line,) = axes.plot([], [], color=colour, linewidth=1.2, solid_capstyle="round")
    (dot,) = axes.plot([], [], "o", color=colour, markersize=3.5)
    drawing.follow(line, lambda line, now: line.set_data(past(now)))
    drawing.follow(dot, lambda dot, now: dot.set_data(past(now)[:, -1:]))
    axes.set(title=title, xlabel="iteration")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if drawing.last.iteration > LONGEST_IN_FULL:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y")
