import json
import os
import pty
import re
import subprocess
import sys
from dataclasses import dataclass

import pytest

from neurotour.tui.main import main

LAUNCH = """
import signal, sys
from neurotour.tui.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
sys.exit(main())
"""


@dataclass
class Answer:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))

    @property
    def prose(self):
        """The output with its line breaks and padding undone."""
        return " ".join(self.out.split())

    def refused(self, *words):
        assert (self.status, self.out) == (2, "")
        assert len(self.err.splitlines()) == 1
        assert all(word in self.err for word in words), self.err
        return True


@pytest.fixture
def neurotour(capfd, monkeypatch, tmp_path):
    """Runs a command line in this process, in an empty folder, at 80 columns."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return Answer(status, *capfd.readouterr())

    return call


@pytest.fixture
def launch(tmp_path):
    """Starts a command line as a process in a group of its own, as a shell would."""
    started = []

    def start(*arguments, before="pass", env=None, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [sys.executable, "-c", f"{before}\n{LAUNCH}", *map(str, arguments)]
        environment = os.environ | {"COLUMNS": "80", "TERM": "xterm"} | (env or {})
        started.append(
            subprocess.Popen(
                command, cwd=tmp_path, env=environment, start_new_session=True, **streams
            )
        )
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def close_terminal(launch):
    """Runs a command line on a terminal, closes that once it shows a pattern, and gives the status.

    The kernel then sends the hang-up, and every write to the terminal fails.
    """

    def run(*arguments, once, on_hang_up="SIG_DFL"):
        screen, terminal = pty.openpty()
        control = (
            "import fcntl, signal, termios; fcntl.ioctl(1, termios.TIOCSCTTY, 0); "
            f"signal.signal(signal.SIGHUP, signal.{on_hang_up})"
        )
        process, shown = launch(*arguments, before=control, stdout=terminal, stderr=terminal), b""
        os.close(terminal)
        while not re.search(once, shown):
            shown += os.read(screen, 4096)
        os.close(screen)
        return process.wait(120)

    return run
