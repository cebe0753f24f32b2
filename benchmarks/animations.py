"""The time, memory and size of `neurotour record`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import Table

RUNS = [
    ("random:20", "fuzzy"),
    ("random:20", "kohonen"),
    ("random:300", "softassign"),
    ("random:10000", "kohonen-tuned"),
    ("random:100000", "kohonen-tuned"),
]


def tables(quick: bool) -> Iterator[Table]:
    rows = [
        [source, f"`{net}`", *_recorded(source, net, ".gif"), *_recorded(source, net, ".html")]
        for source, net in ([("circle:5", "hopfield")] if quick else RUNS)
    ]
    columns = [f"{form} {what}" for form in ("GIF", "HTML") for what in ("s", "MB", "memory, MB")]
    note = "CPU time and peak memory are the whole command's, with start-up and any proof."
    yield Table("Recording an animation", ["Map", "Network", *columns], rows, note)


def _recorded(source: str, net: str, suffix: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"run{suffix}")
        command = [Path(sys.executable).with_name("neurotour"), "record", source, path]
        with subprocess.Popen([*command, "--net", net], stdout=subprocess.DEVNULL) as process:
            usage = os.wait4(process.pid, 0)[2]
        seconds, size = usage.ru_utime + usage.ru_stime, path.stat().st_size
    return [f"{seconds:.1f}", f"{size / 1e6:.1f}", f"{usage.ru_maxrss * 1024 / 1e6:.0f}"]
