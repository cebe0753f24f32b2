"""What the sections share: tables, a timer, and a network's tour quality over many maps."""

import csv
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import TypeVar

from neurotour.engine.files.load import load_map
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.setup import Setup

T = TypeVar("T")

tsplib_folder = Path()  # set by the command's --tsplib


@dataclass
class Table:
    """`str` gives Markdown."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""

    def __str__(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        body = "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
        return "\n\n".join(filter(None, [f"### {self.title}", self.rows and body, self.note]))


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result of `work`, and the CPU seconds it took."""
    began = time.process_time()
    result = work()
    return result, time.process_time() - began


@dataclass(frozen=True)
class Quality:
    runs: int
    gap: float
    """The mean over the runs that gave a tour; NaN if none did."""
    converged: float
    """The share of all runs."""
    seconds: float
    """Mean CPU time from making the network to reading its tour."""


def quality(net: str, maps: Iterable[CityMap], seeds: Sequence[int] = (0,)) -> Quality:
    """Single runs at the defaults, one for each seed on each map. The maps know their optima."""

    def solve(cities: CityMap, seed: int) -> tuple[float | None, bool]:
        last = Setup.of(cities, net, seed=seed).run().finish()
        assert cities.known_optimum
        # Summing the edges in another order can put an optimal tour a hair below the optimum.
        gap = None if last.length is None else round(last.length / cities.known_optimum - 1, 12) + 0
        return gap, last.outcome == "converged"

    work = [(cities, seed) for cities in maps for seed in seeds]
    runs, seconds = timed(lambda: [solve(*each) for each in work])
    gaps = [gap for gap, _ in runs if gap is not None]
    converged = fmean(converged for _, converged in runs)
    return Quality(len(runs), fmean(gaps or [math.nan]), converged, seconds / len(runs))


@cache
def generated_maps(kind: str, size: int, count: int) -> list[CityMap]:
    """The maps kind:size:0 onwards, with proven optima. Tuning uses map seeds from 1000 up."""
    maps = []
    for seed in range(count):
        cities = load_map(f"{kind}:{size}:{seed}")
        optimum = find_optimum(cities, most_cities=size, seconds=600)
        assert optimum is not None, f"{cities.name} has no proven optimum"
        maps.append(replace(cities, known_optimum=optimum.length))
    return maps


def tsplib_maps(names: Iterable[str]) -> list[CityMap]:
    """Those of the named instances that the TSPLIB folder holds, with their published optima."""
    listing = tsplib_folder / "optima.csv"
    rows = csv.DictReader(listing.read_text().splitlines() if listing.exists() else [])
    optima = {row["name"]: float(row["optimum"]) for row in rows}
    paths = {name: tsplib_folder / f"{name}.tsp" for name in names if name in optima}
    return [
        replace(load_map(path), name=name, known_optimum=optima[name])
        for name, path in paths.items()
        if path.exists()
    ]
