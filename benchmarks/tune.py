"""python -m benchmarks.tune NETWORK: search for a tuned grid's schedule.

An evolution strategy moves every constant at once, starting from the present ones. It prints a
`Schedule` to paste into the network's file, and both schedules' scores on maps it has not seen.
"""

from dataclasses import asdict
from functools import cache, partial
from statistics import fmean

import click
import numpy as np

from neurotour.engine import CityMap, load_map, make_map
from neurotour.engine.batch.runner import usable_cores
from neurotour.engine.networks.grid.schedule import Schedule
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.processes import ProcessPool
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.setup import Setup

FIRST_SEED = 1000  # the benchmark tables use the maps below it
FAILURE = 0.25  # the gap charged for a run that does not converge
SPREAD, CHILDREN, PARENTS = 0.15, 12, 4


@cache
def maps(seed: int) -> list[CityMap]:
    """Random, clustered and degenerate."""
    scatter = load_map(f"random:12:{seed}").points
    plain = ("random:10", "random:20", "random:50", "clusters:20", "clusters:40")
    awkward = (np.tile(scatter, (2, 1)), scatter * [1, 0], np.vstack([scatter, [[300, 300]]]))
    return [*(load_map(f"{name}:{seed}") for name in plain), *map(make_map, awkward)]


def score(net: str, seeds: range, schedule: Schedule) -> float:
    """The mean gap."""
    trial, gaps = type("Trial", (NETWORKS[net],), {"schedule": schedule}), []
    for cities in (cities for seed in seeds for cities in maps(seed)):
        last = Setup(cities, trial).run().finish()
        converged = last.outcome == "converged"
        gaps.append(min(FAILURE, find_optimum(cities).gap(last.length)) if converged else FAILURE)
    return fmean(gaps)


def scaled(schedule: Schedule, logs: np.ndarray) -> Schedule:
    """Each constant, and each end of a span, times a factor of its own."""
    factors = iter(np.exp(logs).tolist())

    def times(value):
        if isinstance(value, tuple):
            return tuple(map(times, value))
        return float(f"{value * next(factors):.2g}")

    return Schedule(**{name: times(value) for name, value in asdict(schedule).items()})


@click.command()
@click.argument("net", type=click.Choice(["fuzzy-tuned", "hopfield-tuned", "softassign"]))
@click.option("--generations", default=40, show_default=True)
@click.option("--draws", default=4, show_default=True, help="Maps of each kind in a generation.")
def main(net: str, generations: int, draws: int) -> None:
    present, rng = NETWORKS[net].schedule, np.random.default_rng(0)
    centre = np.zeros(np.hstack(list(asdict(present).values())).size)
    # Fresh maps each time, or the search would learn them.
    seeds = [
        range(FIRST_SEED + k * draws, FIRST_SEED + (k + 1) * draws) for k in range(generations + 1)
    ]
    with ProcessPool(usable_cores()) as pool:
        for generation, some in enumerate(seeds[:-1], 1):
            children = centre + SPREAD * rng.standard_normal((CHILDREN, len(centre)))
            schedules = [scaled(present, child) for child in children]
            scores = list(pool.map(partial(score, net, some), schedules))
            centre = children[np.argsort(scores)[:PARENTS]].mean(axis=0)
            print(f"generation {generation}: median gap {np.median(scores):.2%}", flush=True)
    found = scaled(present, centre)
    before, after = (score(net, seeds[-1], each) for each in (present, found))
    print(f"{found}\nOn fresh maps: {after:.2%}, against {before:.2%} for the present schedule.")


if __name__ == "__main__":
    from benchmarks import tune  # under this name, workers import it and keep their proofs

    tune.main()
