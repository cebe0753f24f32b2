"""PNG pictures: of one run, of a study, and of whatever a notebook is asked to show."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any

import numpy as np

from neurotour.engine.batch.runner import Batch
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.report.canvas import (
    BLUE,
    FAINT,
    ORANGE,
    TEXT,
    Drawing,
    canvas,
    png,
    spelt_for_font,
)
from neurotour.engine.report.comparison import draw_comparison
from neurotour.engine.report.drawings.curves import draw_curves
from neurotour.engine.report.drawings.maps import draw_map, draw_tour
from neurotour.engine.report.drawings.states import draw_state
from neurotour.engine.report.study import Study
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import Snapshot

SQUARE, WIDE = (3.7, 3.4), (7.6, 1.9)
SIDE, LETTERS_AN_INCH = 3.7, 14
DOTS_A_PIXEL = 2  # sharp on dense screens


def run_pictures(record: History) -> Iterator[bytes]:
    """The tour, the state and the energy."""
    last = record.last
    with canvas(*SQUARE) as figure:
        draw_tour(Drawing(last), figure.subplots(), record.optimum)
        yield png(figure)
    with canvas(*SQUARE) as figure:
        draw_state(last.network, Drawing(last), figure.subplots())
        yield png(figure)
    with canvas(*WIDE) as figure:
        count = 2 if record.had_a_tour else 1
        panels = figure.subplots(1, count, sharex=True, squeeze=False)[0]
        draw_curves(Drawing(last), list(panels), record)
        yield png(figure)


def study_picture(studies: list[Study]) -> bytes:
    """A dot for each tour of each trial."""
    rows = max(len(study.paces) + len(study.relatives) for study in studies)
    with canvas(WIDE[0], 0.9 + 0.3 * rows) as figure:
        panels = figure.subplots(1, len(studies), squeeze=False, sharex=True, sharey=True)[0]
        for axes, study in zip(panels, studies, strict=True):
            trials = study.paces + study.relatives
            gaps = all(optimum and optimum.length for optimum in study.on.optima)
            for row, trial in enumerate(trials):
                found = np.array([run.gap if gaps else run.length for run in trial.results], float)
                if len(found := found[~np.isnan(found)] * (100 if gaps else 1)):
                    scatter = row + np.random.default_rng(0).uniform(-0.22, 0.22, len(found))
                    colour = ORANGE if trial in study.relatives else BLUE
                    axes.scatter(found, scatter, 12, colour, alpha=0.45, linewidths=0)
                    axes.plot([found.mean()] * 2, [row - 0.34, row + 0.34], color=TEXT)
                else:
                    place = axes.get_yaxis_transform()
                    axes.text(0.04, row, "no tours", color=FAINT, va="center", transform=place)
            labels = [f"{study.pace} {each.network.params[study.pace]:g}" for each in study.paces]
            axes.set_yticks(range(len(trials)), labels + [t.network.name for t in study.relatives])
            axes.set(ylim=(len(trials) - 0.4, -0.6), axisbelow=True)
            axes.set_xlabel("length above the optimum, %" if gaps else "tour length")
            axes.set_title(study.on.title if len(studies) > 1 else "")
            axes.grid(axis="x")
            if gaps:
                axes.update_datalim([(0, 0), (1, 0)])  # tours that are all optimal need no zoom
        return png(figure)


def notebook_picture(value: object) -> tuple[bytes, dict[str, Any]] | None:
    """A PNG and its width on the page, or None if there is only the repr to show."""
    caption = repr(value)[1:-1].replace(": ", "\n", 1)  # the picture takes the repr's place
    optimum, tour = None, None
    if isinstance(value, Result):
        optimum, tour, value = value.reference, value.tour, value.drawn_from
    if optimum and optimum.tour is not None:
        caption += "; the optimal tour is gold"
    width = SIDE if isinstance(value, CityMap) else 2 * SIDE
    with canvas(width, SIDE) as figure:
        if isinstance(value, CityMap):
            draw_map(figure.subplots(), value, tour, optimum)
        elif isinstance(value, Snapshot):
            left, right = figure.subplots(1, 2)
            draw_tour(Drawing(value), left, optimum)
            draw_state(value.network, Drawing(value), right)
        elif isinstance(value, Batch) and value.runs:
            draw_comparison(figure, value.study)
        else:
            return None
        parts = spelt_for_font(caption).splitlines()
        lines = [line for part in parts for line in wrap(part, round(LETTERS_AN_INCH * width))]
        figure.suptitle("\n".join(lines), fontsize=8)
        return png(figure), {"width": round(width * figure.dpi) // DOTS_A_PIXEL}
