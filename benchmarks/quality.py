"""Every network's tours and time, on the same generated maps."""

import math
from collections.abc import Iterator

from benchmarks.common import Quality, Table, generated_maps, quality
from neurotour.engine.networks.registry import NETWORKS

SEARCHES = ("chaotic-search", "annealing")  # they have a section of their own
# The kind of map, its cities, and how many maps. Times are given for the second.
SAMPLES = [("random", 20, 50), ("random", 50, 20), ("clusters", 50, 20)]
QUICK_SAMPLES = [("random", 8, 1), ("random", 10, 1)]


def tables(quick: bool) -> Iterator[Table]:
    samples, rows = QUICK_SAMPLES if quick else SAMPLES, []
    for net in NETWORKS:
        if net not in SEARCHES:
            found = [quality(net, generated_maps(*sample)) for sample in samples]
            rows.append([f"`{net}`", *map(describe, found), f"{found[1].seconds:.2f}"])
    header = ["Network", *(f"`{kind}:{size}`" for kind, size, _ in samples), "Seconds"]
    counts = ", ".join(str(count) for *_, count in samples)
    note = f"Mean gap on {counts} maps. In brackets: the share that converged, if not all."
    yield Table("Small maps", header, rows, note)


def describe(found: Quality) -> str:
    gap = "no tour" if math.isnan(found.gap) else f"{found.gap:.1%}"
    return gap if found.converged == 1 else f"{gap} ({found.converged:.0%})"
