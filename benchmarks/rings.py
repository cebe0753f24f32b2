"""The ring networks: tour quality, growth and memory."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import log

from benchmarks.common import Table, generated_maps, quality, timed, tsplib_maps
from neurotour.engine.files.load import load_map
from neurotour.engine.runs.setup import Setup

TUNED = "kohonen-tuned"
# Every EUC_2D instance of TSPLIB with at most 200 cities.
SMALL = (
    "berlin52", "bier127", "ch130", "ch150", "d198", "eil101", "eil51", "eil76", "kroA100",
    "kroA150", "kroA200", "kroB100", "kroB150", "kroB200", "kroC100", "kroD100", "kroE100",
    "lin105", "pr107", "pr124", "pr136", "pr144", "pr152", "pr76", "rat195", "rat99", "rd100",
    "st70", "u159",
)  # fmt: skip
# Each instance, and how many seeds it gets.
LARGE = {"qa194": 20, "uy734": 20, "fl3795": 3, "fi10639": 3, "d18512": 1, "pla85900": 1}
# The child reads its own peak, since the kernel's figure for a child counts the parent's too.
PEAK_MEMORY = """
import re, sys
from neurotour.engine.files.load import load_map
from neurotour.engine.runs.setup import Setup
Setup.of(load_map(sys.argv[1]), sys.argv[2]).run().finish().length
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def tables(quick: bool) -> Iterator[Table]:
    yield generated(quick)
    table = public(quick)
    yield table if table.rows else replace(table, note="Skipped: no TSPLIB files (--tsplib).")
    yield growth(quick)


def generated(quick: bool) -> Table:
    samples = [("random", 20, 100), ("random", 50, 50), ("clusters", 50, 20)]
    rows = []
    for net in ("kohonen", "elastic", TUNED):
        for kind, size, count in [("random", 10, 1)] if quick else samples:
            found = quality(net, generated_maps(kind, size, count))
            rows.append(
                [f"`{net}`", f"{kind}:{size}", count, f"{found.gap:.2%}", f"{found.seconds:.3f}"]
            )
    return Table("Rings on generated maps", ["Network", "Maps", "Runs", "Mean gap", "CPU s"], rows)


def public(quick: bool) -> Table:
    small = tsplib_maps(SMALL[:1] if quick else SMALL)
    samples = [(f"{len(small)} EUC_2D maps of up to 200 cities", small, 1 if quick else 4)]
    if not quick:
        samples += [(name, tsplib_maps([name]), seeds) for name, seeds in LARGE.items()]
    rows = []
    for name, maps, seeds in samples:
        if maps:
            found = quality(TUNED, maps, range(seeds))
            rows.append([name, found.runs, f"{found.gap:.2%}", f"{found.seconds:.2f}"])
    return Table(f"`{TUNED}` on public instances", ["Map", "Runs", "Mean gap", "CPU s"], rows)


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
