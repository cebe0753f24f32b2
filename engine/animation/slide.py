"""The picture in each frame: the report's drawings and their captions, on one slide."""

import textwrap
from dataclasses import replace
from typing import Any, cast

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.reference.optimum import describe_length
from neurotour.engine.report.canvas import BLUE, FAINT, ORANGE, TEXT, Drawing
from neurotour.engine.report.drawings.curves import draw_curves
from neurotour.engine.report.drawings.maps import draw_tour
from neurotour.engine.report.drawings.states import draw_state
from neurotour.engine.report.labels import drawn_labels, legible
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.snapshot import Snapshot

Pixels = NDArray[np.uint8]
PIXELS, INCHES = (1600, 900), (6.8, 3.825)
COLUMNS = (1, 35, 35, 28, 1)  # with the margins, in hundredths
ROWS, ROWS_WITH_SETTINGS = (14, 72, 14), (18, 68, 14)
LEFT, RIGHT = 0.018, 0.982
CAPTION_WIDTH, TITLE_WIDTH, MAX_EVENTS_NAMED = 46, 25, 3
OTHER_SIDES = [
    {"position": (0, up), "va": above_or_below, "ha": along}
    for along in ("center", "left", "right")
    for up, above_or_below in ((3, "bottom"), (-4, "top"))
]


def length_caption(record: History, now: Snapshot) -> str:
    optimum = record.optimum if now.phase.moves == record.last.phase.moves else None
    words = describe_length(now.network.cities, now.length, optimum, digits=6)
    return words if now.length is None else f"length {words}"


def event_caption(now: Snapshot, cities: CityMap) -> str:
    """The latest events, with the cities named as this map names them."""
    when = now.phase.begins
    named = [each.describe(cities) for each in now.setup.events if each.iteration == when]
    if more := named[MAX_EVENTS_NAMED:]:
        named[MAX_EVENTS_NAMED:] = [f"and {len(more):,} more"]
    return f"At {when:,}: {'; '.join(named)}" if now.phase.event else ""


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
        figure, drawing, setup = self._figure, self.drawing, record.last.setup
        settings = format_settings(setup.network.changed)
        rows = ROWS_WITH_SETTINGS if settings else ROWS
        places = figure.add_gridspec(3, 5, width_ratios=COLUMNS, height_ratios=rows)
        self.panels = [figure.add_subfigure(places[1, column]) for column in (1, 2, 3)]
        state, tour, curves = self.panels
        draw_state(record.last.network, drawing, state.subplots())
        draw_tour(drawing, tour.subplots(), record.optimum)
        draw_curves(drawing, curves, record, stacked=True)
        for axes in curves.axes:
            axes.label_outer()
            axes.set_title(textwrap.fill(axes.get_title("left"), TITLE_WIDTH), size=8)
        self.captions = [setup.net.family.picture, "The tour read from the network, in blue"]
        if record.optimum and record.optimum.tour is not None:
            moved = " once all have moved" if record.last.phase.moves else ""
            self.captions[1] += f", over the optimal tour in gold{moved}"
        for panel, words in zip(self.panels, self.captions, strict=False):
            words = textwrap.fill(legible(words), CAPTION_WIDTH, max_lines=2, placeholder="…")
            panel.text(0.5, 0, words, size=6.5, color=FAINT, ha="center", va="top", in_layout=False)

        _fit_names(tour)
        self._write_lines(record, settings)

    def _write_lines(self, record: History, settings: str) -> None:
        setup = record.last.setup
        cities = replace(setup.cities, names=tuple(drawn_labels(setup.cities)))
        where = cities.name if legible(cities.name) == cities.name else f"{len(cities):,} cities"
        subject, text = f"{setup.net.name}, seed {setup.seed}, on {where}", self._figure.text
        _fill(text(LEFT, 0.935, "", size=11, weight="bold"), setup.net.title, 0.68)
        _fill(text(LEFT, 0.885, "", color=FAINT), subject, 0.6)
        _fill(text(LEFT, 0.842, ""), settings, RIGHT - LEFT)

        def footer(line: Text, now: Snapshot) -> None:
            ended = now.outcome is not None
            line.set(size=8, color=TEXT if ended else ORANGE, weight="normal" if ended else "bold")
            _fill(
                line, explain(now).headline if ended else event_caption(now, cities), RIGHT - LEFT
            )

        clock = text(RIGHT, 0.935, "", size=11, ha="right")
        length = text(RIGHT, 0.885, "", color=BLUE, ha="right")
        self.drawing.follow(clock, lambda line, now: line.set_text(f"iteration {now.iteration:,}"))
        self.drawing.follow(length, lambda line, now: line.set_text(length_caption(record, now)))
        self.drawing.follow(text(LEFT, 0.03, ""), footer)


def _fill(line: Text, words: str, width: float) -> None:
    """Set the words, in smaller type if they would pass that share of the slide's width."""
    line.set_text(legible(words))
    excess = line.get_window_extent().width / (width * PIXELS[0])
    line.set_fontsize(float(line.get_fontsize()) / max(1, excess))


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
