"""The files that a batch writes."""

from collections.abc import Iterator
from pathlib import Path

from neurotour.engine.batch.runner import Batch
from neurotour.engine.errors import InputError
from neurotour.engine.files.spreadsheet import format_csv
from neurotour.engine.files.writing import write_whole
from neurotour.tui.text import safe

RUN_FIGURES = ("outcome", "iterations", "energy", "length", "optimum", "gap", "seconds")
PICTURE_KINDS = (".png", ".svg", ".pdf")


def check_picture_name(plot: Path | None) -> None:
    if plot and plot.suffix.lower() not in PICTURE_KINDS:
        raise InputError(f"--plot needs a name that ends in .png, .svg or .pdf, not {plot}.")


def write_files(batch: Batch, csv: Path | None, table: Path | None, plot: Path | None) -> None:
    if csv:
        write_whole(csv, format_csv(_runs(batch)))
    if table:
        write_whole(table, format_csv(_study(batch)))
    if plot:
        from neurotour.engine.report.comparison import comparison_picture

        write_whole(plot, comparison_picture(batch.study, plot.suffix[1:].lower()))


def _parameters(batch: Batch) -> list[str]:
    return list({name: None for each in batch.combinations for name in each.net.parameters()})


def _runs(batch: Batch) -> Iterator[list[object]]:
    names = _parameters(batch)
    roads = ["missing_roads"] * any(cities.has_missing_roads for cities in batch.maps)
    yield ["map", "cities", "net", "seed", *RUN_FIGURES, *roads, *names, "command"]
    for combination, at, results in batch.by_pair():
        setup = batch.setup(batch.combinations[combination], batch.maps[at])
        for run in results:
            yield [
                *(safe(run.map), run.cities, run.net, run.seed),
                *(getattr(run, figure) for figure in (*RUN_FIGURES, *roads)),
                *map(run.params.get, names),
                safe(setup.but(seed=run.seed).command("run", optimum=run.reference)),
            ]


def _study(batch: Batch) -> Iterator[list[object]]:
    rows, names = batch.study, _parameters(batch)
    figures = [name for name in vars(rows[0]) if name not in ("map", "settings", "params")]
    yield ["map", *figures, *names]
    for row in rows:
        yield [safe(row.map), *map(vars(row).get, figures), *map(row.params.get, names)]
