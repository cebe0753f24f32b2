"""Adding, moving and deleting cities. Each edit gives a new map."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.maps.checks import LARGEST, check_count
from neurotour.engine.maps.city_map import CityMap

EDITED = " (edited)"


def add_city(cities: CityMap, place: ArrayLike) -> CityMap:
    coordinates = np.vstack([coordinates_of(cities), place])
    return _edited(cities, coordinates, [*cities.labels, _unused_label(cities.labels)])


def move_city(cities: CityMap, index: int, place: ArrayLike) -> CityMap:
    coordinates = coordinates_of(cities).copy()
    coordinates[index] = place
    return _edited(cities, coordinates, cities.labels)


def delete_city(cities: CityMap, index: int) -> CityMap:
    labels = cities.labels
    del labels[index]
    return _edited(cities, np.delete(coordinates_of(cities), index, axis=0), labels)


def with_moves(cities: CityMap, moves: Iterable[tuple[int, tuple[float, float]]]) -> CityMap:
    """The map with some cities at other coordinates, on the same scale and projection."""
    coordinates = coordinates_of(cities).copy()
    for city, place in moves:
        coordinates[city] = place
    moved = replace(cities, coordinates=coordinates, frame=cities.placement)
    return replace(moved, known_optimum=None, optimal_tour=None)


def coordinates_of(cities: CityMap) -> Floats:
    if cities.coordinates is None:
        raise InputError(f"{cities.name} is a table of distances, so its cities have no places.")
    return cities.coordinates


def locate(cities: CityMap, point: Floats) -> Floats:
    """A point of the drawing in the map's own coordinates, to about a thousandth of its width."""
    placement = cities.placement
    located = placement.locate(point)
    if not (abs(located) <= LARGEST).all():
        raise InputError("That place is too far out for a city.")
    # GEO writes a degree's minutes as 0.6, so angles get a little more room.
    width = math.degrees(placement.span) * 0.6 if placement.projection else placement.span
    digits = 3 - math.floor(math.log10(width))
    return np.array([round(value, digits) + 0.0 for value in located.tolist()])


def _unused_label(labels: Sequence[str]) -> str:
    taken = set(labels)
    if taken < set(ascii_uppercase):
        return min(set(ascii_uppercase) - taken)
    return next(str(number) for number in count(len(labels) + 1) if str(number) not in taken)


def _edited(cities: CityMap, coordinates: Floats, labels: list[str]) -> CityMap:
    check_count(len(coordinates), lambda cause: InputError(f"{cities.name}: {cause}"))
    name = cities.name.removesuffix(EDITED) + EDITED
    unnamed = CityMap(name, coordinates, cities.metric, generated=cities.generated)
    return unnamed if unnamed.labels == labels else replace(unnamed, names=tuple(labels))
