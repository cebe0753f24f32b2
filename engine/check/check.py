"""Following a trace with the reference, to the first place where they part."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from neurotour.engine.check.diagnosis import Account, Diagnosis
from neurotour.engine.check.fitting import Fit, fit, with_customary_step
from neurotour.engine.check.step import Comparison, Step, steps_between
from neurotour.engine.check.student_program import StudentProgram
from neurotour.engine.check.trace import Printed, read_trace
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import describe
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.network import Network

CHECKED_NETWORKS = (Fuzzy.name, Hopfield.name)
STRIDE = 100  # a drift too slow to show between two lines shows over this many iterations
# What trying one account may cost beyond the step that differs, in iterations of a small grid.
EVIDENCE_ITERATIONS = 200
DEAREST_STEP_FOR_PAIRS = 10


@dataclass
class Verdict:
    """What a trace shows, when its grids are read in one of the two orders."""

    reference: Fit
    free: tuple[str, ...]
    """The constants that are the program's own choice, and so are measured from its trace."""
    stop_first: bool
    opening: Step = field(init=False)
    latest: Printed = field(init=False)
    """The trace agrees with the reference from its opening to here."""
    zeros_until: int | None = None
    """The last iteration of an opening stretch that is printed as all zeros."""
    sharp: int = 0
    """How many of the iterations that agree were printed finely enough for a slip to show."""
    blown_up: bool = False
    """Whether the trace and the reference both overflow after `latest`."""
    difference: Comparison | None = None
    agreed: list[Step] = field(default_factory=list)
    """The first and the last step that agreed."""
    accounts: list[Account] = field(default_factory=list)
    _anchor: Printed | None = None
    """Since here, the steps have been too coarse to judge one at a time."""

    @property
    def network(self) -> Fuzzy | Hopfield:
        return self.reference.program.network

    @property
    def first(self) -> int:
        return self.opening.before.iteration

    @property
    def last(self) -> int:
        return self.latest.iteration

    def read(self, step: Step) -> Step:
        return step.transposed() if self.stop_first else step

    def follow(self, step: Step) -> None:
        """The reference starts afresh from each printed state. Run freely, it would drift from a
        correct program, because these networks magnify the digits that were not printed.
        """
        if self._anchor is None:
            self.opening, self._anchor = step, step.before
            if self.free:
                self._measure(with_customary_step(self.reference.program, step), [step])
        if not self.sharp and not step.before.values.any():
            self.zeros_until = (step.before if step.after.values.any() else step.after).iteration
        found, stride = self._judge(step), Step(self._anchor, step.after)
        if not (found.sharp or found.wrong.any()) and stride.span >= STRIDE > step.span:
            found = self._judge(stride)
        if found.wrong.any():
            self.difference, self.latest = found, found.step.before
            return
        self.sharp += found.step.span * found.sharp
        if found.sharp or stride.span >= STRIDE:
            self._anchor = step.after
        self.blown_up = not np.isfinite(step.after.values).all()
        self.latest = step.before if self.blown_up else step.after
        self.agreed[1:] = [step]

    def _judge(self, step: Step) -> Comparison:
        """Two probes clear nearly every step. An alarm must survive many more."""
        found = step.compare(self.reference.program, probes=2)
        if not found.wrong.any():
            return found
        if self.free and self.agreed:  # a larger change can measure the time step more finely
            finer = fit(self.reference.program, self.free, [*self.agreed, step])
            if not any(each.compare(finer.program, 24).wrong.any() for each in self.agreed):
                self._measure(finer.program, [*self.agreed, step])
        return step.compare(self.reference.program, probes=24)

    def _measure(self, start: StudentProgram, steps: list[Step]) -> None:
        found = fit(start, self.free, steps)
        if found.program.constants["step"] > found.doubts["step"]:
            self.reference = found


def check_trace(network: Network[Any], source: str | Path, given: Collection[str] = ()) -> Verdict:
    """Raises InputError if the trace cannot show whether the program is right.

    A time step is a program's own choice, so it is measured unless it is among those `given`.
    """
    if not isinstance(network, Fuzzy | Hopfield) or network.name not in CHECKED_NETWORKS:
        raise InputError(f"check knows {' and '.join(CHECKED_NETWORKS)}, not {network.name}.")
    free = ("step",) * ("dt" in network.params.keys() - {*given, *network.changed})
    reference = Fit(StudentProgram.of(network), {})
    verdicts = going = [Verdict(reference, free, stop_first) for stop_first in (False, True)]
    with np.errstate(all="ignore"):
        steps = steps_between(read_trace(source, network.n))
        for step in steps:
            for each in going:
                each.follow(each.read(step))
            if not (going := [each for each in going if not (each.difference or each.blown_up)]):
                break
        verdicts.sort(key=lambda each: (bool(each.difference), -each.sharp))
        verdict = _diagnosed(verdicts, steps) if verdicts[0].difference else verdicts[0]
    if verdict.difference or verdict.sharp:
        return verdict
    raise InputError(f"{describe(source)} cannot be checked: {_why_undecided(verdict)}")


def _diagnosed(verdicts: list[Verdict], rest: Iterator[Step]) -> Verdict:
    """The reading that has an account. One mistake in either order comes before two."""
    later, cases = _sample(rest), []
    for verdict in verdicts[:1] if verdicts[0].sharp else verdicts:  # agreement settles the order
        assert verdict.difference is not None
        wrong = verdict.difference.step
        cost = wrong.span * max(1, (verdict.network.n / 40) ** 3)
        spaced = later[:: -max(1, int(np.ceil(len(later) * cost / EVIDENCE_ITERATIONS)))]
        evidence = [wrong, *map(verdict.read, reversed(spaced)), *verdict.agreed[-1:]]
        if np.isfinite(wrong.change).all():
            diagnosis = Diagnosis(verdict.reference.program, verdict.free, evidence)
            cases.append((0, verdict, diagnosis.one_mistake))
            cases += [(1, verdict, diagnosis.two_mistakes)] * (cost <= DEAREST_STEP_FOR_PAIRS)
    for _, verdict, search in sorted(cases, key=lambda case: case[0]):
        if accounts := search():
            verdict.accounts = accounts
            return verdict
    return verdicts[0]


def _sample(steps: Iterator[Step]) -> list[Step]:
    """At ever wider intervals."""
    chosen = []
    with suppress(InputError):  # a fault further down the file takes nothing from the finding
        for count, step in enumerate(steps, start=1):
            if not np.abs(step.after.values).max() < 1e6:
                break
            if count.bit_count() == 1 or count % 2048 == 0:
                chosen.append(step)
    return chosen


def _why_undecided(verdict: Verdict) -> str:
    advice = "Print each iteration in a format such as %.17g"
    if verdict.zeros_until != verdict.last:
        cause = "it has too few digits, or too many iterations between lines, to show the changes"
        return f"{cause}. {advice}."
    start = (
        "a start of all zeros, from which nothing ever moves. Start from random values below "
        "1e-10; in C, rand() / RAND_MAX is an integer division and gives 0."
    )
    if verdict.latest.fixed_point:
        cause = "every value in it is printed as zero"
        return f"{cause}. {advice}, which keeps small values. If they stay zero, you have {start}"
    return f"it shows {start} If you round before printing, print every digit."
