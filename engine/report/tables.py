"""The CSV files beside a page."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.files.spreadsheet import for_excel, format_csv
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.report.study import Trial
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.snapshot import Snapshot

Row = Iterable[object]
RUN_FIELDS = ("map", "net", "seed", "outcome", "iterations", "length", "optimum", "gap")
SUMMARY_FIELDS = (
    *("runs", "converged", "ambiguous", "diverged", "median_iterations"),
    *("tours", "mean_length", "best_length", "mean_gap"),
)


def positions(cities: CityMap) -> Floats:
    return cities.points if cities.coordinates is None else cities.coordinates


def city_rows(cities: CityMap) -> Iterator[Row]:
    yield "number", "name", *cities.axis_names
    for city, place in enumerate(positions(cities).tolist()):
        yield city + 1, cities.label(city), *place


def tour_rows(last: Snapshot) -> Iterator[Row]:
    yield "stop", "number", "name", "distance to next"
    if (tour := last.tour) is not None:
        cities = last.network.cities
        stops = zip(tour.tolist(), cities.between(tour, np.roll(tour, -1)).tolist(), strict=True)
        for stop, (city, leg) in enumerate(stops, start=1):
            yield stop, city + 1, cities.label(city), leg if leg < cities.penalty else "no road"


def run_tables(record: History) -> list[bytes]:
    """The files of the cities, the tour, the state and the energy."""
    last, network = record.last, record.last.network
    table, lengths = network.family.table(network, last.state), dict(record.length.points())
    state = [(table.row, *table.headings()), *((label, *row) for label, row in table.rows())]
    energy: list[Row] = [("iteration", network.energy_name, "tour length")]
    energy += [(at, value, lengths.get(at)) for at, value in record.energy.points()]
    return list(map(_csv_file, [city_rows(network.cities), tour_rows(last), state, energy]))


def study_tables(trials: list[Trial]) -> list[bytes]:
    """The file with a row for each trial, and the one with a row for each run."""
    summaries: list[Row] = [("maps", "net", "settings", *SUMMARY_FIELDS, "command")]
    runs: list[Row] = [(*RUN_FIELDS, "settings")]
    for trial in trials:
        settings, command = format_settings(trial.network.changed), trial.on.command(trial.setup)
        figures = attrgetter(*SUMMARY_FIELDS)(trial.summary)
        summaries.append((trial.on.title, trial.network.name, settings, *figures, command))
        runs += [(*attrgetter(*RUN_FIELDS)(result), settings) for result in trial.results]
    return [_csv_file(summaries), _csv_file(runs)]


def _csv_file(rows: Iterable[Row]) -> bytes:
    return for_excel(format_csv(rows)).encode(errors="replace")
