"""The textbook grids' speed, against a program that keeps the whole weight table."""

import json
import resource
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.common import Table, timed
from benchmarks.dense_grid import DenseFuzzy, DenseHopfield
from neurotour.engine.files.load import load_map
from neurotour.engine.runs.setup import Setup

DENSE: dict[str, Any] = {"fuzzy": DenseFuzzy, "hopfield": DenseHopfield}


def tables(quick: bool) -> Iterator[Table]:
    yield _speed(quick)


def _iteration_seconds(net: str, n: int, turns: int) -> tuple[float, float]:
    """For the dense grid and for ours. They take turns, so both meet the same machine."""
    setup = Setup.of(load_map(f"random:{n}"), net)
    count, samples, seed = 20_000 // n**2 + 10, [], 0
    while len(samples) < turns:
        dense, run = DENSE[net](setup.network, seed), setup.but(seed=seed).run()
        while len(samples) < turns:
            pair = [timed(partial(each.advance, count))[1] / count for each in (dense, run)]
            if run.outcome:
                break
            samples.append(pair)
        seed += 1
    dense_times, our_times = zip(*samples, strict=True)
    return median(dense_times), median(our_times)


def _batch_seconds(runs: int) -> float:
    """The CPU time of a whole `neurotour batch` process, for each iteration of each run."""
    command = [Path(sys.executable).with_name("neurotour"), "batch", "random:20"]
    command += ["--runs", str(runs), "--jobs", "1", "--json"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds / sum(run["iterations"] for run in json.loads(printed)["runs"])


def _speed(quick: bool) -> Table:
    times = {
        f"`{net}`, {n} cities": _iteration_seconds(net, n, 2 if quick else 3000 // n)
        for n in ((20,) if quick else (20, 50))
        for net in DENSE
    }
    runs = 2 if quick else 100
    batch = f"`neurotour batch random:20 --runs {runs} --jobs 1`, whole process"
    times[batch] = times["`fuzzy`, 20 cities"][0], _batch_seconds(runs)
    return Table(
        "One grid iteration, with energy and convergence check",
        ["Work", "Dense grid, µs", "neurotour, µs", "Ratio"],
        [
            [work, f"{dense * 1e6:.1f}", f"{ours * 1e6:.1f}", f"{dense / ours:.1f}×"]
            for work, (dense, ours) in times.items()
        ],
        "Medians of alternating stretches of the same run. A batch keeps only the final energy.",
    )
