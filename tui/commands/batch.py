"""`neurotour batch`: many runs, and what they add up to."""

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import click

from neurotour.engine.batch.plan import check_size
from neurotour.engine.batch.runner import Batch, grouped, results_of, usable_cores
from neurotour.engine.batch.sources import is_folder, listed_optima
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import quote
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import Recipe
from neurotour.engine.networks.registry import with_advice
from neurotour.tui.commands import options, output
from neurotour.tui.commands.batch_files import check_endings, write_files
from neurotour.tui.commands.batch_text import describe
from neurotour.tui.commands.paths import check_outputs, open_maps
from neurotour.tui.commands.run_text import reading_json, warn_if_beaten

USUAL_RUNS = 100
SECONDS_WORTH_WORKERS, SECONDS_WORTH_A_NOTE = 0.5, 10
MAX_JOBS = 256
MAX_JOBS_UNASKED = 8  # the machine may be a server that a whole class shares


def _items(text: str) -> list[str]:
    items = [item.strip() for item in text.split(",")]
    if not all(items):
        raise click.BadParameter(f"the list {text!r} has an empty item.")
    return items


def _nets(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name for text in given for name in _items(text)]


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
    default=USUAL_RUNS,
    show_default=True,
    metavar="R",
    help="Run the seeds S to S + R - 1.",
)
@options.seed_option
@click.option(
    "--net",
    "nets",
    multiple=True,
    callback=_nets,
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
@click.option(
    "--optima",
    type=lambda given: Path(os.path.expanduser(given)),
    metavar="FILE",
    help="Known optima: a CSV with the columns name and optimum.",
)
@options.prove_option
@options.json_option
@options.output_option("--csv", "Write a row per run, with the command that replays it.")
@options.output_option("--table", "Write a CSV with a row for each map and network.")
@options.output_option("--plot", "Draw gap against size and time, as .png, .svg or .pdf.")
@output.terminate_as_interrupt()
def command(
    sources: tuple[str, ...],
    runs: int,
    seed: int,
    nets: list[str],
    sweeps: dict[str, list[str]],
    maps: int,
    jobs: int | None,
    events: tuple[str, ...],
    optimum: float | None,
    optima: Path | None,
    prove: bool,
    as_json: bool,
    csv: Path | None,
    table: Path | None,
    plot: Path | None,
) -> None:
    """Run every combination of network and parameter values on the same seeds.

    Ctrl+c stops early, and keeps the runs that have finished.

    \b
      neurotour batch circle:20 --set threshold=0.6,0.8
      neurotour batch random:20 --net fuzzy-tuned,elastic --maps 20 --runs 5
      neurotour batch tsplib --optima tsplib/optima.csv --runs 5 --plot gaps.png

    Several maps, or a folder of them, get a row for each map and network.
    """
    check_endings(csv, table, plot)
    named, unread = open_maps(sources, optima)
    outputs = {"--csv": csv, "--table": table, "--plot": plot}
    for cities in named:
        stream = check_outputs(outputs, cities, str(optima or ""), as_json=as_json)
    check_size(runs * maps, min(map(len, named)))
    listed = _read_optima(optima) if optima else None
    batch = Batch(
        [each for cities in named for each in _alike(cities, maps)],
        nets or [None],
        sweeps,
        range(seed, seed + runs),
        optimum,
        prove,
        events,
        optima=listed,
        unread=unread,
        alike=maps,
        from_folder=any(map(is_folder, sources)),
    )
    if events:
        output.note(
            dict.fromkeys(note for case in batch.cases for note in batch.setup_of(case).notes)
        )
    if listed and all(each is None for each in listed_optima(batch.maps, listed)):
        output.warn(
            f"Note: no name in {optima} matches a map, so its optima are not used. "
            f"It has {quote(next(iter(listed)))}, and the first map is {quote(named[0].name)}."
        )
    if batch.is_study and runs == USUAL_RUNS and batch.rough_seconds > SECONDS_WORTH_A_NOTE:
        output.warn(
            f"Note: {batch.total:,} runs. --runs 5 is quicker, and ctrl+c keeps what is done."
        )
    stopped = _work(batch, jobs, baselines=batch.is_study or bool(table or plot))

    finished = len(batch.runs)
    _warn_about_maps(batch)
    try:
        if finished:
            write_files(batch, csv, table, plot)
    finally:  # a full disk must not cost the table as well
        if as_json:
            output.say(json.dumps({**batch.to_json(), **_readings(batch)}, allow_nan=False))
        elif finished:
            output.say(describe(batch, stream), stream)
    if stopped:
        output.warn(f"{stopped} after {finished:,} of {batch.total:,} runs.")
        raise click.exceptions.Exit(output.INTERRUPTED)


def _read_optima(path: Path) -> dict[str, float]:
    from neurotour.engine.files.optima import read_optima

    return read_optima("-" if str(path) == "-" else path, options.given_for_map()["encoding"])


def _readings(batch: Batch) -> Mapping[str, object]:
    if not batch.is_study:
        return reading_json(batch.maps[0])
    read = (each for each in batch.instances if each.cities.reading)
    return {"readings": {each.label: each.cities.reading for each in read}}


def _alike(first: CityMap, count: int) -> list[CityMap]:
    """A generated map, and those with the seeds after its own."""
    if count == 1:
        return [first]
    recipe = Recipe.parse(first.source)
    if recipe is None or not recipe.seeded:
        raise InputError(f"--maps needs random:N or clusters:N. There is only one {first.name}.")
    return [first, *(replace(recipe, seed=recipe.seed + k).make() for k in range(1, count))]


def _work(batch: Batch, jobs: int | None, baselines: bool) -> str:
    """Run the batch. Returns what stopped it early, if anything did."""
    from concurrent.futures import BrokenExecutor

    slow = batch.rough_seconds > SECONDS_WORTH_WORKERS
    jobs = min(jobs or (min(usable_cores(), MAX_JOBS_UNASKED) if slow else 1), batch.total)
    try:
        with ExitStack() as stack:
            stack.enter_context(output.solver_silenced())
            pool = None
            if jobs > 1:
                from neurotour.engine.processes import ProcessPool

                pool = stack.enter_context(ProcessPool(jobs))
            show = stack.enter_context(output.progress("runs", at_once=slow))
            show(0, batch.total)
            counts = batch.run(pool, jobs, baselines=baselines)
            for finished in stack.enter_context(closing(counts)):
                show(finished, batch.total)
    except KeyboardInterrupt:
        return "Interrupted"
    except BrokenExecutor:
        return "A worker was killed, perhaps for want of memory. Stopped"
    return ""


def _warn_about_maps(batch: Batch) -> None:
    """Point out each map that does not suit a network, or whose given optimum has been beaten."""
    for instance, cases in grouped(batch.finished, lambda case: case.instance).items():
        where = f"on {instance.label} " if len(batch.maps) > 1 else ""
        misfits = {case.setup.net.family.misfit(instance.cities) for case in cases}
        for misfit in filter(None, misfits):
            output.warn(f"Note {where}".strip() + f": {with_advice(misfit, instance.cities)}")
        warn_if_beaten(instance.optimum, (run.length for run in results_of(cases)), where)
