"""The text that `check` prints for a verdict."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from neurotour.engine.check.check import Verdict
from neurotour.engine.check.findings import mistakes, settings_for, wrong_start
from neurotour.engine.check.fitting import SURE, roundest
from neurotour.engine.check.slips import Mistake
from neurotour.engine.check.transition import Comparison
from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.hopfield import Hopfield


@np.errstate(all="ignore")
def describe(verdict: Verdict) -> list[str]:
    """The result in one line, then the details."""
    start = wrong_start(verdict.network, verdict.opening)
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
    if not verdict.hypotheses and not verdict.checked:
        yield "Read the other way round, it fits no better."
    if not verdict.opening[0].text.label:
        yield "Its grids have no numbers, so they were taken as iterations 0, 1, 2 and so on."
    if verdict.opening[0].text.extras:
        yield "What follows each grid on its line, such as an energy, was left aside."
    if verdict.checked and "step" in verdict.reference.tolerances:
        step = roundest(verdict.reference, "step")
        yield f"Its changes suggest dt = {step:g}. To insist on a step, add --set dt=..."
    if verdict.zeros_until is not None:
        yield (
            f"Up to iteration {verdict.zeros_until} every value is printed as zero, so that part "
            "could not be checked. A format such as %.17g keeps small values."
        )


def _last_grid(verdict: Verdict) -> Iterator[str]:
    network: Grid[Any] = verdict.network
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
    total, rounded = verdict.latest.iteration - first, verdict.reference.distance_tolerance
    yield "Not checked:"
    yield "  Your read-out, length, energy and convergence test: compare them by eye."
    if first > 1:
        yield f"  The start, and all else before iteration {first}."
    if rounded:
        yield "  Errors as small as the rounding of the map's file, which had to be allowed for."
    if verdict.checked < total:
        yield (
            f"  Small errors in {total - verdict.checked:,} of the {total:,} iterations, whose "
            "changes are too small for the digits printed."
        )
    if isinstance(network, Hopfield):
        last = verdict.agreed[-1]
        leak = last.span * verdict.reference.constants["step"] / network.tau * last.before.values
        if rounded or not (np.abs(leak) > SURE * last.tolerances.sum(axis=0)).any():
            yield "  The leak -u/tau, which is too small to show through the rounding."
    elif np.abs(verdict.latest.values).max() < 0.01:
        yield (
            "  What happens once activations are large. While they are tiny, only the product of "
            "step, m, M and the weights shows."
        )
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
    if verdict.checked:
        yield f"Iterations {verdict.opening[0].iteration} to {verdict.latest.iteration} agree."


def _cause(verdict: Verdict, found: Comparison) -> Iterator[str]:
    hypotheses = verdict.hypotheses
    if not hypotheses:
        yield from [verdict.advice] if verdict.advice else _observations(verdict, found)
    if len(hypotheses) > 1:
        yield "The trace cannot tell these causes apart, so check each."
    for index, hypothesis in enumerate(hypotheses):
        opening = "This fits" if len(hypotheses) == 1 else "Or" if index else "Either"
        yield from _named(opening, mistakes(hypothesis))
        if options := [f"--set {k}={v:.9g}" for k, v in settings_for(hypothesis).items()]:
            yield f"  If you meant those values, add {' '.join(options)}."
    if len(hypotheses) > 1:
        if {"step", "m"} <= {name for each in hypotheses for name in each.constants}:
            yield "While activations are tiny, only the product of step and m can be known."
        if found.transition.change.any():
            yield "A longer trace, with every iteration and every digit, may settle it."


def _named(opening: str, found: list[Mistake]) -> list[str]:
    details = (f"  {line}" for each in found for line in each.detail.splitlines())
    return [f"{opening}: {' together with '.join(each.name for each in found)}.", *details]


def _observations(verdict: Verdict, found: Comparison) -> Iterator[str]:
    """What can be seen in a difference whose cause is unknown. None of it is a guess."""
    yield "None of the usual slips fits, nor do other weights or distances."
    if not np.isfinite(found.transition.change).all():
        yield "Your numbers stop being finite here, as after a division by zero."
        return
    if found.transition.span > 1 and not verdict.checked:
        yield "The trace skips iterations, so single updates could not be measured."
    for axis, kind in enumerate(("stop", "city")):
        if (shares := (found.residual**2).sum(axis=axis)).max() > 0.8 * shares.sum():
            yield f"Nearly all of the difference is at {kind} {shares.argmax() + 1}."
    if (share := np.abs(found.residual).max() / np.abs(found.expected).max()) < 0.01:
        yield f"The difference is small: {100 * share:.1g}% of the largest change."
