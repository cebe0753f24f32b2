"""The report's drawings on one slide. What never changes is drawn only once."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import Collection
from matplotlib.colors import Colormap
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage
from matplotlib.transforms import Bbox

from neurotour.engine.animation.captions import Captions
from neurotour.engine.animation.palette import Pixels
from neurotour.engine.report.canvas import BLUE, FAINT, ORANGE, canvas, shortened, spelt_for_font
from neurotour.engine.report.drawings.curves import draw_curves
from neurotour.engine.report.drawings.drawing import Drawing
from neurotour.engine.report.drawings.maps import draw_tour
from neurotour.engine.report.drawings.states import draw_state
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.snapshot import Snapshot

PIXELS, INCHES = (1600, 900), (6.8, 3.825)
COLUMNS, ROWS = (1, 35, 35, 28, 1), (14, 78, 8)  # with the margins, in hundredths
LEFT, RIGHT = 0.018, 0.982
CAPTION_WIDTH = 46
OTHER_SIDES = [
    {"position": (0, up), "va": above_or_below, "ha": along}
    for along in ("center", "left", "right")
    for up, above_or_below in ((3, "bottom"), (-4, "top"))
]


class Slide:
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
    """The map keeps its size. A name with no room on any side of its city is left out."""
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


@contextmanager
def slide_of(record: History) -> Iterator[Slide]:
    with canvas(*INCHES) as figure:
        yield Slide(figure, record)
