"""A terminal at the far end of a pseudo-terminal and, if asked, of a slow link.

Benchmarks, tests and screenshots all drive the real app through it. While the app runs it only
records and answers; the screen is worked out on demand, so emulation does not skew timings.
"""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import pyte

NEUROTOUR = str(Path(sys.executable).with_name("neurotour"))
QUESTION, ANSWER = b"\x1b[6n", b"\x1b[2;2R"
LINK_BUFFER = 2_000_000
TICK = 0.002
# pyte would print parts of these keyboard-protocol codes as text.
UNKNOWN_TO_PYTE = (b"\x1b[>25u", b"\x1b[<u", b"\x1b[?2026$p", b"\x1b[?2048$p")


class Terminal:
    def __init__(
        self,
        command: Sequence[str],
        size: tuple[int, int] = (80, 24),
        *,
        env: dict[str, str] | None = None,
        bits_per_second: float | None = None,
        answers: bool = True,
        cwd: Path | None = None,
    ) -> None:
        self.received: list[tuple[float, bytes]] = []
        """What has crossed the link, with when it arrived."""
        self.answers = answers
        self._bytes_per_second = bits_per_second and bits_per_second / 8
        self._master, self.slave = os.openpty()
        self.last_seen = pyte.Screen(*size)
        self._stream, self._fed = pyte.ByteStream(self.last_seen), 0
        self.resize(*size)
        unset = (
            "NO_COLOR",
            "COLUMNS",
            "LINES",
            "LC_ALL",
            "LC_CTYPE",
            "STY",
            "TMUX",
            "PYTHONDONTWRITEBYTECODE",
        )
        base = {name: value for name, value in os.environ.items() if name not in unset}
        base |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            command,
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=base | (env or {}),
            cwd=cwd,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self._open = True
        self._carrier = threading.Thread(target=self._carry, daemon=True)
        self._carrier.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.process.kill()
        self.process.wait()

    def send(self, keys: str | bytes) -> float:
        """Type, and return when."""
        os.write(self._master, keys.encode() if isinstance(keys, str) else keys)
        return time.monotonic()

    def resize(self, width: int, height: int) -> None:
        self.screen.resize(height, width)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def hang_up(self) -> None:
        if self._open:
            self._open = False
            self._carrier.join()
            os.close(self._master)
            os.close(self.slave)

    @property
    def output(self) -> bytes:
        return b"".join(data for _, data in self.received)

    def playback(self) -> Iterator[tuple[float, pyte.Screen]]:
        """The screen after each arrival not yet looked at."""
        for when, data in self.received[self._fed :]:
            for code in UNKNOWN_TO_PYTE:
                data = data.replace(code, b"")
            self._stream.feed(data)
            self._fed += 1
            yield when, self.last_seen

    @property
    def screen(self) -> pyte.Screen:
        for _ in self.playback():
            pass
        return self.last_seen

    @property
    def text(self) -> str:
        screen = self.screen
        return "\n".join(line_of(screen, y) for y in range(screen.lines))

    def wait_for(self, wanted: str | Callable[[], object], seconds: float = 40) -> None:
        deadline = time.monotonic() + seconds
        while not (wanted in self.text if isinstance(wanted, str) else wanted()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Never saw {wanted!r} on:\n{self.text}")
            time.sleep(0.02)

    def settle(self, quiet: float = 0.4) -> None:
        """Wait until nothing has arrived for a while."""
        began = time.monotonic()
        self.wait_for(lambda: time.monotonic() - max(began, self.received[-1][0]) > quiet)

    def _carry(self) -> None:
        queued, tail, crossed_at = bytearray(), b"", time.monotonic()
        while self._open:
            watched = [self._master] if len(queued) < LINK_BUFFER else []
            if select.select(watched, [], [], TICK if queued else 0.05)[0]:
                if not queued:
                    crossed_at = time.monotonic()
                queued += os.read(self._master, 65536)
            now, count = time.monotonic(), len(queued)
            if self._bytes_per_second:
                count = min(count, int((now - crossed_at) * self._bytes_per_second))
            if count:
                data, crossed_at = bytes(queued[:count]), now
                del queued[:count]
                self.received.append((now, data))
                if self.answers:
                    self.send(ANSWER * (tail + data).count(QUESTION))
                tail = (tail + data)[1 - len(QUESTION) :]


def line_of(screen: pyte.Screen, y: int) -> str:
    row = screen.buffer[y]
    return "".join(row[x].data for x in range(screen.columns))
