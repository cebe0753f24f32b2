"""Textual's POSIX driver, made to pace its output and to survive odd input.

This package holds every use of Textual's private names.
"""

import asyncio
import io
import os
import re
import select
import signal
import sys
import time
from codecs import getincrementaldecoder
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from textual import constants, events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual._xterm_parser import XTermParser

from neurotour.tui.terminal.job_control import SuspendingDriver
from neurotour.tui.terminal.mirror import Mirror
from neurotour.tui.terminal.pacing import FIRST_PATIENCE, PATIENCE, REST_SECONDS, Pacing

WHERE_IS_THE_CURSOR = "\x1b[6n"
SYNC_START, SYNC_END = "\x1b[?2026h", "\x1b[?2026l"
OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)  # Textual would read it as keys


class _Terminal(io.FileIO):
    """Output that swallows what is written after a hang-up, so that the app can still exit."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


class PacedDriver(SuspendingDriver):
    mirror: Mirror
    on_ready: Callable[[], None]
    """Called whenever the terminal has caught up."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        terminal = io.BufferedWriter(_Terminal(1, "w", closefd=False), 1 << 20)
        self._file = io.TextIOWrapper(terminal, "utf-8", errors="replace")
        self.pacing = Pacing()
        self._answers: SimpleQueue[float] = SimpleQueue()
        self._retry: asyncio.TimerHandle | None = None
        self._stop_reading, self._stop_writing = os.pipe()
        self._active = False
        for ending in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(ending, self._app.exit)

    def show(self, update: object) -> None:
        if isinstance(update, LayoutUpdate):
            self.mirror.resize(*update.region.size)
            for y, strips in enumerate(update.strips):
                self.mirror.put(0, y, (segment for strip in strips for segment in strip))
        elif isinstance(update, ChopsUpdate):
            for y, left, right in update.spans:
                for end, (x, strip) in zip(
                    update.chop_ends[y], update.chops[y].items(), strict=False
                ):
                    if strip is not None and x < right and end > left:
                        self.mirror.put(x, y, strip if end <= right else strip.crop(0, right - x))
        self.send()

    def send(self) -> None:
        """Send what has changed, as far as the link allows."""
        while not self._answers.empty():
            self.pacing.answered(self._answers.get())
        if self._retry:
            self._retry.cancel()
        if not self._active:
            return
        if not self.mirror.up_to_date and not self.pacing.wait(time.monotonic()):
            piece = self.mirror.take_changes(self.pacing.budget)
            if piece:
                synced = self._app._sync_available
                self._write_piece(SYNC_START + piece + SYNC_END if synced else piece)
        if self.mirror.up_to_date:
            if self.pacing.strained:
                self._retry = self._loop.call_later(REST_SECONDS, self._rest)
            self.on_ready()
        else:
            self._retry = self._loop.call_later(self.pacing.wait(time.monotonic()), self.send)

    def _rest(self) -> None:
        self.pacing.rest()
        self.send()

    def _write_piece(self, piece: str) -> None:
        asking = self.pacing.sent(len(piece), time.monotonic(), ends_frame=self.mirror.up_to_date)
        self.write(piece + "\x1b[m" + (WHERE_IS_THE_CURSOR if asking else ""))

    def start_application_mode(self) -> None:
        super().start_application_mode()
        self._active = self._key_thread is not None

    def redraw(self) -> None:
        self.mirror.forget()
        self.send()

    def disable_input(self) -> None:
        """Wait for every answer on its way, which the shell would otherwise get as typing."""
        if self._active and self._key_thread:
            self._active = False
            self._disable_mouse_support()
            self.write("\x1b[?1004l")
            if self.pacing.has_answered:
                self.write(WHERE_IS_THE_CURSOR)
                self.pacing.owed += 1
            patience = PATIENCE if self.pacing.has_answered else FIRST_PATIENCE
            with suppress(Empty):
                while self.pacing.owed and self._key_thread.is_alive():
                    self.pacing.answered(self._answers.get(timeout=patience))
            os.write(self._stop_writing, b".")
            self._key_thread.join()
            os.read(self._stop_reading, 1)
        super().disable_input()

    def run_input_thread(self) -> None:
        """Sleeps until there is input, and reads bytes that are not text as U+FFFD."""
        parser = XTermParser(self._debug)
        decode = getincrementaldecoder(sys.stdin.encoding)(errors="replace").decode
        timeout = None
        while True:
            readable, _, _ = select.select([self.fileno, self._stop_reading], [], [], timeout)
            if self._stop_reading in readable:
                return
            text = ""
            if readable:
                data = b""
                with suppress(OSError):
                    data = os.read(self.fileno, 4096)
                if not data:
                    self._loop.call_soon_threadsafe(self._app.exit)
                    return
                text = decode(OLD_MOUSE_REPORT.sub(b"", data))
            for message in parser.feed(text) if text else parser.tick():
                if isinstance(message, events.CursorPosition):
                    self._answers.put(time.monotonic())
                    self._loop.call_soon_threadsafe(self.send)
                else:
                    self.process_message(message)
            # A lone ESC is the escape key only once nothing has followed it.
            timeout = 1.1 * constants.ESCAPE_DELAY if readable else None
