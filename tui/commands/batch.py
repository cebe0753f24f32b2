"""`neurotour batch`: many runs, and what they add up to."""

import json
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from neurotour.engine.batch.plan import combination_name
from neurotour.engine.batch.runner import Batch, grouped, usable_cores
from neurotour.engine.batch.summary import StudyRow
from neurotour.engine.errors import InputError
from neurotour.engine.files.spreadsheet import format_csv
from neurotour.engine.files.text import quote
from neurotour.engine.files.writing import write_whole
from neurotour.engine.networks.registry import with_advice
from neurotour.engine.processes import ProcessPool
from neurotour.tui.commands import options, output
from neurotour.tui.commands.batch_text import describe
from neurotour.tui.commands.paths import check_one_stdin, check_outputs
from neurotour.tui.commands.run_text import warn_if_beaten
from neurotour.tui.text import safe

SECONDS_WORTH_WORKERS = 0.5
MAX_JOBS = 256
MAX_JOBS_UNASKED = 8  # the machine may be a server that a whole class shares
RUN_FIGURES = ("outcome", "iterations", "energy", "length", "optimum", "gap", "seconds")
PAIRED = ("paired_with", "paired_maps", "paired_difference", "paired_low", "paired_high")


def _items(text: str) -> list[str]:
    items = [item.strip() for item in text.split(",")]
    if not all(items):
        raise click.BadParameter(f"the list {text!r} has an empty item.")
    return items


def _sweeps(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    sweeps: dict[str, list[str]] = {}
    for name, values in map(options.split_setting, given):
        sweeps.setdefault(name, []).extend(_items(values))
    return sweeps


@click.command("batch")
@click.argument("sources", metavar="MAP...", nargs=-1, required=True)
@options.reading_options
@click.option(
    "--runs",
    type=options.whole_number(1),
    default=100,
    show_default=True,
    metavar="R",
    help="Run the seeds S to S + R - 1.",
)
@options.seed_option
@click.option(
    "--net",
    "nets",
    multiple=True,
    type=_items,
    metavar="NAME,...",
    help="The networks to compare. By default each map gets its own.",
)
@options.plugin_option
@click.option(
    "--set",
    "sweeps",
    multiple=True,
    callback=_sweeps,
    metavar="KEY=VALUE,...",
    help="Values to try, on each network that has the parameter. Repeat it for several.",
)
@click.option(
    "--maps",
    "alike",
    type=options.whole_number(1),
    default=1,
    metavar="M",
    help="Repeat the runs on M maps, random:N:K to random:N:K+M-1. Also for clusters.",
)
@click.option(
    "--jobs",
    type=options.whole_number(1, MAX_JOBS),
    metavar="J",
    help=f"Processes to use. By default a long batch takes up to {MAX_JOBS_UNASKED} cores.",
)
@options.do_option
@options.optimum_option
@click.option("--optima", metavar="FILE", help="Known optima: a CSV with columns name and optimum.")
@options.prove_option
@options.json_option
@options.output_option("--csv", "CSV", "Write a row per run, with the command that replays it.")
@options.output_option("--table", "CSV", "Write a CSV with a row for each map and network.")
@click.option(
    "--plot", type=Path, metavar="FILE", help="Draw the sweep or comparison: .png, .svg or .pdf."
)
@output.terminate_as_interrupt()
def command(
    sources: tuple[str, ...],
    runs: int,
    seed: int,
    nets: tuple[list[str], ...],
    sweeps: dict[str, list[str]],
    jobs: int | None,
    optima: str | None,
    as_json: bool,
    csv: Path | None,
    table: Path | None,
    plot: Path | None,
    **plan: Any,  # alike, events, optimum and prove
) -> None:
    """Run every combination of network and parameter values on the same seeds.

    Ctrl+c stops early, and keeps the runs that have finished.

    \b
      neurotour batch circle:20 --set threshold=0.6,0.8
      neurotour batch random:20 --net fuzzy-tuned,elastic --maps 20 --runs 5
      neurotour batch tsplib --optima tsplib/optima.csv --runs 5 --plot gaps.png

    Several maps, or a folder of them, get a row for each map and network.
    """
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--plot needs a name that ends in .png, .svg or .pdf, not {plot}.")
    check_one_stdin(*sources, optima)
    batch = Batch(
        sources,
        [name for names in nets for name in names] or [None],
        sweeps,
        range(seed, seed + runs),
        optima=optima,
        sift=len(sources) > 1,
        **plan,
        **options.given_for_map(),
    )
    outputs = {"--csv": csv, "--table": table, "--plot": plot}
    stream = check_outputs(outputs, *batch.maps, optima, as_json=as_json)
    output.note(*(f"{cities.name}: {cities.warning}" for cities in batch.maps if cities.warning))
    if batch.events:
        notes = (note for case in batch.cases for note in batch.setup_of(case).notes)
        output.note(*dict.fromkeys(notes))
    if batch.unmatched:
        output.note(
            f"no name in {optima} matches a map, so its optima are not used. "
            f"It has {quote(batch.unmatched[0])}, and the first map is {quote(batch.maps[0].name)}."
        )
    stopped = _work(batch, jobs, baselines=batch.is_study or not as_json)

    _warn_about_maps(batch)
    try:
        for path, rows in ((csv, _run_rows), (table, _study_rows)):
            if path and batch.runs:
                write_whole(path, format_csv(rows(batch)))
        if plot and batch.runs:
            from neurotour.engine.report.comparison import comparison_picture

            write_whole(plot, comparison_picture(batch, plot.suffix[1:].lower()))
    finally:  # a full disk must not cost the table as well
        if as_json:
            output.say(json.dumps(batch.to_json(), allow_nan=False))
        elif batch.runs:
            output.say(describe(batch), stream)
    if stopped:
        output.warn(f"{stopped} after {len(batch.runs):,} of {batch.total:,} runs.")
        raise click.exceptions.Exit(output.INTERRUPTED)


def _work(batch: Batch, jobs: int | None, baselines: bool) -> str:
    """Run the batch. Returns what stopped it early, if anything did."""
    slow = batch.rough_seconds > SECONDS_WORTH_WORKERS
    jobs = min(jobs or (min(usable_cores(), MAX_JOBS_UNASKED) if slow else 1), batch.total)
    try:
        with (
            output.solver_silenced(),
            ProcessPool(jobs) if jobs > 1 else nullcontext() as pool,
            output.progress("runs") as show,
        ):
            batch.run(pool, jobs, show, baselines)
    except KeyboardInterrupt:
        return "Interrupted"
    except BrokenExecutor:
        return "A worker was killed, perhaps for want of memory. Stopped"
    return ""


def _warn_about_maps(batch: Batch) -> None:
    """Point out each map that does not suit a network, or whose given optimum has been beaten."""
    for instance, cases in grouped(batch.finished, lambda case: case.instance).items():
        misfits = {case.setup.net.misfit(instance.cities) for case in cases}
        for misfit in filter(None, misfits):
            output.note(f"{instance.label}: {with_advice(misfit, instance.cities)}")
        warn_if_beaten(instance.label, instance.optimum, [instance.shortest_run])


def _parameters(batch: Batch) -> list[str]:
    nets = dict.fromkeys(case.setup.net for case in batch.cases)
    return list(dict.fromkeys(name for net in nets for name in net.parameters()))


def _run_rows(batch: Batch) -> Iterator[list[object]]:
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


def _study_rows(batch: Batch) -> Iterator[list[object]]:
    """Each row ends with its combination's paired difference, which covers all the maps."""
    names, apart = _parameters(batch), ("map", "settings", "params")
    figures = [each.name for each in fields(StudyRow) if each.name not in apart]
    paired = {d.name: (d.against, len(d.by_map), d.mean, d.low, d.high) for d in batch.differences}
    yield ["map", *figures, *names, *PAIRED]
    for row in batch.study:
        pair = paired.get(
            combination_name(row.net, row.settings, batch.fixed), [None] * len(PAIRED)
        )
        yield [safe(row.map), *map(vars(row).get, figures), *map(row.params.get, names), *pair]
