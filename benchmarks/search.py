"""chaotic-search beside trained solvers, and what its neurons add."""

import csv
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from benchmarks import common
from benchmarks.common import Table, generated_maps, quality, tsplib_maps
from benchmarks.rings import peak_memory
from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.runs.setup import Setup

NET, RING = "chaotic-search", "kohonen-tuned"
SIZES = {"under 1,000": range(1000), "1,000 to 10,000": range(1000, 10_001)}
SIZES["over 10,000"] = range(10_001, 10**6)
# The best published gaps on the whole of these test sets, in percent.
UNIFORM = {50: "0.001% (PACE)", 500: "0.25% (NExCO)"}
# With no refractoriness to hold its neurons back, the search does better with a higher beta.
RIVALS = {"Refractoriness off": (NET, {"alpha": 0, "beta": 1}), "`annealing`": ("annealing", {})}
PLOT = Path(__file__).parents[1] / "screenshots" / "gap-against-time.png"


@dataclass(frozen=True)
class Measured:
    cities: CityMap
    figures: dict[str, tuple[float, float]]
    """Each solver's gap in percent, and its seconds."""


def tables(quick: bool) -> Iterator[Table]:
    Setup.of(load_map("random:400"), NET).network.get_ready()  # so that no run pays for imports
    groups = (
        {"generated": [measure(each) for each in generated_maps("random", 10, 2)]} if quick else {}
    )
    uniform = {f"uniform {n}": list(map(measure, uniform_maps(n, quick))) for n in UNIFORM}
    public = [measure(*each) for each in learned_maps(quick)]
    sized = {size: [each for each in public if len(each.cities) in SIZES[size]] for size in SIZES}
    groups |= uniform | {f"TSPLIB, {size}": some for size, some in sized.items()}
    groups = {name: some for name, some in groups.items() if some}
    yield summary(groups)
    yield map_by_map(public)
    if public and not quick:
        plot(sized)
    yield ablation(
        {name: some for name, some in groups.items() if 50 < len(some[0].cities) < 10_000}
    )
    yield Table("Memory", [], [], peak_memory(NET, "random:100" if quick else "random:100000"))


def uniform_maps(n: int, quick: bool) -> Iterator[CityMap]:
    """A line is a map: its coordinates, the word "output", and an optimal tour."""
    path = common.tsplib_folder.parent / "uniform" / f"tsp{n}.txt"
    for line in path.read_text().splitlines() if path.exists() and not quick else []:
        places, _, tour = line.partition("output")
        cities = make_map(np.array(places.split(), float).reshape(-1, 2))
        yield replace(cities, known_optimum=cities.tour_length(np.array(tour.split()[1:], int) - 1))


def learned_maps(quick: bool) -> Iterator[tuple[CityMap, dict[str, str]]]:
    path = common.tsplib_folder / "learned.csv"
    rows = list(csv.DictReader(path.read_text().splitlines() if path.exists() else []))
    for row in rows[:2] if quick else rows:
        yield from ((cities, row) for cities in tsplib_maps([row["name"]]))


def measure(cities: CityMap, published: dict[str, str] | None = None) -> Measured:
    runs = {net: quality(net, [cities]) for net in (NET, RING)}
    figures = {net: (100 * run.gap, run.seconds) for net, run in runs.items()}
    for solver in ("l2r", "drhg") if published else ():
        assert published
        gap, seconds = published[f"{solver}_gap"], published[f"{solver}_seconds"]
        figures[solver.upper()] = float(gap), float(seconds)
    return Measured(cities, figures)


def mean(some: list[Measured], solver: str) -> tuple[float, float]:
    gaps, seconds = zip(*(each.figures[solver] for each in some), strict=True)
    return fmean(gaps), fmean(seconds)


def summary(groups: dict[str, list[Measured]]) -> Table:
    rows = []
    for name, some in groups.items():
        (gap, seconds), best, score = mean(some, NET), UNIFORM.get(len(some[0].cities), ""), ""
        if "DRHG" in some[0].figures:
            best = "{:.2f}% in {:,.0f} s (DRHG)".format(*mean(some, "DRHG"))
            score = "; ".join(
                str(sum(outcome(each) == sign for each in some)) for sign in (1, 0, -1)
            )
        slowest = max(each.figures[NET][1] / each.figures[RING][1] for each in some)
        ours = [f"{gap:z.3f}%", f"{seconds:.2f}", f"{slowest:.1f}×"]
        rows.append([name, len(some), *ours, f"{mean(some, RING)[0]:.1f}%", best, score])
    header = ["Maps", "Count", "Gap", "CPU s", "Most time against the ring", "Ring's gap"]
    return Table(f"`{NET}`", [*header, "Best trained", "Won; tied; lost"], rows)


def outcome(each: Measured) -> int:
    """1 for a win over DRHG and −1 for a loss, to the two decimals that are published."""
    return int(np.sign(each.figures["DRHG"][0] - round(each.figures[NET][0], 2)))


def map_by_map(public: list[Measured]) -> Table:
    solvers = (NET, "DRHG", "L2R")
    rows = [
        [
            each.cities.name,
            *("{:z.2f}% in {:,.1f} s".format(*each.figures[solver]) for solver in solvers),
            "lost" if outcome(each) < 0 else "",
        ]
        for each in public
    ]
    note = "" if rows else "Skipped: no learned.csv (--tsplib)."
    return Table("Map by map", ["Map", f"`{NET}`", "DRHG", "L2R", "Against DRHG"], rows, note)


def gap_within(cities: CityMap, net: str, settings: dict[str, float], seconds: float) -> float:
    deadline = time.process_time() + seconds
    run = Setup.of(replace(cities), net, settings | {"max_iterations": MAX_ITERATIONS}).run()
    run.energies = None
    while time.process_time() < deadline:
        run.advance(5)
    length = run.snapshot().length
    assert length and cities.known_optimum
    return 100 * (length / cities.known_optimum - 1)


def ablation(groups: dict[str, list[Measured]]) -> Table:
    rows = []
    for name, some in groups.items():
        rows.append([name, f"{mean(some, NET)[0]:z.3f}%"])
        for net, settings in RIVALS.values():
            gaps = [gap_within(each.cities, net, settings, each.figures[NET][1]) for each in some]
            more = [gap - each.figures[NET][0] for gap, each in zip(gaps, some, strict=True)]
            error = stdev(more) / len(more) ** 0.5
            rows[-1].append(f"{fmean(gaps):z.3f}% ({fmean(more):+.3f} ± {error:.3f})")
    note = "In brackets: the mean difference from `chaotic-search`, and its standard error."
    return Table("What the neurons add, at equal time", ["Maps", f"`{NET}`", *RIVALS], rows, note)


def plot(sized: dict[str, list[Measured]]) -> None:
    from neurotour.engine.report.canvas import BLUE, FAINT, ORANGE, canvas, png

    colours = {NET: BLUE, RING: FAINT, "L2R": "#d9a400", "DRHG": ORANGE}
    with canvas(7.6, 2.9) as figure:
        panels = figure.subplots(1, len(sized), sharex=True, sharey=True)
        for axes, (size, some) in zip(panels, sized.items(), strict=True):
            for solver, colour in colours.items():
                gaps, seconds = np.array([each.figures[solver] for each in some]).T
                axes.scatter(seconds, gaps.clip(min=0), 9, colour, alpha=0.7, linewidths=0)
            axes.set(title=f"{size} cities", xscale="log", xlabel="seconds", axisbelow=True)
            axes.set_yscale("symlog", linthresh=0.1, linscale=0.5)
            axes.set_yticks([0, 0.1, 1, 10], ["0", "0.1", "1", "10"])
            axes.set_xticks([0.1, 1, 10, 100, 1000], ["0.1", "1", "10", "100", "1,000"])
            axes.minorticks_off()
            axes.set_ylim(-0.02, 40)
            axes.grid()
        panels[0].set_ylabel("length above the optimum, %")
        where = [", one CPU core"] * 2 + [", GPU, as published"] * 2
        labels = [solver + place for solver, place in zip(colours, where, strict=True)]
        figure.legend(
            labels,
            loc="outside lower center",
            ncols=4,
            markerscale=2,
            columnspacing=1,
            handletextpad=0,
        )
        PLOT.write_bytes(png(figure))
