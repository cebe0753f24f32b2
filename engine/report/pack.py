"""The coursework pack, with a few runs in full and many in summary; and one run's own page."""

import math
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from neurotour.engine.batch.plan import check_size
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import Recipe
from neurotour.engine.networks.registry import coursework_default, network_class
from neurotour.engine.reference.optimum import Optimum, find_optimum
from neurotour.engine.report import tables
from neurotour.engine.report.folder import PAGE, filling, with_source
from neurotour.engine.report.page import csv_file, render, run_file_names, run_files
from neurotour.engine.report.study import MapSet, Study
from neurotour.engine.runs.recording import record_run
from neurotour.engine.runs.setup import Setup

if TYPE_CHECKING:
    from concurrent.futures import Executor

CITIES, RANDOM_MAPS, SHOWN_RUNS = 20, 5, 2
STUDY_FILES = ("improvements.png", "summary.csv", "all-runs.csv")
RUNS_A_SHOWN_RUN = 30  # how far one moves the progress bar


def write_pack(
    folder: Path,
    cities: CityMap | None = None,
    net: str | None = None,
    settings: Mapping[str, object] | None = None,
    *,
    seed: int = 0,
    runs: int | None = None,
    optimum: float | None = None,
    overwrite: bool = False,
    is_input: Callable[[Path], bool] = lambda path: False,
    executor: "Executor | None" = None,
    workers: int = 1,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> Path:
    """Write the pack and return its page. With no `cities`, the maps are the assignment's."""
    cities, saved = with_source(cities, folder) if cities else (None, {})
    net = coursework_default(cities) if net is None and cities else net
    studies = [Study(each, net, settings or {}) for each in _map_sets(cities, net, seed, runs)]
    network, trials = studies[0].network, [trial for each in studies for trial in each.trials]
    studies[0].setup.but(seed=seed + max(SHOWN_RUNS, len(studies[0].on.seeds)) - 1)  # in range?
    shown = [(study, turn) for study in studies for turn in range(SHOWN_RUNS)]
    prefixes = [f"run-{number}" for number in range(1, len(shown) + 1)]
    names = [name for prefix in prefixes for name in run_file_names(network, prefix)]
    measured = sum(len(trial.on.maps) * len(trial.on.seeds) for trial in trials)
    check_size(measured, network.n)
    weight = max(1, min(RUNS_A_SHOWN_RUN, measured // 10))
    total, done = measured + weight * len(shown), count(1)

    with filling(
        folder, [PAGE, *saved, *names, *STUDY_FILES], overwrite=overwrite, is_input=is_input
    ) as files:
        progress(0, total)
        from neurotour.engine.report.pictures import study_picture

        for study in studies:
            study.on.optima = [find_optimum(each, optimum) for each in study.on.maps]
        for trial in trials:
            for _ in trial.run(executor, workers):
                progress(next(done), total)
        records = {}
        for place, (prefix, (study, turn)) in enumerate(zip(prefixes, shown, strict=True), 1):
            which = turn % len(study.on.maps)
            setup = study.setup.but(cities=study.on.maps[which], seed=seed + turn)
            records[prefix] = record_run(setup, study.on.optima[which])
            files |= run_files(records[prefix], prefix)
            progress(measured + weight * place, total)
        sheets = csv_file(tables.summary_rows(trials)), csv_file(tables.result_rows(trials))
        files |= saved | dict(zip(STUDY_FILES, (study_picture(studies), *sheets), strict=True))
        files[PAGE] = render("pack.html", network, files, records=records, studies=studies)
    return folder / PAGE


def _map_sets(cities: CityMap | None, net: str | None, seed: int, runs: int | None) -> list[MapSet]:
    if cities:
        runs = runs or _affordable_runs(cities, net)
        return [MapSet(cities.name, [cities], range(seed, seed + runs))]
    circle = Recipe("circle", CITIES).make()
    runs = runs or _affordable_runs(circle, net)
    # Several random maps share the runs evenly, so that no answer hangs on one map's luck.
    maps = [Recipe("random", CITIES, k).make() for k in range(math.gcd(runs, RANDOM_MAPS))]
    return [
        MapSet("Circle", [circle], range(seed, seed + runs)),
        MapSet("Random cities", maps, range(seed, seed + runs // len(maps))),
    ]


def _affordable_runs(cities: CityMap, net: str | None) -> int:
    """A hundred at twenty cities, and fewer as each run costs more."""
    power = network_class(net, cities).cost_power
    return min(100, math.ceil(100 * CITIES**power / len(cities) ** power))


def export_run(setup: Setup, until: int, folder: Path, optimum: Optimum | None) -> Path:
    """Write the run, stopped at `until` if it has not ended by then, and return the page's path."""
    cities, saved = with_source(setup.cities, folder)
    setup = setup.but(cities=cities)
    names = [PAGE, *saved, *run_file_names(setup.network, "run")]
    with filling(folder, names, overwrite=False) as files:
        record = record_run(setup, optimum, until)
        files |= saved | run_files(record, "run")
        files[PAGE] = render("export.html", setup.network, files, record=record)
    return folder / PAGE
