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
WIDEST_PROSE = 100
QUIET_SECONDS = 0.5  # shorter work shows no progress bar
REDRAW_SECONDS = 0.1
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


def width() -> int:
    return max(40, shutil.get_terminal_size().columns)


def wrap(text: str, first: str = "", rest: str | None = None) -> str:
    """A paragraph fitted to the terminal. Its first line starts with `first`, and others align."""
    return textwrap.fill(
        _as_printed(text),
        min(width(), WIDEST_PROSE) - 1,
        initial_indent=first,
        subsequent_indent=" " * len(first) if rest is None else rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def table(rows: Iterable[Sequence[str]], align: str) -> str:
    """Columns as wide as their cells. `align` has a < or a > for each."""
    cells = [[_as_printed(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    columns = [(place, f"{align[place]}{size}") for place, size in enumerate(widths) if size]
    lines = ("  ".join(format(row[place], form) for place, form in columns) for row in cells)
    return "\n".join(line.rstrip() for line in lines)


def fitted_tables(
    labels: Sequence[Sequence[str]], figures: Sequence[Sequence[str]], words: int = 1
) -> str:
    """`figures` beside `labels`, split to fit the screen. The first `words` columns align left."""

    def part(first: int, last: int) -> str:
        lines = [[*label, *row[first:last]] for label, row in zip(labels, figures, strict=True)]
        return table(lines, "<" * words + ">" * (len(lines[0]) - words))

    parts, first = [], 0
    for last in range(2, len(figures[0]) + 1):
        if max(map(len, part(first, last).splitlines())) > width():
            parts.append(part(first, last - 1))
            first = last - 1
    return "\n\n".join([*parts, part(first, len(figures[0]))])


@contextmanager
def progress(label: str, *, at_once: bool = False) -> Iterator[Callable[[float, float], None]]:
    """Yields `show(done, total)`, which draws a bar on standard error if that is a terminal.

    The bar appears once the work has proved slow, and leaves nothing behind.
    """
    delay = 0 if at_once else QUIET_SECONDS
    due = time.monotonic() + delay if sys.stderr.isatty() else float("inf")
    draw: Callable[[float, float], None] | None = None

    def show(done: float, total: float) -> None:
        nonlocal due, draw
        if time.monotonic() >= due:
            draw = draw or stack.enter_context(_bar(safe(label)))
            draw(done, total)
            due = time.monotonic() + REDRAW_SECONDS

    with ExitStack() as stack:
        yield show


@contextmanager
def _bar(label: str) -> Iterator[Callable[[float, float], None]]:
    from rich import progress as parts
    from rich.console import Console

    with parts.Progress(
        parts.TextColumn("{task.description}", markup=False),
        parts.BarColumn(),
        parts.MofNCompleteColumn(),
        parts.TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,  # a drawing thread would be unsafe beside a batch's forks
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task(label, visible=False)
        yield lambda done, total: bar.update(
            task, completed=done, total=total, visible=True, refresh=True
        )


@contextmanager
def terminate_as_interrupt() -> Iterator[None]:
    """Let `kill` or a hang-up end the work as tidily as ctrl+c. A quick repeat counts as one."""
    deaf_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal deaf_until
        if time.monotonic() > deaf_until:
            deaf_until = time.monotonic() + TIDYING_SECONDS
            raise KeyboardInterrupt

    with ExitStack() as stack:
        for number in (each for each in signal.Signals if each.name in STOP_SIGNALS):
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, interrupt))
        try:
            yield
        except ImportError as error:  # how scipy's compiled parts report ctrl+c while they load
            if deaf_until:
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


def spell_out_what_cannot_be_encoded(*streams: TextIO) -> None:
    """Keep text legible where the encoding is not UTF-8."""
    for stream in streams:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell")


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return spelt_out(error.object[error.start : error.end]), error.end


codecs.register_error("spell", _spell)


def _as_printed(text: str) -> str:
    """Layout must count the characters that will really appear."""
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
