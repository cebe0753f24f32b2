"""The CSV files beside a page."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.files.spreadsheet import for_excel, format_csv
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import GENERATORS
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.report.study import Study, Trial
from neurotour.engine.runs.quoting import command_line
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot

Row = Iterable[object]
RUN_FIELDS = ("net", "seed", "outcome", "iterations", "length", "optimum", "gap")
SUMMARY_FIELDS = (
    *("runs", "converged", "ambiguous", "diverged", "median_iterations"),
    *("tours", "mean_length", "best_length", "mean_gap"),
)


def published(setup: Setup, command: str) -> str:
    """The command with no absolute path in it, since a page's readers have other folders."""
    for path in (setup.cities.source, setup.net.plugin, setup.start and setup.start.source):
        if path:
            command = command.replace(command_line([path]), command_line([_local(path)]))
    return command


def _local(source: str) -> str:
    """An absolute path as seen from the working folder or, if it lies outside, as a bare name."""
    path = Path(source)
    if not path.anchor:
        return source
    name = path.name
    with suppress(OSError):  # the working folder may have been deleted
        if Path.cwd() in path.parents[:-1]:  # seen from the root, a path hides nothing
            name = str(path.relative_to(Path.cwd()))
    could_be_no_path = name.startswith("-") or name.lower().partition(":")[0] in GENERATORS
    return f"./{name}" if could_be_no_path else name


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


def study_tables(trials: list[tuple[Study, Trial]]) -> list[bytes]:
    """The file with a row for each trial, and the one with a row for each run."""
    summaries: list[Row] = [("maps", "net", "settings", *SUMMARY_FIELDS, "command")]
    runs: list[Row] = [("map", *RUN_FIELDS, "settings")]
    for study, trial in trials:
        settings = format_settings(trial.network.changed)
        command = published(trial.setup, study.command([trial]))
        figures = attrgetter(*SUMMARY_FIELDS)(trial.summary)
        summaries.append((study.title, trial.network.name, settings, *figures, command))
        runs += [(_local(r.map), *attrgetter(*RUN_FIELDS)(r), settings) for r in trial.results]
    return [_csv_file(summaries), _csv_file(runs)]


def _csv_file(rows: Iterable[Row]) -> bytes:
    return for_excel(format_csv(rows)).encode(errors="replace")
