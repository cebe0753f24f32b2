"""The neurons: a heat map of the state's table, unless the family has a drawing of its own."""

from collections.abc import Callable
from functools import singledispatch
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from neurotour.engine.arrays import Floats, plottable, resample
from neurotour.engine.networks.construction import Construction
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.ring.ring import Ring
from neurotour.engine.networks.search.search import Search
from neurotour.engine.report.canvas import FAINT, ORANGE, Drawing
from neurotour.engine.report.drawings.maps import closed, draw_cities, line_weight
from neurotour.engine.report.labels import drawn_labels
from neurotour.engine.runs.snapshot import Snapshot

Values = Callable[[Snapshot], Floats]
MAX_TICKS, MAX_CELLS, MAX_DOTS, MAX_LINES = 30, 150, 2000, 10_000


@singledispatch
def draw_state(network: Network, drawing: Drawing, axes: Axes) -> None:
    table = network.family.table(network, drawing.last.state)
    tour = drawing.last.tour if table.row == "city" else None

    def cells(now: Snapshot) -> Floats:
        values = plottable(network.family.table(now.network, now.state).values)
        shape = np.minimum(values.shape, MAX_CELLS)
        return resample(values if tour is None else values[tour], *shape)

    _draw_heat_map(drawing, axes, cells, table.values.shape, table.row, table.across)


@draw_state.register(Construction)
def _draw_probabilities(network: Construction, drawing: Drawing, axes: Axes) -> None:
    order = np.arange(network.n) if drawing.last.tour is None else drawing.last.tour

    def cells(now: Snapshot) -> Floats:
        return network.probability_grid(now.state, order, MAX_CELLS)

    _draw_heat_map(drawing, axes, cells, (network.n, network.n), "city", "stop")


def _draw_heat_map(
    drawing: Drawing, axes: Axes, cells: Values, shape: tuple[int, ...], row: str, across: str
) -> None:
    """Rows that are cities are in the order of the last tour, if there is one."""
    n, columns = shape
    tour = drawing.last.tour if row == "city" else None
    extent = (0.5, columns + 0.5, n + 0.5, 0.5)
    image = axes.imshow([[0]], "Blues", interpolation="nearest", extent=extent, aspect="auto")
    image.set_interpolation_stage("rgba")  # colouring the cells, not the pixels, is far quicker
    _shade(drawing, axes, image, cells)
    rows = list(range(n)) if tour is None else tour.tolist()
    if n <= MAX_TICKS and row == "city":
        labels = drawn_labels(drawing.last.network.cities)
        size = min(8, 135 / n, 85 / max(map(len, labels)))  # long names must leave the cells room
        axes.set_yticks(range(1, n + 1), [labels[city] for city in rows], size=size)
    else:
        axes.set(yticks=[], ylabel=row)
    if tour is not None:
        axes.set_ylabel("city, in the last tour’s order")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    reduced = max(n, columns) > MAX_CELLS
    axes.set_xlabel(f"{across} (reduced: the largest shows)" if reduced else across)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(True)

    def held(now: Snapshot) -> Floats:
        places = [(stop + 1, rows.index(city) + 1) for city, stop in now.phase.held.items()]
        return np.reshape(places, (-1, 2)).T

    (clamps,) = axes.plot([], [], "o", color=ORANGE, markersize=5, markeredgecolor="white")
    drawing.follow(clamps, lambda line, now: line.set_data(held(now)))


@draw_state.register(Ring)
def _draw_ring(network: Ring, drawing: Drawing, axes: Axes) -> None:
    def update(ring: Line2D, now: Snapshot) -> None:
        weights = plottable(now.output)
        weight = line_weight(min(network.n, len(weights)))
        ring.set_data(closed(weights))
        ring.set(lw=weight, markersize=2.2 * weight if len(weights) <= MAX_DOTS else 0)

    draw_cities(drawing, axes)
    (ring,) = axes.plot(*closed(plottable(drawing.last.output)), "o-", color=ORANGE, mew=0)
    drawing.follow(ring, update)


@draw_state.register(Search)
def _draw_search(network: Search, drawing: Drawing, axes: Axes) -> None:
    def update_tour(tour: Line2D, now: Snapshot) -> None:
        tour.set_data(closed(now.network.cities.points[now.state.working[0]]))

    def update_synapses(lines: LineCollection, now: Snapshot) -> None:
        ends, weights = network.learned_edges(now.state)
        shown = np.argsort(weights)[:: 1 + len(weights) // MAX_LINES]  # the strongest on top
        lines.set_segments(list(now.network.cities.points[ends.T[shown]]))
        lines.set_array(weights[shown])

    weight = line_weight(network.n)
    draw_cities(drawing, axes)
    if network.learning_rate:
        lines = LineCollection([], array=[], cmap="plasma_r", clim=(0, 1), linewidths=2 * weight)
        axes.add_collection(lines)
        drawing.follow(lines, update_synapses)
        axes.figure.colorbar(lines, ax=axes, fraction=0.04, aspect=24, pad=0.03, label="synapse")
    drawing.follow(axes.plot([], [], color=FAINT, linewidth=weight / 2)[0], update_tour)


def _shade(drawing: Drawing, axes: Axes, shaded: AxesImage, values: Values) -> None:
    """The colours span each moment's own range, whose ends are written beside their bar."""
    shaded.set_clim(0, 1)
    bar = axes.figure.colorbar(shaded, ax=axes, fraction=0.05, aspect=36, pad=0.03, ticks=[])
    bar.outline.set_visible(False)
    style: dict[str, Any] = {"color": FAINT, "rotation": 90, "transform": bar.ax.transAxes}
    ends = [bar.ax.text(1.4, y, "", va=side, **style) for y, side in enumerate(("bottom", "top"))]

    def update(shaded: AxesImage, now: Snapshot) -> None:
        numbers = values(now)
        low, high = np.fmin.reduce(numbers, axis=None), np.fmax.reduce(numbers, axis=None)
        shaded.set_array((numbers - low) / (high - low or 1))
        for end, value in zip(ends, (low, high), strict=True):
            end.set_text("" if np.isnan(value) else f"{value:z.3g}".replace("-", "−"))

    drawing.follow(shaded, update)
    for end in ends:
        drawing.follow(end, lambda *_: None)
