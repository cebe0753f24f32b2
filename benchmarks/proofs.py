"""How long it takes to prove the optimum of a random map."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.common import Table, proved, timed
from neurotour.engine.files.load import load_map

MAPS_BY_SIZE = {20: 100, 60: 40, 100: 20}


def tables(quick: bool) -> Iterator[Table]:
    proved(load_map("random:12"))  # so that no proof pays for importing scipy
    rows = []
    for size, count in ({10: 2} if quick else MAPS_BY_SIZE).items():
        maps = [load_map(f"random:{size}:{100 + seed}") for seed in range(count)]
        seconds = [timed(partial(proved, cities))[1] for cities in maps]
        rows.append([size, count, f"{median(seconds):.3f}", f"{max(seconds):.2f}"])
    yield Table("Proving the optimum", ["Cities", "Maps", "Median seconds", "Worst"], rows)
