"""A map as the text of a file that loads back as the same map."""

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.files.spreadsheet import for_excel, format_csv
from neurotour.engine.files.tsplib import COORDINATES, DISPLAY, NAME_COMMENT, WEIGHTS
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import TSPLIB_METRICS


def format_map(cities: CityMap) -> tuple[str, str]:
    """The file's suffix and text: TSPLIB for its own metrics and for matrices, otherwise CSV."""
    if cities.metric.name in TSPLIB_METRICS:
        return ".tsp", _as_tsplib(cities)
    assert cities.coordinates is not None
    rows = [["lat", "lon"] if cities.metric.angles else ["x", "y"], *cities.coordinates.tolist()]
    if cities.names:
        # Last, where no name can be taken for a comment or a keyword.
        rows = [[*row, name] for row, name in zip(rows, ("name", *cities.names), strict=True)]
    return ".csv", for_excel(format_csv(rows))


def _as_tsplib(cities: CityMap) -> str:
    names = enumerate(cities.names or (), 1)
    lines = [
        f"NAME : {cities.name}",
        *(f"COMMENT : {NAME_COMMENT.format(number, name)}" for number, name in names),
        "TYPE : TSP",
        f"DIMENSION : {len(cities)}",
        f"EDGE_WEIGHT_TYPE : {cities.metric.name}",
    ]
    if cities.coordinates is not None:
        lines += [COORDINATES, *_numbered(cities.coordinates)]
    if cities.matrix is not None:
        shown = "NO_DISPLAY" if cities.display is None else "TWOD_DISPLAY"
        lines += ["EDGE_WEIGHT_FORMAT : UPPER_ROW", f"DISPLAY_DATA_TYPE : {shown}", WEIGHTS]
        written = np.where(cities.matrix < cities.penalty, cities.matrix, cities.marker)
        lines += [_spaced(row[city + 1 :]) for city, row in enumerate(written[:-1])]
    if cities.display is not None:
        lines += [DISPLAY, *_numbered(cities.display)]
    return "\n".join([*lines, "EOF", ""])


def _numbered(rows: Floats) -> list[str]:
    return [f"{number} {_spaced(row)}" for number, row in enumerate(rows, 1)]


def _spaced(numbers: Floats) -> str:
    return " ".join(repr(number).removesuffix(".0") for number in numbers.tolist())
