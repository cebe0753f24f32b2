"""What the sections share: tables, a timer, and a network's tour quality over many maps."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from neurotour.engine.batch.runner import Batch
from neurotour.engine.files.load import load_map
from neurotour.engine.files.optima import read_optima
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import find_optimum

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


def quality(net: str | None, maps: Iterable[CityMap], seeds: range = range(1)) -> Quality:
    """Single runs at the defaults, one for each seed on each map. The maps know their optima."""

    batch = Batch(list(maps), [net], {}, seeds, prove=False)
    # With a worker for each run no seeds are stacked, so the time is that of single runs.
    _, seconds = timed(lambda: list(batch.run(workers=batch.total)))
    assert not batch.skipped, batch.skipped
    (found,) = batch.summary
    gap = math.nan if found.mean_gap is None else found.mean_gap
    return Quality(found.runs, gap, found.share("converged"), seconds / found.runs)


@cache
def generated_maps(kind: str, size: int, count: int) -> list[CityMap]:
    """The maps kind:size:0 onwards, with proven optima. Tuning uses map seeds from 1000 up."""
    return [proved(load_map(f"{kind}:{size}:{seed}")) for seed in range(count)]


def proved(cities: CityMap) -> CityMap:
    optimum = find_optimum(cities, most_cities=len(cities), seconds=600)
    assert optimum is not None, f"{cities.name} has no proven optimum"
    return replace(cities, known_optimum=optimum.length)


def tsplib_maps(names: Iterable[str]) -> list[CityMap]:
    """Those of the named instances that the TSPLIB folder holds, with their published optima."""
    listing = tsplib_folder / "optima.csv"
    optima = read_optima(listing) if listing.exists() else {}
    paths = {name: tsplib_folder / f"{name}.tsp" for name in names if name in optima}
    return [
        replace(load_map(path), name=name, known_optimum=optima[name], optimal_tour=None)
        for name, path in paths.items()
        if path.exists()
    ]
