"""Ctrl+z, `fg` and `bg`: lending the terminal to the shell, and taking it back."""

import os
import signal
import termios
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

FOREGROUND_POLL_SECONDS = 0.2  # `fg` sends no signal to a job that is running


class SuspendingDriver(LinuxDriver):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._lent = False
        self._modes: list[Any] = []
        # Textual's own handlers would break into the middle of a frame.
        self._handle_stop_signal()
        self._loop.add_signal_handler(signal.SIGCONT, self._continued)

    def redraw(self) -> None:
        raise NotImplementedError

    def suspend_job(self) -> None:
        """As the terminal would: the whole job stops, unless there is no shell to continue it."""
        self._lend_terminal(lambda: os.killpg(os.getpgrp(), signal.SIGTSTP))

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        with suppress(termios.error):
            self._modes = termios.tcgetattr(self.fileno)

    def stop_application_mode(self) -> None:
        if not self._lent:
            super().stop_application_mode()

    def disable_input(self) -> None:
        if not self._lent:
            super().disable_input()

    def write(self, data: str) -> None:
        if not self._lent:
            super().write(data)

    def _handle_stop_signal(self) -> None:
        self._loop.add_signal_handler(
            signal.SIGTSTP, self._lend_terminal, lambda: signal.raise_signal(signal.SIGSTOP)
        )

    def _lend_terminal(self, stop: Callable[[], None]) -> None:
        if self._lent:
            return stop()
        self.stop_application_mode()
        super().close()  # only the writer, once it has written everything
        self._lent = True
        self._loop.remove_signal_handler(signal.SIGTSTP)
        stop()
        self._handle_stop_signal()
        return self._take_terminal()

    def _take_terminal(self) -> None:
        if self._in_background():
            self._loop.call_later(FOREGROUND_POLL_SECONDS, self._take_terminal)
        elif not self._app._exit:
            self._lent = False
            self.start_application_mode()
            self.redraw()

    def _continued(self) -> None:
        """SIGSTOP gives no warning, so the shell may have changed the modes and the screen."""
        if self._modes and not (self._lent or self._app._exit or self._in_background()):
            with suppress(termios.error):
                termios.tcsetattr(self.fileno, termios.TCSANOW, self._modes)
            self.redraw()

    def _in_background(self) -> bool:
        with suppress(OSError):  # a terminal that does not control this process has no foreground
            return os.tcgetpgrp(self.fileno) != os.getpgrp()
        return False
