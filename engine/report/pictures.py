"""PNG pictures: of one run, of a study, and of whatever a notebook is asked to show."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from neurotour.engine.batch.runner import Batch
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.report.canvas import Drawing, canvas, png
from neurotour.engine.report.comparison import draw_batch, draw_strips
from neurotour.engine.report.drawings.curves import draw_curves
from neurotour.engine.report.drawings.maps import draw_map, draw_tour
from neurotour.engine.report.drawings.states import draw_state
from neurotour.engine.report.labels import legible, names_in
from neurotour.engine.report.study import Study, tour_lengths
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import Snapshot

SQUARE, WIDE = (3.7, 3.4), (7.6, 1.9)
SIDE, LETTERS_AN_INCH = 3.7, 14
DOTS_A_PIXEL = 2  # sharp on dense screens


def run_pictures(record: History) -> Iterator[bytes]:
    """The tour, the state and the energy."""
    last, names = record.last, names_in(record.last.setup)
    with canvas(*SQUARE, *names) as figure:
        draw_tour(Drawing(last), figure.subplots(), record.optimum)
        yield png(figure)
    with canvas(*SQUARE, *names) as figure:
        draw_state(last.network, Drawing(last), figure.subplots())
        yield png(figure)
    with canvas(*WIDE, *names) as figure:
        draw_curves(Drawing(last), figure, record, stacked=False)
        yield png(figure)


def study_picture(studies: list[Study]) -> bytes:
    """A dot for each tour of each trial."""
    rows = max(len(study.paces) + len(study.relatives) for study in studies)
    with canvas(WIDE[0], 0.9 + 0.3 * rows, *names_in(studies[0].base.setup)) as figure:
        panels = figure.subplots(1, len(studies), squeeze=False, sharex=True, sharey=True)[0]
        for axes, study in zip(panels, studies, strict=True):
            trials = study.paces + study.relatives
            lengths, by_gap = tour_lengths(trials)
            values = [[100 * (each - 1) for each in row] for row in lengths] if by_gap else lengths
            draw_strips(axes, dict(zip(map(study.name, trials), values, strict=True)))
            axes.set_xlabel("length above the optimum, %" if by_gap else "tour length")
            axes.set_title(study.title if len(studies) > 1 else "")
            if by_gap:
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
    cities = value.network.cities if isinstance(value, Snapshot) else value
    names = cities.labels if isinstance(cities, CityMap) else []
    with canvas(width, SIDE, caption, *names) as figure:
        parts = legible(caption).splitlines()
        lines = [line for part in parts for line in wrap(part, round(LETTERS_AN_INCH * width))]
        figure.suptitle("\n".join(lines), fontsize=8)
        if isinstance(value, CityMap):
            draw_map(figure.subplots(), value, tour, optimum)
        elif isinstance(value, Snapshot):
            left, right = figure.subplots(1, 2)
            draw_state(value.network, Drawing(value), right)
            draw_tour(Drawing(value), left, optimum)
        elif isinstance(value, Batch) and value.finished:
            draw_batch(figure, value)
        else:
            return None
        return png(figure), {"width": round(width * figure.dpi) // DOTS_A_PIXEL}
