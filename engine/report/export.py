"""The page for a single run, as the app exports it."""

from pathlib import Path

from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.report.folder import PAGE, filling, with_source
from neurotour.engine.report.page import render, run_file_names, run_files
from neurotour.engine.report.record import record_run
from neurotour.engine.runs.setup import Setup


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
