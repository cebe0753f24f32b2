"""The cities, their names and the tour."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.report.canvas import BLUE, FAINT, GOLD, ORANGE, TEXT, Drawing
from neurotour.engine.report.labels import MAX_LABELS, drawn_labels
from neurotour.engine.runs.events import Move
from neurotour.engine.runs.snapshot import Snapshot

MAX_LARGE_NAMES = 30
HALO = [withStroke(linewidth=2, foreground="white")]
SIDES = [
    {"position": (x, y), "ha": across, "va": up}
    for y, up in ((3, "bottom"), (-4, "top"), (0, "center"))
    for x, across in ((0, "center"), (3, "left"), (-3, "right"))
    if x or y
]


def draw_map(axes: Axes, cities: CityMap, tour: Ints | None, optimum: Optimum | None) -> None:
    """Draw a still picture of a map, with a tour and the optimal one if they are given."""
    _draw_dots(axes, cities)
    _draw_tours(axes, cities, tour, optimum)
    _draw_names(axes, cities, tour)


def draw_tour(drawing: Drawing, axes: Axes, optimum: Optimum | None) -> None:
    """Draw a run's map, whose tour changes and whose cities may move. Do it last in a figure."""
    cities, tour, moves = drawing.last.network.cities, drawing.last.tour, drawing.last.phase.moves
    draw_cities(drawing, axes)
    own, optimal = _draw_tours(axes, cities, tour, optimum)
    drawing.follow(own, lambda line, now: line.set_data(_route(now)))
    names = _draw_names(axes, cities, tour)

    def keep_beside(name: Annotation, now: Snapshot) -> None:
        name.xy = tuple(now.network.cities.points[names.index(name)])

    if moves:  # the optimum applies once every city is where it ends
        drawing.follow(optimal, lambda line, now: line.set_visible(now.phase.moves == moves))
        for name in names:
            drawing.follow(name, keep_beside)


def draw_cities(drawing: Drawing, axes: Axes) -> None:
    """Draw the cities, with room for every place where one has been. A moved one is ringed."""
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
    margin = np.ptp(cities.points, axis=0).max() * (0.07 if len(cities) <= MAX_LABELS else 0)
    axes.update_datalim([cities.points.min(axis=0) - margin, cities.points.max(axis=0) + margin])
    axes.margins(0.01)
    size = 3.75 * line_weight(len(cities)) ** 1.5
    return axes.plot(*cities.points.T, "o", color=TEXT, markersize=size, mew=0, zorder=3)[0]


def _draw_tours(
    axes: Axes, cities: CityMap, tour: Ints | None, optimum: Optimum | None
) -> tuple[Line2D, Line2D]:
    """Draw the tour over the optimal one. A line is empty if there is no such tour."""
    weight, tours = line_weight(len(cities)), (tour, optimum.tour if optimum else None)
    own, optimal = (closed(cities.points[[] if each is None else each]) for each in tours)
    (gold,) = axes.plot(*optimal, color=GOLD, linewidth=4.5 * weight, zorder=1)
    return axes.plot(*own, color=BLUE, linewidth=1.3 * weight)[0], gold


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
    """Name the cities, in the largest type in which they all have room."""
    if len(cities) > MAX_LABELS:
        return []
    labels = drawn_labels(cities)
    if numbered := [city + 1 for city, label in enumerate(labels) if label == f"#{city + 1}"]:
        key = f"#{numbered[0]} is city {numbered[0]} in the map’s list"
        axes.set_title(f"{cities.drawing_note}\n{key}".strip(), loc="center", color=FAINT, size=7)
    names = [
        axes.annotate(label, tuple(point), (0, 0), textcoords="offset points", in_layout=False)
        for label, point in zip(labels, cities.points, strict=True)
    ]
    axes.figure.figure.draw_without_rendering()  # lays the figure out, so that room can be measured
    places = dots = axes.transData.transform(cities.points)
    if tour is not None:  # names keep away from points along its edges, as from the cities
        places = np.linspace(dots[tour], dots[np.roll(tour, 1)], 30).reshape(-1, 2)

    def place(city: int, taken: list[Bbox]) -> bool:
        """Put the name on a free side of its city, or hide it. True if no other city is nearer."""
        name, free = names[city], []
        for side in SIDES:
            name.update(side)
            box = name.get_window_extent().padded(3, -2)  # a line's box is taller than its letters
            if axes.bbox.count_contains(box.corners()) == 4 and not box.count_overlaps(taken):
                misleads = _distances(box, dots).min() < _distances(box, dots[city])
                free.append((misleads, np.sum(1 / (10 + _distances(box, places) ** 2)), box, side))
        if not free:
            name.set_visible(False)
            return False
        misleads, _, box, side = min(free, key=lambda each: each[:2])
        name.update(side)
        taken.append(box)
        return not misleads

    for size in (8, 7, 6) if len(names) <= MAX_LARGE_NAMES else (6,):
        for name in names:
            name.set(size=size, zorder=1.5, path_effects=HALO, visible=True)  # behind the tour
        taken = [Bbox([dot, dot]) for dot in dots]
        if sum(place(city, taken) for city in range(len(names))) == len(names):
            break
    return names


def _distances(box: Bbox, points: Floats) -> Floats:
    return np.hypot(*np.maximum(box.min - points, points - box.max).clip(0).T)
