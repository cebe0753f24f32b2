"""How the tuned ring's time and memory grow with the map."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from math import log

from benchmarks.common import Table, timed
from neurotour.engine.files.load import load_map
from neurotour.engine.runs.setup import Setup

TUNED = "kohonen-tuned"
# The child reads its own peak, since the kernel's figure for a child counts the parent's too.
PEAK_MEMORY = """
import re, sys
from neurotour.engine.files.load import load_map
from neurotour.engine.runs.setup import Setup
Setup.of(load_map(sys.argv[1]), sys.argv[2]).run().finish().length
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def tables(quick: bool) -> Iterator[Table]:
    yield growth(quick)


def growth(quick: bool) -> Table:
    rows = []
    for n in [500] if quick else [1000, 10_000, 100_000]:
        run, updates = Setup.of(load_map(f"random:{n}"), TUNED).run(), []
        while run.outcome is None:
            updates.append(timed(partial(run.advance, 1))[1])
        _, reading = timed(partial(run.network.tour, run.state[0]))
        seconds = sum(updates) + reading
        figures = [1e6 * seconds / (n * log(n, 2)), 1e3 * max(updates), 1e3 * reading]
        rows.append([f"{n:,}", f"{seconds:.2f}", *(f"{each:.1f}" for each in figures)])
    header = ["Random cities", "CPU s", "µs / (n log₂ n)", "Slowest update, ms", "Tour, ms"]
    return Table(f"How `{TUNED}` grows", header, rows, note=peak_memory(TUNED, f"random:{n}"))


def peak_memory(net: str, source: str) -> str:
    if sys.platform != "linux":
        return "Peak memory is measured on Linux only."
    kilobytes = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, source, net])
    return f"A whole process that runs {source} peaks at {int(kilobytes) / 1024:.0f} MB."
