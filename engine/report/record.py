"""One run with all that a page shows of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from neurotour.engine.networks.network import MOST_ITERATIONS
from neurotour.engine.reference.optimum import Optimum, unless_beaten
from neurotour.engine.runs.recording import History, Recording
from neurotour.engine.runs.setup import Setup


@dataclass(frozen=True)
class Record(History):
    optimum: Optimum | None

    @classmethod
    def of(cls, recording: Recording, optimum: Optimum | None) -> Self:
        history = recording.history()
        return cls(**vars(history), optimum=unless_beaten(optimum, [history.last.length]))

    @property
    def gap(self) -> float | None:
        length = self.last.length
        return self.optimum.gap(length) if self.optimum and length is not None else None

    @property
    def had_a_tour(self) -> bool:
        return not np.isnan(self.length.values).all()

    @property
    def command(self) -> str:
        last = self.last
        words = ["run"] if last.outcome else ["watch", "--at", str(last.iteration)]
        return last.setup.command(*words, optimum=self.optimum)


def record_run(setup: Setup, optimum: Optimum | None, until: int = MOST_ITERATIONS) -> Record:
    recording = Recording(setup)
    recording.seek(until)
    return Record.of(recording, optimum)
