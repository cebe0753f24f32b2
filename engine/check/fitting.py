"""The value of a constant that best accounts for a trace."""

from contextlib import suppress
from copy import copy
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.check.step import Step
from neurotour.engine.check.student_program import StudentProgram
from neurotour.engine.errors import InputError

CUSTOMARY_STEPS = [float(f"{digit}e{power}") for power in range(-7, -3) for digit in (1, 2, 3, 5)]


def altered(program: StudentProgram, name: str, value: float) -> StudentProgram:
    network = program.network
    if name == "m":
        network = copy(network)
        vars(network)["m"] = value
    else:
        network = type(network)(network.cities, network.params | {name: value})
    return replace(program, network=network)


def roundings(value: float) -> list[float]:
    """The roundest first."""
    return list(dict.fromkeys(float(f"{value:.{digits}g}") for digits in range(1, 9)))


def best_value(program: StudentProgram, name: str, steps: list[Step]) -> float:
    """Least squares, by the secant method. The program's free parameter is fitted with it."""

    def misses(value: float) -> Floats:
        trial = altered(program, name, value)
        return _misses(trial if name == program.free else with_own_step(trial, steps), steps)

    old = getattr(program.network, name)
    new, old_misses = old * 0.99 or 1.0, misses(old)
    for _ in range(8):
        new_misses = misses(new)
        slope = (new_misses - old_misses) / (new - old)
        old, old_misses, new = new, new_misses, new - (slope @ new_misses) / (slope @ slope)
        if not abs(new - old) > 1e-9 * abs(old):
            break
    return float(new if np.isfinite(new) else old)


def with_own_step(
    program: StudentProgram, steps: list[Step], *, afresh: bool = False
) -> StudentProgram:
    """With the roundest value of its free parameter that suits the steps about as well as any."""
    if not (name := program.free):
        return program

    def error(value: float) -> float:
        misses = _misses(altered(program, name, value), steps)
        return float(np.nan_to_num(misses @ misses, nan=np.inf))

    values = [program.network.params[name]]
    if afresh:  # over many iterations the secant method needs a start that is near
        values = [min([*values, *CUSTOMARY_STEPS], key=error)]
    with suppress(InputError):  # the search left the parameter's range
        values = roundings(best_value(altered(program, name, values[0]), name, steps)) + values
    errors = {value: error(value) for value in values}
    good_enough = 1.1 * min(errors.values()) + 1e-3
    return altered(program, name, next(value for value in errors if errors[value] <= good_enough))


def _misses(program: StudentProgram, steps: list[Step]) -> Floats:
    found = [step.compare(program, 0) for step in steps]
    return np.ravel([each.miss / each.allowed.max() for each in found])
