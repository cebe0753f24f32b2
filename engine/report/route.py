"""The shortest of some tours, as a table to travel by."""

from collections.abc import Mapping

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import SAME_LENGTH
from neurotour.engine.report.tables import Rows, axis_names, legs_of


def shortest_of(cities: CityMap, tours: Mapping[str, Ints]) -> str:
    """Its name. Of equal tours, the first."""
    lengths = {name: cities.tour_length(tour) for name, tour in tours.items()}
    enough = min(lengths.values()) * (1 + SAME_LENGTH)
    return next(name for name, length in lengths.items() if length <= enough)


def route_rows(cities: CityMap, tour: Ints, whose: str) -> Rows:
    """The last leg leads back to the first stop, so the last total is the tour's length."""
    places = np.zeros((len(tour), 0)) if cities.coordinates is None else cities.coordinates
    axes = axis_names(cities)[: places.shape[1]]
    yield "stop", "name", *axes, "leg to next", "running total", "tour by"
    totals = cities.between(tour, np.roll(tour, -1)).cumsum().tolist()
    stops = zip(tour.tolist(), legs_of(cities, tour), totals, strict=True)
    for stop, (city, leg, total) in enumerate(stops, start=1):
        place = places[city].tolist()
        yield stop, cities.label(city), *place, leg, cities.real_length(total), whose
