"""One run with all that a page shows of it."""

import shlex
from dataclasses import dataclass
from typing import Any

from neurotour.engine.networks.network import MOST_ITERATIONS, Network
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.reference.optimum import MOST_CITIES_PROVED, Optimum, find_optimum
from neurotour.engine.runs.run import Run
from neurotour.engine.runs.setup import replay_command
from neurotour.engine.runs.snapshot import Snapshot


@dataclass(frozen=True)
class Record:
    last: Snapshot
    optimum: Optimum | None
    energies: dict[int, float | None]
    """By iteration: every one for a grid, a sample for a ring."""
    lengths: dict[int, float | None]
    """At a sample of the iterations."""

    @property
    def gap(self) -> float | None:
        length = self.last.length
        return self.optimum.gap(length) if self.optimum and length is not None else None

    @property
    def had_a_tour(self) -> bool:
        return any(length is not None for length in self.lengths.values())

    @property
    def command(self) -> str:
        last = self.last
        words = ["run"] if last.outcome else ["watch", "--at", str(last.iteration)]
        return command_for(last.network, last.seed, self.optimum, *words)


def record_run(
    network: Network[Any], seed: int, optimum: Optimum | None, until: int | None = None
) -> Record:
    run, until = Run(network, seed), MOST_ITERATIONS if until is None else until
    samples = min(120, max(12, 300_000 // network.n))  # a large ring's tour is slow to read
    energies, lengths = {}, {}
    while True:
        last = run.snapshot()
        energies[run.iteration], lengths[run.iteration] = last.energy, last.length
        if run.outcome or run.iteration >= until:
            break
        stride = max(1, max(min(network.eventful_iterations, until), run.iteration) // samples)
        run.advance(min(stride, until - run.iteration))
    if run.energies is not None:
        energies = dict(enumerate(run.energies)) | {run.iteration: last.energy}
    return Record(last, optimum, energies, lengths)


def command_for(
    network: Network[Any], seed: int, optimum: Optimum | None, command: str, *options: str
) -> str:
    """The replay command, told the optimum if it would not find that for itself."""
    cities = network.cities
    assert cities.source is not None
    if optimum:
        known = find_optimum(cities, prove=False)
        provable = optimum.origin == "proven" and len(cities) <= MOST_CITIES_PROVED
        if not provable and not (known and known.length == optimum.length):
            options += ("--optimum", format_value(optimum.length))
    return f"{replay_command(network, seed, cities.source, command)} {shlex.join(options)}".strip()
