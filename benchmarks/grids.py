"""The grid networks: speed against a dense weight table, and tour quality."""

import json
import resource
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.common import Table, generated_maps, proved, quality, timed, tsplib_maps
from benchmarks.dense_grid import DenseFuzzy, DenseHopfield
from neurotour.engine.files.load import load_map
from neurotour.engine.maps.generators import HOPFIELD_TANK
from neurotour.engine.runs.setup import Setup

TUNED = ("fuzzy-tuned", "hopfield-tuned", "softassign")
DENSE: dict[str, Any] = {"fuzzy": DenseFuzzy, "hopfield": DenseHopfield}
MAPS_BY_SIZE = {10: 100, 20: 50, 50: 20, 100: 6}
MATRICES = ("brazil58", "gr120", "si175", "brg180", "si535", "pa561")


def tables(quick: bool) -> Iterator[Table]:
    yield _speed(quick)
    yield _tuned_quality(quick)
    yield _matrices(quick)
    yield _hopfield_by_size(quick)
    yield _chaotic(quick)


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


def _tuned_quality(quick: bool) -> Table:
    rows = []
    for kind in ("random", "clusters"):
        for size, count in ({10: 1} if quick else MAPS_BY_SIZE).items():
            # Proving clustered optima is slow.
            if kind == "clusters" and size > 50:
                continue
            maps = generated_maps(kind, size, count if kind == "random" else (count + 1) // 2)
            found = [quality(net, maps, range(1 + (size >= 50))) for net in TUNED]
            cells = [f"{q.gap:.2%}, {q.converged:.0%}, {q.seconds:.2f} s" for q in found]
            rows.append([f"{kind} {size}", found[0].runs, *cells])
    return Table(
        "Tuned grids: mean gap, share converged, and time for one run",
        ["Maps", "Runs", *(f"`{net}`" for net in TUNED)],
        rows,
        "Map seeds from 0, against proven optima. The defaults were tuned on seeds from 1000.",
    )


def _matrices(quick: bool) -> Table:
    rows = []
    for cities in tsplib_maps(MATRICES[:1] if quick else MATRICES):
        found = quality("softassign", [cities])
        outcome = "converged" if found.converged else "read-out"
        rows.append([cities.name, f"{found.gap:.1%}", outcome, f"{found.seconds:.1f}"])
    note = "These maps were used while making `softassign` stable, so they are not held out."
    return Table("`softassign` on bare matrices", ["Map", "Gap", "Tour", "Seconds"], rows, note)


def _hopfield_by_size(quick: bool) -> Table:
    rows = []
    for size in (10,) if quick else (10, 20, 30, 50):
        found = quality("hopfield", generated_maps("random", size, 1 if quick else 10), range(5))
        gap = f"{found.gap:.0%}" if found.converged else "no tour"
        rows.append([size, found.runs, f"{found.converged:.0%}", gap])
    return Table("`hopfield` at its defaults", ["Cities", "Runs", "Converged", "Gap"], rows)


def _chaotic(quick: bool) -> Table:
    paper = proved(load_map(HOPFIELD_TANK))
    found = {f"`{HOPFIELD_TANK}`": quality("chaotic", [paper], range(2 if quick else 100))}
    for kind in () if quick else ("random", "clusters"):
        for size, count in {10: 50, 20: 50, 30: 20, 50: 20}.items():
            found[f"{kind} {size}"] = quality("chaotic", generated_maps(kind, size, count))
    rows = [
        [maps, q.runs, f"{q.converged:.0%}", f"{q.gap:.1%}", f"{q.seconds:.2f}"]
        for maps, q in found.items()
    ]
    return Table("`chaotic` at its defaults", ["Maps", "Runs", "Converged", "Gap", "Seconds"], rows)
