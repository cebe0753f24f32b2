"""Maps, runs and batches as a notebook shows them: the report's pictures, under a caption."""

import io
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.image import imread

from neurotour.engine.batch.runner import Batch
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.report.canvas import canvas, png, spelt_for_font
from neurotour.engine.report.comparison import comparison_picture
from neurotour.engine.report.pictures import map_picture, state_picture, tour_picture
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import Snapshot

LETTERS_AN_INCH, INCHES_A_LINE = 14, 0.14
DOTS_A_PIXEL = 2  # sharp on dense screens


def shown(value: object) -> tuple[bytes, dict[str, Any]] | None:
    """A PNG and its width on the page, or None if there is only the repr to show."""
    match value:
        case Batch() if rows := value.study:
            pictures = [comparison_picture(rows)]
        case CityMap():
            pictures = [map_picture(value, None, None)]
        case Result(drawn_from=CityMap() as cities):
            pictures = [map_picture(cities, value.tour, value.reference)]
        case Result(drawn_from=Snapshot() as last):
            pictures = [tour_picture(last, value.reference), state_picture(last)]
        case Snapshot():
            pictures = [tour_picture(value, None), state_picture(value)]
        case _:
            return None
    caption = repr(value)[1:-1].replace(": ", "\n", 1)
    if isinstance(value, Result) and value.reference and value.reference.tour is not None:
        caption += "; the optimal tour is gold"
    return _captioned(caption, pictures)


def _captioned(caption: str, pictures: list[bytes]) -> tuple[bytes, dict[str, Any]]:
    """A notebook shows a picture in place of the repr, so the picture carries it."""
    dots = np.hstack([imread(io.BytesIO(picture)) for picture in pictures])
    with canvas(1, 1) as figure:
        height, width = (side / figure.dpi for side in dots.shape[:2])
        parts = spelt_for_font(caption).splitlines()
        lines = [line for part in parts for line in wrap(part, round(LETTERS_AN_INCH * width))]
        figure.set_size_inches(width, height + 0.1 + INCHES_A_LINE * len(lines))
        figure.figimage(dots)
        figure.suptitle("\n".join(lines), fontsize=8)
        return png(figure), {"width": dots.shape[1] // DOTS_A_PIXEL}
