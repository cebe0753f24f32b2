"""The page for a single run, as the app exports it."""

from pathlib import Path
from typing import Any

from neurotour.engine.networks.network import Network
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.report.folder import PAGE, filling, with_source
from neurotour.engine.report.page import render, run_file_names, run_files
from neurotour.engine.report.record import record_run


def export_run(
    network: Network[Any], seed: int, iteration: int | None, folder: Path, optimum: Optimum | None
) -> Path:
    """Write the run, stopped at `iteration` if that is given, and return the page's path."""
    cities, saved = with_source(network.cities, folder)
    if saved:
        network = type(network)(cities, network.changed)
    names = [PAGE, *saved, *run_file_names(network, "run")]
    with filling(folder, names, overwrite=False) as files:
        record = record_run(network, seed, optimum, iteration)
        files |= saved | run_files(record, "run")
        files[PAGE] = render("export.html", network, files, record=record)
    return folder / PAGE
