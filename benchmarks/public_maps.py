"""The networks that run large maps or bare matrices, map by map on public instances."""

import csv
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.common import Table, quality, tsplib_maps

CSV = Path(__file__).parents[1] / "docs" / "public-maps.csv"
# Every EUC_2D instance of TSPLIB with at most 200 cities.
SMALL = (
    "berlin52", "bier127", "ch130", "ch150", "d198", "eil101", "eil51", "eil76", "kroA100",
    "kroA150", "kroA200", "kroB100", "kroB150", "kroB200", "kroC100", "kroD100", "kroE100",
    "lin105", "pr107", "pr124", "pr136", "pr144", "pr152", "pr76", "rat195", "rat99", "rd100",
    "st70", "u159",
)  # fmt: skip
LARGE = ("qa194", "uy734", "fl3795", "fi10639", "d18512", "pla85900")
MATRICES = ("brazil58", "gr120", "si175", "brg180", "si535", "pa561")
# The network, what the maps are, their names, and the seeds for each.
GROUPS = [
    ("kohonen-tuned", "up to 200 cities", SMALL, 4),
    ("kohonen-tuned", "194 to 85,900 cities", LARGE, 1),
    ("softassign", "bare matrices", MATRICES, 1),
]


def tables(quick: bool) -> Iterator[Table]:
    rows, records = [], []
    for net, group, names, seeds in GROUPS:
        gaps = []
        for cities in tsplib_maps(names[:1] if quick else names):
            found = quality(net, [cities], range(1 if quick else seeds))
            gaps.append(found.gap)
            figures = [f"{100 * found.gap:.2f}", f"{found.seconds:.2f}"]
            records.append([net, cities.name, len(cities), found.runs, *figures])
        if gaps:
            rows.append([f"`{net}`", group, len(gaps), f"{fmean(gaps):.1%}", f"{max(gaps):.1%}"])
    if not quick and len(records) == sum(len(names) for _, _, names, _ in GROUPS):
        with CSV.open("w", newline="") as file:
            header = ["net", "map", "cities", "runs", "gap_percent", "cpu_seconds"]
            csv.writer(file, lineterminator="\n").writerows([header, *records])
    note = "" if rows else "Skipped: no TSPLIB files (--tsplib)."
    yield Table("Public maps", ["Network", "Maps", "Count", "Mean gap", "Worst"], rows, note)
