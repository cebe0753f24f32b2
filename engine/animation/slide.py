"""The picture in each frame: the report's drawings and their captions, on one slide."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import Collection
from matplotlib.colors import Colormap
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage
from matplotlib.transforms import Bbox

from neurotour.engine.animation.palette import Pixels
from neurotour.engine.phrases import percent
from neurotour.engine.report.canvas import BLUE, FAINT, ORANGE, shortened, spelt_for_font
from neurotour.engine.report.drawings.curves import draw_curves
from neurotour.engine.report.drawings.drawing import Drawing
from neurotour.engine.report.drawings.maps import draw_tour
from neurotour.engine.report.drawings.states import draw_state
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.snapshot import Snapshot

PIXELS, INCHES = (1600, 900), (6.8, 3.825)
COLUMNS, ROWS = (1, 35, 35, 28, 1), (14, 78, 8)  # with the margins, in hundredths
LEFT, RIGHT = 0.018, 0.982
CAPTION_WIDTH, MAX_EVENTS_NAMED = 46, 3
OTHER_SIDES = [
    {"position": (0, up), "va": above_or_below, "ha": along}
    for along in ("center", "left", "right")
    for up, above_or_below in ((3, "bottom"), (-4, "top"))
]


@dataclass(frozen=True)
class Captions:
    """The words that go with a run's frames."""

    record: History

    @property
    def subject(self) -> str:
        setup = self.record.last.setup
        return f"{setup.net.name}, seed {setup.seed}, on {setup.cities.name}"

    @property
    def tour(self) -> str:
        words, optimum = "The tour read from the network, in blue", self.record.optimum
        if optimum is None or optimum.tour is None:
            return words
        if self.record.last.phase.moves:
            return f"{words}. Gold, once all have moved: the optimum"
        return f"{words}, over the optimal tour in gold"

    def iteration(self, now: Snapshot) -> str:
        return f"iteration {now.iteration:,}"

    def length(self, now: Snapshot) -> str:
        if now.length is None:
            return "no tour" if now.outcome else "no tour yet"
        words = f"length {now.network.cities.format_length(now.length)}"
        optimum, on_its_map = self.record.optimum, now.phase.moves == self.record.last.phase.moves
        gap = optimum.gap(now.length) if optimum and on_its_map else None
        if not gap:
            return words if gap is None else f"{words}, the optimum"
        size = percent(abs(gap), 1 if abs(gap) >= 0.01 else 2)
        return f"{words}, {size} {'above' if gap > 0 else 'below'} the optimum"

    def events_at(self, iteration: int) -> str:
        setup = self.record.last.setup
        events = [each for each in setup.events if each.iteration == iteration]
        named = [each.describe(setup.cities) for each in events[:MAX_EVENTS_NAMED]]
        if more := events[MAX_EVENTS_NAMED:]:
            named.append(f"and {len(more):,} more")
        return f"At {iteration:,}: {'; '.join(named)}"

    def event(self, now: Snapshot) -> str:
        return self.events_at(now.phase.begins) if now.phase.event and not now.outcome else ""

    def ending(self, now: Snapshot) -> str:
        return explain(now).headline if now.outcome else ""


class Slide:
    """Draws the parts that never change once, as a `backdrop`, and the rest for each frame."""

    def __init__(self, figure: Figure, record: History) -> None:
        figure.set_dpi(PIXELS[0] / INCHES[0])
        self.record, self._figure, self._drawing = record, figure, Drawing(record.last)
        self._agg = cast(Any, FigureCanvasAgg(figure))  # matplotlib gives its methods no types
        self._compose(record, Captions(record))
        for artist in self._drawing.moving:
            artist.set_animated(True)
        self._agg.draw()
        self._still = self._agg.copy_from_bbox(figure.bbox)
        self.backdrop: Pixels = np.array(self._agg.buffer_rgba())

    @property
    def colour_scales(self) -> list[Colormap]:
        shaded = (each for each in self._drawing.moving if isinstance(each, AxesImage | Collection))
        return [each.get_cmap() for each in shaded]

    def at(self, now: Snapshot) -> Pixels:
        self._agg.restore_region(self._still)
        for artist in self._drawing.show(now):
            self._figure.draw_artist(artist)
        return np.array(self._agg.buffer_rgba())

    def _compose(self, record: History, words: Captions) -> None:
        figure, drawing, network = self._figure, self._drawing, record.last.network
        places = figure.add_gridspec(3, 5, width_ratios=COLUMNS, height_ratios=ROWS)
        state, tour, curves = (figure.add_subfigure(places[1, column]) for column in (1, 2, 3))
        draw_state(network, drawing, state.subplots())
        _caption(state, network.family.picture)
        draw_tour(drawing, tour.subplots(), record.optimum)
        _caption(tour, words.tour)
        charts = list(curves.subplots(1 + record.had_a_tour, sharex=True, squeeze=False).flat)
        draw_curves(drawing, charts, record)
        for axes in charts:
            axes.label_outer()
            axes.set_title(_legible(axes.get_title("left"), 25), size=8)

        figure.text(LEFT, 0.935, _legible(network.title, 48), size=11, weight="bold")
        figure.text(LEFT, 0.885, _legible(words.subject, 60), color=FAINT)
        self._follow(RIGHT, 0.935, words.iteration, size=11, ha="right")
        self._follow(RIGHT, 0.885, words.length, color=BLUE, ha="right")
        self._follow(LEFT, 0.03, words.event, color=ORANGE, weight="bold")
        self._follow(LEFT, 0.03, words.ending)
        _fit_names(tour)

    def _follow(self, x: float, y: float, words: Callable[[Snapshot], str], **style: Any) -> None:
        text = self._figure.text(x, y, "", **style)
        self._drawing.follow(text, lambda text, now: text.set_text(_legible(words(now), 96)))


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
