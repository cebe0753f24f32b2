"""The `neurotour` command: find the command asked for, load it alone, and report its errors."""

import errno
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr
from importlib import import_module
from typing import Any

import click

from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.files.writing import STDOUT
from neurotour.tui.commands import output

# The summaries stand here so that --help lists the commands without loading them.
COMMANDS = {
    "watch": "Open the app; the same as naming no command.",
    "lesson": "Open a guided demo for a lecture.",
    "run": "Run one network once, with no screen.",
    "batch": "Run many seeds, maps, networks and parameter values.",
    "record": "Write a run as an animation: a GIF or a web page.",
    "report": "Write the coursework pack: a web page, pictures and tables.",
    "check": "Compare your own program's trace with the reference.",
    "length": "Print the length of a TSPLIB tour file.",
    "nets": "List the networks and their parameters.",
}
OWN_OPTIONS = ("-h", "--help", "--version")
# The matrices are small: more threads only slow start-up and fight with a batch's workers.
THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class Commands(click.Group):
    """Each command is `command` in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"neurotour.tui.commands.{cmd_name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if first == "help":
            args = [*args[1:2], "--help"]
        elif first not in COMMANDS and first not in OWN_OPTIONS:
            if first.isalpha() and not _could_be_map(first):
                raise unknown_name("command or file", first, COMMANDS)
            for word in args:
                if word in COMMANDS and not _could_be_map(word) and first.startswith("--"):
                    raise InputError(f"Put the command before its options: neurotour {word} ...")
            args = ["watch", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            if not _is_closed_pipe(error.__cause__ or error):
                raise
            output.discard(STDOUT)
            ctx.exit(output.PIPE_CLOSED)  # click would exit with 1, which means that `check` failed


def _is_closed_pipe(error: BaseException) -> bool:
    """Windows reports one as EINVAL. So it does a bad file name, but then it gives the name."""
    on_windows = sys.platform == "win32"
    if on_windows and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _could_be_map(word: str) -> bool:
    from neurotour.engine.maps.generators import GENERATORS

    return word.lower() in GENERATORS or os.path.lexists(word)


@click.group(
    cls=Commands,
    options_metavar="[MAP] [OPTIONS]",
    subcommand_metavar="| COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="neurotour COMMAND --help gives a command's options.",
)
@click.version_option(package_name="neurotour", message="neurotour %(version)s")
def cli() -> None:
    """Watch and study neural networks that solve the travelling salesman problem.

    \b
    With no command, the app opens on MAP (see neurotour watch --help):
      neurotour
      neurotour circle:20 --net kohonen --paused

    \b
    MAP is random:N[:K], clusters:N[:K], circle:N, grid:N, hopfield-tank-10,
    a TSPLIB, CSV, Excel or plain x y file, or - for standard input.
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status.

    With no `arguments` it is this process's own, so a failure ends the process.
    """
    if click.get_current_context(silent=True):  # a script that ends with main(), as a plug-in
        return 0
    for variable in THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell")  # output's handler, for encodings other than UTF-8
    with redirect_stderr(output.BestEffort(sys.stderr)):
        status = _run(arguments)
    if status and arguments is None:
        sys.exit(status)
    return status


def _run(arguments: Sequence[str] | None) -> int:
    # On Windows click stands in for the shell, and would take a[1].csv or %OS%.csv as a pattern.
    wild = any(re.search(r"[*?]|^~[/\\]", word) for word in sys.argv[1:])
    try:
        status = cli.main(arguments, "neurotour", standalone_mode=False, windows_expand_args=wild)
        return status or 0
    except (InputError, OSError) as error:
        output.warn(f"Error: {error}")
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" See {context.command_path} --help." if context else ""
        message = error.format_message()
        ending = "" if message.endswith((".", "?", "?)")) else "."
        output.warn(f"Error: {message}{ending}{hint}")
    except (click.Abort, KeyboardInterrupt) as stop:
        if isinstance(stop.__cause__, EOFError):  # click takes it for ctrl+d, but we never prompt
            raise stop.__cause__ from None
        output.warn("Interrupted.")
        return output.INTERRUPTED
    return output.BAD_INPUT
