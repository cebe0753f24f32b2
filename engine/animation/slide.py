"""The picture in each frame: the report's drawings and their captions, on one slide."""

import textwrap
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from neurotour.engine.reference.optimum import describe_length
from neurotour.engine.report.canvas import BLUE, FAINT, ORANGE, Drawing, shortened, spelt_for_font
from neurotour.engine.report.drawings.curves import draw_curves
from neurotour.engine.report.drawings.maps import draw_tour
from neurotour.engine.report.drawings.states import draw_state
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.snapshot import Snapshot

Pixels = NDArray[np.uint8]
PIXELS, INCHES = (1600, 900), (6.8, 3.825)
COLUMNS, ROWS = (1, 35, 35, 28, 1), (14, 78, 8)  # with the margins, in hundredths
LEFT, RIGHT = 0.018, 0.982
CAPTION_WIDTH, MAX_EVENTS_NAMED = 46, 3
OTHER_SIDES = [
    {"position": (0, up), "va": above_or_below, "ha": along}
    for along in ("center", "left", "right")
    for up, above_or_below in ((3, "bottom"), (-4, "top"))
]


def length_caption(record: History, now: Snapshot) -> str:
    optimum = record.optimum if now.phase.moves == record.last.phase.moves else None
    words = describe_length(now.network.cities, now.length, optimum, digits=6)
    return words if now.length is None else f"length {words}"


def events_caption(record: History, iteration: int) -> str:
    setup = record.last.setup
    named = [each.describe(setup.cities) for each in setup.events if each.iteration == iteration]
    if more := named[MAX_EVENTS_NAMED:]:
        named[MAX_EVENTS_NAMED:] = [f"and {len(more):,} more"]
    return f"At {iteration:,}: {'; '.join(named)}"


class Slide:
    """Draws the parts that never change once, as a `backdrop`, and the rest for each frame."""

    def __init__(self, figure: Figure, record: History) -> None:
        figure.set_dpi(PIXELS[0] / INCHES[0])
        self.record, self._figure, self.drawing = record, figure, Drawing(record.last)
        self._agg = cast(Any, FigureCanvasAgg(figure))  # matplotlib gives its methods no types
        self._compose(record)
        for artist in self.drawing.moving:
            artist.set_animated(True)
        self._agg.draw()
        self._still = self._agg.copy_from_bbox(figure.bbox)
        self.backdrop: Pixels = np.array(self._agg.buffer_rgba())

    def at(self, now: Snapshot) -> Pixels:
        self._agg.restore_region(self._still)
        for artist in self.drawing.show(now):
            self._figure.draw_artist(artist)
        return np.array(self._agg.buffer_rgba())

    def _compose(self, record: History) -> None:
        figure, drawing = self._figure, self.drawing
        setup, network = record.last.setup, record.last.network
        places = figure.add_gridspec(3, 5, width_ratios=COLUMNS, height_ratios=ROWS)
        state, tour, curves = (figure.add_subfigure(places[1, column]) for column in (1, 2, 3))
        draw_state(network, drawing, state.subplots())
        _caption(state, network.family.picture)
        draw_tour(drawing, tour.subplots(), record.optimum)
        words = "The tour read from the network, in blue"
        if record.optimum and record.optimum.tour is not None:
            moved = " once all have moved" if record.last.phase.moves else ""
            words += f", over the optimal tour in gold{moved}"
        _caption(tour, words)
        charts = list(curves.subplots(1 + record.had_a_tour, sharex=True, squeeze=False).flat)
        draw_curves(drawing, charts, record)
        for axes in charts:
            axes.label_outer()
            axes.set_title(_legible(axes.get_title("left"), 25), size=8)

        def event(now: Snapshot) -> str:
            current = now.phase.event and not now.outcome
            return events_caption(record, now.phase.begins) if current else ""

        subject = f"{setup.net.name}, seed {setup.seed}, on {setup.cities.name}"
        figure.text(LEFT, 0.935, _legible(network.title, 48), size=11, weight="bold")
        figure.text(LEFT, 0.885, _legible(subject, 60), color=FAINT)
        self._follow(RIGHT, 0.935, lambda now: f"iteration {now.iteration:,}", size=11, ha="right")
        self._follow(RIGHT, 0.885, lambda now: length_caption(record, now), color=BLUE, ha="right")
        self._follow(LEFT, 0.03, event, color=ORANGE, weight="bold")
        self._follow(LEFT, 0.03, lambda now: explain(now).headline if now.outcome else "")
        _fit_names(tour)

    def _follow(self, x: float, y: float, words: Callable[[Snapshot], str], **style: Any) -> None:
        text = self._figure.text(x, y, "", **style)
        self.drawing.follow(text, lambda text, now: text.set_text(_legible(words(now), 96)))


def _legible(words: str, longest: int) -> str:
    return shortened(spelt_for_font(words), longest)


def _fit_names(panel: SubFigure) -> None:
    """Put each name on a side of its city that has room, or else hide it."""
    names, taken = panel.axes[0].texts, list[Bbox]()
    for name in names:
        name.set_in_layout(False)
    panel.figure.draw_without_rendering()
    for name in names:
        for side in ({}, *OTHER_SIDES):
            name.update(side)
            box = name.get_window_extent().padded(3, -3)  # a line's box is taller than its ink
            if panel.bbox.x0 < box.x0 < box.x1 < panel.bbox.x1 and not box.count_overlaps(taken):
                taken.append(box)
                break
        else:
            name.set_visible(False)


def _caption(panel: SubFigure, words: str) -> None:
    lines = textwrap.wrap(_legible(words, 200), CAPTION_WIDTH, max_lines=2, placeholder="…")
    panel.supxlabel("\n".join(lines), size=6.5, color=FAINT)
