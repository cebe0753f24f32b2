"""The attention network at each stage of its training, beside untrained and published solvers."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

from benchmarks.common import Table, generated_maps, quality, timed
from benchmarks.search import RING, SIZES, learned_maps, uniform_maps
from neurotour.engine import CityMap, load_map, solve
from neurotour.engine.networks.attention import load_stages
from neurotour.engine.reference.baselines import nearest_neighbour

NET = "attention"
ATTENTION_MODEL = "1.76% (Attention Model)"  # on the whole of the uniform test set of 50 cities


def tables(quick: bool) -> Iterator[Table]:
    yield stages(quick)
    yield growth(quick)


def groups(quick: bool) -> Iterator[tuple[str, list[CityMap], str]]:
    """Each group's name, its maps, and the gap of a one-pass solver that was trained on GPUs."""
    if quick:
        yield "random:10", generated_maps("random", 10, 2), ""
        return
    yield "uniform 50", list(uniform_maps(50, quick)), ATTENTION_MODEL
    yield "uniform 500", list(uniform_maps(500, quick)), ""
    public = list(learned_maps(quick))
    for name in ("under 1,000", "1,000 to 10,000"):
        if some := [(cities, row) for cities, row in public if len(cities) in SIZES[name]]:
            published = fmean(float(row["l2r_gap"]) for _, row in some)
            yield f"TSPLIB, {name}", [cities for cities, _ in some], f"{published:.2f}% (L2R)"


def stages(quick: bool) -> Table:
    trainings, rows = range(len(load_stages())), []
    for name, maps, published in groups(quick):
        if maps:
            gaps = [fmean(stage_gap(cities, each) for cities in maps) for each in trainings]
            gaps += [fmean(map(nearest_neighbour_gap, maps)), quality(RING, maps).gap]
            rows.append([name, len(maps), *(f"{gap:.2%}" for gap in gaps), published])
    header = ["Maps", "Runs", *(f"`training={each}`" for each in trainings)]
    header += ["Nearest neighbour", f"`{RING}`", "Published"]
    return Table(f"`{NET}`: mean gap of single runs", header, rows)


def stage_gap(cities: CityMap, training: int) -> float:
    return solve(cities, NET, settings={"training": training}, prove=False).gap


def nearest_neighbour_gap(cities: CityMap) -> float:
    return cities.tour_length(nearest_neighbour(cities)) / cities.known_optimum - 1


def growth(quick: bool) -> Table:
    rows = []
    for n in [50] if quick else [100, 1000, 20_000]:
        _, seconds = timed(partial(solve, load_map(f"random:{n}"), NET, prove=False))
        rows.append([f"{n:,}", f"{seconds:.2f}", f"{1e3 * seconds / n:.2f}"])
    return Table(f"How `{NET}` grows", ["Random cities", "CPU s", "ms a city"], rows)
