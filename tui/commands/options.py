"""The options that several commands share."""

import math

import click


def split_setting(text: str) -> tuple[str, str]:
    """The two sides of KEY=VALUE."""
    key, _, value = (part.strip() for part in text.partition("="))
    if not key or not value:
        raise click.BadParameter(f"write KEY=VALUE, such as step=2, not {text!r}.")
    return key, value


def _settings(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    return dict(map(split_setting, given))


def _length(_: click.Context, __: click.Parameter, given: float | None) -> float | None:
    if given is not None and not 0 <= given < math.inf:
        raise click.BadParameter(f"a length is a finite number from 0 up, not {given:g}.")
    return given


class WholeNumber(click.IntRange):
    name = "whole number"


map_argument = click.argument("source", metavar="MAP")
net_option = click.option(
    "--net",
    metavar="NAME",
    help="The network; neurotour nets lists them. The default depends on the map.",
)
seed_option = click.option(
    "--seed",
    type=WholeNumber(min=0),
    default=0,
    show_default=True,
    metavar="S",
    help="The network's seed.",
)
set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_settings,
    help="Set a parameter. Repeat it for several.",
)
optimum_option = click.option(
    "--optimum",
    type=float,
    metavar="LENGTH",
    callback=_length,
    help="A known optimum; nothing is then proved.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
