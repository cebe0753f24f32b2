"""The only loop. The app, the commands, batches and the report all drive it."""

import time
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.networks.network import MOST_ITERATIONS, Network
from neurotour.engine.runs.snapshot import Outcome, Snapshot

MOST_SEED = 2**63 - 1
BLOWN_UP = 1e24  # a sum of squares that no healthy state comes near


class Stack:
    """Several seeds of one network, updated together. Each behaves exactly as it would alone."""

    def __init__(
        self, network: Network[Any], seeds: Sequence[int], initial: Floats | None = None
    ) -> None:
        for seed in seeds:
            if not isinstance(seed, int | np.integer) or not 0 <= seed <= MOST_SEED:
                raise InputError(f"A seed is a whole number from 0 to {MOST_SEED}, not {seed!r}.")
        self.network, self.seeds = network, [int(seed) for seed in seeds]
        self.iteration, self.seconds = 0, 0.0
        self.energies: array[float] | None = None
        with np.errstate(all="ignore"):
            self.state = network.start(self.seeds, initial)
            self.endings = self._find_endings()

    def advance(self, count: int = MOST_ITERATIONS) -> None:
        """Make `count` updates, or stop sooner when any seed ends."""
        network, state, energies = self.network, self.state, self.energies
        target, began = self.iteration + count, time.perf_counter()
        with np.errstate(all="ignore"):
            while self.iteration < target and not self.endings:
                network.update(state, self.iteration)
                self.iteration += 1
                if energies is not None and len(energies) == self.iteration:
                    energy = network.energy(state)
                    energies.append(energy[0] if energy.ndim else float(energy))
                self.endings = self._find_endings()
        self.seconds += (time.perf_counter() - began) / len(self.seeds)

    def snapshot(self, place: int = 0) -> Snapshot:
        outcome, state = self.endings.get(place), self.state[place]
        return Snapshot(
            self.network, self.seeds[place], self.iteration, state, outcome, self.seconds
        )

    def take_finished(self) -> list[Snapshot]:
        """Remove the seeds that have ended, and return their last snapshots."""
        finished = [self.snapshot(place) for place in self.endings]
        if finished:
            rest = [place for place in range(len(self.seeds)) if place not in self.endings]
            self.state, self.seeds = self.state[rest], [self.seeds[place] for place in rest]
            self.endings = {}
        return finished

    def _find_endings(self) -> dict[int, Outcome]:
        endings: dict[int, Outcome] = {}
        if self.iteration >= self.network.max_iterations:
            endings = dict.fromkeys(range(len(self.seeds)), "ambiguous")
        for place in self.network.converged(self.state, self.iteration):
            endings[place] = "converged"
        variables = self.network.variables(self.state)
        if not np.vdot(variables, variables) < BLOWN_UP:  # also true of NaN
            for place, each in enumerate(variables):
                if not np.vdot(each, each) < BLOWN_UP:
                    endings[place] = "diverged"
        return endings


class Run(Stack):
    """One seed. A grid's energy is kept in `energies`, indexed by iteration."""

    def __init__(self, network: Network[Any], seed: int = 0, initial: Floats | None = None) -> None:
        super().__init__(network, [seed])
        if initial is not None:
            super().__init__(network, [seed], self._stacked(initial))
        self.seed = self.seeds[0]
        if network.energy_is_cheap:
            with np.errstate(all="ignore"):
                self.energies = array("d", [network.energy(self.state).item()])

    @property
    def outcome(self) -> Outcome | None:
        return self.endings.get(0)

    def finish(self) -> Snapshot:
        self.advance()
        return self.snapshot()

    def snapshots(self, every: int = 1) -> Iterator[Snapshot]:
        """The present state, one after each `every` updates, and the last."""
        if every < 1:
            raise InputError(f"every must be at least 1, not {every}.")
        yield self.snapshot()
        while self.outcome is None:
            self.advance(every)
            yield self.snapshot()

    def _stacked(self, initial: Floats) -> Floats:
        given = np.array(initial, dtype=np.float64, order="C")
        rows, columns = self.network.variables(self.state).shape[1:]
        if given.shape != (rows, columns):
            raise InputError(
                f"The starting state must be {rows} rows of {columns} numbers for "
                f"{self.network.name} on this map, not {' × '.join(map(str, given.shape))}."
            )
        if not np.isfinite(given).all():
            raise InputError("The starting state must hold only finite numbers.")
        return given[None]
