"""`neurotour report`: the coursework pack."""

from pathlib import Path
from typing import Any

import click

from neurotour.engine.batch.runner import usable_cores
from neurotour.tui.commands import options, output
from neurotour.tui.commands.paths import check_not_input, open_map

MAX_WORKERS = 5  # a table's row is too little work to share among more


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--map", "source", metavar="MAP", help="Use this map, and not the assignment's.")
@options.reading_options
@options.net_option
@options.plugin_option
@options.seed_option
@options.set_option
@options.optimum_option
@click.option(
    "--runs",
    type=options.whole_number(1),
    metavar="R",
    help="Runs behind each row of the tables: by default 100, and fewer on maps above 20 cities.",
)
@click.option("--force", "overwrite", is_flag=True, help="Overwrite an earlier report's files.")
@output.terminate_as_interrupt()
def command(folder: Path, source: str | None, **choices: Any) -> None:
    """Write DIR/index.html, with its pictures and CSV tables beside it.

    By default it is the assignment: fuzzy on 20 cities, twice on a circle and twice at random,
    then the share of runs that end ambiguous, and what makes the network better.
    """
    from neurotour.engine.report.pack import write_pack  # matplotlib is slow to load

    if source is None and (choices["optimum"] is not None or any(options.given_for_map().values())):
        raise click.UsageError("--optimum, --columns, --encoding and --average need a --map.")
    cities = None if source is None else open_map(source)
    choices["workers"] = min(MAX_WORKERS, usable_cores())
    choices["check_path"] = lambda path: check_not_input(path, cities)
    with output.solver_silenced(), output.progress("Running") as progress:
        page = write_pack(folder, cities, progress=progress, **choices)
    output.say(f"Wrote {page}, with its pictures and tables beside it.")
