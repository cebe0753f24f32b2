"""`neurotour nets`: the networks, read from their declarations."""

import click

from neurotour.engine.networks import registry
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.parameters import format_value
from neurotour.tui.commands.options import plugin_option
from neurotour.tui.commands.output import say, table, wrap


@click.command("nets")
@click.argument("name", required=False)
@plugin_option
def command(name: str | None) -> None:
    """List the networks, with each parameter's meaning, default and range.

    With NAME, describe that network alone, equations included.
    """
    if name is None:
        for network in registry.NETWORKS.values():
            say(f"{_introduction(network)}\n\n{_parameters(network)}\n")
        say(_overview())
    else:
        chosen = registry.named_network(name)
        lines = [*chosen.equations, f"Converged: {chosen.convergence_rule}."]
        equations = "\n".join(wrap(line, "  ", "      ") for line in lines)
        say(f"{_introduction(chosen)}\n\n{equations}\n\n{_parameters(chosen)}")


def _introduction(network: type[Network]) -> str:
    heading = f"{network.name}: {network.title} (at most {network.most_cities:,} cities)"
    return f"{wrap(heading, rest='  ')}\n{wrap(network.about, '  ')}"


def _parameters(network: type[Network]) -> str:
    rows = [("  parameter", "default", "range", "meaning")]
    for name, each in network.parameters().items():
        rows.append((f"  {name}", format_value(each.default), each.range, each.meaning))
    return table(rows, "<<<~")


def _overview() -> str:
    """A line for each network. It is printed last, so that it stays on a short screen."""
    lines = ["The networks, and the most cities that each runs:", ""]
    longest = max(map(len, registry.NETWORKS))
    for idea, group in registry.by_idea().items():
        rows = [(f"  {net.name:{longest}}", f"{net.most_cities:7,}", net.title) for net in group]
        lines += [idea, table(rows, "<><")]
    note = (
        f"With no --net, your own map gets fuzzy-tuned up to {registry.MAX_CITIES_FOR_FUZZY} "
        "cities, and chaotic-search if it is larger, a bare matrix, or too wide for a plane. A "
        "generated one gets fuzzy up to that size, then kohonen-tuned. n is the number of cities. "
        "neurotour nets NAME shows one network, and --set KEY=VALUE changes a parameter."
    )
    return "\n".join([*lines, "", wrap(note)])
