"""The map with the current tour or, for a ring, the neurons."""

from collections.abc import Callable

from neurotour.engine.arrays import as_pairs
from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.ring.ring import Ring
from neurotour.tui.drawing.canvas import Canvas, Span
from neurotour.tui.drawing.cities import (
    Viewport,
    draw_cities,
    draw_crowd,
    draw_markers,
    has_room_for_labels,
)
from neurotour.tui.drawing.lines import draw_lines, draw_loop
from neurotour.tui.drawing.look import BOLD, REVERSE, Ink
from neurotour.tui.scene import Scene
from neurotour.tui.widgets.ring_panel import share_label
from neurotour.tui.wording import describe_length

MOST_CITIES_WITH_SHARES = 40


def paint_tour(canvas: Canvas, scene: Scene) -> None:
    snapshot, optimum = scene.snapshot, scene.optimum
    network, cities = snapshot.network, snapshot.network.cities
    area = canvas.heading(_title(scene), _length(scene))
    if cities.drawing_note:
        canvas.text(0, canvas.height - 1, cities.drawing_note, Ink.MUTED)
        area = area.part(0, 0, None, area.height - 1)
    if not area.chars.size:
        return
    view = Viewport.around(cities.points, area, margin=2 * (area.height >= 16))
    dots = view.dots(cities.points)
    draw_crowd(area, dots)
    if "optimal" in scene.view and optimum and optimum.tour is not None:
        draw_loop(area, dots[optimum.tour], Ink.ACCENT, dotted=True)
        area.text(0, 0, "·· optimal" if dots[:, 0].min() > 24 else "··opt", Ink.ACCENT)

    if isinstance(network, Ring):
        _draw_ring(area, scene, view)
    elif snapshot.tour is not None:
        draw_loop(area, dots[snapshot.tour], Ink.TOUR)
    elif isinstance(network, Grid) and snapshot.outcome != "diverged":
        edges = network.clear_edges(snapshot.state)
        draw_lines(area, dots[edges[:, 0]], dots[edges[:, 1]], Ink.TOUR)
    label, ink = _labels(area, scene)
    draw_cities(area, view.cells(cities.points), label, scene.marked, ink)
    if isinstance(network, Ring) and scene.neuron:
        place = as_pairs(snapshot.state.w[list(scene.neuron)])
        draw_markers(area, view.cells(place), "+", Ink.TOUR | BOLD | REVERSE)


def _title(scene: Scene) -> str:
    if scene.snapshot.outcome == "converged":
        return "converged tour"
    return "tour" if scene.snapshot.tour is None else "read-out"


def _length(scene: Scene) -> Span:
    snapshot = scene.snapshot
    if snapshot.length is None:
        return ("none" if snapshot.outcome else "none yet"), Ink.MUTED
    return describe_length(snapshot.network.cities, snapshot.length, scene.optimum), Ink.TEXT


def _draw_ring(area: Canvas, scene: Scene, view: Viewport) -> None:
    """The path runs through the neurons while they learn, and through the cities at the end."""
    snapshot = scene.snapshot
    if snapshot.outcome == "diverged":
        return
    neurons = as_pairs(snapshot.state.w)
    path = snapshot.network.cities.points[snapshot.tour] if snapshot.outcome else neurons
    draw_loop(area, view.dots(path), Ink.PATH)
    if not snapshot.outcome and has_room_for_labels(area, len(neurons)):
        draw_markers(area, view.cells(neurons), "•", Ink.TOUR)


def _labels(area: Canvas, scene: Scene) -> tuple[Callable[[int], str], int]:
    """Each city's label, and their ink. A ring's also give the share of presentations."""
    network, state = scene.snapshot.network, scene.snapshot.state
    roomy = network.n <= MOST_CITIES_WITH_SHARES and has_room_for_labels(area, 3 * network.n)
    if isinstance(network, Ring) and roomy and not network.cities.names:
        name, counts, total = network.cities.label, state.presented, int(state.presented.sum())
        return (lambda city: share_label(name(city), counts[city], total)), Ink.MUTED
    return network.cities.label, Ink.TEXT | BOLD
