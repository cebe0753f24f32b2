"""What the first screen says about the run: where it stands, or how it ended."""

from dataclasses import replace
from functools import lru_cache

from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.explanation import Explanation, explain
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas, Span, shorten
from neurotour.tui.drawing.look import BOLD, Ink
from neurotour.tui.scene import Scene
from neurotour.tui.widgets.notes import paint_notes, wrap_notes
from neurotour.tui.wording import OUTCOME_INKS, describe_length

ROOMY = 5  # lines, from which the notes get a heading


@lru_cache(maxsize=1)
def _explained(snapshot: Snapshot, optimum: Optimum | None) -> Explanation:
    return explain(snapshot, optimum)


def explanation_of(scene: Scene) -> Explanation:
    return _explained(scene.snapshot, scene.optimum)


def marking(scene: Scene, reason: int) -> Scene:
    """The scene with the cities of one reason marked."""
    cities = list(explanation_of(scene).faults.values())[reason : reason + 1]
    return replace(scene, marked=tuple(cities[0]) if cities else ())


def paint_commentary(canvas: Canvas, scene: Scene) -> None:
    snapshot, network = scene.snapshot, scene.snapshot.network
    if canvas.height >= ROOMY:
        canvas = canvas.heading(network.title)
    if earlier := scene.earlier:
        last = earlier.last
        result = describe_length(network.cities, last.length, scene.optimum)
        if not last.outcome:
            result = f"stopped at {last.iteration}"
        label = shorten(earlier.label, max(8, canvas.width - len(result) - 9))
        line, ending = f"·· was {label}: {result}", f", {last.verdict}" if last.outcome else ""
        canvas.text(0, 0, line + ending * (len(line + ending) <= canvas.width), Ink.MUTED)
        canvas = canvas.part(0, 1)
    if event := snapshot.phase.event:
        undo = " (z undoes)" * (event == snapshot.setup.events[-1])
        done = shorten(
            f"At {event.iteration}: {event.describe(network.cities)}", canvas.width - len(undo)
        )
        canvas.spans(0, 0, [(done, Ink.TOUR), (undo, Ink.MUTED)])
        canvas = canvas.part(0, 1)
    if caution := scene.recording.caution():
        paint_notes(canvas, [(caution, Ink.PATH)])
        canvas = canvas.part(0, len(wrap_notes([(caution, 0)], canvas.width)))
    if snapshot.outcome is None:
        progress = network.family.progress(network, snapshot.state, snapshot.clock)
        notes: list[Span] = [(progress, Ink.TEXT), (network.about, Ink.MUTED)]
        paint_notes(canvas, notes[: 1 + (len(wrap_notes(notes, canvas.width)) <= canvas.height)])
        return
    explanation = explanation_of(scene)
    notes = [(explanation.headline, OUTCOME_INKS[snapshot.outcome] | BOLD)]
    if not explanation.reasons:
        keys = (
            "A local minimum: w why, k shake"
            if explanation.landscape
            else "space replay, r next seed, u swap"
        )
        paint_notes(canvas, notes, (keys, Ink.MUTED))
    elif canvas.height >= 4:
        notes.append(("; ".join(explanation.reasons) + ".", Ink.TEXT))
        paint_notes(canvas, notes, ("w says why, and what to try", Ink.MUTED))
    else:
        reason = shorten(explanation.reasons[0], canvas.width - len(" (w why)"))
        paint_notes(canvas, notes, (f"{reason} (w why)", Ink.TEXT))
