"""The values of a program's constants that best account for a trace."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.check.step import Step
from neurotour.engine.check.student_program import StudentProgram, right_constants

CUSTOMARY_STEPS = [float(f"{digit}e{power}") for power in range(-7, -3) for digit in (1, 2, 3, 5)]
MOST_ROUNDS = 25
NUDGE = 1e-5
SURE = 3  # a value is ruled out when it is off by this many times the doubt
DAMPING = 0.01  # holds still what the trace says nothing about


class Fit(NamedTuple):
    program: StudentProgram
    doubts: dict[str, float]
    """For each fitted constant, how far the digits that were not printed could move it."""

    def rules_out(self, name: str, value: float) -> bool:
        return abs(self.program.constants[name] - value) > SURE * self.doubts[name]

    def rounded(self, name: str) -> float:
        """The roundest number that the trace allows."""
        value = self.program.constants[name]
        roundings = (float(f"{value:.{digits}g}") for digits in range(1, 7))
        near = (each for each in (0.0, *roundings) if abs(each - value) <= self.doubts[name])
        return next(near, float(f"{value:.6g}"))


def fit(program: StudentProgram, names: Sequence[str], steps: Sequence[Step]) -> Fit:
    """Least squares, by Gauss-Newton. Weights act linearly on one iteration, so take one round."""
    if not names:
        return Fit(program, {})
    right, allowances = right_constants(program.network), _allowances(program, steps)
    sizes = np.array([abs(right[name]) or 1.0 for name in names])

    def at(place: Floats) -> StudentProgram:
        return program.with_constants(dict(zip(names, (place * sizes).tolist(), strict=True)))

    def misses(place: Floats) -> Floats:
        return _misses(at(place), steps) / allowances

    place = np.array([program.constants[name] for name in names]) / sizes
    missed, axes, doubts = misses(place), np.eye(len(names)), sizes / DAMPING
    for _ in range(MOST_ROUNDS):
        slopes = np.column_stack([(misses(place + NUDGE * axis) - missed) / NUDGE for axis in axes])
        if not np.isfinite(slopes).all():
            break
        inverse = np.linalg.pinv(np.vstack([slopes, DAMPING * axes]))
        doubts, move = sizes * np.linalg.norm(inverse, axis=1), inverse[:, : len(missed)] @ missed
        error = missed @ missed
        for share in (1, 0.3, 0.1, 0.02):
            if (trial := misses(place - share * move)) @ trial < error:
                place, missed = place - share * move, trial
                break
        if not 1e-4 < missed @ missed < 0.99 * error:
            break
    return Fit(at(place), dict(zip(names, doubts.tolist(), strict=True)))


def common_factor(every: Fit, *, any_will_do: bool) -> float:
    """A trace shows only step × weight. This factor on the step leaves the most terms right."""
    measured, doubts = every.program.constants, every.doubts
    right, terms = right_constants(every.program.network), []
    # The leak, where it shows, is nearly always right, so it has more votes.
    for name in ("distance", "other", "input", "row", "column", *["leak"] * 4):
        less = "other" if name in ("row", "column") else ""  # which leaves their penalty
        if size := right.get(name, 0) - right.get(less, 0):
            doubt = SURE * (doubts[name] + doubts.get(less, 0)) / abs(size)
            terms.append(((measured[name] - measured.get(less, 0)) / size, doubt))

    def backers(factor: float, doubt: float) -> list[tuple[float, float]]:
        return [(ratio, own) for ratio, own in terms if abs(ratio - factor) <= doubt + own]

    known = (backers(ratio, doubt) for ratio, doubt in terms if abs(ratio) > 10 * doubt)
    most = max(known, key=len, default=[(1.0, 0.0)])
    if not any_will_do and len(most) <= len(backers(1, 0)) + 1:
        return 1.0
    return min(most, key=lambda term: term[1])[0]


def with_customary_step(program: StudentProgram, step: Step) -> StudentProgram:
    """Over many iterations, a fit of the time step needs a start that is near."""

    def error(trial: StudentProgram) -> float:
        return float(np.nan_to_num(np.linalg.norm(_misses(trial, [step])), nan=np.inf))

    others = [program.with_constants({"step": each}) for each in CUSTOMARY_STEPS * (step.span > 1)]
    return min([program, *others], key=error)


def _misses(program: StudentProgram, steps: Sequence[Step]) -> Floats:
    return np.ravel([s.change - s.expected(program, s.before.values[None])[0] for s in steps])


def _allowances(program: StudentProgram, steps: Sequence[Step]) -> Floats:
    return np.ravel([step.compare(program, probes=2).allowed for step in steps])
