"""The files that a batch writes."""

from collections.abc import Iterator
from pathlib import Path

from neurotour.engine.batch.runner import Batch
from neurotour.engine.files.spreadsheet import format_csv
from neurotour.engine.files.writing import write_whole
from neurotour.tui.text import safe

RUN_FIGURES = ("outcome", "iterations", "energy", "length", "optimum", "gap", "seconds")


def write_files(batch: Batch, csv: Path | None, table: Path | None, plot: Path | None) -> None:
    if csv:
        write_whole(csv, format_csv(_runs(batch)))
    if table:
        write_whole(table, format_csv(_study(batch)))
    if plot:
        from neurotour.engine.report.comparison import comparison_picture

        write_whole(plot, comparison_picture(batch.study, plot.suffix[1:].lower()))


def _parameters(batch: Batch) -> list[str]:
    nets = dict.fromkeys(case.setup.net for case in batch.cases)
    return list(dict.fromkeys(name for net in nets for name in net.parameters()))


def _runs(batch: Batch) -> Iterator[list[object]]:
    names, figures = _parameters(batch), list(RUN_FIGURES)
    if any(cities.has_missing_roads for cities in batch.maps):
        figures.append("missing_roads")
    yield ["map", "cities", "net", "seed", *figures, *names, "command"]
    for case in batch.finished:
        setup = batch.setup_of(case)
        for run in case.results:
            yield [
                *(safe(run.map), run.cities, run.net, run.seed),
                *(getattr(run, figure) for figure in figures),
                *map(run.params.get, names),
                safe(setup.but(seed=run.seed).command("run", optimum=case.instance.optimum)),
            ]


def _study(batch: Batch) -> Iterator[list[object]]:
    rows, names = batch.study, _parameters(batch)
    figures = [name for name in vars(rows[0]) if name not in ("map", "settings", "params")]
    yield ["map", *figures, *names]
    for row in rows:
        yield [safe(row.map), *map(vars(row).get, figures), *map(row.params.get, names)]
