"""`neurotour batch`: many runs, and what they add up to."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import click

from neurotour.engine.batch.plan import check_size
from neurotour.engine.batch.runner import Batch, usable_cores
from neurotour.engine.errors import InputError
from neurotour.engine.files.spreadsheet import format_csv
from neurotour.engine.files.writing import write_whole
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import Recipe
from neurotour.tui.commands import options, output
from neurotour.tui.commands.batch_text import describe
from neurotour.tui.commands.paths import check_outputs, open_map
from neurotour.tui.commands.run_text import reading_json, warn_if_beaten
from neurotour.tui.text import safe

SECONDS_WORTH_WORKERS = 0.5
MOST_JOBS = 256
MOST_JOBS_UNASKED = 8  # the machine may be a server that a whole class shares
CSV_FIGURES = ("outcome", "iterations", "energy", "length", "optimum", "gap", "seconds")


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
@options.map_argument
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
    callback=_nets,
    metavar="NAME,...",
    help="The networks to compare. The default depends on the map.",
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
    type=options.whole_number(1, MOST_JOBS),
    metavar="J",
    help=f"Processes to use. By default a long batch takes up to {MOST_JOBS_UNASKED} cores.",
)
@options.do_option
@options.optimum_option
@options.prove_option
@options.json_option
@options.output_option("--csv", "Write a row per run, with the command that replays it.")
@output.terminate_as_interrupt()
def command(
    source: str,
    runs: int,
    seed: int,
    nets: list[str],
    sweeps: dict[str, list[str]],
    maps: int,
    jobs: int | None,
    events: tuple[str, ...],
    optimum: float | None,
    prove: bool,
    as_json: bool,
    csv: Path | None,
) -> None:
    """Run every combination of network and parameter values on the same seeds.

    Ctrl+c stops early, and keeps the runs that have finished.

    \b
      neurotour batch circle:20 --set threshold=0.6,0.8
      neurotour batch random:20 --net fuzzy-tuned,elastic --maps 20 --runs 5
    """
    first = open_map(source)
    stream = check_outputs({"--csv": csv}, first, as_json=as_json)
    check_size(runs * maps, len(first))
    seeds = range(seed, seed + runs)
    batch = Batch(_maps(first, source, maps), nets or [None], sweeps, seeds, optimum, prove, events)
    stopped = _work(batch, jobs)

    results = batch.runs
    warn_if_beaten(sorted(results, key=lambda result: result.gap or 0))
    try:
        if csv and results:
            write_whole(csv, format_csv(_rows(batch)))
    finally:  # a full disk must not cost the table as well
        if as_json:
            output.say(json.dumps(batch.to_json() | reading_json(first), allow_nan=False))
        elif results:
            output.say(describe(batch, stream), stream)
    if stopped:
        output.warn(f"{stopped} after {len(results):,} of {batch.total:,} runs.")
        raise click.exceptions.Exit(output.INTERRUPTED)


def _maps(first: CityMap, source: str, count: int) -> list[CityMap]:
    if count == 1:
        return [first]
    recipe = Recipe.parse(source)
    if recipe is None or not recipe.seeded:
        raise InputError(f"--maps needs random:N or clusters:N. There is only one {source}.")
    return [first, *(replace(recipe, seed=recipe.seed + k).make() for k in range(1, count))]


def _work(batch: Batch, jobs: int | None) -> str:
    """Run the batch. Returns what stopped it early, if anything did."""
    from concurrent.futures import BrokenExecutor

    slow = batch.rough_seconds > SECONDS_WORTH_WORKERS
    jobs = min(jobs or (min(usable_cores(), MOST_JOBS_UNASKED) if slow else 1), batch.total)
    try:
        with ExitStack() as stack:
            stack.enter_context(output.solver_silenced())
            pool = None
            if jobs > 1:
                from neurotour.engine.processes import ProcessPool

                pool = stack.enter_context(ProcessPool(jobs))
            show = stack.enter_context(output.progress("runs", at_once=slow))
            show(0, batch.total)
            for finished in stack.enter_context(closing(batch.run(pool, jobs))):
                show(finished, batch.total)
    except KeyboardInterrupt:
        return "Interrupted"
    except BrokenExecutor:
        return "A worker was killed, perhaps for want of memory. Stopped"
    return ""


def _rows(batch: Batch) -> Iterator[list[object]]:
    names = list(
        dict.fromkeys(name for each in batch.combinations for name in each.net.parameters())
    )
    by_name = {cities.source or cities.name: cities for cities in batch.maps}
    roads = ["missing_roads"] * any(cities.has_missing_roads for cities in batch.maps)
    yield ["map", "cities", "net", "seed", *CSV_FIGURES, *roads, *names, "command"]
    for combination, results in batch.finished():
        setup = cache(partial(batch.setup, combination))
        for run in results:
            yield [
                *(safe(run.map), run.cities, run.net, run.seed),
                *(getattr(run, figure) for figure in (*CSV_FIGURES, *roads)),
                *map(run.params.get, names),
                safe(setup(by_name[run.map]).but(seed=run.seed).command("run")),
            ]
