"""A program's wrong constants and wrong start, in a student's words."""

from collections.abc import Iterator
from math import isclose
from typing import Any

import numpy as np

from neurotour.engine.check.diagnosis import PROBES, Hypothesis
from neurotour.engine.check.fitting import fit, roundest
from neurotour.engine.check.program import Program, Textbook, right_constants
from neurotour.engine.check.slips import Mistake
from neurotour.engine.check.trace import TraceState
from neurotour.engine.errors import InputError
from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.hopfield import Hopfield

WEIGHTS = {
    "itself": "weight from a neuron to itself",
    "row": "row weight (same city, other stop)",
    "column": "column weight (same stop, other city)",
    "neighbour": "neighbour weight at distance 0",
    "distance": "neighbour weight per unit of distance",
    "other": "weight between all other neurons",
    "input": "external input",
}
FAR_TOO_WIDE = 20  # times the spread of the right start


def mistakes(hypothesis: Hypothesis) -> list[Mistake]:
    found, program = [*hypothesis.slips], hypothesis.program
    values = {name: roundest(program, name) for name in hypothesis.constants}
    weights = {name: values[name] for name in WEIGHTS if name in values}
    if hypothesis.vague:
        return [*found, Mistake("a wrong weight", "The trace is too coarse to show which.")]
    if weights:
        name = "wrong weights" if len(weights) > 1 else "a wrong weight"
        found.append(Mistake(name, "\n".join(_weights(program, weights))))
    return found + [_constant(program.network, k, v) for k, v in values.items() if k not in WEIGHTS]


def _weights(program: Program, yours: dict[str, float]) -> Iterator[str]:
    network, right, n = program.network, right_constants(program.network), program.network.n
    remarks = {-1: "has the wrong sign", n: "is n times too large", 1 / n: "is n times too small"}
    for name, value in yours.items():
        line = f"Your {WEIGHTS[name]} is {value:g}; it should be {right[name]:g}"
        for ratio, remark in remarks.items():
            if value and isclose(value, ratio * right[name], rel_tol=0.01):
                line += f", so it {remark}"
        yield f"{line}."
    if "distance" in yours and right["distance"]:
        ratio, span = yours["distance"] / right["distance"], network.cities.placement.span
        if ratio == 0:
            yield "Or your distances are all 0, as whole numbers would be: look for an int."
        elif ratio > 0:
            yield f"Or that weight is right, and your distances are {ratio:.4g} times the map's."
        if span != 1 and isclose(ratio, span, rel_tol=0.01):
            yield "Those are the map's own units. The reference scales it into the unit square."
    yield from _usual_cause(network, right | yours)
    name, step = network.step_name, roundest(program, "step")
    yield f"A trace shows only the product of {name} and a weight. These take {name} = {step:g}."


def _usual_cause(network: Textbook, yours: dict[str, float]) -> Iterator[str]:
    right = right_constants(network)
    itself, row, column, other = (yours[name] for name in ("itself", "row", "column", "other"))
    shifts = [yours[name] - right[name] for name in ("itself", "row", "column", "neighbour")]
    if isinstance(network, Hopfield):
        if not any(yours[name] for name in WEIGHTS if name != "input"):
            yield "Or every V is 0: in C and Java, 1 / 2 is an integer division. Write 0.5."
        elif other != itself and np.isclose(itself, [row, column, row + column - other]).any():
            yield "The row and column penalties should leave out the neuron itself."
    elif shifts[0] and np.allclose(shifts, other - right["other"], rtol=0.02, atol=0):
        yield f"All are off alike, as if your 1/n² were {other:g}. Write 1.0 / (n * n)."
    elif row == other != right["row"]:
        yield "That is what an integer division gives: in C and Java, 1 / n is 0. Write 1.0 / n."


def _constant(network: Textbook, name: str, value: float) -> Mistake:
    right = right_constants(network)[name]
    if name == "m":
        detail = f"m is {value:g}. It should be -1/(n - 1), which is {right:g}."
        if value == 0:
            detail += "\nIn C and Java, -1 / (n - 1) is an integer division and gives 0."
        return Mistake("a wrong minimum", detail)
    if name == "u0" and isclose(value, 2 * right, rel_tol=0.01):
        detail = "1 / (1 + exp(-u/u0)) lacks a 2. Use (1 + tanh(u/u0)) / 2, or check your u0."
        return Mistake("a sigmoid twice too wide", detail)
    if name == "leak" and value <= 0:
        fault = "leaves out the term -u/tau" if value == 0 else "adds u/tau; it should subtract it"
        return Mistake("a wrong leak" if value else "a missing leak", f"The update {fault}.")
    if name == "step" and value == 0:
        detail = "The step or every weight is 0, or the new grid is never stored."
        return Mistake("an update that does nothing", detail)
    if name == "step" and value < 0:
        detail = "The change is subtracted (-= for +=), or every weight has the wrong sign."
        return Mistake("a wrong sign", detail)
    if name == "leak":
        name, value, right = "tau", 1 / value, 1 / right
    name = str(network.step_name) if name == "step" else name
    return Mistake(f"another value of {name}", f"It is {value:g}, not {right:g}.")


def settings_for(hypothesis: Hypothesis) -> dict[str, float]:
    """The settings under which the program's constants are right, if a trial confirms them."""
    program, network = hypothesis.program, hypothesis.program.network
    yours = right_constants(network) | {k: roundest(program, k) for k in hypothesis.constants}
    meant = {str(network.step_name): yours["step"]}
    if isinstance(network, Hopfield):
        C = -yours["other"]
        meant |= {"A": -yours["row"] - C, "B": -yours["column"] - C, "C": C, "u0": yours["u0"]}
        meant |= {"D": -yours["distance"], "n_prime": yours["input"] / C if C else network.n_prime}
        meant |= {"tau": 1 / yours["leak"] if yours["leak"] else np.inf}
    meant = {k: float(f"{v:z.9g}") for k, v in meant.items() if not isclose(v, network.params[k])}
    try:
        constants = right_constants(type(network)(network.cities, network.params | meant))
    except InputError:
        return {}
    trial = program.with_constants({k: v for k, v in constants.items() if k not in program.free})
    trial = fit(trial, trial.free, hypothesis.evidence)
    fails = any(each.compare(trial, PROBES).wrong.any() for each in hypothesis.evidence)
    return {} if fails or hypothesis.vague else meant


def wrong_start(network: Grid[Any], opening: list[TraceState]) -> Mistake | None:
    """What is wrong with the first grid, which a program may print before or after one update."""
    start, usual = opening[0].values, np.ptp(network.variables(network.start([0])))
    if opening[0].iteration > 1:
        return None
    advice = f"Give each neuron its own random value {network.start_range}."
    if np.ptp(start) == 0 and 10 * opening[1].error.max() < max(usual, np.abs(start).max()):
        detail = f"Every neuron starts at {start[0, 0]:g}, so nothing tells the stops apart."
        return Mistake("a start that is all equal", f"{detail}\n{advice}")
    if np.ptp(start) > FAR_TOO_WIDE * usual:
        detail = f"Its values run from {start.min():.3g} to {start.max():.3g}."
        return Mistake("a start that is far too large", f"{detail}\n{advice}")
    return None
