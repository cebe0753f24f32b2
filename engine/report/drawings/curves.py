"""The energy and the tour's length by iteration, with the events."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from neurotour.engine.arrays import Floats
from neurotour.engine.report.canvas import BLUE, GOLD, ORANGE, RULE, TEXT, Drawing, plottable
from neurotour.engine.runs.recording import Curve, History
from neurotour.engine.runs.snapshot import Snapshot

MAX_MARKS = 50  # or a drag's hundreds of moves would paint the chart over
LONGEST_IN_FULL = 10_000


def draw_curves(drawing: Drawing, panels: Sequence[Axes], record: History) -> None:
    """The energy on the first panel, and the length on the second, if there is one."""
    last, name = record.last, record.last.network.energy_name
    title = name[:1].upper() + name[1:]
    _draw_curve(drawing, panels[0], title, record.energy, TEXT, lambda now: now.energy)
    if panels[0].get_ylim()[1] > (ceiling := last.network.energy_ceiling):
        panels[0].set_ylim(0, ceiling)
    real = last.network.cities.real_length  # a tour that needs a missing road has none
    for axes in panels[1:]:
        _draw_curve(drawing, axes, "Tour length", record.length, BLUE, lambda now: real(now.length))
        if record.optimum:
            axes.axhline(record.optimum.length, color=GOLD, linewidth=3, zorder=1.9)
    marked: list[int] = []
    for event in last.setup.until(last.iteration).events:
        if not marked or event.iteration > marked[-1] + last.iteration / MAX_MARKS:
            marked.append(event.iteration)
    for axes, iteration in product(panels, marked):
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
    axes.set(title=title, xlabel="iteration", axisbelow=True)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if drawing.last.iteration > LONGEST_IN_FULL:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y")
