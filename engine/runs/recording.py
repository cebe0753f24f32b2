"""A run that remembers its past, for rewinding and for charts."""

import math
import time
from bisect import bisect_right, insort
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.network import MOST_ITERATIONS
from neurotour.engine.runs.run import Run
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot

MOST_BYTES = 96_000_000
MOST_CHECKPOINTS = 400
CHECKPOINT_SECONDS = 0.003  # work between checkpoints, and so the cost of one step back
SLICE_SECONDS = 0.002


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
    """What is kept of a run for a page, or to show beside the next run."""

    last: Snapshot
    energy: Curve
    length: Curve


class Recording(Run):
    """Keeps checkpoints, and recomputes from them: a run is a function of its state alone."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.frontier = 0
        """The furthest iteration reached."""
        self.final: Snapshot | None = None
        """The last snapshot, once the run has reached its end."""
        self._checkpoints = {0: (self.state[:], 0.0)}
        self._checkpointed = [0]
        self._seconds_at_checkpoint = 0.0
        self._samples: list[tuple[int, float | None, float | None]] = []
        # A sample costs about as much as visiting every city, so large maps get fewer.
        self._samples_wanted = min(100, max(12, 100_000 // self.network.n))
        self._next_sample = 0
        self._slice = 1
        self._now: Snapshot | None = None
        self._record()

    @property
    def now(self) -> Snapshot:
        if self._now is None or self._now.iteration != self.iteration:
            self._now = self.snapshot()
        return self._now

    def seek(self, iteration: int = MOST_ITERATIONS, seconds: float = np.inf) -> bool:
        """Move to `iteration`, or the end if that is sooner. False if time ran out first."""
        target, deadline = max(0, iteration), time.perf_counter() + seconds
        if self.final:
            target = min(target, self.final.iteration)
        nearest = self._checkpointed[bisect_right(self._checkpointed, target) - 1]
        if target < self.iteration or nearest > self.iteration:
            state, self.seconds = self._checkpoints[nearest]
            self.state, self.iteration = state[:], nearest
            self._seconds_at_checkpoint = self.seconds
            ended = self.final and self.final.iteration == nearest and self.final.outcome
            self.endings = {0: ended} if ended else {}
        while self.iteration < target and not self.endings:
            count = min(target, self._next_sample, self.iteration + self._slice) - self.iteration
            before = self.seconds
            self.advance(count)
            cost = max(self.seconds - before, 1e-6) / count
            self._slice = max(1, int(SLICE_SECONDS / cost))
            self._record()
            if time.perf_counter() > deadline:
                break
        return self.iteration == target or bool(self.endings)

    def history(self) -> History:
        if self._samples[-1][0] < self.iteration:
            self._sample()
        return History(self.final or self.now, self.energy_curve(), self.length_curve())

    def energy_curve(self) -> Curve:
        if self.energies is None:
            return self._sampled(2)
        values = np.array(self.energies)
        if self.final and self.final.outcome == "diverged":
            values[-1] = np.nan
        return Curve(np.arange(len(values), dtype=float), values)

    def length_curve(self) -> Curve:
        return self._sampled(1)

    def _sampled(self, column: int) -> Curve:
        table = np.array(self._samples, dtype=float).reshape(-1, 3)
        return Curve(table[:, 0], table[:, column])

    def _sample(self) -> None:
        energy = None if self.energies is not None else self.now.energy
        length = self.network.cities.real_length(self.now.length)
        self._samples.append((self.iteration, length, energy))

    def _record(self) -> None:
        self.frontier = max(self.frontier, self.iteration)
        ending = bool(self.endings) and self.final is None
        if ending:
            self.final = self.now
        if ending or self.iteration == self._next_sample:
            self._sample()
            span = max(self.iteration, self.network.eventful_iterations)
            self._next_sample = self.iteration + max(1, span // self._samples_wanted)
            if ending:
                self._next_sample = MOST_ITERATIONS + 1
        due = ending or self.seconds - self._seconds_at_checkpoint > CHECKPOINT_SECONDS
        if due and self.iteration not in self._checkpoints:
            self._seconds_at_checkpoint = self.seconds
            self._checkpoints[self.iteration] = self.state[:], self.seconds
            insort(self._checkpointed, self.iteration)
            self._thin_checkpoints()

    def _thin_checkpoints(self) -> None:
        """Drop those least missed, leaving them dense near the present and sparse far from it."""
        most = max(3, min(MOST_CHECKPOINTS, MOST_BYTES // self.state.nbytes))
        while len(self._checkpointed) > most:
            kept = np.array(self._checkpointed)
            loss = (kept[2:] - kept[:-2]) / np.sqrt(np.abs(kept[1:-1] - self.iteration) + 0.01)
            del self._checkpoints[self._checkpointed.pop(1 + int(loss.argmin()))]
