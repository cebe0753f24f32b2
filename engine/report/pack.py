"""The coursework pack, with a few runs in full and many in summary; and one run's own page."""

import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from itertools import product
from pathlib import Path

from neurotour.engine.batch.plan import check_size
from neurotour.engine.errors import InputError
from neurotour.engine.files.saving import format_map
from neurotour.engine.files.writing import check_writable, whole_file
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import Recipe
from neurotour.engine.networks.registry import coursework_default
from neurotour.engine.phrases import listed
from neurotour.engine.processes import ProcessPool
from neurotour.engine.reference.optimum import Optimum, find_optimum
from neurotour.engine.report.page import Files, file_names, render
from neurotour.engine.report.pictures import run_pictures, study_picture
from neurotour.engine.report.study import Study
from neurotour.engine.report.tables import run_tables, study_tables
from neurotour.engine.runs.recording import History, record_run
from neurotour.engine.runs.setup import Setup

CITIES, RANDOM_MAPS, SHOWN_RUNS = 20, 5, 2
PAGE = "index.html"
STUDY_FILES = ("improvements.png", "summary.csv", "all-runs.csv")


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
    check_path: Callable[[Path], None] = lambda path: None,
    workers: int = 1,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> Path:
    """Write the pack and return its page. With no `cities`, the maps are the assignment's."""
    given, saved = _with_source(cities or Recipe("circle", CITIES).make(), folder)
    net = coursework_default(given) if net is None else net
    first = Setup.of(given, net, settings, seed)
    # A hundred runs at twenty cities, and fewer as each costs more.
    power = first.net.cost_power
    runs = runs or min(100, math.ceil(100 * CITIES**power / len(given) ** power))
    studies = [Study(given.name if cities else "Circle", [given], first, runs)]
    if not cities:  # several random maps share the runs, so that no answer hangs on one map's luck
        maps = [Recipe("random", CITIES, k).make() for k in range(math.gcd(runs, RANDOM_MAPS))]
        setup = Setup.of(maps[0], net, settings, seed)
        studies.append(Study("Random cities", maps, setup, runs // len(maps)))
    trials = [(study, trial) for study in studies for trial in study.trials]
    shown = {f"run-{n}": pair for n, pair in enumerate(product(studies, range(SHOWN_RUNS)), 1)}
    names = [PAGE, *saved, *STUDY_FILES]
    names += [name for prefix in shown for name in file_names(first, prefix)]
    for name in names:
        check_path(folder / name)
    check_size(sum(len(study.maps) * len(study.seeds) for study, _ in trials), first.network.n)

    pool = ProcessPool(workers) if workers > 1 else nullcontext()
    with pool as executor, _filling(folder, names, overwrite=overwrite) as files:
        steps, records = len(trials) + len(shown), {}
        progress(0, steps)
        for study in studies:
            study.optima = [find_optimum(each, optimum) for each in study.maps]
        for done, (study, trial) in enumerate(trials, 1):
            study.run(trial, executor, workers)
            progress(done, steps)
        for prefix, (study, turn) in shown.items():
            which = turn % len(study.maps)
            setup = study.base.setup.but(cities=study.maps[which], seed=seed + turn)
            records[prefix] = record_run(setup, study.optima[which])
            files |= _run_files(records[prefix], prefix)
            progress(len(trials) + len(records), steps)
        contents = [study_picture(studies), *study_tables(trials)]
        files |= saved | dict(zip(STUDY_FILES, contents, strict=True))
        files[PAGE] = render(Path("pack.html"), first, files, records=records, studies=studies)
    return folder / PAGE


def export_run(setup: Setup, until: int, folder: Path, optimum: Optimum | None) -> Path:
    """Write the run, stopped at `until` if it has not ended by then, and return the page's path."""
    cities, saved = _with_source(setup.cities, folder)
    setup = setup.but(cities=cities)
    names = [PAGE, *saved, *file_names(setup, "run")]
    with _filling(folder, names, overwrite=False) as files:
        record = record_run(setup, optimum, until)
        files |= saved | _run_files(record, "run")
        files[PAGE] = render(Path("export.html"), setup, files, record=record)
    return folder / PAGE


def _run_files(record: History, prefix: str) -> Files:
    contents = [*run_pictures(record), *run_tables(record)]
    return dict(zip(file_names(record.last.setup, prefix), contents, strict=True))


def _with_source(cities: CityMap, folder: Path) -> tuple[CityMap, Files]:
    """The map as a command can name it. One that exists only in memory needs a file for that."""
    if cities.source is not None:
        return cities, {}
    suffix, text = format_map(cities)
    name = f"map{suffix}"
    return cities.saved_as(str(folder / name)), {name: text.encode()}


@contextmanager
def _filling(folder: Path, names: list[str], *, overwrite: bool) -> Iterator[Files]:
    """Refuse before the work, or yield a dict to fill, which is written if the block ends well."""
    created = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
        _check(folder, names, overwrite)
        files: Files = {}
        yield files
        _check(folder, list(files), overwrite)  # the work may have taken minutes
        # No file takes its place until all are on the disk, and the page goes last.
        with ExitStack() as drafts:
            for name in sorted(files, key=lambda name: name != PAGE):
                draft = drafts.enter_context(whole_file(folder / name))
                draft.write(files[name])
                draft.flush()
    except BaseException:
        for each in created:
            with suppress(OSError):
                each.rmdir()
        raise


def _check(folder: Path, names: list[str], overwrite: bool) -> None:
    if not overwrite and (taken := [name for name in names if os.path.lexists(folder / name)]):
        raise InputError(
            f"{folder} already holds {listed(taken, 'files')}. "
            "Choose another folder, or overwrite with neurotour report --force."
        )
    for name in names:
        check_writable(folder / name)
