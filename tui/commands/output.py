"""Printing for the commands that have no screen. rich is loaded only when it has work to do."""

import codecs
import errno
import io
import os
import shutil
import signal
import stat
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

from neurotour.engine.errors import InputError
from neurotour.engine.files.writing import STDOUT
from neurotour.tui.text import safe, spelt_out

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
MAX_PROSE_WIDTH = 100
COLUMN_GAP, MIN_WRAPPED_WIDTH = 2, 12
TIDYING_SECONDS = 3
STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")  # by name, since Windows lacks the last


def say(text: str = "", stream: TextIO | None = None) -> None:
    """Print lines as they are, with no markup and no control characters."""
    try:
        print(*map(safe, text.split("\n")), sep="\n", file=stream, flush=True)
    except OSError as error:
        terminal_closed = error.errno == errno.EIO and stat.S_ISCHR(os.fstat(STDOUT).st_mode)
        discard(STDOUT)
        if not terminal_closed:
            raise InputError(f"Cannot write the output: {error.strerror}.") from error


def warn(message: str) -> None:
    """Print one message on standard error."""
    say(safe(message), sys.stderr)


def note(*sentences: str | None) -> None:
    """Print each sentence on standard error, unless it is empty."""
    for sentence in filter(None, sentences):
        warn(f"Note: {sentence}")


def width() -> int:
    """The screen's width in columns."""
    return max(40, shutil.get_terminal_size().columns)


def prose_width() -> int:
    return min(width(), MAX_PROSE_WIDTH) - 1


def wrap(text: str, first: str = "", rest: str | None = None) -> str:
    """A paragraph fitted to the terminal. Its first line starts with `first`, and others align."""
    return textwrap.fill(
        _as_printed(text),
        prose_width(),
        initial_indent=first,
        subsequent_indent=" " * len(first) if rest is None else rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def table(rows: Iterable[Sequence[str]], align: str) -> str:
    """Rows of plain text, in columns. It runs past the screen's edge rather than cut a figure.

    `align` has a character for each column: < for left, > for right, or ~ for text that wraps.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    grid = Table.grid(padding=(0, COLUMN_GAP, 0, 0))
    for how in align:
        grid.add_column(
            justify="right" if how == ">" else "left", no_wrap=how != "~", overflow="fold"
        )
    for row in rows:
        grid.add_row(*(Text(_as_printed(cell)) for cell in row))
    text, room = io.StringIO(), max(width(), min_width(rows, align))
    Console(file=text, width=room, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def min_width(rows: Iterable[Sequence[str]], align: str) -> int:
    """The narrowest screen that this table fits."""
    from rich.cells import cell_len

    total = -COLUMN_GAP
    for how, column in zip(align, zip(*rows, strict=True), strict=True):
        widest = max(1, *(cell_len(_as_printed(cell)) for cell in column))
        total += COLUMN_GAP + (min(widest, MIN_WRAPPED_WIDTH) if how == "~" else widest)
    return total


def matrix(rows: Iterable[tuple[str, Iterable[float]]]) -> str:
    """Labelled rows of numbers. There can be a million, for which `table` would take a minute."""
    from rich.cells import cell_len, set_cell_size

    cells = [(_as_printed(label), [f"{each:.4g}" for each in row]) for label, row in rows]
    label_width = max(cell_len(label) for label, _ in cells)
    number_width = COLUMN_GAP + max(len(each) for _, row in cells for each in row)
    return "\n".join(
        set_cell_size(label, label_width) + "".join(each.rjust(number_width) for each in row)
        for label, row in cells
    )


@contextmanager
def progress(label: str) -> Iterator[Callable[[float, float], None]]:
    """Yield `show(done, total)`. If standard error is a terminal, it has a bar until the end."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns, console = [*Progress.get_default_columns(), MofNCompleteColumn()], Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(safe(label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def terminate_as_interrupt() -> Iterator[None]:
    """Let `kill` or a hang-up end the work as tidily as ctrl+c. A quick repeat counts as one."""
    ignore_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal ignore_until
        if time.monotonic() > ignore_until:
            ignore_until = time.monotonic() + TIDYING_SECONDS
            raise KeyboardInterrupt

    with ExitStack() as stack:
        for number in (each for each in signal.Signals if each.name in STOP_SIGNALS):
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, interrupt))
        try:
            yield
        except ImportError as error:  # how scipy's compiled parts report ctrl+c while they load
            if ignore_until:
                raise KeyboardInterrupt from error
            raise


@contextmanager
def solver_silenced() -> Iterator[None]:
    """HiGHS can print from C on standard output, whatever its options say, and spoil the JSON."""
    import ctypes

    kept = os.dup(STDOUT)
    discard(STDOUT)
    try:
        yield
    finally:
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
        os.dup2(kept, STDOUT)
        os.close(kept)


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return spelt_out(error.object[error.start : error.end]), error.end


codecs.register_error("spell", _spell)


def _as_printed(text: str) -> str:
    """The text as it will appear, with escapes and spelt-out letters, for measuring its width."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return safe(text).encode(encoding, "spell").decode(encoding)


def discard(descriptor: int) -> None:
    """Send a stream's output nowhere. After a failed write, Python's flush at exit would fail."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)


class BestEffort:
    """A stream whose failure stops no work: standard error, once its terminal has closed."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            discard(self._stream.fileno())
        return len(text)
