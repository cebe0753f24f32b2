"""Energy by iteration, with the tour's length beside it when there is room."""

from collections.abc import Mapping

from neurotour.engine.phrases import short_number
from neurotour.engine.runs.recording import Recording
from neurotour.tui.drawing.canvas import Canvas, Span
from neurotour.tui.drawing.chart import Level, draw_chart, round_up
from neurotour.tui.drawing.look import Ink
from neurotour.tui.scene import Scene

WIDTH_FOR_BOTH = 76
HEADROOM = 1.15  # a run's first scribbles would flatten the lengths that matter


def paint_charts(canvas: Canvas, scene: Scene, yardsticks: Mapping[str, float]) -> None:
    """`yardsticks` are lengths to chart the tour's against."""
    if canvas.width >= WIDTH_FOR_BOTH:
        half = canvas.width // 2
        _paint_energy(canvas.part(0, 0, half - 1), scene)
        _paint_length(canvas.part(half + 1, 0), scene, yardsticks)
    elif "length" in scene.view:
        _paint_length(canvas, scene, yardsticks)
    else:
        _paint_energy(canvas, scene)


def _paint_energy(canvas: Canvas, scene: Scene) -> None:
    network, earlier, energy = scene.snapshot.network, scene.earlier, scene.snapshot.energy
    # Two networks' energies have nothing in common.
    comparable = earlier and earlier.last.network.name == network.name
    value = (
        "" if energy is None else f"{energy:.5g}" if abs(energy) > 1e-3 else short_number(energy)
    )
    area = canvas.heading(network.energy_name, (value, Ink.TEXT))
    last, cursor = _axis(scene.recording)
    before = earlier.energy if earlier and comparable else None
    curve = scene.recording.energy_curve()
    if not draw_chart(area, curve, Ink.ACCENT, last_iteration=last, before=before, cursor=cursor):
        area.centred(area.height // 2, "drawn as the run goes", Ink.MUTED)


def _paint_length(canvas: Canvas, scene: Scene, yardsticks: Mapping[str, float]) -> None:
    penalty = scene.snapshot.network.cities.penalty
    levels = [Level(name, far, Ink.MUTED) for name, far in yardsticks.items() if far < penalty]
    details: list[Span] = []
    if scene.optimum and scene.optimum.length < penalty:
        levels.append(Level("optimum", scene.optimum.length, Ink.GOOD))
        optimum = scene.snapshot.network.cities.format_length(scene.optimum.length)
        details = [(f"optimum {optimum}", Ink.MUTED)]
    area = canvas.heading("tour length", *details)
    last, cursor = _axis(scene.recording)
    before = scene.earlier.length if scene.earlier else None
    curve = scene.recording.length_curve()
    if not draw_chart(
        area,
        curve,
        Ink.TOUR,
        last_iteration=last,
        before=before,
        levels=levels,
        cursor=cursor,
        headroom=HEADROOM,
    ):
        area.centred(area.height // 2, "drawn while there is a tour", Ink.MUTED)


def _axis(recording: Recording) -> tuple[int, int | None]:
    """Where the axis ends, and where the cursor stands if the run has been rewound."""
    last = min(round_up(recording.frontier), recording.network.max_iterations)
    cursor = recording.iteration if recording.iteration < recording.frontier else None
    return recording.frontier if recording.final else last, cursor
