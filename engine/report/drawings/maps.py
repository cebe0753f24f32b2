"""The cities, their names and the tour."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.report.canvas import BLUE, FAINT, GOLD, ORANGE, TEXT, Drawing
from neurotour.engine.report.labels import MAX_LABELS, drawn_labels
from neurotour.engine.runs.events import Move
from neurotour.engine.runs.snapshot import Snapshot

MAX_LARGE_LABELS = 30


def draw_map(axes: Axes, cities: CityMap, tour: Ints | None, optimum: Optimum | None) -> None:
    """A still picture of a map, with a tour and the optimal one if they are given."""
    _draw_dots(axes, cities)
    _draw_optimal(axes, cities, optimum)
    if tour is not None:
        _tour_line(axes, cities).set_data(closed(cities.points[tour]))
    _draw_names(axes, cities, tour)


def draw_tour(drawing: Drawing, axes: Axes, optimum: Optimum | None) -> None:
    """The same picture of a run, whose tour changes and whose cities may move."""
    cities, moves = drawing.last.network.cities, drawing.last.phase.moves
    draw_cities(drawing, axes)
    best = _draw_optimal(axes, cities, optimum)
    if best and moves:  # the optimum applies once every city is where it ends
        drawing.follow(best, lambda line, now: line.set_visible(now.phase.moves == moves))
    drawing.follow(_tour_line(axes, cities), lambda line, now: line.set_data(_route(now)))
    for city, name in enumerate(_draw_names(axes, cities, drawing.last.tour)):
        if moves:
            drawing.follow(name, partial(_keep_beside, city))


def draw_cities(drawing: Drawing, axes: Axes) -> None:
    """With room for every place where a city has been. Those that were moved are ringed."""
    last, cities = drawing.last, drawing.last.network.cities
    dots = _draw_dots(axes, cities)
    if last.phase.moves or len(cities) <= MAX_LABELS:  # large dots stay in front of the lines
        drawing.follow(dots, lambda line, now: line.set_data(now.network.cities.points.T))
    if last.phase.moves:
        events = last.setup.until(last.iteration).events
        places = np.array([event.place for event in events if isinstance(event, Move)])
        axes.update_datalim(np.vstack([last.setup.cities.points, cities.placement.place(places)]))
        (rings,) = axes.plot([], [], "o", color=ORANGE, markersize=8, fillstyle="none", zorder=5)
        drawing.follow(rings, lambda line, now: line.set_data(_moved(now).T))


def _draw_dots(axes: Axes, cities: CityMap) -> Line2D:
    axes.set_axis_off()
    axes.set_title(cities.drawing_note, loc="center", color=FAINT, fontsize=7)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.1 if len(cities) <= MAX_LABELS else 0.02)
    size = 3.75 * line_weight(len(cities)) ** 1.5
    return axes.plot(*cities.points.T, "o", color=TEXT, markersize=size, mew=0, zorder=3)[0]


def _draw_optimal(axes: Axes, cities: CityMap, optimum: Optimum | None) -> Line2D | None:
    if optimum is None or optimum.tour is None:
        return None
    width = 4.5 * line_weight(len(cities))
    return axes.plot(*closed(cities.points[optimum.tour]), color=GOLD, lw=width, zorder=1)[0]


def _tour_line(axes: Axes, cities: CityMap) -> Line2D:
    return axes.plot([], [], color=BLUE, linewidth=1.3 * line_weight(len(cities)))[0]


def closed(points: Floats) -> Floats:
    return np.vstack([points, points[:1]]).T


def line_weight(points: int) -> float:
    return min(1.0, max(0.12, (60 / points) ** 0.3))


def _route(now: Snapshot) -> Floats:
    """The tour or, with none, the clear edges, which NaN keeps apart."""
    network, points = now.network, now.network.cities.points
    if now.tour is not None:
        return closed(points[now.tour])
    if now.outcome == "diverged":
        return np.zeros((2, 0))
    edges = points[network.clear_edges(now.state)]
    return np.pad(edges, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(-1, 2).T


def _moved(now: Snapshot) -> Floats:
    return now.network.cities.points[[city for city, _ in now.phase.moves]]


def _draw_names(axes: Axes, cities: CityMap, tour: Ints | None) -> list[Annotation]:
    """Each name goes on the side away from the city's two edges and its nearest neighbours."""
    if len(cities) > MAX_LABELS:
        return []
    places = cities.points @ np.array([1, 1j])
    apart = places[:, None] - places
    away = (apart / np.maximum(np.abs(apart), 1e-3) ** 4).sum(axis=1) * 0.06**3
    if tour is not None:
        for neighbour in (np.roll(tour, 1), np.roll(tour, -1)):
            away[tour] += np.exp(1j * np.angle(places[tour] - places[neighbour]))
    names, labels = [], drawn_labels(cities)
    if numbered := [city + 1 for city, label in enumerate(labels) if label == f"#{city + 1}"]:
        key = f"#{numbered[0]} is city {numbered[0]} in the map’s list"
        axes.set_title(f"{cities.drawing_note}\n{key}".strip(), loc="center", color=FAINT, size=7)
    large = len(cities) <= MAX_LARGE_LABELS and max(map(len, labels)) <= 3
    for city, (label, angle) in enumerate(zip(labels, np.angle(away), strict=True)):
        across, up = np.cos(angle), np.sin(angle)
        name = axes.annotate(
            label,
            tuple(cities.points[city]),
            (4 * across, 4 * up),
            textcoords="offset points",
            ha=("right", "center", "left")[1 + round(across)],
            va=("top", "center", "bottom")[1 + round(up)],
            fontsize=8 if large else 6,
            zorder=1.5,  # behind the tour
            path_effects=[withStroke(linewidth=2, foreground="white")],
        )
        names.append(name)
    return names


def _keep_beside(city: int, name: Annotation, now: Snapshot) -> None:
    name.xy = tuple(now.network.cities.points[city])
