"""Following a trace with the reference, to the first place where they part."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from neurotour.engine.check.fitting import with_own_step
from neurotour.engine.check.slips import UPDATE_PARAMETERS, Slip, diagnose
from neurotour.engine.check.step import Comparison, Step
from neurotour.engine.check.student_program import StudentProgram
from neurotour.engine.check.trace import Printed, read_trace
from neurotour.engine.errors import InputError
from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.network import Network

CHECKED_NETWORKS = tuple(network.name for network in UPDATE_PARAMETERS)
STRIDE = 100  # a drift too slow to show between two lines shows over this many iterations
EVIDENCE_ITERATIONS = 300  # what trying one slip may cost, beyond the step that differs


@dataclass
class Verdict:
    reference: StudentProgram
    first: int = 0
    last: int = 0
    """The iterations from `first` to `last` agree with the reference."""
    zeros_until: int | None = None
    """The last iteration of an opening stretch that is printed as all zeros."""
    sharp: int = 0
    """How many of those iterations were printed finely enough for a slip to show."""
    blown_up: bool = False
    """Whether the trace and the reference both overflow after `last`."""
    difference: Comparison | None = None
    accounts: list[list[Slip]] = field(default_factory=list)

    @property
    def network(self) -> Grid[Any]:
        return self.reference.network


def check_trace(network: Network[Any], source: str | Path, given: Collection[str] = ()) -> Verdict:
    """Raises InputError if the trace cannot show whether the program is right.

    A time step is a program's own choice, so it is measured unless it is among those `given`.
    """
    if not isinstance(network, Grid) or network.name not in CHECKED_NETWORKS:
        raise InputError(f"check knows {' and '.join(CHECKED_NETWORKS)}, not {network.name}.")
    free = "dt" if "dt" in network.params.keys() - {*given, *network.changed} else None
    with np.errstate(all="ignore"):
        steps = (Step(*pair) for pair in pairwise(read_trace(source, network.n)))
        verdict, agreed = _follow(StudentProgram(network, free), steps)
        if verdict.difference and np.isfinite(verdict.difference.step.change).all():
            evidence = _evidence(verdict.difference.step, agreed, steps)
            verdict.accounts = diagnose(verdict.reference, evidence)
    if verdict.difference or verdict.sharp:
        return verdict
    raise InputError(_why_undecided(verdict, source))


def _follow(reference: StudentProgram, steps: Iterator[Step]) -> tuple[Verdict, list[Step]]:
    """The verdict so far, and the last step that agreed.

    The reference starts afresh from each printed state. Run freely, it would drift from a correct
    program, because these networks magnify the digits that were not printed.
    """
    verdict = Verdict(reference)
    anchor: Printed | None = None
    agreed: list[Step] = []
    blunt = 0  # iterations since the anchor that were too coarse to judge one at a time
    for step in steps:
        if anchor is None:
            anchor = step.before
            verdict.reference = reference = with_own_step(reference, [step], afresh=True)
            verdict.first = verdict.last = anchor.iteration
        if not verdict.sharp and not step.before.values.any():
            zeros = step.before if step.after.values.any() else step.after
            verdict.zeros_until = zeros.iteration
        found, stride = _judge(step, reference), Step(anchor, step.after)
        if found.sharp:
            verdict.sharp += step.span
            anchor, blunt = step.after, 0
        else:
            blunt += step.span
        if not found.wrong.any() and blunt >= STRIDE:
            if stride.span > step.span:
                found = _judge(stride, reference)
                verdict.sharp += blunt * found.sharp
            anchor, blunt = step.after, 0
        if found.wrong.any():
            verdict.difference, verdict.last = found, found.step.before.iteration
            break
        if not np.isfinite(step.after.values).all():
            verdict.blown_up = True
            break
        verdict.last, agreed = step.after.iteration, [step]
    return verdict, agreed


def _judge(step: Step, reference: StudentProgram) -> Comparison:
    """Two probes clear nearly every step. An alarm must survive many more."""
    found = step.compare(reference, probes=2)
    return step.compare(reference, probes=24) if found.wrong.any() else found


def _evidence(wrong: Step, agreed: list[Step], later: Iterator[Step]) -> list[Step]:
    """The step that differs, the one before it, and later ones at ever wider intervals."""
    chosen: list[Step] = []
    with suppress(InputError):  # a fault further down the file takes nothing from the finding
        for count, step in enumerate(later, start=1):
            if not np.abs(step.after.values).max() < 1e6:
                break
            if count.bit_count() == 1 or count % 2048 == 0:
                chosen.append(step)
    affordable = max(1, EVIDENCE_ITERATIONS // wrong.span)
    spaced = chosen[:: -max(1, -(-len(chosen) // affordable))]
    return [wrong, *reversed(spaced), *agreed]


def _why_undecided(verdict: Verdict, source: str | Path) -> str:
    name, n = "The trace" if source == "-" else source, verdict.network.n
    if verdict.first == verdict.last and not verdict.blown_up:
        return (
            f"{name} needs at least two lines of {1 + n * n:,} numbers: the iteration, "
            f"then the {n} × {n} grid, row by row."
        )
    if verdict.zeros_until == verdict.last:
        cause = "every value in it is printed as zero"
    else:
        cause = "it has too few digits, or too many iterations between lines, to show the changes"
    return f"{name} cannot be checked: {cause}. Print each iteration in a format such as %.17g" + (
        ", which keeps values as small as 1e-10." if verdict.zeros_until is not None else "."
    )
