"""`neurotour length`: measure a tour file."""

import click
import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.files.tours import read_tour
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.phrases import counted
from neurotour.tui.commands.options import map_argument
from neurotour.tui.commands.output import say, warn
from neurotour.tui.commands.paths import open_map

MISLEADING = 0.03  # on TSPLIB's own maps, rounding changes a good tour's length by less


@click.command("length")
@map_argument
@click.argument("tour_file", metavar="TOUR")
def command(source: str, tour_file: str) -> None:
    """Print the length of a TSPLIB tour file on MAP, alone on a line.

    The length is in the map's own units and metric, with every digit.
    """
    cities = open_map(source, tour_file)
    tour = read_tour(tour_file, cities)
    length = cities.real_length(cities.tour_length(tour))
    say("inf" if length is None else format_value(length))
    if note := cities.describe_missing_roads(tour):
        warn(f"Note: {note}.")
    if cities.directed is not None:
        there, back = (own_length(cities, each) for each in (tour, tour[::-1]))
        warn(f"Note: the map is averaged. Your own distances give {there}, or backwards {back}.")
    if note := rounding_note(cities, tour):
        warn(f"Note: {note}")


def own_length(cities: CityMap, tour: Ints) -> str:
    """The tour's length by the user's own distances, which --average has not changed."""
    legs = cities.legs(tour)
    if missing := int(np.isinf(legs).sum()):
        return counted(missing, "missing road")
    return cities.format_length(float(legs.sum()))


def rounding_note(cities: CityMap, tour: Ints) -> str:
    """A sentence with the unrounded length, if TSPLIB's rounding changes the length by much."""
    if cities.unrounded is None:
        return ""
    unrounded = cities.unrounded.tour_length(tour)
    if abs(cities.tour_length(tour) - unrounded) <= MISLEADING * unrounded:
        return ""
    return (
        f"{cities.metric.name} rounds each edge to a whole number. "
        f"Unrounded, this tour measures {unrounded:.7g}."
    )
