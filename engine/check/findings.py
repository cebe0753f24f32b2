"""What is wrong with a program, in a student's words: its slips, its constants and its start."""

from collections.abc import Iterator
from math import isclose
from typing import Any, NamedTuple

import numpy as np

from neurotour.engine.check.diagnosis import Account
from neurotour.engine.check.step import Step
from neurotour.engine.check.student_program import right_constants
from neurotour.engine.networks.fuzzy import Fuzzy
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


class Finding(NamedTuple):
    name: str
    details: list[str]


def findings(account: Account) -> list[Finding]:
    found = [Finding(slip.name, [slip.detail]) for slip in account.slips]
    if account.vague:
        return [*found, Finding("a wrong weight", ["The trace is too coarse to show which."])]
    network = account.fit.program.network
    values = {name: account.fit.rounded(name) for name in account.wrong}
    if weights := {name: values[name] for name in WEIGHTS if name in values}:
        name = "wrong weights" if len(weights) > 1 else "a wrong weight"
        found.append(Finding(name, list(_weights(account, weights))))
    return found + [
        _constant(network, name, values[name]) for name in values if name not in WEIGHTS
    ]


def _weights(account: Account, yours: dict[str, float]) -> Iterator[str]:
    network = account.fit.program.network
    right, n = right_constants(network), network.n
    for name, value in yours.items():
        ratios = {
            -1: "has the wrong sign",
            n: "is n times too large",
            1 / n: "is n times too small",
        }
        remarks = (
            text for k, text in ratios.items() if isclose(value, k * right[name], rel_tol=0.01)
        )
        remark = "".join(f", so it {text}" for text in remarks if value)
        yield f"Your {WEIGHTS[name]} is {value:g}; it should be {right[name]:g}{remark}."
    if isinstance(network, Hopfield):
        yield from _penalties(network, right | yours)
    else:
        yield from _arithmetic(right, yours)
    if "distance" in yours and is_scaled(network):
        yield "The reference scales this map into the unit square. Check that your program does."
    step = account.fit.rounded("step") if "step" in account.fit.doubts else right["step"]
    name = network.step_name
    yield f"A trace shows only the product of {name} and a weight. These take {name} = {step:g}."


def _arithmetic(right: dict[str, float], yours: dict[str, float]) -> Iterator[str]:
    """Wolfe's weights are made of 1/n² and 1/n."""
    shifts = {name: yours[name] - right[name] for name in yours if name != "distance"}
    if len(shifts) == 5 and np.allclose([*shifts.values()], shifts["other"], rtol=0.02, atol=0):
        yield f"All are off alike, as if your 1/n² were {yours['other']:g}. Write 1.0 / (n * n)."
    elif "row" in yours and yours["row"] == yours.get("other", right["other"]):
        yield "That is what an integer division gives: in C and Java, 1 / n is 0. Write 1.0 / n."


def _penalties(network: Hopfield, weight: dict[str, float]) -> Iterator[str]:
    """Weights that are right for other settings may be meant."""
    C, row, column = -weight["other"], weight["row"], weight["column"]
    both = row + column + C
    if not any(weight[name] for name in WEIGHTS if name != "input"):
        yield "Or every V is 0: in C and Java, 1 / 2 is an integer division. Write 0.5."
    elif not isclose(weight["itself"], -C, rel_tol=0.01):
        if any(isclose(weight["itself"], each, rel_tol=0.01) for each in (row, column, both)):
            yield "The row and column penalties should leave out the neuron itself."
    elif isclose(weight["neighbour"], -C, rel_tol=0.01) and (C or not weight["input"]):
        meant = {"A": -row - C, "B": -column - C, "C": C}
        meant |= {
            "D": -weight["distance"],
            "n_prime": weight["input"] / C if C else network.n_prime,
        }
        changed = {
            k: v for k, v in meant.items() if not isclose(v, network.params[k], rel_tol=1e-5)
        }
        if changed and min(changed.values()) >= 0:
            options = " ".join(f"--set {name}={value:zg}" for name, value in changed.items())
            yield f"If you meant that, add {options}."


def _constant(network: Fuzzy | Hopfield, name: str, value: float) -> Finding:
    right = right_constants(network)[name]
    if name == "m":
        detail = f"m is {value:g}. It should be -1/(n - 1), which is {right:g}."
        division = ["In C and Java, -1 / (n - 1) is an integer division and gives 0."]
        return Finding("a wrong minimum", [detail] + division * (value == 0))
    if name == "leak" and value <= 0:
        fault = "leaves out the term -u/tau" if value == 0 else "adds u/tau; it should subtract it"
        return Finding("a wrong leak" if value else "a missing leak", [f"The update {fault}."])
    if name == "step" and value == 0:
        detail = "The step or every weight is 0, or the new grid is never stored."
        return Finding("an update that does nothing", [detail])
    if name == "step" and value < 0:
        detail = "The change is subtracted (-= for +=), or every weight has the wrong sign."
        return Finding("a wrong sign", [detail])
    if name == "leak":
        name, value, right = "tau", 1 / value, 1 / right
    name = str(network.step_name) if name == "step" else name
    detail = f"It is {value:g}, not {right:g}. If you meant that, add --set {name}={value:g}."
    return Finding(f"another value of {name}", [detail])


def start_finding(network: Grid[Any], opening: Step) -> Finding | None:
    """Some programs print their first grid after one update, which hides neither fault."""
    start, usual = opening.before.values, network.variables(network.start([0]))
    if opening.before.iteration > 1:
        return None
    advice = f"Give each neuron its own random value {network.start_range}."
    visible = 10 * opening.after.error.max() < max(np.ptp(usual), np.abs(start).max())
    if np.ptp(start) == 0 and visible:
        detail = f"Every neuron starts at {start[0, 0]:g}, so nothing tells the stops apart."
        return Finding("a start that is all equal", [detail, advice])
    if np.ptp(start) > FAR_TOO_WIDE * np.ptp(usual):
        detail = f"Its values run from {start.min():.3g} to {start.max():.3g}."
        return Finding("a start that is far too large", [detail, advice])
    return None


def is_scaled(network: Fuzzy | Hopfield) -> bool:
    cities = network.cities
    return cities.coordinates is None or not np.array_equal(cities.points, cities.coordinates)
