"""The options that several commands share."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path
from typing import Any

import click

from neurotour.engine.files.writing import check_ending


def split_setting(text: str) -> tuple[str, str]:
    """The two sides of KEY=VALUE."""
    key, _, value = (part.strip() for part in text.partition("="))
    if not key or not value:
        raise click.BadParameter(f"write KEY=VALUE, such as step=2, not {text!r}.")
    return key, value


def _length(given: str) -> float:
    if not 0 <= float(given) < math.inf:
        raise ValueError(f"a length is a finite number from 0 up, not {given}.")
    return float(given)


def _plugins(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> None:
    for path in given:
        from neurotour.engine.networks.plugins import load_plugin

        load_plugin(path)


def whole_number(low: int, high: float = math.inf) -> Callable[[str], int]:
    """An option's type. click's own IntRange speaks of "x>=1" in help and in errors."""

    def convert(given: str) -> int:
        with suppress(ValueError):
            if low <= int(given) <= high:
                return int(given)
        limit = "up" if high == math.inf else f"to {high:,}"
        raise ValueError(f"give a whole number from {low} {limit}, not {given!r}.")

    return convert


def _for_map(context: click.Context, option: click.Parameter, given: object) -> None:
    context.meta.setdefault(__name__, {})[option.name] = given


def given_for_map() -> dict[str, Any]:
    """The values of the reading options, as keyword arguments for `load_map`."""
    return dict(click.get_current_context().meta.get(__name__, {}))


def together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """One decorator that adds all these options, in this order."""
    return lambda command: reduce(lambda inner, add: add(inner), reversed(decorators), command)


# These reach `load_map` through `given_for_map`, and not as the command's arguments.
_reading = partial(click.option, expose_value=False, callback=_for_map)
_COLUMNS = "A word for each column of the map's table, such as name,lat,lon; - skips one."
reading_options = together(
    _reading("--columns", metavar="LIST", help=_COLUMNS),
    _reading("--encoding", metavar="NAME", help="The code page of the map's file, such as gbk."),
    _reading("--average", is_flag=True, help="Take the mean of a matrix's two directions."),
)
map_argument = together(click.argument("source", metavar="MAP"), reading_options)
screen_options = together(
    click.option("--ascii", "ascii_only", is_flag=True, help="Draw in plain ASCII."),
    click.option("--light", is_flag=True, help="A light theme, for projectors."),
)
net_option = click.option(
    "--net",
    metavar="NAME",
    help="The network; neurotour nets lists them. The default depends on the map.",
)
plugin_option = click.option(
    "--plugin",
    multiple=True,
    expose_value=False,
    metavar="FILE",
    callback=_plugins,
    help="Load the networks of this Python file first. Repeat it for several.",
)
seed_option = click.option(
    "--seed",
    type=whole_number(0),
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
    callback=lambda _context, _option, given: dict(map(split_setting, given)),
    help="Set a parameter. Repeat it for several.",
)
do_option = click.option(
    "--do",
    "events",
    multiple=True,
    metavar="EVENT",
    help="Touch the run at an iteration: 500:shake:0.5, 500:clamp:CITY:STOP, 900:release:CITY, "
    "500:set:KEY=VALUE or 500:move:CITY:X,Y. Repeat it for several.",
)
optimum_option = click.option(
    "--optimum", type=_length, metavar="LENGTH", help="A known optimum; nothing is then proved."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
prove_option = click.option(
    "--no-proof",
    "prove",
    is_flag=True,
    flag_value=False,
    default=True,
    help="Save the time that proving the optimum takes.",
)
setup_options = together(
    net_option, plugin_option, seed_option, set_option, do_option, optimum_option
)


def output_option(name: str, written: str, help: str) -> Callable[[Any], Any]:
    """A file to write, whose ending must not promise another format than `written`."""

    def checked(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
        check_ending(name, path, written)
        return path

    return click.option(name, type=Path, metavar="FILE", callback=checked, help=help)
