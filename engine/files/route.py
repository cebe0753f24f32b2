"""A tour as a CSV table to travel by, with a row for each stop."""

import math

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.files.spreadsheet import format_csv
from neurotour.engine.maps.city_map import CityMap


def format_route(cities: CityMap, tour: Ints, whose: str) -> str:
    """The file's text. The last leg leads home, so the last total is the tour's length."""
    axes = [] if cities.coordinates is None else cities.axis_names
    rows: list[list[object]] = [["stop", "name", *axes, "leg to next", "running total", "tour by"]]
    legs = cities.legs(tour)
    stops = zip(tour.tolist(), legs.tolist(), np.cumsum(legs).tolist(), strict=True)
    for stop, (city, leg, total) in enumerate(stops, start=1):
        place = [] if cities.coordinates is None else cities.coordinates[city].tolist()
        figures = [leg if leg < math.inf else "no road", total if total < math.inf else None]
        rows.append([stop, cities.label(city), *place, *figures, whose])
    text = format_csv(rows)
    # Excel reads UTF-8 only after a byte-order mark.
    return text if text.isascii() else "\ufeff" + text
