"""One change in a trace, beside the change that a program makes from the same state."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from neurotour.engine.arrays import Bools, Floats
from neurotour.engine.check.student_program import StudentProgram
from neurotour.engine.check.trace import Printed

# A correct program's rounding in one iteration, as a share of the largest value. Even in 64 bits
# it leaves room for constants and distances that were kept in 32.
ARITHMETIC = {False: 2e-8, True: 1e-6}
SINGLE_EPSILON = 6e-8
UNDERFLOW = 1e-37
MARGIN = 10
SHARP = 0.03  # finer than the smallest usual slip, which alters a change by about 1/n


@dataclass(frozen=True, eq=False)
class Step:
    before: Printed
    after: Printed
    earlier: Printed | None = None
    """The state one iteration before `before`, if it was printed."""

    @property
    def span(self) -> int:
        return self.after.iteration - self.before.iteration

    @property
    def change(self) -> Floats:
        return self.after.values - self.before.values

    @property
    def doubt(self) -> Floats:
        """How far printing and rounding alone could move the change."""
        return self._doubt(self.before) + self._doubt(self.after)

    def transposed(self) -> "Step":
        earlier = self.earlier and self.earlier.transposed()
        return Step(self.before.transposed(), self.after.transposed(), earlier)

    def expected(self, program: StudentProgram, starts: Floats) -> Floats:
        # The state before is in as much doubt as this one, so it is shifted too.
        earlier = self.earlier.values - (starts - self.before.values) if self.earlier else None
        return program.advance(starts, self.span, earlier) - starts

    def compare(self, program: StudentProgram, probes: int) -> "Comparison":
        """The digits not printed are unknown, so `probes` nearby starts show what they could do."""
        start = self.before.values
        doubt = self._doubt(self.before)
        changes = self.expected(program, start + MARGIN * doubt * _directions(probes, len(start)))
        spread = np.abs(changes - changes[0]).max()
        allowed = doubt + self._doubt(self.after) + (spread if np.isfinite(spread) else np.inf)
        return Comparison(self, changes[0], allowed)

    def _doubt(self, state: Printed) -> Floats:
        single = self.before.single and self.after.single
        # Rounding errors wander, but a change too small for 32 bits is lost every time.
        share = ARITHMETIC[single] * self.span**0.5 + single * SINGLE_EPSILON * self.span
        return state.error + share * np.abs(state.values).max() + UNDERFLOW


@dataclass(frozen=True)
class Comparison:
    step: Step
    expected: Floats
    allowed: Floats

    @property
    def miss(self) -> Floats:
        return self.step.change - self.expected

    @property
    def wrong(self) -> Bools:
        """The neurons whose change is not the expected one."""
        lost = ~np.isfinite(self.step.after.values)
        if lost.any():
            return lost & (np.abs(self.expected) < np.finfo(np.float32).max ** 0.25)
        return np.abs(self.miss) > self.allowed

    @property
    def sharp(self) -> bool:
        """Whether the digits printed are enough for a usual slip to show."""
        return bool(self.allowed.max() <= SHARP * np.abs(self.expected).max())


def steps_between(states: Iterable[Printed]) -> Iterator[Step]:
    earlier = None
    for before, after in pairwise(states):
        yield (step := Step(before, after, earlier))
        earlier = before if step.span == 1 else None


@lru_cache(maxsize=4)
def _directions(probes: int, n: int) -> Floats:
    """No shift at all, then every value up together, then random signs."""
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (1 + probes, n, n))
    signs[0], signs[1:2] = 0, 1
    return signs
