"""The time and memory of whole commands, with their start-up and any proof."""

import os
import subprocess
import tempfile
from collections.abc import Iterator

from benchmarks.common import Table
from benchmarks.pty_terminal import NEUROTOUR

# They run in turn in one folder, so `check` reads the trace that the command before it wrote.
COMMANDS = [
    "run random:20 --trace trace.csv",
    "check random:20 trace.csv",
    "report pack",
    "record random:20 run.gif",
    "record random:10000 run.html",
    "run random:100000 --net kohonen-tuned",
]
QUICK_COMMANDS = ["record circle:5 run.gif --net hopfield"]


def tables(quick: bool) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        commands = QUICK_COMMANDS if quick else COMMANDS
        rows = [[f"`{command}`", *cost(command, folder)] for command in commands]
    yield Table("Whole commands", ["Command", "Seconds", "Memory, MB"], rows)


def cost(command: str, folder: str) -> list[str]:
    """The command's CPU seconds, and the peak megabytes of its largest process."""
    words = [NEUROTOUR, *command.split()]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, cwd=folder) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    return [f"{usage.ru_utime + usage.ru_stime:.0f}", f"{usage.ru_maxrss * 1024 / 1e6:.0f}"]
