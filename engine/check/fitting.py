"""Measuring a program's constants from its trace, by least squares."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.check.program import Program, right_constants
from neurotour.engine.check.transition import Transition

USUAL_DTS = [float(f"{digit}e{power}") for power in range(-7, -3) for digit in (1, 2, 3, 5)]
U0_FACTORS = (0.25, 0.5, 1, 1.5, 2, 2.5, 5, 10, 25, 50)
# One iteration's change is linear in these, so they can all be measured together.
LINEAR = ("itself", "row", "column", "neighbour", "distance", "other", "input", "leak")
MAX_ROUNDS = 25
NUDGE = 1e-5
SURE = 3  # a value is ruled out when it is off by this many tolerances
DAMPING = 0.01  # keeps a value in place when the trace says nothing about it


def scaled_residuals(
    program: Program, evidence: Sequence[Transition]
) -> Callable[[Program], Floats]:
    """A function that gives a trial's residuals, a row per city, in units of what is allowed."""
    allowed = np.hstack([each.compare(program, probes=2).allowed for each in evidence])
    return lambda trial: np.hstack([each.compare(trial).residual for each in evidence]) / allowed


def fit(program: Program, names: Sequence[str], evidence: Sequence[Transition]) -> Program:
    """The program with the named constants fitted to the evidence, by Gauss-Newton."""
    if not names:
        return program
    right, misses = right_constants(program.network), scaled_residuals(program, evidence)
    start = np.array([program.constants[name] for name in names])
    scales = np.array([abs(right[name]) or 1.0 for name in names])

    def moved(by: Floats) -> Program:
        return program.with_constants(dict(zip(names, (start + by * scales).tolist(), strict=True)))

    def residuals(by: Floats) -> Floats:
        return misses(moved(by)).ravel()

    by, axes, tolerances = np.zeros(len(names)), np.eye(len(names)), scales / DAMPING
    left = residuals(by)
    for _ in range(MAX_ROUNDS):
        slopes = np.column_stack([(residuals(by + NUDGE * axis) - left) / NUDGE for axis in axes])
        if not np.isfinite(slopes).all():
            break
        inverse = np.linalg.pinv(np.vstack([slopes, DAMPING * axes]))
        tolerances = scales * np.linalg.norm(inverse, axis=1)
        move, error = inverse[:, : len(left)] @ left, left @ left
        for share in (1, 0.3, 0.1, 0.02):
            if (trial := residuals(by - share * move)) @ trial < error:
                by, left = by - share * move, trial
                break
        if not 1e-4 < left @ left < 0.99 * error:
            break
    return replace(moved(by), tolerances=dict(zip(names, tolerances.tolist(), strict=True)))


def first_guess(program: Program, names: Sequence[str], transition: Transition) -> Program:
    """Where to start a fit of the named constants. A fit of dt or u0 must start near."""

    def best(trials: list[Program]) -> Program:
        return min(trials, key=lambda trial: transition.compare(trial).error)

    if program.free and transition.span > 1:
        program = best([program, *(program.with_constants({"step": dt}) for dt in USUAL_DTS)])
    if "u0" in names:
        trials = (program.with_constants({"u0": k * program.constants["u0"]}) for k in U0_FACTORS)
        program = best([fit(trial, trial.free, [transition]) for trial in trials])
    return fit(program, [name for name in names if name in LINEAR], [transition])


def roundest(program: Program, name: str) -> float:
    """The number with the fewest digits that is within the tolerance of a constant."""
    value, tolerance = program.constants[name], program.tolerances.get(name, 0)
    roundings = (0.0, *(float(f"{value:.{digits}g}") for digits in range(1, 10)))
    return next((each for each in roundings if abs(each - value) <= tolerance), roundings[-1])
