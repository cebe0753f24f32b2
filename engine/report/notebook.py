"""Maps, runs and batches as a notebook shows them: the report's pictures, under a caption."""

from textwrap import wrap
from typing import Any

from neurotour.engine.batch.runner import Batch
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.report.canvas import Drawing, canvas, png, spelt_for_font
from neurotour.engine.report.comparison import draw_comparison
from neurotour.engine.report.drawings.maps import draw_map, draw_tour
from neurotour.engine.report.drawings.states import draw_state
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import Snapshot

SIDE, LETTERS_AN_INCH = 3.7, 14
DOTS_A_PIXEL = 2  # sharp on dense screens


def shown(value: object) -> tuple[bytes, dict[str, Any]] | None:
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
