"""The only loop. The app, the commands, batches and the report all drive it."""

import time
from array import array
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from neurotour.engine.errors import InputError
from neurotour.engine.networks.network import MOST_ITERATIONS
from neurotour.engine.runs.snapshot import Outcome, Snapshot

if TYPE_CHECKING:
    from neurotour.engine.runs.setup import Setup

BLOWN_UP = 1e24  # a sum of squares that no healthy state comes near


class Stack:
    """Several seeds of one network, updated together. Each behaves exactly as it would alone."""

    def __init__(self, setup: "Setup", seeds: Sequence[int]) -> None:
        self.setup, self.network, self.seeds = setup, setup.network, [int(seed) for seed in seeds]
        self.iteration, self.seconds = 0, 0.0
        self.energies: array[float] | None = None
        with np.errstate(all="ignore"):
            self.state = self.network.start(self.seeds)
            if setup.start:
                self.state = self.network.start(
                    self.seeds, setup.start.shaped_as(self.network, self.state)
                )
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
        setup, outcome = self.setup.but(seed=self.seeds[place]), self.endings.get(place)
        return Snapshot(setup, self.iteration, self.state[place], outcome, self.seconds)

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

    def __init__(self, setup: "Setup") -> None:
        super().__init__(setup, [setup.seed])
        if self.network.energy_is_cheap:
            with np.errstate(all="ignore"):
                self.energies = array("d", [self.network.energy(self.state).item()])

    @property
    def outcome(self) -> Outcome | None:
        return self.endings.get(0)

    def caution(self) -> str:
        """A sentence, if the energy so far has not behaved as it should."""
        energies = np.array((self.energies or [])[: self.iteration + 1])
        return self.network.family.caution(self.network, energies, 0)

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
