"""The top line: what is running, and how far it has got."""

import math
from collections.abc import Sequence

from neurotour.tui.drawing.canvas import Canvas, Span, shorten, whole_words, width_of
from neurotour.tui.drawing.theme import BOLD, Colour
from neurotour.tui.stepper import Stepper
from neurotour.tui.wording import OUTCOME_COLOURS, describe_network

GAP = "  "
MIN_PLACE_WIDTH = 11  # a map's name cut any shorter says too little


def progress_spans(stepper: Stepper) -> list[Span]:
    recording, status = stepper.recording, stepper.status
    digits = len(str(recording.last_iteration))
    has_tour = status == "ambiguous" and recording.now.tour is not None  # and so is no failure
    return [
        (f"seed {recording.setup.seed}{GAP}", Colour.TEXT),
        (f"iter {recording.iteration:<{digits}}{GAP}", Colour.TEXT),
        (f"{status:<9}", (Colour.TEXT if has_tour else OUTCOME_COLOURS[status]) | BOLD),
    ]


def run_title(stepper: Stepper) -> tuple[str, str, list[Span]]:
    """The subject, the place and the figures that `paint_title` shows for a run."""
    network, rate = stepper.recording.network, stepper.rate
    pace = "flat out" if rate == math.inf else f"{float(f'{rate:.2g}'):g}/s"
    right = [*progress_spans(stepper), (f"{pace:>9}", Colour.MUTED)]
    subject = describe_network(stepper.recording.setup, stepper.recording.phase, stepper.changed)
    return subject, network.cities.name, right


def paint_title(canvas: Canvas, subject: str, place: str, right: Sequence[Span]) -> None:
    """When room is short, the program's name goes first, then the map's, then the subject's end."""
    room = canvas.width - width_of(right) - 3
    left: list[Span] = [("neurotour" + GAP, Colour.ACCENT | BOLD)]
    if width_of(left) + len(subject) + len(place) + len(GAP) > room:
        left = []
    subject = whole_words(subject, room)
    spare = room - len(subject + GAP)
    place = shorten(place, spare) if spare >= min(len(place), MIN_PLACE_WIDTH) else ""
    canvas.spans(1, 0, [*left, (subject + GAP, Colour.TEXT | BOLD), (place, Colour.TEXT)])
    canvas.spans(canvas.width - width_of(right) - 1, 0, right)
