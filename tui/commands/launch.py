"""Starting the app from a command."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from neurotour.engine.errors import InputError
from neurotour.tui.commands import output

if TYPE_CHECKING:
    from textual.screen import Screen

    from neurotour.tui.session import Session


def screen_options(command: Callable[..., Any]) -> Callable[..., Any]:
    light = click.option("--light", is_flag=True, help="A light theme, for projectors.")
    plain = click.option("--ascii", "ascii_only", is_flag=True, help="Draw in plain ASCII.")
    return plain(light(command))


def prepare_for_app(instead: str) -> None:
    """Refuse to go on with no terminal, and hold the garbage collector until `launch`."""
    if not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        raise InputError(f"The app needs a terminal. {instead}")
    gc.disable()  # start-up makes many objects and little garbage


def launch(session: "Session", then: "Screen[None] | None", ascii_only: bool, light: bool) -> None:
    from neurotour.tui.app import NeurotourApp
    from neurotour.tui.terminal.paced_app import terminal_is_unicode

    _take_keys_from_terminal()
    ascii_only = ascii_only or not terminal_is_unicode()
    app = NeurotourApp(session, then, ascii_only=ascii_only, light=light)
    gc.freeze()  # or each full collection would walk every module, and drop a frame
    gc.enable()
    app.run()
    for words in list(session.unsaved.save_on_exit()):
        with suppress(InputError):  # after a hang-up there is nowhere to say them
            output.say(words)
    click.get_current_context().exit(app.return_code or 0)


def _take_keys_from_terminal() -> None:
    """Standard input may have carried the map."""
    if not sys.stdin.isatty():
        try:
            os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR), 0)
        except (OSError, AttributeError) as error:
            raise InputError("The app needs a keyboard. Use neurotour run instead.") from error
