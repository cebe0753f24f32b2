"""chaotic-search beside LKH and trained solvers, and what its synapses and its chaos add."""

import csv
import time
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from statistics import fmean, median, stdev

import numpy as np

from benchmarks import common, lkh
from benchmarks.common import Table, generated_maps, timed, tsplib_maps
from benchmarks.rings import peak_memory
from neurotour.engine import CityMap, load_map, make_map, solve
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.runs.setup import Setup

NET, RING = "chaotic-search", "kohonen-tuned"
SIZES = {
    "under 1,000": range(1000),
    "1,000 to 10,000": range(1000, 10_001),
    "10,000 to 19,000": range(10_001, 19_001),
    "over 19,000": range(19_001, 10**6),
}
SEEDS, MAX_CITIES_COMPARED, MIN_CITIES_CONTROLLED = 3, 19_000, 1000
CONTROLS = {
    "learning=0": (NET, {"learning": 0}),
    "annealing": ("annealing", {}),
    "alpha=0": (NET, {"alpha": 0}),
}
LKH, LKH_LONGER = "LKH", "LKH with its set-up free"
PUBLISHED = ("DRHG", "L2R")
ROOT = Path(__file__).parents[1]
CSV, PLOT = ROOT / "docs" / "search-maps.csv", ROOT / "screenshots" / "gap-against-time.png"


@dataclass(frozen=True)
class Measured:
    solver: str
    map: str
    cities: int
    seed: int
    gap_percent: float
    seconds: float


def tables(quick: bool) -> Iterator[Table]:
    for net in (NET, "annealing"):  # so that no run pays for compiling or imports
        Setup.of(load_map("random:400"), net).network.get_ready()
    groups = {f"uniform {n}": list(uniform_maps(n, quick)) for n in (50, 500)}
    if quick:
        groups["generated"] = generated_maps("random", 10, 2)
    runs = {name: [measure(each, NET, 0) for each in maps] for name, maps in groups.items()}
    public = [run for each in learned_maps(quick) for run in compare(*each, quick)]
    sized = {size: [run for run in public if run.cities in SIZES[size]] for size in SIZES}
    runs |= {f"TSPLIB, {size}": some for size, some in sized.items()}
    yield summary(runs)
    both = sized["1,000 to 10,000"] + sized["10,000 to 19,000"]
    yield controls(runs | {"Both": both})
    if all(sized.values()) and lkh.INSTALLED:
        save(public)
        plot(sized)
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


def compare(cities: CityMap, published: dict[str, str], quick: bool) -> Iterator[Measured]:
    """For each seed, our run, and then each rival's in the CPU time that ours took."""
    n = len(cities)
    for solver in PUBLISHED:
        figures = (published[f"{solver.lower()}_{name}"] for name in ("gap", "seconds"))
        yield Measured(solver, cities.name, n, 0, *map(float, figures))
    yield measure(cities, RING, 0)
    for seed in range(SEEDS if n <= MAX_CITIES_COMPARED and not quick else 1):
        ours = measure(cities, NET, seed)
        yield ours
        if MIN_CITIES_CONTROLLED <= n <= MAX_CITIES_COMPARED:
            for name, control in CONTROLS.items():
                length = length_within(cities, *control, seed, ours.seconds)
                yield replace(ours, solver=name, gap_percent=gap(cities, length))
        if n <= MAX_CITIES_COMPARED and lkh.INSTALLED:
            run = lkh.run_lkh(common.tsplib_folder / f"{cities.name}.tsp", seed, ours.seconds)
            for name, seconds in {LKH: ours.seconds, LKH_LONGER: ours.seconds + run.set_up}.items():
                # It rounds some exact halves the other way, and so can claim to beat the optimum.
                own_gap = max(0, gap(cities, run.length_after(seconds)))
                yield replace(ours, solver=name, gap_percent=own_gap, seconds=seconds)


def gap(cities: CityMap, length: float | None) -> float:
    assert length and cities.known_optimum
    return 100 * (length / cities.known_optimum - 1)


def measure(cities: CityMap, net: str, seed: int) -> Measured:
    """A run on a copy of the map, so that it pays for choosing its own candidates."""
    result, seconds = timed(lambda: solve(replace(cities), net, seed=seed, prove=False))
    return Measured(net, cities.name, len(cities), seed, gap(cities, result.length), seconds)


def length_within(
    cities: CityMap, net: str, settings: dict[str, int], seed: int, seconds: float
) -> float | None:
    deadline = time.process_time() + seconds
    endless = settings | {"max_iterations": MAX_ITERATIONS}
    run = Setup.of(replace(cities), net, endless, seed).run(keep_energies=False)
    while time.process_time() < deadline:
        run.advance(1)
    return run.snapshot().length


def gaps_by_map(runs: list[Measured], solver: str) -> list[float]:
    """Each map's mean over the seeds."""
    own = [run for run in runs if run.solver == solver]
    names = dict.fromkeys(run.map for run in own)
    return [fmean(run.gap_percent for run in own if run.map == name) for name in names]


def summary(groups: dict[str, list[Measured]]) -> Table:
    def cell(runs: list[Measured], solver: str) -> str:
        own = [run for run in runs if run.solver == solver]
        if not own:
            return ""
        mean, seconds = fmean(run.gap_percent for run in own), fmean(run.seconds for run in own)
        return f"{mean:z.3f}% (median {median(gaps_by_map(own, solver)):z.3f}%) in {seconds:,.2f} s"

    solvers = [NET, LKH, LKH_LONGER, "DRHG", RING]
    rows = [
        [name, *(cell(runs, each) for each in solvers)] for name, runs in groups.items() if runs
    ]
    note = "" if lkh.INSTALLED else "LKH was skipped: add --group lkh to uv run."
    return Table("Mean gap and time", ["Maps", *solvers], rows, note)


def controls(groups: dict[str, list[Measured]]) -> Table:
    rows = []
    for name, runs in groups.items():
        if gaps_by_map(runs, "annealing"):
            ours = gaps_by_map(runs, NET)
            rows.append([name, f"{fmean(ours):.3f}%"])
            for control in CONTROLS:
                gaps = gaps_by_map(runs, control)
                more = np.subtract(gaps, ours).tolist()
                error = stdev(more) / len(more) ** 0.5
                rows[-1].append(f"{fmean(gaps):.3f}% ({fmean(more):+.3f} ± {error:.3f})")
    note = f"In brackets: the mean difference from {NET}, and its standard error over the maps."
    return Table("Control runs, at equal time", ["Maps", NET, *CONTROLS], rows, note)


def save(runs: list[Measured]) -> None:
    with CSV.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["solver", "map", "cities", "seed", "gap_percent", "cpu_seconds"])
        for *names, gap_percent, seconds in (astuple(r) for r in runs if r.solver not in PUBLISHED):
            writer.writerow([*names, f"{gap_percent:z.4f}", f"{seconds:.2f}"])


def plot(sized: dict[str, list[Measured]]) -> None:
    """A dot for each map and solver, at the means over its seeds."""
    from neurotour.engine.report.canvas import BLUE, FAINT, ORANGE, canvas, png

    solvers = {
        NET: (BLUE, NET),
        LKH_LONGER: ("#1b9e77", "LKH-3"),
        RING: (FAINT, RING),
        "L2R": ("#d9a400", "L2R (GPU, as published)"),
        "DRHG": (ORANGE, "DRHG (GPU, as published)"),
    }
    with canvas(7.6, 2.9) as figure:
        panels = figure.subplots(1, 3, sharex=True, sharey=True)
        for axes, (size, runs) in zip(panels, sized.items(), strict=False):
            for solver, (colour, label) in solvers.items():
                gaps = np.clip(gaps_by_map(runs, solver), 0, None)
                times = [run.seconds for run in runs if run.solver == solver]
                seconds = np.reshape(times, (len(gaps), -1)).mean(axis=1)
                axes.scatter(seconds, gaps, 9, colour, alpha=0.7, linewidths=0, label=label)
            axes.set(title=f"{size} cities", xscale="log", xlabel="seconds", axisbelow=True)
            axes.set_yscale("symlog", linthresh=0.01, linscale=0.5)
            axes.set_yticks([0, 0.01, 0.1, 1, 10], ["0", "0.01", "0.1", "1", "10"])
            axes.set_xticks([0.1, 1, 10, 100, 1000], ["0.1", "1", "10", "100", "1,000"])
            axes.minorticks_off()
            axes.set_ylim(-0.003, 40)
            axes.grid()
        panels[0].set_ylabel("length above the optimum, %")
        spacing = {"markerscale": 2, "columnspacing": 1, "handletextpad": 0}
        entries = panels[0].get_legend_handles_labels()
        figure.legend(*entries, loc="outside lower center", ncols=5, **spacing)
        PLOT.write_bytes(png(figure))
