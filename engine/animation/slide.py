"""The picture in each frame: the report's drawings and their captions, on one slide."""

import textwrap
from dataclasses import replace
from typing import Any, cast

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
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
PIXELS, INCHES = (1600, 900), (6.08, 3.42)
COLUMNS = (1, 35, 35, 28, 1)  # with the margins, in hundredths
ROWS, ROWS_WITH_SETTINGS = (14, 72, 14), (18, 68, 14)
LEFT, RIGHT = 0.018, 0.982
CAPTION_WIDTH, TITLE_WIDTH, MAX_EVENTS_NAMED = 44, 22, 3


def describe_frame(record: History, now: Snapshot, cities: CityMap) -> dict[str, str]:
    """Return the words that go with a frame. Events name the cities as `cities` does."""
    optimum = record.optimum if now.phase.moves == record.last.phase.moves else None
    length = describe_length(now.network.cities, now.length, optimum, digits=6)
    when = now.phase.begins
    events = [each.describe(cities) for each in now.setup.events if each.iteration == when]
    if more := events[MAX_EVENTS_NAMED:]:
        events[MAX_EVENTS_NAMED:] = [f"and {len(more):,} more"]
    return {
        "standing": now.standing if now.outcome else f"iteration {now.iteration:,}",
        "length": length if now.length is None else f"length {length}",
        "event": f"At {when:,}: {'; '.join(events)}" if now.phase.event else "",
    }


class Slide:
    """Draws the parts that never change once, as a `backdrop`, and the rest for each frame."""

    def __init__(self, figure: Figure, record: History) -> None:
        figure.set_dpi(PIXELS[0] / INCHES[0])
        self.record, self._figure, self.drawing = record, figure, Drawing(record.last)
        self._agg = cast(Any, FigureCanvasAgg(figure))  # matplotlib gives its methods no types
        self._draw_panels(record)
        self._write_lines(record)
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

    def _draw_panels(self, record: History) -> None:
        figure, drawing, setup = self._figure, self.drawing, record.last.setup
        rows = ROWS_WITH_SETTINGS if setup.network.changed else ROWS
        places = figure.add_gridspec(3, 5, width_ratios=COLUMNS, height_ratios=rows)
        self.panels = [figure.add_subfigure(places[1, column]) for column in (1, 2, 3)]
        state, tour, curves = self.panels
        draw_state(record.last.network, drawing, state.subplots())
        draw_curves(drawing, curves, record, stacked=True)
        for axes in curves.axes:
            axes.label_outer()
            axes.set_title(textwrap.fill(axes.get_title("left"), TITLE_WIDTH), size=8)
        draw_tour(drawing, tour.subplots(), record.optimum)
        self.captions = [setup.net.family.picture, "The network’s tour, in blue"]
        if record.optimum and record.optimum.tour is not None:
            moved = " once all have moved" if record.last.phase.moves else ""
            self.captions[1] += f", over the optimal tour in gold{moved}"
        for panel, words in zip(self.panels, self.captions, strict=False):
            words = textwrap.fill(legible(words), CAPTION_WIDTH, max_lines=2, placeholder="…")
            panel.text(0.5, 0, words, size=6.5, color=FAINT, ha="center", va="top", in_layout=False)

    def _write_lines(self, record: History) -> None:
        setup = record.last.setup
        cities = replace(setup.cities, names=tuple(drawn_labels(setup.cities)))
        where = cities.name if legible(cities.name) == cities.name else f"{len(cities):,} cities"
        subject, text = f"{setup.net.name}, seed {setup.seed}, on {where}", self._figure.text
        _fill(text(LEFT, 0.935, "", size=11, weight="bold"), setup.net.title, 0.68)
        _fill(text(LEFT, 0.885, "", color=FAINT), subject, 0.6)
        _fill(text(LEFT, 0.842, ""), format_settings(setup.network.changed), RIGHT - LEFT)

        def write_length(line: Text, now: Snapshot) -> None:
            line.set_text(describe_frame(record, now, cities)["length"])

        def write_footer(line: Text, now: Snapshot) -> None:
            event, ended = describe_frame(record, now, cities)["event"], now.outcome is not None
            line.set(size=8, color=TEXT if ended else ORANGE, weight="normal" if ended else "bold")
            _fill(line, explain(now).headline if ended else event, RIGHT - LEFT)

        clock = text(RIGHT, 0.935, "", size=11, ha="right")
        self.drawing.follow(clock, lambda line, now: line.set_text(f"iteration {now.iteration:,}"))
        self.drawing.follow(text(RIGHT, 0.885, "", color=BLUE, ha="right"), write_length)
        self.drawing.follow(text(LEFT, 0.03, ""), write_footer)


def _fill(line: Text, words: str, width: float) -> None:
    """Set the words, in smaller type if they would pass that share of the slide's width."""
    line.set_text(legible(words))
    while line.get_window_extent().width > width * PIXELS[0] and float(line.get_fontsize()) > 2:
        line.set_fontsize(0.95 * float(line.get_fontsize()))
