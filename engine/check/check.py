"""Checking a trace: follow it with the reference to the first difference, then seek the cause."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import takewhile
from pathlib import Path

import numpy as np

from neurotour.engine.check.diagnosis import Diagnosis, Hypothesis
from neurotour.engine.check.fitting import file_tolerance, first_guess, fit
from neurotour.engine.check.program import Program, Textbook
from neurotour.engine.check.trace import TraceState, read_trace
from neurotour.engine.check.transition import Comparison, Transition
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import describe
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.network import Network

CHECKED_NETWORKS = (Fuzzy.name, Hopfield.name)
STRIDE = 100  # a drift too slow to show between two lines shows over this many iterations
OPENING_STATES, MAX_LATER_STATES = 12, 10_000
# What the evidence, and the first difference in a search for pairs, may cost in small updates.
MAX_EVIDENCE_COST, MAX_COST_FOR_PAIRS = 200, 10
TOO_COARSE = "it has too few digits or iterations to show the changes. Print each one with %.17g."
ALL_ZEROS = (
    "every value is printed as zero. Print with %.17g, which keeps small values. If they are still "
    "zero, it shows a start of all zeros, from which nothing moves. Start from random values below "
    "1e-10; in C, rand() / RAND_MAX is an integer division and gives 0."
)


@dataclass(eq=False)
class Verdict:
    """What a trace shows against one reference, when its grids are read in one order."""

    reference: Program
    stop_first: bool
    opening: list[TraceState] = field(default_factory=list)  # the first few states
    latest: TraceState = field(init=False)  # the trace agrees as far as this state
    checked: int = 0  # how many iterations agree, with enough digits for a slip to show
    zeros_until: int | None = None  # the last iteration of an opening that is printed as zeros
    blown_up: bool = False  # the trace and the reference both overflow after `latest`
    agreed: list[Transition] = field(default_factory=list)  # the first and the last to agree
    difference: Comparison | None = None
    later: list[Transition] = field(default_factory=list)  # a sample from after the difference
    hypotheses: list[Hypothesis] = field(default_factory=list)
    advice: str = ""  # another way to check the trace, which was tried and fits
    _anchor: TraceState = field(init=False)  # since here no transition has been resolvable
    _recent: list[TraceState] = field(default_factory=list)  # the last three states
    _later_count: int = 0

    @property
    def network(self) -> Textbook:
        return self.reference.network

    @property
    def explained(self) -> bool:
        return self.checked > 0 or any(not each.vague for each in self.hypotheses)

    @property
    def cost(self) -> float:
        """What it costs to try a program on the first difference, in updates of a small grid."""
        assert self.difference
        return self.difference.transition.span * max(1, (self.network.n / 40) ** 3)

    @property
    def evidence(self) -> list[Transition]:
        """The first difference, as many later transitions as are cheap, and the last to agree."""
        assert self.difference
        every = max(1, int(np.ceil(len(self.later) * self.cost / MAX_EVIDENCE_COST)))
        return [self.difference.transition, *reversed(self.later[::-every]), *self.agreed[-1:]]

    def follow(self, state: TraceState) -> bool:
        """Take in the trace's next state, and return whether more would be of use."""
        if self.stop_first:
            state = replace(state, values=state.values.T, error=state.error.T)
        self.opening = [*self.opening, state][:OPENING_STATES]
        self._recent = [*self._recent[-2:], state]
        if len(self._recent) == 1:
            return True
        earlier, before = self._recent[0], self._recent[-2]
        consecutive = earlier.iteration == before.iteration - 1
        transition = Transition(before, state, earlier if consecutive else None)
        if not self.difference:
            self._check(transition)
            return not self.blown_up
        self._later_count += 1
        if self._later_count.bit_count() == 1 or self._later_count % 2048 == 0:
            if not np.abs(transition.after.values).max() < 1e6:
                return False
            self.later.append(transition)
        return self._later_count < MAX_LATER_STATES

    def _check(self, transition: Transition) -> None:
        """Restart the reference at each printed state, since it magnifies the unprinted digits."""
        before, after = transition.before, transition.after
        if not self.agreed:
            self._anchor = before
            self._measure_dt(transition)
        if not self.checked and not before.values.any():
            self.zeros_until = (before if after.values.any() else after).iteration
        found, stride = self._compare(transition), Transition(self._anchor, after)
        if not (found.resolvable or found.wrong.any()) and stride.span >= STRIDE > transition.span:
            found = self._compare(stride)
        if found.wrong.any():
            self.difference, self.latest = found, found.transition.before
            return
        if found.resolvable:
            self.checked += found.transition.span
        if found.resolvable or stride.span >= STRIDE:
            self._anchor = after
        self.blown_up = not np.isfinite(after.values).all()
        self.latest = before if self.blown_up else after
        self.agreed[1:] = [transition]

    def _compare(self, transition: Transition) -> Comparison:
        """Compare quickly with two probes, and confirm a difference with many more."""
        found = transition.compare(self.reference, probes=2)
        if not found.wrong.any():
            return found
        self._measure_dt(transition)  # a larger change can measure it more finely
        return transition.compare(self.reference, probes=24)

    def _measure_dt(self, transition: Transition) -> None:
        """Fit dt, if it is free, unless that would spoil what has agreed so far."""
        start = self.reference if self.agreed else first_guess(self.reference, (), transition)
        found = fit(start, start.free, [*self.agreed, transition])
        spoils = any(each.compare(found, probes=24).wrong.any() for each in self.agreed)
        if found.constants["step"] > found.tolerances.get("step", 0) and not spoils:
            self.reference = found


@np.errstate(all="ignore")
def check_trace(network: Network, source: str | Path, given: Collection[str] = ()) -> Verdict:
    """Check the trace in `source`, or raise InputError if it cannot show whether it is right.

    Hopfield's dt is a program's own choice, so it is measured unless it is among those `given`.
    """
    if not isinstance(network, Textbook) or network.name not in CHECKED_NETWORKS:
        raise InputError(f"check knows {' and '.join(CHECKED_NETWORKS)}, not {network.name}.")
    verdict = _check(network, read_trace(source, network.n), given)
    if not verdict.difference and not verdict.checked:
        cause = ALL_ZEROS if verdict.zeros_until == verdict.latest.iteration else TOO_COARSE
        raise InputError(f"{describe(source)} cannot be checked against {network.name}: {cause}")
    if not verdict.checked and not verdict.explained:
        for advice, other, states in _alternatives(network, verdict.opening):
            if _check(other, states, given).explained:
                verdict.advice, verdict.hypotheses = advice, []
    return verdict


def _check(network: Textbook, states: Iterable[TraceState], given: Collection[str]) -> Verdict:
    """Follow the states in both orders, with the map's distances exact and as rounded."""
    own_dt = isinstance(network, Hopfield) and "dt" not in {*given, *network.changed}
    exact = Program.of(network, free=("step",) if own_dt else ())
    verdicts = going = [
        Verdict(replace(exact, distance_tolerance=tolerance), stop_first)
        for tolerance in sorted({0, file_tolerance(network.cities)})
        for stop_first in (False, True)
    ]
    try:
        for state in states:
            if not (going := [each for each in going if each.follow(state)]):
                break
    except InputError:  # a fault further down the file takes nothing from a difference
        if not all(each.difference or each.blown_up for each in verdicts):
            raise
    if not (best := min(verdicts[:2], key=_rank)).difference:
        return best
    lenient = sorted(verdicts[-2:], key=_rank)
    if lenient[0].checked or not lenient[0].difference:  # agreement settles the order
        del lenient[1]
    return _diagnosed([verdicts[each.stop_first] for each in lenient], lenient)


def _rank(verdict: Verdict) -> tuple[bool, int, float]:
    """A sort key that puts the verdict first whose reference fits the trace best."""
    found = verdict.difference
    return bool(found), -verdict.checked, found.error if found else 0


def _diagnosed(exact: list[Verdict], lenient: list[Verdict]) -> Verdict:
    """The verdict with the simplest cause. The `lenient` ones allow for a rounded map, if any."""
    if not lenient[0].difference:  # the rounding is the cause, unless another is beyond doubt
        causes = Diagnosis(exact[0].reference, exact[0].evidence, gain=100).one_mistake()
        exact[0].hypotheses = [each for each in causes if "distance" not in each.constants]
        return exact[0] if exact[0].hypotheses else lenient[0]
    if not np.isfinite(lenient[0].difference.transition.change).all():
        return lenient[0]
    diagnosis = cache(lambda verdict: Diagnosis(verdict.reference, verdict.evidence))
    for search, verdicts in (
        (Diagnosis.one_mistake, [*dict.fromkeys(lenient + exact)]),
        (Diagnosis.other_distances, exact),
        (Diagnosis.two_mistakes, [each for each in lenient if each.cost <= MAX_COST_FOR_PAIRS]),
    ):
        for verdict in verdicts:
            verdict.hypotheses = search(diagnosis(verdict))
        if found := [each for each in verdicts if each.hypotheses]:
            return min(found, key=lambda v: (v.hypotheses[0].complexity, len(v.hypotheses)))
    return lenient[0]


def _alternatives(
    network: Textbook, states: list[TraceState]
) -> Iterator[tuple[str, Textbook, list[TraceState]]]:
    """What else the trace could be: the advice to give, and the check that must pass first."""
    if np.abs(states[-1].values).max() < 1e-6 and isinstance(network, Fuzzy):
        return  # only fuzzy starts so small
    hopfield = network if isinstance(network, Hopfield) else Hopfield(network.cities)
    other, potentials = Fuzzy(network.cities) if hopfield is network else hopfield, []
    yield f"Its opening fits {other.name}: check it with --net {other.name}.", other, states
    for state in takewhile(lambda each: 0 < each.values.min() <= each.values.max() < 1, states):
        V = state.values
        error = state.error * hopfield.u0 / (2 * V * (1 - V))
        potentials.append(replace(state, values=hopfield.variables_for(V), error=error))
    if potentials[1:]:
        advice = "Its opening fits the V of --net hopfield. Print the potentials u instead."
        yield advice, hopfield, potentials
