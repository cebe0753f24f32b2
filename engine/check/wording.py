"""A verdict as a student reads it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from neurotour.engine.check.check import Verdict
from neurotour.engine.check.findings import Finding, findings, is_scaled, start_finding
from neurotour.engine.check.fitting import SURE
from neurotour.engine.check.step import Comparison
from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.hopfield import Hopfield


@np.errstate(all="ignore")
def describe(verdict: Verdict) -> list[str]:
    """The finding in one line, then the details."""
    start = start_finding(verdict.network, verdict.opening)
    if found := verdict.difference:
        blocks = [
            [*_difference(verdict, found), *_reading(verdict)],
            [*_cause(verdict, found)],
            _named("It also has", [start]) if start else [],
        ]
    else:
        span = f"from iteration {verdict.first} to {verdict.last}"
        but = f", but it has {start.name}" if start else ""
        opening = [f"The trace agrees with {verdict.network.name} {span}{but}."]
        opening += [f"  {line}" for line in start.details] if start else []
        blocks = [[*opening, *_reading(verdict)], [*_last_grid(verdict)], [*_unchecked(verdict)]]
    return [line for block in blocks if block for line in ("", *block)][1:]


def _reading(verdict: Verdict) -> Iterator[str]:
    shown, explained = verdict.opening.before.shown, verdict.accounts or verdict.sharp
    if verdict.stop_first:
        yield "It was read stop first, as a(i,x): each row of a grid is a stop."
    elif explained:
        yield "It was read city first, as a(x,i): each row of a grid is a city."
    else:
        yield "That reads each row of a grid as a city. Read as a stop, it differs too."
    if not shown.label:
        yield "Its grids have no numbers, so they were taken as iterations 0, 1, 2 and so on."
    if shown.extras:
        yield "What follows each grid on its line, such as an energy, was left aside."
    if verdict.sharp and "step" in verdict.reference.doubts:
        step = verdict.reference.rounded("step")
        yield f"Its changes suggest dt = {step:g}. To insist on a step, add --set dt=..."
    if verdict.zeros_until is not None:
        yield (
            f"Up to iteration {verdict.zeros_until} every value is printed as zero, so that part "
            "could not be checked. A format such as %.17g keeps small values."
        )


def _last_grid(verdict: Verdict) -> Iterator[str]:
    network: Grid[Any] = verdict.network
    cities = network.cities
    stack = network.start([0], verdict.latest.values[None].copy())
    tour, energy = network.tour(stack[0]), float(network.energy(stack[0]))
    converged = bool(network.converged(stack, verdict.last))
    yield f"From your grid at iteration {verdict.last}, your program should report:"
    yield f"  converged  {'yes' if converged else 'no'}, at threshold {network.threshold:g}"
    if tour is None:
        yield "  tour       none"
    else:
        yield f"  {'tour' if converged else 'read-out':11}{' '.join(map(cities.label, tour))}"
        yield f"  from 0     {' '.join(map(str, tour))}"
        yield f"  length     {cities.format_length(cities.tour_length(tour))}"
    yield f"  energy     {energy:.6g}" + " (with no leak term)" * isinstance(network, Hopfield)


def _unchecked(verdict: Verdict) -> Iterator[str]:
    network, total = verdict.network, verdict.last - verdict.first
    yield "Not checked:"
    yield "  Your read-out, length, energy and convergence test: compare them by eye."
    if verdict.first > 1:
        yield f"  The start, and all else before iteration {verdict.first}."
    if verdict.sharp < total:
        yield (
            f"  Small errors in {total - verdict.sharp:,} of the {total:,} iterations, whose "
            "changes are too small for the digits printed."
        )
    if isinstance(network, Hopfield):
        leak = verdict.reference.program.constants["step"] / network.tau
        step = verdict.agreed[-1]
        if not (step.span * leak * np.abs(step.before.values) > SURE * step.doubt).any():
            yield "  The leak -u/tau, which is too small for these digits or for 32-bit floats."
    elif np.abs(verdict.latest.values).max() < 0.01:
        yield (
            "  What happens once activations are large. While they are tiny, only the product of "
            "step, m, M and the weights shows."
        )
    if verdict.blown_up:
        yield f"  The rest: its numbers blow up, and so do {network.name}'s with these settings."


def _difference(verdict: Verdict, found: Comparison) -> Iterator[str]:
    network, step = verdict.network, found.step
    city, stop = np.argwhere(found.wrong)[0]
    element = f"[{stop}][{city}]" if verdict.stop_first else f"[{city}][{stop}]"
    since = f" since iteration {step.before.iteration}" if step.span > 1 else ""
    allowed = f" ± {found.allowed[city, stop]:.1g}" if np.isfinite(found.allowed).all() else ""
    yield (
        f"First difference: iteration {step.after.iteration}, city {city + 1} "
        f"({network.cities.label(city)}), stop {stop + 1}."
    )
    yield f"That is element {element}, counting from 0, at line {step.after.shown.line}."
    yield f"  value before     {step.before.values[city, stop]: .9g}"
    yield f"  your change      {step.change[city, stop]: .9g}{since}"
    yield f"  expected change  {found.expected[city, stop]: .9g}{allowed}"
    yield f"In all, {found.wrong.sum():,} of {network.n**2:,} neurons differ there."
    if verdict.sharp:
        yield f"Iterations {verdict.first} to {verdict.last} agree with {network.name}."


def _cause(verdict: Verdict, found: Comparison) -> Iterator[str]:
    accounts = [findings(account) for account in verdict.accounts]
    if not accounts:
        yield "None of the usual slips fits, nor do other weights."
        yield _hint(verdict, found)
    elif len(accounts) == 1:
        yield from _named("This fits", accounts[0])
    else:
        yield "The trace cannot tell these causes apart, so check each."
        for place, account in enumerate(accounts):
            yield from _named("Or" if place else "Either", account)
        if {"step", "m"} <= {name for account in verdict.accounts for name in account.wrong}:
            yield "While activations are tiny, only the product of step and m can be known."
        if found.step.change.any():
            yield "A longer trace, with every iteration and every digit, may settle it."


def _named(opening: str, found: list[Finding]) -> list[str]:
    names = " together with ".join(each.name for each in found)
    return [f"{opening}: {names}.", *(f"  {line}" for each in found for line in each.details)]


def _hint(verdict: Verdict, found: Comparison) -> str:
    network, start = verdict.network, found.step.before.values
    if found.step.span > 1 and not verdict.sharp:
        return "Print every iteration, so that single updates can be measured."
    if not np.isfinite(found.step.change).all():
        return "Your numbers stop being finite here: look for a division by zero or an unset value."
    if verdict.sharp:
        return (
            "The earlier iterations agree, so look for what sets in later: a limit on the values, "
            "a constant that changes, or a variable left over from the iteration before."
        )
    if isinstance(network, Hopfield) and start.min() >= 0 and start.max() <= 1:
        return "These values look like activations. A hopfield trace holds the potentials u."
    if not isinstance(network, Hopfield) and start.max() < 0:
        return "These values are all negative, as Hopfield's potentials are: try --net hopfield."
    for axis, kind in enumerate(("stop", "city")):
        if (shares := (found.miss**2).sum(axis=axis)).max() > 0.8 * shares.sum():
            where = f"{kind} {shares.argmax() + 1}"
            return f"Nearly all of the difference is at {where}: see how your indices treat it."
    if np.abs(found.miss).max() < 1e-2 * np.abs(found.expected).max():
        return "The difference is very small: look for rounded coordinates, distances or constants."
    if is_scaled(network):
        return "The reference scales this map into the unit square. Check that your program does."
    return "Check the indices and signs in each sum, and that you ran this map's cities in order."
