"""What the first screen says about the run: where it stands, or how it ended."""

from dataclasses import replace
from functools import lru_cache

from neurotour.engine.networks.registry import tuned_form
from neurotour.engine.reference.optimum import describe_gap, describe_length, known_gap
from neurotour.engine.runs.events import Shake
from neurotour.engine.runs.explanation import Explanation, explain
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas, Span, paint_notes, shorten, whole_words, wrap_notes
from neurotour.tui.drawing.chart import BEFORE, BEFORE_COLOUR
from neurotour.tui.drawing.theme import BOLD, Colour
from neurotour.tui.scene import FIRST_MAP, Scene
from neurotour.tui.wording import OUTCOME_COLOURS, describe_setup

UNDO = " (z undoes)"
PICKED = "This map and seed were picked: fuzzy is usually about 8% too long."
ROOMY = 6  # lines, from which the notes get a heading
_explained = lru_cache(maxsize=1)(explain)


def explanation_of(scene: Scene) -> Explanation:
    return _explained(scene.snapshot, scene.optimum)


def marking(scene: Scene, reason: int) -> Scene:
    """The scene with the cities of one reason marked."""
    cities = list(explanation_of(scene).faults.values())[reason : reason + 1]
    return replace(scene, marked=tuple(cities[0]) if cities else ())


def paint_commentary(canvas: Canvas, scene: Scene, premise: str) -> None:
    """`premise` tells a newcomer what they are looking at."""
    snapshot, network = scene.snapshot, scene.snapshot.network
    asides = aside_lines(scene, canvas.width)
    if canvas.height - len(asides) >= ROOMY:
        canvas = canvas.heading(network.title)
    paint_notes(canvas, asides)
    canvas = canvas.part(0, len(asides))
    if snapshot.outcome:
        paint_notes(canvas, _ending(scene, canvas.width), (_offers(scene), Colour.MUTED))
        return
    progress = network.family.progress(network, snapshot.state, snapshot.clock)
    notes = wrap_notes([(progress, Colour.TEXT)], canvas.width)
    below = wrap_notes([(premise, Colour.MUTED)], canvas.width)
    paint_notes(canvas, notes)
    if len(notes) + len(below) <= canvas.height:
        paint_notes(canvas.part(0, canvas.height - len(below)), below)


def aside_lines(scene: Scene, width: int) -> list[Span]:
    """The lines above the narration: the run before, the last event and any caution."""
    snapshot, cities = scene.snapshot, scene.snapshot.network.cities
    asides: list[Span] = []
    if earlier := scene.earlier:
        asides.append((_earlier_run(scene, earlier.last, width), BEFORE_COLOUR))
    if events := snapshot.setup.events:
        event = snapshot.phase.event or events[0]
        line = whole_words(f"At {event.iteration}: {event.describe(cities)}", width)
        if event == events[-1] and len(line + UNDO) <= width:
            line += UNDO
        asides.append((line, Colour.TOUR if snapshot.phase.event else Colour.MUTED))
    is_default = (snapshot.network.name, snapshot.seed) == ("fuzzy", 0)
    untouched = not (events or snapshot.setup.settings)
    if snapshot.outcome and cities.source == FIRST_MAP and is_default and untouched:
        asides.append((PICKED, Colour.MUTED))
    if caution := scene.recording.caution():
        asides.append((caution, Colour.PATH))
    return wrap_notes(asides, width)


def _earlier_run(scene: Scene, last: Snapshot, width: int) -> str:
    """What told the run before from this one, and how it ended, on one line."""
    result = f"stopped at {last.iteration}"
    if last.outcome:
        result = describe_length(scene.snapshot.network.cities, last.length, scene.optimum)
    label = describe_setup(last.setup, scene.snapshot.setup)
    line = f"{BEFORE * 2} was {whole_words(label, max(8, width - len(result) - 9))}: {result}"
    if last.outcome and len(longer := f"{line}, {last.verdict}") <= width:
        return longer
    return shorten(line, width)


def _ending(scene: Scene, width: int) -> list[Span]:
    """The tour comes first, if there is one: an ambiguous run may well have found the best."""
    snapshot, why = scene.snapshot, explanation_of(scene)
    if snapshot.tour is None or snapshot.length is None:
        reasons = [(shorten(f"{reason}.", width), Colour.TEXT) for reason in why.reasons[:1]]
        return [(why.headline, OUTCOME_COLOURS[str(snapshot.outcome)] | BOLD), *reasons]
    if missing := snapshot.network.cities.describe_missing_roads(snapshot.tour):
        return [(f"{missing}.", Colour.ACCENT | BOLD), (why.headline, Colour.TEXT)]
    gap = known_gap(snapshot.length, scene.optimum)
    if gap == 0:
        lead = "It found the shortest tour.", Colour.GOOD | BOLD
    elif gap is None or gap < 0:
        length = describe_length(snapshot.network.cities, snapshot.length)
        lead = f"It found a tour: {length}.", Colour.TEXT | BOLD
    else:
        excess = describe_gap(snapshot.length, scene.optimum)
        lead = f"It found a tour {excess} too long.", Colour.TEXT | BOLD
    ending = f"Still ambiguous: {why.reasons[0]}." if why.reasons else why.headline
    return [lead, (ending, Colour.TEXT)]


def _offers(scene: Scene) -> str:
    """The keys that are worth pressing at the end of this run."""
    network, offers = scene.snapshot.network, []
    if scene.snapshot.outcome != "converged" or explanation_of(scene).landscape:
        offers.append("w why")
    if tuned_form(network):
        offers.append("u tuned network")
    if not offers:
        offers = ["space replay", "k shake"] if Shake.suits(type(network)) else ["space replay"]
    return ", ".join([*offers, "L lessons"])
