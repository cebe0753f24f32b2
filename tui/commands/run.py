"""`neurotour run`: one run with no screen."""

import json
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import click
import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.errors import InputError
from neurotour.engine.files.endings import check_ending
from neurotour.engine.files.route import format_route
from neurotour.engine.files.starting_state import read_matrix
from neurotour.engine.files.tours import format_tour
from neurotour.engine.files.writing import whole_file, write_whole
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import MOST_ITERATIONS
from neurotour.engine.networks.registry import coursework_default
from neurotour.engine.phrases import counted
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.comparison import shortest_of, tours_at_hand, with_tours_oriented
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.run import Run
from neurotour.engine.runs.setup import Setup, Start
from neurotour.engine.runs.trace import TraceWriter
from neurotour.tui.commands import options, output
from neurotour.tui.commands.length import own_length
from neurotour.tui.commands.paths import check_outputs, open_map
from neurotour.tui.commands.run_text import describe, reading_json, warn_if_beaten

STRIDE_SECONDS = 0.03  # between looks at the progress bar


@click.command("run")
@options.map_argument
@options.setup_options
@options.prove_option
@options.json_option
@click.option("--state", is_flag=True, help="Also print the final activations or ring weights.")
@click.option("--init", metavar="FILE", help="Start from the state in this CSV, with no header.")
@options.output_option("--trace", "Write the state at each iteration, as CSV.")
@click.option(
    "--trace-every",
    type=options.whole_number(1),
    metavar="K",
    help="Record every K-th iteration and the last. Without it, a trace thins out past 100 MB.",
)
@options.output_option("--tour-out", "Write the network's own tour, as TSPLIB.")
@click.option("--polish", is_flag=True, help="Also report the tour after 2-opt and Or-opt.")
@options.output_option("--polished-out", "Write the polished tour; implies --polish.")
@click.option(
    "--start", "home", metavar="CITY", help="List tours from this city, by name or number."
)
@options.output_option("--route", "Write the shortest tour at hand as CSV, and say whose it is.")
@output.terminate_as_interrupt()
def command(
    source: str,
    net: str | None,
    seed: int,
    settings: dict[str, str],
    events: tuple[str, ...],
    optimum: float | None,
    prove: bool,
    as_json: bool,
    state: bool,
    init: str | None,
    trace: Path | None,
    trace_every: int | None,
    tour_out: Path | None,
    polish: bool,
    polished_out: Path | None,
    home: str | None,
    route: Path | None,
) -> None:
    """Run one network once on MAP, and say how good its tour is.

    \b
      neurotour run circle:20 --seed 1
      neurotour run towns.csv --start Leeds --route route.csv
      neurotour run cities.csv --net elastic --polish --tour-out cities.tour
    """
    if trace_every and not trace:
        raise InputError("--trace-every needs --trace FILE.")
    polish = polish or polished_out is not None
    cities = open_map(source, init)
    outputs = {"--trace": trace, "--tour-out": tour_out, "--polished-out": polished_out}
    stream = check_outputs(outputs | {"--route": route}, cities, init, as_json=as_json)
    check_ending("--trace", trace, "CSV")
    check_ending("--route", route, "CSV")
    check_ending("--tour-out", tour_out, "TSPLIB")
    check_ending("--polished-out", polished_out, "TSPLIB")
    first = None if home is None else cities.find_name_first(home)
    net = coursework_default(cities) if net is None and trace else net
    start = None if init is None else Start(read_matrix(init), init)
    run = Setup.of(cities, net, settings, seed, start, events).run()
    output.note(run.setup.notes)
    if not run.setup.settings and not events:
        run.energies = None  # at the defaults only the last is reported

    with ExitStack() as stack:
        tracer = TraceWriter(stack.enter_context(whole_file(trace)), trace_every) if trace else None
        _finish(run, tracer)
    if caution := run.caution():
        output.warn(f"Note: {caution}")
    last, cities = run.snapshot(), run.setup.final_cities
    with output.solver_silenced():
        best = find_optimum(cities, optimum, prove=prove)
    result = Result.of(last, best, state=state, polish=polish)
    result = with_tours_oriented(cities, result, first)
    tours = tours_at_hand(cities, result, first) if route or not as_json else {}

    written = [_trace_note(trace, tracer)] if trace and tracer else []
    written += _write_tour(tour_out, cities, result.tour, "the network's tour")
    polished = result.polished.tour if result.polished else None
    written += _write_tour(polished_out, cities, polished, "the polished tour")
    routed = _write_route(route, cities, tours) if route else None
    if routed:
        length = own_length(cities, tours[routed])
        written.append(f"Wrote the shortest of these tours to {route}: {routed}, {length}.")
    if as_json:
        record = result.to_json() | reading_json(cities) | ({"route_by": routed} if route else {})
        if polish:
            record.setdefault("polished", None)
        output.say(json.dumps(record, allow_nan=False))
        shortest = result.polished or result
        warn_if_beaten(result.reference, [shortest.length])
    else:
        output.say(describe(last, result, tours, written), stream)


def _finish(run: Run, tracer: TraceWriter | None) -> None:
    """Advance to the end in strides that keep the progress bar moving."""
    stride, until_record = 1, 0
    with output.progress(f"{run.network.name}, iterations") as show:
        while run.outcome is None:
            until_record = until_record or (tracer.record(run) if tracer else MOST_ITERATIONS)
            count, began = min(stride, until_record), time.monotonic()
            run.advance(count)
            until_record -= count
            stride = 2 * count if time.monotonic() - began < STRIDE_SECONDS else -(-count // 2)
            show(run.iteration, run.last_iteration)
    if tracer:
        tracer.record(run)


def _trace_note(path: Path, tracer: TraceWriter) -> str:
    if tracer.thinned_from is not None:
        output.warn(
            f"Note: to limit its size, the trace skips iterations after {tracer.thinned_from:,}. "
            "--trace-every 1 records them all."
        )
    size = f"{tracer.size / 1e6:,.1f} MB" if tracer.size >= 1e5 else f"{tracer.size:,} bytes"
    return f"Wrote the trace to {path}: {counted(tracer.lines, 'line')}, {size}."


def _write_tour(path: Path | None, cities: CityMap, tour: Ints | None, what: str) -> list[str]:
    if path is None:
        return []
    if tour is None:
        _warn_not_written(path)
        return []
    write_whole(path, format_tour(cities, tour))
    return [f"Wrote {what} to {path}."]


def _write_route(path: Path, cities: CityMap, tours: Mapping[str, Ints]) -> str | None:
    """Write the shortest of the tours, and return its name."""
    if not tours:
        _warn_not_written(path)
        return None
    whose = shortest_of(cities, tours)
    write_whole(path, format_route(cities, tours[whose], whose))
    if np.isinf(cities.legs(tours[whose])).any():
        missing = cities.describe_missing_roads(tours[whose])
        output.warn(f"Note: {path} cannot be driven. {missing}.")
    return whose


def _warn_not_written(path: Path) -> None:
    left = "was left as it was" if path.is_file() else "was not written"
    output.warn(f"Note: the run ended with no tour, so {path} {left}.")
