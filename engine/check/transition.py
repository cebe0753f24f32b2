"""Comparing the change between two states of a trace with the change that a program makes."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from neurotour.engine.arrays import Bools, Floats
from neurotour.engine.check.program import Program
from neurotour.engine.check.trace import TraceState

# A correct program's rounding in one iteration, as a share of the largest value. Even in 64 bits
# it leaves room for constants and distances that were kept in 32.
ROUNDING_64, ROUNDING_32, EPSILON_32, UNDERFLOW = 2e-8, 1e-6, 6e-8, 1e-37
PROBE_MARGIN = 10
RESOLUTION = 0.03  # finer than the smallest usual slip, which alters a change by about 1/n


@dataclass(frozen=True, eq=False)
class Transition:
    """Two states of a trace, and the one just before them if it was printed."""

    before: TraceState
    after: TraceState
    earlier: TraceState | None = None

    @property
    def span(self) -> int:
        return self.after.iteration - self.before.iteration

    @property
    def change(self) -> Floats:
        return self.after.values - self.before.values

    @cached_property
    def tolerances(self) -> Floats:
        """How far printing and floating-point rounding could move each value, before and after."""
        share, states = ROUNDING_64 * self.span**0.5, (self.before, self.after)
        if self.before.single_precision and self.after.single_precision:
            # Rounding errors wander, but a change too small for 32 bits is lost every time.
            share = ROUNDING_32 * self.span**0.5 + EPSILON_32 * self.span
        return np.array([s.error + share * np.abs(s.values).max() + UNDERFLOW for s in states])

    def compare(self, program: Program, probes: int = 0) -> "Comparison":
        """Run the program from `before`, and from `probes` starts that would print much the same.

        The spread of the results shows how far the digits that were not printed can matter.
        """
        signs = _signs(probes, program.network.n)
        if program.distance_tolerance and probes:
            distances = program.distances + program.distance_tolerance * signs
            program = replace(program, distances=distances)
        shifts = PROBE_MARGIN * self.tolerances[0] * signs
        starts = self.before.values + shifts
        earlier = self.earlier.values - shifts if self.earlier else None
        changes = program.advance(starts, self.span, earlier) - starts
        spread = np.abs(changes - changes[0]).max()
        allowed = self.tolerances.sum(axis=0) + (spread if np.isfinite(spread) else np.inf)
        found = Comparison(self, changes[0], allowed)
        if program.rounds_at and self.before.iteration == 0:  # the first V may not be rounded
            unrounded = self.compare(replace(program, rounds_at=None), probes)
            # Choose by direction, since dt may not have been measured yet.
            return max(found, unrounded, key=lambda each: each.alignment)
        return found


@dataclass(frozen=True)
class Comparison:
    """The change that a program makes over a transition, and how far the trace may be from it."""

    transition: Transition
    expected: Floats
    allowed: Floats

    @property
    def residual(self) -> Floats:
        return self.transition.change - self.expected

    @property
    def error(self) -> float:
        """The length of the residual, which is infinite after an overflow."""
        return float(np.nan_to_num(np.linalg.norm(self.residual), nan=np.inf))

    @property
    def alignment(self) -> float:
        """The part of the trace's change that is in the expected direction."""
        return float(np.vdot(self.expected, self.transition.change) / np.linalg.norm(self.expected))

    @property
    def wrong(self) -> Bools:
        """The neurons whose change is not the expected one. An expected overflow is not wrong."""
        lost = ~np.isfinite(self.transition.after.values)
        if lost.any():
            return lost & (np.abs(self.expected) < np.finfo(np.float32).max ** 0.25)
        return np.abs(self.residual) > self.allowed

    @property
    def resolvable(self) -> bool:
        """Whether the digits printed are enough for a usual slip to show."""
        return bool(self.allowed.max() <= RESOLUTION * np.abs(self.expected).max())


@lru_cache(maxsize=4)
def _signs(probes: int, n: int) -> Floats:
    """A stack of grids: all zeros, then all ones, then random signs."""
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (1 + probes, n, n))
    signs[0], signs[1:2] = 0, 1
    return signs
