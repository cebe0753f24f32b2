"""`neurotour run`: one run with no screen."""

import json
from contextlib import nullcontext
from pathlib import Path

import click
import numpy as np

from neurotour.engine.errors import InputError
from neurotour.engine.files.starting_state import read_starting_state
from neurotour.engine.files.tours import format_route, format_tour
from neurotour.engine.files.writing import whole_file, write_whole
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
from neurotour.tui.commands.run_text import describe, warn_if_beaten

PROGRESS_STEPS = 1000
NO_TOUR = "the run ended with no tour, so nothing was written to {}."


@click.command("run")
@options.map_argument
@options.setup_options
@options.prove_option
@options.json_option
@click.option("--state", is_flag=True, help="Also print the final activations or ring weights.")
@click.option("--init", metavar="FILE", help="Start from the state in this CSV, with no header.")
@options.output_option("--trace", "CSV", "Write the state at each iteration, as CSV.")
@click.option(
    "--trace-every",
    type=options.whole_number(1),
    metavar="K",
    help="Record every K-th iteration and the last. Without it, a trace thins out past 100 MB.",
)
@options.output_option("--tour-out", "TSPLIB", "Write the network's own tour, as TSPLIB.")
@click.option("--polish", is_flag=True, help="Also report the tour after 2-opt and Or-opt.")
@options.output_option("--polished-out", "TSPLIB", "Write the polished tour; implies --polish.")
@click.option(
    "--start", "home", metavar="CITY", help="List tours from this city, by name or number."
)
@options.output_option("--route", "CSV", "Write the shortest tour at hand as CSV, and say whose.")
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
    first = None if home is None else cities.find(home, name_first=True)
    net = coursework_default(cities) if net is None and trace else net
    start = None if init is None else Start(read_starting_state(init), init)
    setup = Setup.of(cities, net, settings, seed, start, events)
    run = setup.run(keep_energies=bool(setup.settings or events))  # a changed step may overshoot
    output.note(*setup.notes)

    with whole_file(trace) if trace else nullcontext() as file:
        tracer = TraceWriter(file, trace_every) if file else None
        _finish(run, tracer)
    output.note(run.caution(), tracer.warning if tracer else None)
    last, cities = run.snapshot(), setup.final_cities
    with output.solver_silenced():
        best = find_optimum(cities, optimum, prove=prove)
    result = Result.of(last, best, state=state, polish=polish)
    result = with_tours_oriented(cities, result, first)
    tours = tours_at_hand(cities, result, first) if route or not as_json else {}

    written = [f"Wrote the trace to {trace}: {counted(tracer.lines, 'line')}."] if tracer else []
    polished = result.polished.tour if result.polished else None
    for path, tour, what in (
        (tour_out, result.tour, "the network's tour"),
        (polished_out, polished, "the polished tour"),
    ):
        if path and tour is not None:
            write_whole(path, format_tour(cities, tour))
            written.append(f"Wrote {what} to {path}.")
        elif path:
            output.note(NO_TOUR.format(path))
    whose = shortest_of(cities, tours) if tours else None
    if route and whose:
        write_whole(route, format_route(cities, tours[whose], whose))
        length = own_length(cities, tours[whose])
        written.append(f"Wrote the shortest of these tours to {route}: {whose}, {length}.")
        if np.isinf(cities.legs(tours[whose])).any():
            output.note(f"{route} cannot be driven. {cities.describe_missing_roads(tours[whose])}.")
    elif route:
        output.note(NO_TOUR.format(route))

    if as_json:
        record = result.to_json()
        if cities.reading:
            record["reading"] = cities.reading
        if route:
            record["route_by"] = whose
        if polish:
            record.setdefault("polished", None)
        output.say(json.dumps(record, allow_nan=False))
        warn_if_beaten(cities.name, result.reference, [(result.polished or result).length])
    else:
        output.say(describe(last, result, tours, written), stream)


def _finish(run: Run, tracer: TraceWriter | None) -> None:
    """Advance to the end, in strides that suit the trace or else the progress bar."""
    with output.progress(f"{run.network.name}, iterations") as show:
        while run.outcome is None:
            run.advance(tracer.record(run) if tracer else 1 + run.last_iteration // PROGRESS_STEPS)
            show(run.iteration, run.last_iteration)
    if tracer:
        tracer.record(run)
