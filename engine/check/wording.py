"""The text that `check` prints for a verdict."""

from collections.abc import Iterator
from math import isclose

import numpy as np

from neurotour.engine.check.check import Verdict
from neurotour.engine.check.diagnosis import PROBES, Hypothesis
from neurotour.engine.check.fitting import SURE, fit, roundest
from neurotour.engine.check.program import Mistake, Program, Textbook, right_constants
from neurotour.engine.check.trace import TraceState
from neurotour.engine.check.transition import Comparison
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


@np.errstate(all="ignore")
def describe(verdict: Verdict) -> list[str]:
    """The result in one line, then the details."""
    start = _wrong_start(verdict.network, verdict.opening)
    if found := verdict.difference:
        lines = [*_difference(verdict, found), *_reading(verdict), "", *_cause(verdict, found)]
        if start and not verdict.advice:
            lines += ["", *_named("It also has", [start])]
        return lines
    span = f"from iteration {verdict.opening[0].iteration} to {verdict.latest.iteration}"
    agrees = f"The trace agrees with {verdict.network.name} {span}"
    lines = _named(f"{agrees}, but it has", [start]) if start else [f"{agrees}."]
    return [*lines, *_reading(verdict), "", *_last_grid(verdict), "", *_unchecked(verdict)]


def _reading(verdict: Verdict) -> Iterator[str]:
    order, element = ("stop", "a(i,x)") if verdict.stop_first else ("city", "a(x,i)")
    yield f"It was read {order} first, as {element}: each row of a grid is a {order}."
    if not verdict.opening[0].text.label:
        yield "Its grids have no numbers, so they were taken as iterations 0, 1, 2 and so on."
    if verdict.checked and "step" in verdict.reference.tolerances:
        step = roundest(verdict.reference, "step")
        yield f"Its changes suggest dt = {step:g}. To insist on a step, add --set dt=..."
    if verdict.zeros_until is not None:
        yield f"Up to iteration {verdict.zeros_until} all is printed as zero. %.17g would show it."


def _last_grid(verdict: Verdict) -> Iterator[str]:
    network: Grid = verdict.network
    cities, last = network.cities, verdict.latest
    stack = network.start([0], last.values[None].copy())
    tour, converged = network.tour(stack[0]), network.converged(stack, last.iteration)
    yield f"From your grid at iteration {last.iteration}, your program should report:"
    yield f"  converged  {'yes' if converged else 'no'}, at threshold {network.threshold:g}"
    if tour is None:
        yield "  tour       none"
    else:
        yield f"  {'tour' if converged else 'read-out':11}{' '.join(map(cities.label, tour))}"
        yield f"  from 0     {' '.join(map(str, tour))}"
        yield f"  length     {cities.format_length(cities.tour_length(tour))}"
    note = " (with no leak term)" if isinstance(network, Hopfield) else ""
    yield f"  energy     {float(network.energy(stack[0])):.6g}{note}"


def _unchecked(verdict: Verdict) -> Iterator[str]:
    network, first = verdict.network, verdict.opening[0].iteration
    rounded = verdict.reference.distance_tolerance
    yield "Not checked:"
    yield "  Your read-out, length, energy and convergence test: compare them by eye."
    if first > 1:
        yield f"  The start, and all else before iteration {first}."
    if rounded:
        yield "  Errors as small as the rounding of the map's file, which had to be allowed for."
    if (coarse := verdict.latest.iteration - first - verdict.checked) > 0:
        yield f"  Small errors in {coarse:,} iterations, which change too little for the digits."
    if isinstance(network, Hopfield):
        last = verdict.agreed[-1]
        leak = last.span * verdict.reference.constants["step"] / network.tau * last.before.values
        if rounded or not (np.abs(leak) > SURE * last.tolerances.sum(axis=0)).any():
            yield "  The leak -u/tau, which is too small to show through the rounding."
    elif np.abs(verdict.latest.values).max() < 0.01:
        yield "  What happens once activations are large, when step, m and M show apart."
    if verdict.blown_up:
        yield f"  The rest: its numbers blow up, and so do {network.name}'s with these settings."


def _difference(verdict: Verdict, found: Comparison) -> Iterator[str]:
    network, before, after = verdict.network, found.transition.before, found.transition.after
    city, stop = np.argwhere(found.wrong)[0]
    element = f"[{stop}][{city}]" if verdict.stop_first else f"[{city}][{stop}]"
    since = f" since iteration {before.iteration}" if found.transition.span > 1 else ""
    allowed = f" ± {found.allowed[city, stop]:.1g}" if np.isfinite(found.allowed).all() else ""
    place = f"city {city + 1} ({network.cities.label(city)}), stop {stop + 1}"
    yield f"First difference: iteration {after.iteration}, {place}."
    yield f"That is element {element}, counting from 0, at line {after.text.line_number}."
    yield f"  value before     {before.values[city, stop]: .9g}"
    yield f"  your change      {found.transition.change[city, stop]: .9g}{since}"
    yield f"  expected change  {found.expected[city, stop]: .9g}{allowed}"
    yield f"In all, {found.wrong.sum():,} of {network.n**2:,} neurons differ there."
    yield f"The trace was compared with --net {network.name}."


def _cause(verdict: Verdict, found: Comparison) -> Iterator[str]:
    hypotheses = verdict.hypotheses
    if verdict.advice:
        yield verdict.advice
    elif not np.isfinite(found.transition.change).all():
        yield "Your numbers stop being finite here, as after a division by zero."
    elif not hypotheses:
        yield "None of the usual slips fits, nor do other weights or distances."
        if found.transition.span > 1 and not verdict.checked:
            yield "The trace skips iterations, so single updates could not be measured."
        for axis, kind in enumerate(("stop", "city")):
            if (shares := (found.residual**2).sum(axis=axis)).max() > 0.8 * shares.sum():
                yield f"Nearly all of the difference is at {kind} {shares.argmax() + 1}."
    for index, hypothesis in enumerate(hypotheses):
        opening = "This fits" if len(hypotheses) == 1 else "Or" if index else "Either"
        yield from _named(opening, mistakes(hypothesis))
        if options := [f"--set {k}={v:.9g}" for k, v in _settings_for(hypothesis).items()]:
            yield f"  If you meant those values, add {' '.join(options)}."
    if len(hypotheses) > 1:
        yield "This trace cannot tell these apart. A longer one, with every digit, may do so."
        if {"step", "m"} <= {name for each in hypotheses for name in each.constants}:
            yield "While activations are tiny, only the product of step and m can be known."


def _named(opening: str, found: list[Mistake]) -> list[str]:
    details = (f"  {line}" for each in found for line in each.detail.splitlines())
    return [f"{opening}: {' together with '.join(each.name for each in found)}.", *details]


def mistakes(hypothesis: Hypothesis) -> list[Mistake]:
    """The slips and the wrong constants of a hypothesis, in a student's words."""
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
    row, other = yours["row"], yours["other"]
    shifts = [yours[name] - right[name] for name in ("itself", "row", "column", "neighbour")]
    if isinstance(network, Hopfield):
        if not any(yours[name] for name in WEIGHTS if name != "input"):
            yield "Or every V is 0: in C and Java, 1 / 2 is an integer division. Write 0.5."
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
    if name == "leak" and value == 0:
        return Mistake("a missing leak", "The update leaves out the term -u/tau.")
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


def _settings_for(hypothesis: Hypothesis) -> dict[str, float]:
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


def _wrong_start(network: Grid, opening: list[TraceState]) -> Mistake | None:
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
