"""The CSV files beside a page."""

from collections.abc import Iterable, Iterator

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.report.study import Trial
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.snapshot import Snapshot

Rows = Iterator[Iterable[object]]
RUN_FIELDS = ("map", "net", "seed", "outcome", "iterations", "length", "optimum", "gap")
SUMMARY_FIELDS = (
    *("runs", "converged", "ambiguous", "diverged", "median_iterations"),
    *("tours", "mean_length", "best_length", "mean_gap"),
)


def positions(cities: CityMap) -> Floats:
    return cities.points if cities.coordinates is None else cities.coordinates


def city_rows(cities: CityMap) -> Rows:
    yield "number", "name", *cities.axis_names
    for city, place in enumerate(positions(cities).tolist()):
        yield city + 1, cities.label(city), *place


def tour_rows(last: Snapshot) -> Rows:
    yield "stop", "number", "name", "distance to next"
    if (tour := last.tour) is not None:
        cities = last.network.cities
        stops = zip(tour.tolist(), cities.between(tour, np.roll(tour, -1)).tolist(), strict=True)
        for stop, (city, leg) in enumerate(stops, start=1):
            yield stop, city + 1, cities.label(city), leg if leg < cities.penalty else "no road"


def state_rows(last: Snapshot) -> Rows:
    table = last.network.family.table(last.network, last.state)
    yield table.row, *table.headings()
    yield from ((label, *row) for label, row in table.rows())


def energy_rows(record: History) -> Rows:
    yield "iteration", record.last.network.energy_name, "tour length"
    lengths = dict(record.length.points())
    for iteration, energy in record.energy.points():
        yield iteration, energy, lengths.get(iteration)


def summary_rows(trials: list[Trial]) -> Rows:
    yield "maps", "net", "settings", *SUMMARY_FIELDS, "command"
    for trial in trials:
        figures = (getattr(trial.summary, name) for name in SUMMARY_FIELDS)
        command = trial.on.command(trial.setup)
        settings = format_settings(trial.network.changed)
        yield trial.on.title, trial.network.name, settings, *figures, command


def result_rows(trials: list[Trial]) -> Rows:
    yield *RUN_FIELDS, "settings"
    for trial in trials:
        settings = format_settings(trial.network.changed)
        for result in trial.results:
            yield *(getattr(result, name) for name in RUN_FIELDS), settings
