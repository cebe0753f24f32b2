"""The usual mistakes, and which of them accounts for a trace."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from neurotour.engine.check.fitting import altered, best_value, roundings, with_own_step
from neurotour.engine.check.step import Step
from neurotour.engine.check.student_program import StudentProgram
from neurotour.engine.errors import InputError
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.hopfield import Hopfield

UPDATE_PARAMETERS: dict[type[Grid[Any]], tuple[str, ...]] = {
    Fuzzy: ("step",),
    Hopfield: ("dt", "A", "B", "C", "D", "n_prime", "u0", "tau"),
}
WRONG_MINIMUM = "a wrong minimum"
PROBES = 5
LONGEST_SPAN_FOR_PAIRS = 50


@dataclass(frozen=True)
class Slip:
    name: str
    detail: str
    make: Callable[[StudentProgram], StudentProgram]


def diagnose(reference: StudentProgram, evidence: list[Step]) -> list[list[Slip]]:
    """Each account that fits all the `evidence`: one slip or, failing that, two together.

    The first step of the evidence is one where the reference is wrong.
    """
    misses = [np.abs(step.compare(reference, 0).miss).max() for step in evidence]

    def fits(*slips: Slip) -> bool:
        program, closer = reference, False
        for slip in slips:
            program = slip.make(program)
        program = with_own_step(program, evidence[:3])
        for step, miss in zip(evidence, misses, strict=True):
            found = step.compare(program, PROBES)
            if found.wrong.any() or not np.isfinite(found.expected).all():
                return False
            # A program wild enough to be allowed anything has explained nothing.
            closer |= np.abs(found.miss).max() < miss / 3 and found.allowed.max() < 3 * miss
        return closer

    usual = list(_usual_slips(reference.network))
    accounts = [[slip] for slip in usual if fits(slip)]
    if not accounts and evidence[0].span <= LONGEST_SPAN_FOR_PAIRS:
        pairs = (pair for pair in combinations(usual, 2) if pair[0].name != pair[1].name)
        accounts = [list(pair) for pair in pairs if fits(*pair)]
    # While activations are tiny, another step size and another minimum look alike: name both.
    if all(slip.name == WRONG_MINIMUM for account in accounts for slip in account):
        for guesses in _other_constants(reference, evidence, with_minimum=not accounts):
            accounts += next(([[slip]] for slip in guesses if fits(slip)), [])
    return accounts


def _usual_slips(network: Grid[Any]) -> Iterator[Slip]:
    def slip(name: str, detail: str, **mistake: Any) -> Slip:
        return Slip(name, detail, partial(replace, **mistake))

    n, weights = network.n, network.weights
    yield slip(
        "a transposed grid",
        "Its rows are stops and its columns cities. A trace has one row for each city.",
        transposed=True,
    )
    for ends, detail in {
        (0, -1): f"Stops 1 and {n} are not treated as neighbours.",
        (0,): f"Stop 1 does not see stop {n}. In C and Java, -1 % n is -1: use (i + n - 1) % n.",
        (-1,): f"Stop {n} does not see stop 1. Use (i + 1) % n.",
    }.items():
        yield slip("no wrap-around", detail, lost_ends=ends)
    right = weights.into(0, 0)[0, 0]
    for weight in dict.fromkeys([0, weights.overall, weights.overall + weights.row]):
        if not np.isclose(weight, right):
            detail = f"A neuron's weight to itself is {weight:g}. It should be {right:g}."
            yield slip("a missing self-connection", detail, self_weight=weight)
    if weights.itself:
        weight = right - weights.itself
        detail = "The row and column penalties should leave out the neuron itself."
        yield slip("self-inhibition", detail, self_weight=weight)
    yield slip("squared distances", "The distances lack their square root.", squared=True)
    for outer in ("city", "stop"):
        detail = (
            f"Neurons change one after another, {outer} by {outer}. "
            "Work out every net input from the old grid before changing any neuron."
        )
        yield slip("updating in place", detail, in_place=outer)
    if isinstance(network, Hopfield):
        detail = "The update leaves out the term -u/tau."
        yield Slip("a missing leak", detail, _constant(network, "tau", 1e6).make)
    if isinstance(network, Fuzzy):
        for m, spelling in {
            -1 / n: "-1/n",
            -1 / (n + 1): "-1/(n + 1)",
            1 / (n - 1): "+1/(n - 1)",
            0.0: "0, as an integer division can give",
            -1.0: "-1",
            -1 / n - 1: "-1/n - 1",
        }.items():
            yield _constant(network, "m", m, spelling)


def _constant(network: Grid[Any], name: str, value: float, spelling: str = "") -> Slip:
    right, spelling = getattr(network, name), spelling or f"{value:.10g}"
    if name == "m":
        detail = f"m is {spelling}. It should be -1/(n - 1), which is {right:g}."
        return Slip(WRONG_MINIMUM, detail, partial(altered, name=name, value=value))
    detail = f"It is {spelling}, not {right:g}. If you meant that, add --set {name}={spelling}."
    return Slip(f"another value of {name}", detail, partial(altered, name=name, value=value))


def _other_constants(
    reference: StudentProgram, evidence: list[Step], *, with_minimum: bool
) -> Iterator[list[Slip]]:
    """For each constant, the value that suits the trace best, roundest spelling first."""
    network = reference.network
    names = tuple(name for name in UPDATE_PARAMETERS[type(network)] if name != reference.free)
    for name in names + ("m",) * (with_minimum and isinstance(network, Fuzzy)):
        try:
            slips = [
                _constant(network, name, value)
                for value in roundings(best_value(reference, name, evidence[:3]))
            ]
            for slip in slips:
                slip.make(reference)
        except InputError:  # the search left the parameter's range
            continue
        yield slips
