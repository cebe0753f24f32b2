"""Writing a run's trace: a line per recorded iteration, its number and then the state."""

from typing import BinaryIO

from neurotour.engine.runs.run import Run

BYTES_BEFORE_THINNING = 100_000_000  # holds a whole 20-city fuzzy run


class TraceWriter:
    """With no `every`, it records every iteration, and a tenth as many after each 100 MB."""

    def __init__(self, file: BinaryIO, every: int | None = None) -> None:
        self.file, self.every, self.thins = file, every or 1, every is None
        self.lines = self.size = 0
        self.warning = ""
        self._allowance = BYTES_BEFORE_THINNING

    def record(self, run: Run) -> int:
        """Write the present state, with no digit lost. Returns the updates until the next."""
        numbers = run.network.variables(run.state).ravel().tolist()
        self.size += self.file.write(f"{run.iteration},{','.join(map(repr, numbers))}\n".encode())
        self.lines += 1
        if self.thins and self.size > self._allowance and run.outcome is None:
            self.every, self._allowance = self.every * 10, self.size + BYTES_BEFORE_THINNING
            self.warning = self.warning or (
                f"to limit its size, the trace skips iterations after {run.iteration:,}. "
                "--trace-every 1 records them all."
            )
        return self.every - run.iteration % self.every
