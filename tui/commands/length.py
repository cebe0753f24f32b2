"""`neurotour length`: measure a tour file."""

import click

from neurotour.engine.arrays import Ints
from neurotour.engine.files.tours import read_tour
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.phrases import counted
from neurotour.engine.runs.comparison import travel_cost
from neurotour.tui.commands.options import map_argument
from neurotour.tui.commands.output import note, say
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
    if missing := cities.describe_missing_roads(tour):
        note(f"{missing}.")
    if cities.directed is not None:
        there, back = (own_length(cities, each) for each in (tour, tour[::-1]))
        note(f"the map is averaged. Your own distances give {there}, or backwards {back}.")
    note(rounding_note(cities, tour))


def own_length(cities: CityMap, tour: Ints) -> str:
    """The tour's length by the user's own distances, which --average has not changed."""
    missing, length = travel_cost(cities, tour)
    return counted(missing, "missing road") if missing else cities.format_length(length)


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
