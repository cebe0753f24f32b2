"""A verdict as a student reads it."""

import numpy as np

from neurotour.engine.check.check import Verdict
from neurotour.engine.check.slips import Slip
from neurotour.engine.check.step import Comparison
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.parameters import format_value


def describe(verdict: Verdict) -> list[str]:
    """The finding in one line, then the details."""
    if verdict.difference is None:
        return _agreement(verdict) + _step(verdict) + _zeros(verdict)
    return [
        *_difference(verdict, verdict.difference),
        *_step(verdict),
        *_zeros(verdict),
        "",
        *_cause(verdict),
    ]


def _agreement(verdict: Verdict) -> list[str]:
    name, total = verdict.network.name, verdict.last - verdict.first
    lines = [f"The trace agrees with {name} from iteration {verdict.first} to {verdict.last}."]
    if verdict.sharp < total:
        lines.append(
            f"In {total - verdict.sharp:,} of those {total:,} iterations the changes are too "
            "small for the digits printed, so a small error there would not show."
        )
    if verdict.blown_up:
        lines.append(f"After that its numbers blow up, and so do {name}'s with these settings.")
    return lines


def _step(verdict: Verdict) -> list[str]:
    if not (name := verdict.reference.free):
        return []
    value = format_value(verdict.network.params[name])
    return [
        f"Its first changes suggest {name} = {value}. To insist on a step, add --set {name}=..."
    ]


def _zeros(verdict: Verdict) -> list[str]:
    if verdict.zeros_until is None:
        return []
    return [
        f"Up to iteration {verdict.zeros_until} every value is printed as zero, so that part "
        "could not be checked. A format such as %.17g keeps small values."
    ]


def _difference(verdict: Verdict, found: Comparison) -> list[str]:
    network, step = verdict.network, found.step
    city, stop = np.argwhere(found.wrong)[0]
    since = f" since iteration {step.before.iteration}" if step.span > 1 else ""
    lines = [
        f"First difference: iteration {step.after.iteration}, city {city + 1} "
        f"({network.cities.label(city)}), stop {stop + 1}.",
        f"That is line {step.after.line}, and element [{city}][{stop}] counting from 0.",
        f"  value before     {step.before.values[city, stop]: .9g}",
        f"  your change      {step.change[city, stop]: .9g}{since}",
        f"  expected change  {found.expected[city, stop]: .9g}"
        + (f" ± {allowed:.1g}" if np.isfinite(allowed := found.allowed[city, stop]) else ""),
        f"In all, {found.wrong.sum():,} of {network.n**2:,} neurons differ there.",
    ]
    if verdict.last > verdict.first and verdict.sharp:
        lines.append(f"Iterations {verdict.first} to {verdict.last} agree with {network.name}.")
    return lines


def _cause(verdict: Verdict) -> list[str]:
    if not verdict.accounts:
        return ["None of the usual slips fits.", _hint(verdict)]
    first, *others = verdict.accounts
    lines = _account("This fits", first)
    for account in others:
        lines += _account("The trace fits this as well", account)
    return lines + ["A longer trace with more digits would tell them apart."] * bool(others)


def _account(opening: str, slips: list[Slip]) -> list[str]:
    names = " together with ".join(slip.name for slip in slips)
    return [f"{opening}: {names}.", *(f"  {slip.detail}" for slip in slips)]


def _hint(verdict: Verdict) -> str:
    assert verdict.difference is not None
    found, network = verdict.difference, verdict.network
    start, cities = found.step.before.values, network.cities
    if not np.isfinite(found.step.change).all():
        return "Your numbers stop being finite here: look for a division by zero or an unset value."
    if isinstance(network, Hopfield) and start.min() >= 0 and start.max() <= 1:
        return "These values look like activations. A hopfield trace holds the potentials u."
    if not isinstance(network, Hopfield) and start.max() < 0:
        return "These values are all negative, as Hopfield's potentials are: try --net hopfield."
    if np.abs(found.miss).max() < 1e-3 * np.abs(found.expected).max():
        return "The difference is very small: look for rounded coordinates, distances or constants."
    if cities.coordinates is None or not np.array_equal(cities.points, cities.coordinates):
        return "The reference scales this map into the unit square. Check that your program does."
    return f"Check that your program ran the cities of {cities.name}, in the same order."
