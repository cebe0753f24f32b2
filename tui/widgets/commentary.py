"""What the first screen says about the run: where it stands, or how it ended."""

from dataclasses import replace
from functools import lru_cache

from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.explanation import Explanation, explain
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas, Span, shorten, whole_words
from neurotour.tui.drawing.chart import BEFORE, BEFORE_INK
from neurotour.tui.drawing.look import BOLD, Ink
from neurotour.tui.scene import Scene
from neurotour.tui.widgets.notes import paint_notes, wrap_notes
from neurotour.tui.wording import OUTCOME_INKS, describe_gap, describe_length

ROOMY = 6  # lines, from which the notes get a heading


@lru_cache(maxsize=1)
def _explained(snapshot: Snapshot, optimum: Optimum | None) -> Explanation:
    return explain(snapshot, optimum)


def explanation_of(scene: Scene) -> Explanation:
    return _explained(scene.snapshot, scene.optimum)


def marking(scene: Scene, reason: int) -> Scene:
    """The scene with the cities of one reason marked."""
    cities = list(explanation_of(scene).faults.values())[reason : reason + 1]
    return replace(scene, marked=tuple(cities[0]) if cities else ())


def commentary_lines(scene: Scene, width: int) -> int:
    """How many lines there are above the narration."""
    return len(wrap_notes(_asides(scene, width), width))


def paint_commentary(canvas: Canvas, scene: Scene, premise: str) -> None:
    """`premise` tells a newcomer what they are looking at."""
    snapshot, network = scene.snapshot, scene.snapshot.network
    asides = wrap_notes(_asides(scene, canvas.width), canvas.width)
    if canvas.height - len(asides) >= ROOMY:
        canvas = canvas.heading(network.title)
    paint_notes(canvas, asides)
    canvas = canvas.part(0, len(asides))
    if snapshot.outcome:
        paint_notes(canvas, _ending(scene, canvas.width), (_offers(scene), Ink.MUTED))
        return
    notes: list[Span] = [
        (network.family.progress(network, snapshot.state, snapshot.clock), Ink.TEXT)
    ]
    spare = canvas.height - len(wrap_notes(notes, canvas.width))
    below = wrap_notes([(premise, Ink.MUTED)], canvas.width)
    paint_notes(canvas, notes)
    if len(below) <= spare:
        paint_notes(canvas.part(0, canvas.height - len(below)), below)


def _asides(scene: Scene, width: int) -> list[Span]:
    snapshot, cities = scene.snapshot, scene.snapshot.network.cities
    asides: list[Span] = []
    if earlier := scene.earlier:
        last = earlier.last
        result = describe_length(cities, last.length, scene.optimum)
        result = result if last.outcome else f"stopped at {last.iteration}"
        label = whole_words(earlier.label, max(8, width - len(result) - 9))
        line, ending = (
            f"{BEFORE * 2} was {label}: {result}",
            f", {last.verdict}" * bool(last.outcome),
        )
        asides.append((shorten(line + ending * (len(line + ending) <= width), width), BEFORE_INK))
    if events := snapshot.setup.events:
        event = snapshot.phase.event or events[0]
        done, undo = (
            whole_words(f"At {event.iteration}: {event.describe(cities)}", width),
            " (z undoes)",
        )
        undo *= event == events[-1] and len(done + undo) <= width
        asides.append((done + undo, Ink.TOUR if snapshot.phase.event else Ink.MUTED))
    if caution := scene.recording.caution():
        asides.append((caution, Ink.PATH))
    return asides


def _ending(scene: Scene, width: int) -> list[Span]:
    """The tour comes first, if there is one: an ambiguous run may well have found the best."""
    snapshot, why = scene.snapshot, explanation_of(scene)
    if snapshot.tour is None or snapshot.length is None:
        reasons = [(shorten(f"{reason}.", width), Ink.TEXT) for reason in why.reasons[:1]]
        return [(why.headline, OUTCOME_INKS[str(snapshot.outcome)] | BOLD), *reasons]
    if missing := snapshot.network.cities.describe_missing_roads(snapshot.tour):
        return [(f"{missing}.", Ink.ACCENT | BOLD), (why.headline, Ink.TEXT)]
    gap = scene.optimum.gap(snapshot.length) if scene.optimum else None
    if gap is None or gap < 0:
        length = describe_length(snapshot.network.cities, snapshot.length)
        found = f"It found a tour: {length}."
    else:
        found = f"It found a tour {describe_gap(snapshot.length, scene.optimum)} too long."
    lead = (
        ("It found the shortest tour.", Ink.GOOD | BOLD) if gap == 0 else (found, Ink.TEXT | BOLD)
    )
    return [
        lead,
        (f"Still ambiguous: {why.reasons[0]}." if why.reasons else why.headline, Ink.TEXT),
    ]


def _offers(scene: Scene) -> str:
    network = scene.snapshot.network
    offers = ["w why"] * (
        scene.snapshot.outcome != "converged" or bool(explanation_of(scene).landscape)
    )
    if any(each.parent == network.name for each in NETWORKS.values()):
        offers.append("u tuned network")
    return ", ".join([*(offers or ["space replay", "k shake"]), "L lessons"])
