"""Charts by iteration: the energy or its terms, the tour's length, and one neuron's activation."""

from collections.abc import Mapping, Sequence
from typing import Any

from neurotour.engine.phrases import short_number
from neurotour.tui.drawing.canvas import Canvas, Span, width_of
from neurotour.tui.drawing.chart import Level, Series, draw_chart, round_up
from neurotour.tui.drawing.look import Ink
from neurotour.tui.scene import Scene
from neurotour.tui.wording import DIGITS

HEADROOM = 1.15  # a run's first scribbles would flatten the lengths that matter
TERM_INKS = {"row": Ink.ACCENT, "column": Ink.PATH, "global": Ink.GOOD, "distance": Ink.TOUR}
EVENT_LETTERS = {"shake": "k", "clamp": "h", "release": "r", "set": "p", "move": "d"}
WAITING = "drawn as the run goes"


def paint_energy(
    canvas: Canvas, scene: Scene, optimal: float | None, anchors: Sequence[float]
) -> None:
    """`optimal` is the energy of the optimal tour's state."""
    network, earlier = scene.snapshot.network, scene.earlier
    area = canvas.heading(network.energy_name, (_figure(scene.snapshot.energy), Ink.TEXT))
    # Two networks' energies have nothing in common.
    before = earlier.energy if earlier and earlier.last.network.name == network.name else None
    levels = [] if optimal is None else [Level("optimal tour", optimal, Ink.GOOD)]
    series = [Series(scene.recording.energy_curve(), Ink.ACCENT)]
    _draw(area, scene, series, WAITING, before=before, levels=levels, anchors=anchors)


def paint_terms(canvas: Canvas, scene: Scene, anchors: Sequence[float]) -> None:
    snapshot, network = scene.snapshot, scene.snapshot.network
    area = canvas.heading("energy, term by term", (_figure(snapshot.energy), Ink.TEXT))
    now = {} if snapshot.energy is None else network.family.energy_terms(network, snapshot.state)
    curves = scene.recording.term_curves()
    inks = {name: TERM_INKS.get(name, Ink.TEXT) for name in curves}
    series = [Series(curves[name], ink, name[0]) for name, ink in inks.items()]
    legend = [(f"{name:<9}{_figure(now.get(name), 3):>8}", ink) for name, ink in inks.items()]
    pitch = max(width_of([entry]) for entry in legend) + 2
    across = max(1, (area.width + 2) // pitch)
    for place, entry in enumerate(legend):
        area.text(place % across * pitch, place // across, *entry)
    area, ceiling = area.part(0, -(-len(legend) // across)), network.family.energy_ceiling(network)
    _draw(area, scene, series, WAITING, anchors=[0, *anchors], ceiling=ceiling)


def paint_length(canvas: Canvas, scene: Scene, yardsticks: Mapping[str, float]) -> None:
    """`yardsticks` are lengths to chart the tour's against."""
    penalty = scene.snapshot.network.cities.penalty
    levels = [Level(name, far, Ink.MUTED) for name, far in yardsticks.items() if far < penalty]
    details: list[Span] = []
    if scene.optimum and scene.optimum.real_length is not None:
        levels.append(Level("optimum", scene.optimum.length, Ink.GOOD))
        optimum = scene.snapshot.network.cities.format_length(scene.optimum.length, DIGITS)
        details = [(f"optimum {optimum}", Ink.MUTED)]
    area = canvas.heading("tour length", *details)
    before = scene.earlier.length if scene.earlier else None
    series = [Series(scene.recording.length_curve(), Ink.TOUR)]
    waiting = "drawn while there is a tour"
    _draw(area, scene, series, waiting, before=before, levels=levels, headroom=HEADROOM)


def paint_activation(
    canvas: Canvas, scene: Scene, title: str, neuron: tuple[int, ...], points: bool = False
) -> None:
    series = [Series(scene.recording.activation_curve(neuron), Ink.TOUR, points=points)]
    _draw(canvas.heading(title), scene, series, WAITING, anchors=(0, 1) * points)


def _draw(area: Canvas, scene: Scene, series: list[Series], waiting: str, **more: Any) -> None:
    recording, events = scene.recording, scene.recording.setup.events
    last = min(round_up(recording.frontier), recording.last_iteration)
    last = recording.frontier if recording.final else last
    cursor = recording.iteration if recording.iteration < recording.frontier else None
    marks = {
        each.iteration: EVENT_LETTERS[each.action] for each in events if each.iteration <= last
    }
    if not draw_chart(area, series, last_iteration=last, marks=marks, cursor=cursor, **more):
        area.centred(area.height // 2, waiting, Ink.MUTED)


def _figure(energy: float | None, digits: int = DIGITS) -> str:
    if energy is None:
        return ""
    if 10**digits <= abs(energy) < 1e7:
        return f"{energy:.0f}"
    return f"{energy:.{digits}g}" if abs(energy) > 1e-3 else short_number(energy)
