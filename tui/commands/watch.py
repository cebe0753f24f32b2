"""`neurotour [MAP]`: starting the app, which `lesson` does too."""

import gc
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from neurotour.engine.errors import InputError
from neurotour.engine.runs.quoting import command_line
from neurotour.tui.commands import options, output
from neurotour.tui.scene import FIRST_MAP, SWITCHES

if TYPE_CHECKING:
    from textual.screen import Screen

    from neurotour.tui.session import Session


@click.command()
@click.argument("source", metavar="[MAP]", default=FIRST_MAP)
@options.reading_options
@options.setup_options
@click.option("--paused", is_flag=True, help="Wait for a key before running.")
@click.option("--at", type=options.whole_number(0), metavar="N", help="Pause at iteration N.")
@click.option("--show", type=click.Choice(SWITCHES), multiple=True, help="Turn on a view switch.")
@options.screen_options
def command(
    source: str,
    optimum: float | None,
    paused: bool,
    at: int | None,
    show: tuple[str, ...],
    ascii_only: bool,
    light: bool,
    **run: Any,
) -> None:
    """Watch a network find a tour of MAP, by default random:20:36. Press ? there for help."""
    prepare_for_app(f"Use {command_line(['neurotour', 'run', source])} for a run with no screen.")
    from neurotour.engine.files.load import load_map
    from neurotour.engine.runs.setup import Setup
    from neurotour.tui.session import Session

    setup = Setup.of(load_map(source, **options.given_for_map()), **run)
    session = Session(setup, chosen=bool(run["net"]), paused=paused, optimum=optimum, switches=show)
    if at is not None:
        session.stepper.jump(at)
    launch(session, None, ascii_only=ascii_only, light=light)


def prepare_for_app(instead: str) -> None:
    """Refuse to go on with no terminal, and hold the garbage collector until `launch`."""
    if not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        raise InputError(f"The app needs a terminal. {instead}")
    gc.disable()  # start-up makes many objects and little garbage


def launch(session: "Session", then: "Screen[None] | None", ascii_only: bool, light: bool) -> None:
    from neurotour.tui.app import NeurotourApp
    from neurotour.tui.terminal.paced_app import terminal_is_unicode

    if not sys.stdin.isatty():  # it may have carried the map, so take keys from the terminal
        try:
            os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR), 0)
        except (OSError, AttributeError) as error:
            raise InputError("The app needs a keyboard. Use neurotour run instead.") from error
    ascii_only = ascii_only or not terminal_is_unicode()
    app = NeurotourApp(session, then, ascii_only=ascii_only, light=light)
    gc.freeze()  # or each full collection would walk every module, and drop a frame
    gc.enable()
    app.run()
    for words in list(session.unsaved.save_on_exit()):
        with suppress(InputError):  # after a hang-up there is nowhere to say them
            output.say(words)
    click.get_current_context().exit(app.return_code or 0)
