"""The pictures of one run, and of a study, as PNG files."""

from functools import singledispatch
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.family import Table
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.ring.ring import Ring
from neurotour.engine.networks.search.search import Search
from neurotour.engine.report.canvas import (
    BLUE,
    FAINT,
    GOLD,
    INK,
    ORANGE,
    canvas,
    drawn_labels,
    png,
)
from neurotour.engine.report.record import Record
from neurotour.engine.report.study import Study
from neurotour.engine.runs.recording import Curve
from neurotour.engine.runs.snapshot import Snapshot

SQUARE, WIDE = (3.7, 3.4), (7.6, 1.9)
MOST_LABELS, MOST_TICKS = 60, 30


def tour_picture(record: Record) -> bytes:
    last, cities = record.last, record.last.network.cities
    points, weight = cities.points, _line_weight(cities)
    with canvas(*SQUARE) as figure:
        axes = _map(figure.subplots(), cities)
        if record.optimum and record.optimum.tour is not None:
            axes.plot(*_closed(points[record.optimum.tour]), color=GOLD, linewidth=4.5 * weight)
        if last.tour is not None:
            axes.plot(*_closed(points[last.tour]), color=BLUE, linewidth=1.3 * weight)
        elif last.outcome != "diverged":
            for edge in last.network.family.clear_edges(last.network, last.state):
                axes.plot(*points[edge].T, color=BLUE, linewidth=1.3 * weight)
        if len(cities) <= MOST_LABELS:
            _label_cities(axes, cities, last.tour)
        return png(figure)


@singledispatch
def state_picture(network: Network[Any], last: Snapshot) -> bytes:
    """A heat map of the state's table, unless the family registers a picture of its own."""
    table = network.family.table(network, last.state)
    order = last.tour if table.row == "city" and last.tour is not None else None
    with canvas(*SQUARE) as figure:
        _heat_map(figure.subplots(), table, order, network.cities)
        return png(figure)


@state_picture.register(Ring)
def _ring_picture(network: Ring[Any], last: Snapshot) -> bytes:
    values, weight = _plottable(last.output), _line_weight(network.cities)
    dots = {"marker": "o", "markersize": 2.2 * weight, "markeredgewidth": 0}
    shape: dict[str, Any] = dots if len(values) <= 2000 else {}
    with canvas(*SQUARE) as figure:
        axes = _map(figure.subplots(), network.cities)
        axes.plot(*_closed(values), color=ORANGE, linewidth=weight, **shape)
        return png(figure)


@state_picture.register(Search)
def _search_picture(network: Search, last: Snapshot) -> bytes:
    points, weight = network.cities.points, _line_weight(network.cities)
    moves = network.recent_moves(last.state).sum(axis=0)
    with canvas(*SQUARE) as figure:
        axes = _map(figure.subplots(), network.cities)
        axes.plot(*_closed(points[last.state.working[0]]), color=FAINT, linewidth=weight)
        dots = axes.scatter(
            points[:, 0], points[:, 1], 36 * weight**3, moves, cmap="plasma", lw=0, zorder=4
        )
        bar = figure.colorbar(dots, ax=axes, fraction=0.04, aspect=24, pad=0.03)
        bar.outline.set_visible(False)
        bar.locator = MaxNLocator(5, integer=True)
        return png(figure)


def energy_picture(record: Record) -> bytes:
    name = record.last.network.energy_name
    with canvas(*WIDE) as figure:
        panels = figure.subplots(1, 1 + record.had_a_tour, sharex=True, squeeze=False)[0]
        _curve(panels[0], name[0].upper() + name[1:], record.energy, INK)
        for axes in panels[1:]:
            _curve(axes, "Tour length", record.length, BLUE)
            if record.optimum:
                axes.axhline(record.optimum.length, color=GOLD, linewidth=3, zorder=1.9)
        for axes, event in product(panels, record.last.setup.until(record.last.iteration).events):
            axes.axvline(event.iteration, color=ORANGE, linewidth=0.7, linestyle="--")
        return png(figure)


def study_picture(studies: list[Study]) -> bytes:
    """A dot for each tour of each trial."""
    rows = max(len(study.paces) + len(study.relatives) for study in studies)
    with canvas(WIDE[0], 0.9 + 0.3 * rows) as figure:
        panels = figure.subplots(1, len(studies), squeeze=False, sharex=True, sharey=True)[0]
        for axes, study in zip(panels, studies, strict=True):
            trials = study.paces + study.relatives
            gaps = all(optimum and optimum.length for optimum in study.on.optima)
            for row, trial in enumerate(trials):
                found = _plottable([run.gap if gaps else run.length for run in trial.results])
                if len(found := found[~np.isnan(found)] * (100 if gaps else 1)):
                    scatter = row + np.random.default_rng(0).uniform(-0.22, 0.22, len(found))
                    colour = ORANGE if trial in study.relatives else BLUE
                    axes.scatter(found, scatter, 12, colour, alpha=0.45, linewidths=0)
                    axes.plot([found.mean()] * 2, [row - 0.34, row + 0.34], color=INK)
                else:
                    place = axes.get_yaxis_transform()
                    axes.text(0.04, row, "no tours", color=FAINT, va="center", transform=place)
            labels = [f"{study.pace} {each.network.params[study.pace]:g}" for each in study.paces]
            axes.set_yticks(range(len(trials)), labels + [t.network.name for t in study.relatives])
            axes.set(ylim=(len(trials) - 0.4, -0.6), axisbelow=True)
            axes.set_xlabel("length above the optimum, %" if gaps else "tour length")
            axes.set_title(study.on.title if len(studies) > 1 else "")
            axes.grid(axis="x")
            if gaps:
                axes.update_datalim([(0, 0), (1, 0)])  # tours that are all optimal need no zoom
        return png(figure)


def _plottable(values: Any) -> Floats:
    """NaN, which draws nothing, in place of None and of numbers that have blown up."""
    numbers = np.array(values, dtype=np.float64)
    return np.where(np.abs(numbers) < 1e300, numbers, np.nan)


def _closed(points: Floats) -> Floats:
    return np.vstack([points, points[:1]]).T


def _line_weight(cities: CityMap) -> float:
    return min(1.0, max(0.12, (60 / len(cities)) ** 0.3))


def _map(axes: Axes, cities: CityMap) -> Axes:
    axes.set_axis_off()
    axes.set_title(cities.drawing_note, loc="center", color=FAINT, fontsize=7)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.08 if len(cities) <= MOST_LABELS else 0.02)
    x, y = cities.points.T
    axes.scatter(x, y, s=14 * _line_weight(cities) ** 3, c=INK, linewidths=0, zorder=3)
    return axes


def _label_cities(axes: Axes, cities: CityMap, tour: Ints | None) -> None:
    """Each name goes on the side away from the city's two edges and its nearest neighbours."""
    places = cities.points @ np.array([1, 1j])
    apart = places[:, None] - places
    away = (apart / np.maximum(np.abs(apart), 1e-3) ** 4).sum(axis=1) * 0.06**3
    if tour is not None:
        for neighbour in (np.roll(tour, 1), np.roll(tour, -1)):
            away[tour] += np.exp(1j * np.angle(places[tour] - places[neighbour]))
    for label, place, angle in zip(drawn_labels(cities), places, np.angle(away), strict=True):
        across, up = np.cos(angle), np.sin(angle)
        axes.annotate(
            label,
            (place.real, place.imag),
            (4 * across, 4 * up),
            textcoords="offset points",
            ha=("right", "center", "left")[1 + round(across)],
            va=("top", "center", "bottom")[1 + round(up)],
            fontsize=8 if len(cities) <= MOST_TICKS and not cities.names else 6,
            path_effects=[withStroke(linewidth=2, foreground="white")],
        )


def _heat_map(axes: Axes, table: Table, order: Ints | None, cities: CityMap) -> None:
    n, columns = table.values.shape
    order, extent = np.arange(n) if order is None else order, (0.5, columns + 0.5, n + 0.5, 0.5)
    values = _plottable(table.values)[order]
    image = axes.imshow(values, "Blues", interpolation="nearest", extent=extent, aspect="auto")
    bar = axes.figure.colorbar(image, ax=axes, fraction=0.04, aspect=24, pad=0.03)
    bar.outline.set_visible(False)
    if n <= MOST_TICKS and table.row == "city":
        labels = drawn_labels(cities)
        axes.set_yticks(range(1, n + 1), [labels[city] for city in order], fontsize=6.5)
    else:
        axes.set(yticks=[], ylabel=table.row)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlabel(table.across)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(True)


def _curve(axes: Axes, title: str, curve: Curve, colour: str) -> None:
    values = _plottable(curve.values)
    axes.plot(curve.iterations, values, color=colour, linewidth=1.2, solid_capstyle="round")
    axes.plot(curve.iterations[-1], values[-1], "o", color=colour, markersize=3.5)
    axes.set(title=title, xlabel="iteration", axisbelow=True)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
