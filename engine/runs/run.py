"""The only loop. The app, the commands, batches and the report all drive it."""

import time
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from neurotour.engine.errors import InputError
from neurotour.engine.networks.network import MAX_ITERATIONS, generator
from neurotour.engine.networks.registry import with_advice
from neurotour.engine.runs.phases import MAX_EVENTS
from neurotour.engine.runs.snapshot import Outcome, Snapshot

if TYPE_CHECKING:
    from neurotour.engine.runs.setup import Setup

BLOWN_UP = 1e24  # a sum of squares that no healthy state comes near
NEVER = MAX_ITERATIONS + 1


class Stack:
    """Runs of several seeds, whose arrays are stacked. Each behaves exactly as it would alone."""

    def __init__(self, setup: "Setup", seeds: Sequence[int]) -> None:
        self.setup, self.network, self.seeds = setup, setup.network, [int(seed) for seed in seeds]
        self.iteration, self.seconds = 0, 0.0
        self.energies: array[float] | None = None
        self.first_end = NEVER
        """The first iteration at which the run would have ended but for its events."""
        # Once it has freed a block this large, glibc reuses memory for an update's temporary
        # arrays and stops mapping fresh pages for each: large runs go up to three times as fast.
        np.empty(31 * 2**20, np.uint8)
        with np.errstate(all="ignore"):
            self.state = self.network.start(self.seeds)
            if setup.start:
                initial = setup.start.shaped_as(self.network, self.state)
                self.state = self.network.start(self.seeds, initial)
            self._enter(0)
            if self._next_event == 0:
                self._intervene()
            self.endings = self._find_endings()

    def advance(self, count: int = MAX_ITERATIONS) -> None:
        """Make `count` updates, or stop sooner when any seed ends."""
        state, energies = self.state, self.energies
        self.network.get_ready()
        target, began = self.iteration + count, time.perf_counter()
        with np.errstate(all="ignore"):
            while self.iteration < target and not self.endings:
                self.network.update(state, self.iteration - self.phase.clock_offset)
                self.iteration += 1
                if self.iteration == self._next_event or self.phase.held:
                    self._intervene()
                if energies is not None and len(energies) == self.iteration:
                    energy = self.network.energy(state)
                    energies.append(energy[0] if energy.ndim else float(energy))
                self.endings = self._find_endings()
        self.seconds += (time.perf_counter() - began) / len(self.seeds)

    def restore(self, iteration: int, state: Any, seconds: float) -> None:
        """Go back, or on, to a state that this run has been in."""
        self.iteration, self.state, self.seconds = iteration, state[:], seconds
        self._enter(bisect_right(self.setup.events, iteration, key=lambda event: event.iteration))
        with np.errstate(all="ignore"):
            self.endings = self._find_endings()

    def snapshot(self, index: int = 0) -> Snapshot:
        setup, outcome = self.setup.but(seed=self.seeds[index]), self.endings.get(index)
        state = self.state[index]
        return Snapshot(setup, self.iteration, state, outcome, self.seconds, self.phase)

    def take_finished(self) -> list[Snapshot]:
        """Remove the seeds that have ended, and return their last snapshots."""
        finished = [self.snapshot(index) for index in self.endings]
        if finished:
            rest = [index for index in range(len(self.seeds)) if index not in self.endings]
            self.state, self.seeds = self.state[rest], [self.seeds[index] for index in rest]
            self.endings = {}
        return finished

    def event_generators(self) -> list[np.random.Generator]:
        """For each seed, random numbers for the event that is due, and for nothing else."""
        stream = (NEVER + self.iteration) * MAX_EVENTS + self._events_done + 1
        return [generator(seed, stream) for seed in self.seeds]

    def _enter(self, events_done: int) -> None:
        """Take up the phase after that many events, and note what the loop must know of it."""
        base, phases, events = self.setup.network, self.setup.phases, self.setup.events
        self._events_done, self.phase = events_done, phases[events_done]
        self.network = self.phase.network_from(base)
        self._next_event = events[events_done].iteration if events_done < len(events) else NEVER
        self._earliest_end = phases[-1].earliest_end(base)
        self.last_iteration = phases[-1].last_iteration(base)
        """Where the run ends at the latest."""

    def _intervene(self) -> None:
        """Apply the events that are due, and put the clamped cities back at their stops."""
        while self._next_event == self.iteration:
            self.setup.events[self._events_done].apply(self)
            self._enter(self._events_done + 1)
        if self.phase.held:
            self.network.clamp(self.state, self.phase.held)
        self.network.refresh(self.state, self.iteration - self.phase.clock_offset)

    def _find_endings(self) -> dict[int, Outcome]:
        clock = self.iteration - self.phase.clock_offset
        endings: dict[int, Outcome] = {}
        if clock >= self.network.max_iterations:
            endings = dict.fromkeys(range(len(self.seeds)), "ambiguous")
        for index in self.network.converged(self.state, clock):
            endings[index] = "converged"
        if endings and self.iteration < self._earliest_end:
            endings, self.first_end = {}, min(self.first_end, self.iteration)
        variables = self.network.variables(self.state)
        if not np.vdot(variables, variables) < BLOWN_UP:  # also true of NaN
            for index, each in enumerate(variables):
                if not np.vdot(each, each) < BLOWN_UP:
                    endings[index] = "diverged"
        return endings


class Run(Stack):
    """One seed. If it is cheap and wanted, each iteration's energy is kept in `energies`."""

    def __init__(self, setup: "Setup", keep_energies: bool = True) -> None:
        super().__init__(setup, [setup.seed])
        if keep_energies and self.network.energy_is_cheap:
            with np.errstate(all="ignore"):
                self.energies = array("d", [self.network.energy(self.state).item()])

    @property
    def outcome(self) -> Outcome | None:
        return self.endings.get(0)

    def caution(self) -> str:
        """A sentence, if the map does not suit the network or the energy has misbehaved."""
        network = self.network
        if misfit := network.misfit(network.cities):
            return with_advice(misfit, network.cities)
        span = slice(self.phase.begins, self.iteration + 1)
        return network.family.caution(network, self.energies or [], span)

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
