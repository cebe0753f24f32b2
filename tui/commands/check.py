"""`neurotour check`: where a student's own program parts from the reference."""

import click

from neurotour.engine.check.check import CHECKED_NETWORKS, check_trace
from neurotour.engine.check.wording import describe
from neurotour.engine.networks.registry import network_class
from neurotour.tui.commands import output
from neurotour.tui.commands.options import map_argument, plugin_option, set_option
from neurotour.tui.commands.paths import open_map

DIFFERENT = 1


@click.command()
@map_argument
@click.argument("trace", metavar="TRACE")
@click.option(
    "--net",
    default=CHECKED_NETWORKS[0],
    show_default=True,
    metavar="NAME",
    help=f"The reference: {' or '.join(CHECKED_NETWORKS)}.",
)
@plugin_option
@set_option
def command(source: str, trace: str, net: str, settings: dict[str, str]) -> None:
    """Name the first iteration and neuron at which TRACE differs from the reference.

    TRACE is a file, or - for standard input. It holds the grid (a for fuzzy, u for hopfield) at
    each iteration, on one line or as a block of rows. neurotour run --trace writes one.

    The exit status is 0 if they agree, 1 if they differ, and 2 if the trace cannot be checked.
    """
    cities = open_map(source, trace)
    verdict = check_trace(network_class(net, cities)(cities, settings), trace, settings)
    for line in describe(verdict):
        output.say(output.wrap(line, rest="  " if line.startswith(" ") else ""))
    if verdict.difference:
        raise click.exceptions.Exit(DIFFERENT)
