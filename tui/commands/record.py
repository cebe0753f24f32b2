"""`neurotour record`: one run as an animation."""

from pathlib import Path
from typing import Any

import click

from neurotour.engine.errors import InputError
from neurotour.engine.files.writing import ending_of
from neurotour.engine.reference.optimum import find_optimum, unless_beaten
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.setup import Setup
from neurotour.tui.commands import options, output
from neurotour.tui.commands.paths import check_outputs, open_map
from neurotour.tui.commands.run_text import warn_if_beaten


@click.command("record")
@options.map_argument
@click.argument("out", metavar="OUT", type=click.Path(path_type=Path, readable=False))
@options.setup_options
@options.prove_option
@output.terminate_as_interrupt()
def command(source: str, out: Path, optimum: float | None, prove: bool, **run: Any) -> None:
    """Write one run on MAP as an animation of the neurons, the tour and the energy.

    OUT ends in .gif, for slides, or in .html, for one file with play, step and a slider.

    \b
      neurotour record circle:20 ring.gif --net kohonen
      neurotour record hopfield-tank-10 shaken.html --net hopfield --do 300:shake:0.9
    """
    from neurotour.engine.animation.writing import write_animation
    from neurotour.engine.report.labels import key_to_labels

    if ending_of(out) not in ("gif", "html", "htm"):
        raise InputError(f"An animation's name ends in .gif or .html, and {out} does not.")
    cities = open_map(source)
    stream = check_outputs({"OUT": out}, cities)
    setup = Setup.of(cities, **run)  # the network, its settings, the seed and the events
    output.note(*setup.notes)
    if cities.reading:
        output.say(output.wrap(cities.reading), stream)
    with output.solver_silenced():
        best = find_optimum(setup.final_cities, optimum, prove=prove)
    with output.progress("Recording, %") as show:
        last = write_animation(setup, out, best, lambda share: show(100 * share, 100))
    warn_if_beaten(cities.name, unless_beaten(best, [last.length]), [last.length])
    if key := [f"{k} {name}" for k, name in key_to_labels(cities).items() if k.startswith("#")]:
        output.note(f"no installed font has these names, so they are numbered: {', '.join(key)}.")
    output.say(f"{output.wrap(explain(last).headline)}\nWrote {out}.", stream)
