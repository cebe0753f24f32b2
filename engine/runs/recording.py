"""A run that remembers its past, for rewinding and for charts."""

import math
import time
from bisect import bisect_right, insort
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from itertools import zip_longest
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.reference.optimum import Optimum, known_gap, unless_beaten
from neurotour.engine.runs.run import Run
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot

MAX_BYTES = 96_000_000
MAX_CHECKPOINTS = 400
CHECKPOINT_SECONDS = 0.003  # work between checkpoints, and so the cost of one step back
SLICE_SECONDS = 0.002
PAIRS_COMPARED = 400
NEURONS_A_SAMPLE = 20_000  # a larger network's activations are kept with only some samples
ITERATION = attrgetter("iteration")


@dataclass(frozen=True)
class Curve:
    iterations: Floats
    values: Floats
    """NaN where there was no value."""

    def points(self) -> Iterator[tuple[int, float | None]]:
        for iteration, value in zip(self.iterations.tolist(), self.values.tolist(), strict=True):
            yield int(iteration), value if math.isfinite(value) else None


@dataclass(frozen=True)
class History:
    """A run's last snapshot and its curves: what a page shows, and the app keeps of an old run."""

    last: Snapshot
    energy: Curve
    length: Curve
    optimum: Optimum | None
    neuron: tuple[tuple[int, ...], Curve] | None = None
    """The index and activations of the liveliest neuron, if the network bifurcates."""

    @property
    def gap(self) -> float | None:
        return known_gap(self.last.length, self.optimum)

    @property
    def had_a_tour(self) -> bool:
        return not np.isnan(self.length.values).all()

    @property
    def command(self) -> str:
        words = ["run"] if self.last.outcome else ["watch", "--at", str(self.last.iteration)]
        return self.last.setup.command(*words, optimum=self.optimum)


class Sample(NamedTuple):
    iteration: int
    length: float | None
    energy: float | None
    terms: dict[str, float]
    activations: Floats | None


class Checkpoint(NamedTuple):
    iteration: int
    state: Any
    seconds: float


class Recording(Run):
    """Keeps checkpoints, and recomputes from them: a run is a function of its state alone."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.frontier = 0
        """The furthest iteration reached."""
        self.final: Snapshot | None = None
        """The last snapshot, once the run has reached its end."""
        self._checkpoints = [Checkpoint(0, self.state[:], 0.0)]
        self._samples: list[Sample] = []
        self._next_sample = 0
        self._slice = 1
        self._now: Snapshot | None = None
        self._record()

    @property
    def now(self) -> Snapshot:
        if self._now is None or self._now.iteration != self.iteration:
            self._now = self.snapshot()
        return self._now

    def seek(self, iteration: int = MAX_ITERATIONS, seconds: float = np.inf) -> bool:
        """Move to `iteration`, or the end if that is sooner. False if time ran out first.

        With a time limit, it does not wait for a network to get ready.
        """
        target, deadline = max(0, iteration), time.perf_counter() + seconds
        if self.final:
            target = min(target, self.final.iteration)
        nearest = self._checkpoint_before(target)
        if target < self.iteration or nearest.iteration > self.iteration:
            self.restore(*nearest)
        while self.iteration < target and not self.endings:
            if seconds < np.inf and not self.network.ready:
                break
            stop = min(target, self._next_sample, self._next_event, self.iteration + self._slice)
            count = stop - self.iteration
            before = self.seconds
            self.advance(count)
            cost = max(self.seconds - before, 1e-6) / count
            self._slice = max(1, int(SLICE_SECONDS / cost))
            self._record()
            if time.perf_counter() > deadline:
                break
        return self.iteration == target or bool(self.endings)

    def just_before(self, snapshot: Snapshot) -> Snapshot:
        """The state one update earlier. The recording stays where it is."""
        other = copy(self)
        other.energies = None
        other.restore(*self._checkpoint_before(snapshot.iteration - 1))
        other.advance(snapshot.iteration - 1 - other.iteration)
        return other.snapshot()

    def fork(self, setup: Setup) -> "Recording":
        """The same set-up with other events. What happened before they differ is not run again."""
        parting = self._first_difference(setup)
        if parting == 0:
            return Recording(setup)
        new = copy(self)
        new.setup, new.final, new._now = setup, None, None
        new._checkpoints = [each for each in self._checkpoints if each.iteration < parting]
        new.frontier = new._checkpoints[-1].iteration
        new._samples = [each for each in self._samples if each.iteration <= new.frontier]
        new.energies = self.energies and self.energies[: new.frontier + 1]
        new.restore(*new._checkpoints[-1])
        new._plan_sample()
        return new

    def _first_difference(self, setup: Setup) -> int:
        """The first iteration at which a run with that set-up's events may not be like this one."""
        pairs = list(zip_longest(self.setup.events, setup.events))
        same = next((index for index, (a, b) in enumerate(pairs) if a != b), len(pairs))
        differing = [event.iteration for pair in pairs[same:] for event in pair if event]
        parting = min([self.frontier if self.final else self.frontier + 1, *differing])
        if len(setup.events) == same or setup.events[-1].iteration < self.setup.phases[-1].begins:
            # Without its last event, the run may end sooner than this one did.
            parting = min(parting, max(self.first_end, setup.phases[-1].begins))
        return parting

    def _checkpoint_before(self, iteration: int) -> Checkpoint:
        """The last one at or before this iteration."""
        return self._checkpoints[bisect_right(self._checkpoints, iteration, key=ITERATION) - 1]

    def history(self, optimum: Optimum | None = None) -> History:
        if self._samples[-1].iteration < self.iteration:
            self._sample()
        last = self.final or self.now
        optimum = optimum and unless_beaten(optimum, [last.length])
        index = self.liveliest_neuron() if self.network.family.bifurcates else None
        neuron = (index, self.activation_curve(index)) if index else None
        return History(last, self.energy_curve(), self.length_curve(), optimum, neuron)

    def energy_curve(self) -> Curve:
        if self.energies is None:
            return self._sampled(each.energy for each in self._samples)
        values = np.array(self.energies)
        if self.final and self.final.outcome == "diverged":
            values[-1] = np.nan
        return Curve(np.arange(len(values), dtype=float), values)

    def length_curve(self) -> Curve:
        return self._sampled(each.length for each in self._samples)

    @property
    def has_terms(self) -> bool:
        return bool(self._samples[0].terms)

    @property
    def has_activations(self) -> bool:
        return self._samples[0].activations is not None

    def term_curves(self) -> dict[str, Curve]:
        """The parts of the energy."""
        terms = [each.terms for each in self._samples]
        return {name: self._sampled(each.get(name) for each in terms) for name in terms[0]}

    def activation_curve(self, neuron: tuple[int, ...]) -> Curve:
        kept = (each.activations for each in self._samples)
        return self._sampled(None if each is None else each[neuron] for each in kept)

    def liveliest_neuron(self) -> tuple[int, ...]:
        """The one that has moved most from sample to sample, judged by a few of them."""
        kept = [each.activations for each in self._samples if each.activations is not None]
        samples = min(self.network.samples_wanted, self.network.eventful_iterations)
        stride = 1 + samples // PAIRS_COMPARED
        moved = np.zeros(kept[0].shape)
        for before, after in zip(kept[::stride], kept[1::stride], strict=False):
            moved += np.abs(np.subtract(after, before, dtype=float))
        return tuple(map(int, np.unravel_index(moved.argmax(), moved.shape)))

    def _sampled(self, values: Iterable[float | None]) -> Curve:
        iterations = np.array([each.iteration for each in self._samples], dtype=float)
        return Curve(iterations, np.array(list(values), dtype=float))

    def _sample(self) -> None:
        now = self.now
        energy = None if self.energies is not None else now.energy
        terms, activations = {}, None
        if now.outcome != "diverged":
            terms = self.network.energy_terms(now.state)
            activations = self.network.activations(now.state)
        every = 1 if activations is None else 1 + activations.size // NEURONS_A_SAMPLE
        kept = None if len(self._samples) % every else activations
        length = self.network.cities.real_length(now.length)
        self._samples.append(Sample(self.iteration, length, energy, terms, kept))

    def _plan_sample(self) -> None:
        """Densely after the start or an event, and on both sides of the next event."""
        elapsed = self.iteration - self.phase.begins
        # A chart of a young run has a short axis, on which wide gaps would show as ramps.
        span = min(10 * elapsed, max(elapsed, self.network.eventful_iterations))
        planned = self.iteration + max(1, span // self.network.samples_wanted)
        self._next_sample = min(planned, max(self.iteration + 1, self._next_event - 1))

    def _record(self) -> None:
        self.frontier = max(self.frontier, self.iteration)
        ending = bool(self.endings) and self.final is None
        if ending:
            self.final = self.now
        if ending or self.iteration == self._next_sample:
            self._sample()
            self._plan_sample()
        last = self._checkpoint_before(self.iteration)
        due = ending or self.iteration == self._next_event - 1
        due = due or self.seconds - last.seconds > CHECKPOINT_SECONDS
        if due and last.iteration < self.iteration:
            checkpoint = Checkpoint(self.iteration, self.state[:], self.seconds)
            insort(self._checkpoints, checkpoint, key=ITERATION)
            self._thin_checkpoints()

    def _thin_checkpoints(self) -> None:
        """Drop those least missed, leaving them dense near the present and sparse far from it."""
        most = max(3, min(MAX_CHECKPOINTS, MAX_BYTES // self.state.nbytes))
        while len(self._checkpoints) > most:
            kept = np.array([each.iteration for each in self._checkpoints])
            loss = (kept[2:] - kept[:-2]) / np.sqrt(np.abs(kept[1:-1] - self.iteration) + 0.01)
            del self._checkpoints[1 + int(loss.argmin())]


def record_run(setup: Setup, optimum: Optimum | None, until: int = MAX_ITERATIONS) -> History:
    recording = Recording(setup)
    recording.seek(until)
    return recording.history(optimum)
