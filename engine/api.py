"""The functions that `neurotour.engine` offers to Python programs."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from neurotour.engine.arrays import Floats
from neurotour.engine.batch.runner import Batch, usable_cores
from neurotour.engine.batch.sources import MapLike, as_map
from neurotour.engine.batch.summary import Summary
from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.plugins import add_network
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup, Start
from neurotour.engine.runs.snapshot import Snapshot

__all__ = ["Batch", "CityMap", "InputError", "Result", "Snapshot", "Summary", "add_network"]
__all__ += ["load_map", "make_map", "run_batch", "solve", "steps"]


def solve(
    cities: MapLike,
    net: str | None = None,
    *,
    seed: int = 0,
    settings: Mapping[str, float] | None = None,
    initial: Floats | None = None,
    events: Iterable[str] = (),
    optimum: float | None = None,
    prove: bool = True,
    polish: bool = False,
) -> Result:
    """One run, as `neurotour run --state` makes it. `prove=False` saves proving the optimum."""
    start = None if initial is None else Start(initial)
    run = Setup.of(as_map(cities), net, settings, seed, start, events).run(keep_energies=False)
    best = find_optimum(run.setup.final_cities, optimum, prove=prove)
    last = run.finish()
    # Copies leave the network and the map's matrices behind. Drawing works them out again.
    light = replace(last, setup=replace(last.setup, cities=replace(last.setup.cities)))
    return replace(Result.of(last, best, state=True, polish=polish), drawn_from=light)


def steps(
    cities: MapLike,
    net: str | None = None,
    *,
    seed: int = 0,
    settings: Mapping[str, float] | None = None,
    initial: Floats | None = None,
    events: Iterable[str] = (),
    every: int = 1,
) -> Iterator[Snapshot]:
    """A run's start, its state after each `every` updates, and its end."""
    start = None if initial is None else Start(initial)
    run = Setup.of(as_map(cities), net, settings, seed, start, events).run(keep_energies=False)
    return run.snapshots(every)


def run_batch(
    maps: MapLike | Iterable[MapLike],
    nets: str | Iterable[str] | None = None,
    *,
    runs: int = 100,
    seed: int = 0,
    settings: Mapping[str, float | Iterable[float]] | None = None,
    events: Iterable[str] = (),
    optimum: float | None = None,
    optima: Mapping[str, float] | str | Path | None = None,
    prove: bool = True,
    executor: Executor | None = None,
) -> Batch:
    """Every combination of network and values, on each map, for `runs` seeds from `seed`.

    A folder stands for its maps. `optima` holds lengths by name, or is a name,optimum CSV.
    """
    sweeps = {name: _several(values) for name, values in (settings or {}).items()}
    seeds, events = range(seed, seed + runs), _several(events)
    batch = Batch(_several(maps), _several(nets), sweeps, seeds, optimum, prove, events, optima)
    batch.run(executor, workers=usable_cores() if executor else 1)
    return batch


def _several(one_or_more: object) -> list[Any]:
    if isinstance(one_or_more, Iterable) and not isinstance(one_or_more, str):
        return list(one_or_more)
    return [one_or_more]


def _notebook_picture(value: object) -> tuple[bytes, dict[str, Any]] | None:
    from neurotour.engine.report.pictures import notebook_picture  # matplotlib is slow to load

    return notebook_picture(value)


# Jupyter asks a value for its own picture. These learn how here, so that none imports the report.
for _kind in (CityMap, Snapshot, Result, Batch):
    _kind._repr_png_ = _notebook_picture  # type: ignore[union-attr]
