"""What the app runs in child processes. Nothing here may import Textual."""

import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from neurotour.engine.batch.seeds import run_seeds
from neurotour.engine.files.load import load_map
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.baselines import baselines
from neurotour.engine.reference.optimum import Optimum, find_optimum
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup

SEEDS_AT_ONCE = 10  # a stack's runs tend to end together, and the tally should fill steadily


def prove(cities: CityMap, seconds: float) -> Iterator[Optimum | None]:
    yield find_optimum(cities, most_cities=len(cities), seconds=seconds)


def measure_baselines(cities: CityMap) -> Iterator[dict[str, float]]:
    yield {name: cities.tour_length(tour) for name, tour in baselines(cities).items()}


def count(setup: Setup, seeds: range) -> Iterator[Result]:
    for first in range(0, len(seeds), SEEDS_AT_ONCE):
        yield from run_seeds(setup, seeds[first : first + SEEDS_AT_ONCE])


def load(source: str) -> Iterator[CityMap]:
    yield load_map(source)


def export(setup: Setup, until: int, folder: Path, optimum: Optimum | None) -> Iterator[Path]:
    from neurotour.engine.report.export import export_run

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwind, leaving no half-written file
    yield export_run(setup, until, folder, optimum)
