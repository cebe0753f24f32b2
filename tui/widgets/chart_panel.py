"""Charts by iteration: the energy or its terms, the tour's length, and one neuron's activation."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from neurotour.engine.reference.optimum import DIGITS
from neurotour.engine.runs.events import Clamp, Move, Release, Set, Shake
from neurotour.engine.runs.recording import Curve
from neurotour.tui.drawing.canvas import Canvas, Span
from neurotour.tui.drawing.chart import Level, Series, draw_chart, round_up
from neurotour.tui.drawing.theme import Colour
from neurotour.tui.scene import Scene
from neurotour.tui.widgets.equations import term_colours
from neurotour.tui.wording import describe_energy

HEADROOM = 1.15  # a run's first scribbles would flatten the lengths that matter
EVENT_LETTERS = {Shake: "k", Clamp: "h", Release: "r", Set: "p", Move: "d"}
LEGEND_PITCH = 19
WAITING = "drawn as the run goes"


def paint_energy(
    canvas: Canvas, scene: Scene, optimal: float | None, anchors: Sequence[float]
) -> None:
    """Chart the energy. `optimal` is the energy of the optimal tour's state."""
    now, network, earlier = scene.snapshot, scene.snapshot.network, scene.earlier
    area = canvas.heading(network.energy_name, (describe_energy(now.energy), Colour.TEXT))
    # Two networks' energies have nothing in common.
    before = earlier.energy if earlier and earlier.last.network.name == network.name else None
    levels = [] if optimal is None else [Level("optimal tour", optimal, Colour.GOOD)]
    series = [Series(scene.recording.energy_curve(), Colour.ACCENT)]
    _draw(area, scene, series, WAITING, before=before, levels=levels, anchors=anchors)


def paint_terms(canvas: Canvas, scene: Scene, anchors: Sequence[float]) -> None:
    """Stack the energy's terms in layers, with the first on top. Negative terms hang below 0."""
    snapshot, network = scene.snapshot, scene.snapshot.network
    area = canvas.heading("energy, term by term", (describe_energy(snapshot.energy), Colour.TEXT))
    now = {} if snapshot.energy is None else network.energy_terms(snapshot.state)
    curves = scene.recording.term_curves()
    colours, across = term_colours(scene, curves), max(1, (area.width + 2) // LEGEND_PITCH)
    for index, name in enumerate(curves):
        y, column = divmod(index, across)
        entry = f"{name:<9}{describe_energy(now.get(name), 3):>8}"
        area.text(column * LEGEND_PITCH, y, entry, colours[name])
    layers: list[Series] = []
    above = below = np.zeros(1)
    for name, curve in reversed(curves.items()):
        values = np.nan_to_num(curve.values)
        above, below = above + values.clip(min=0), below + values.clip(max=0)
        edge = Curve(curve.iterations, np.where(values >= 0, above, below))
        colour = Colour.FAINT if scene.term in curves and name != scene.term else colours[name]
        layers.insert(0, Series(edge, colour, "area", letter=name[0]))
    area, ceiling = area.part(0, -(-len(curves) // across)), network.energy_ceiling
    zero = [Level("0", 0, Colour.MUTED)] if below.any() else []
    _draw(area, scene, layers, WAITING, levels=zero, anchors=[0, *anchors], ceiling=ceiling)


def paint_length(canvas: Canvas, scene: Scene, yardsticks: Mapping[str, float]) -> None:
    """Chart the tour's length against the optimum and the named lengths in `yardsticks`."""
    penalty = scene.snapshot.network.cities.penalty
    levels = [Level(name, far, Colour.MUTED) for name, far in yardsticks.items() if far < penalty]
    details: list[Span] = []
    if scene.optimum and scene.optimum.real_length is not None:
        levels.append(Level("optimum", scene.optimum.length, Colour.GOOD))
        optimum = scene.snapshot.network.cities.format_length(scene.optimum.length, DIGITS)
        details = [(f"optimum {optimum}", Colour.MUTED)]
    area = canvas.heading("tour length", *details)
    before = scene.earlier.length if scene.earlier else None
    series = [Series(scene.recording.length_curve(), Colour.TOUR)]
    waiting = "drawn while there is a tour"
    _draw(area, scene, series, waiting, before=before, levels=levels, headroom=HEADROOM)


def paint_activation(
    canvas: Canvas, scene: Scene, title: str, neuron: tuple[int, ...], dots: bool = False
) -> None:
    """With `dots`, the values are not joined up, and the axis spans 0 to 1."""
    curve = scene.recording.activation_curve(neuron)
    series = Series(curve, Colour.TOUR, "dots" if dots else "line")
    _draw(canvas.heading(title), scene, [series], WAITING, anchors=(0, 1) if dots else ())


def _draw(area: Canvas, scene: Scene, series: list[Series], waiting: str, **more: Any) -> None:
    recording, events = scene.recording, scene.recording.setup.events
    last = min(round_up(recording.frontier), recording.last_iteration)
    last = recording.frontier if recording.final else last
    cursor = recording.iteration if recording.iteration < recording.frontier else None
    marks = {each.iteration: EVENT_LETTERS[type(each)] for each in events if each.iteration <= last}
    if not draw_chart(area, series, last_iteration=last, marks=marks, cursor=cursor, **more):
        area.centred(area.height // 2, waiting, Colour.MUTED)
