"""The simplest account of a trace: the slips that it shows, and the constants that it used."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from neurotour.engine.check.fitting import Fit, common_factor, fit, with_customary_step
from neurotour.engine.check.slips import Slip, usual_slips
from neurotour.engine.check.step import Step
from neurotour.engine.check.student_program import StudentProgram, right_constants

# One iteration's change is linear in these, so they can all be measured together.
LINEAR = ("itself", "row", "column", "neighbour", "distance", "other", "input", "leak")
PROBES = 5
NOISE = 0.03  # of a step's doubt: closer fits than this count alike
AS_WELL = np.log(2)
BEST_PAIRED = 3

Slips = tuple[Slip, ...]
Names = tuple[str, ...]


@dataclass(frozen=True)
class Account:
    slips: Slips
    wrong: Names
    """The constants that have other values."""
    fit: Fit
    misfits: list[float]
    """For each step of the evidence, up to the first that it fails, the log of its miss."""
    holds: bool
    vague: bool = False
    """Whether some weight is wrong, but the trace cannot show which."""

    @property
    def size(self) -> float:
        """A slip predicts the trace, while a constant is bent to it and so must do better."""
        weights = sum(name in LINEAR for name in self.wrong) + self.vague
        others = sum(name not in LINEAR for name in self.wrong)
        return 0.9 * len(self.slips) + others + weights**0.1

    def does_as_well_as(self, other: "Account") -> bool:
        return self.holds and sum(self.misfits) < sum(other.misfits) + AS_WELL


class Diagnosis:
    """`evidence` opens with a step where the `reference` is wrong. `free` constants never are."""

    def __init__(self, reference: StudentProgram, free: Names, evidence: list[Step]) -> None:
        self.reference, self.free, self.evidence = reference, free, evidence
        self.right, self.slips = right_constants(reference.network), usual_slips(reference)
        self.misses = {step: np.abs(step.compare(reference, 0).miss).max() for step in evidence}
        self.singles = list(self._one_more((), ()))

    def one_mistake(self) -> list[Account]:
        accounts = [self._try((), ()), *self.singles, self._weights((), ())]
        return _best([self._pruned(each) for each in _best(accounts)])

    def two_mistakes(self) -> list[Account]:
        """The most promising single mistakes with each of the others, and all with the weights."""
        promising = sorted(self.singles, key=lambda each: (-len(each.misfits), each.misfits[-1]))
        pairs = [b for a in promising[:BEST_PAIRED] for b in self._one_more(a.slips, a.wrong)]
        for each in self.singles if self.evidence[0].span == 1 else promising[:BEST_PAIRED]:
            if not {*each.wrong} & {*LINEAR, "step"}:
                pairs.append(self._weights(each.slips, each.wrong))
        return _best([self._pruned(each) for each in _best(pairs) if not each.vague])

    def _one_more(self, slips: Slips, wrong: Names) -> Iterator[Account]:
        taken = {*wrong, *self.free, *(field for slip in slips for field in slip.mistake)}
        yield from (self._try((*slips, s), wrong) for s in self.slips if not taken & {*s.mistake})
        yield from (self._try(slips, (*wrong, name)) for name in self.right if name not in taken)

    def _pruned(self, account: Account) -> Account:
        """Without the mistakes that it does as well without."""
        slips, wrong, measured = account.slips, account.wrong, account.fit.program.constants
        fewer = [(slips[:k] + slips[k + 1 :], wrong) for k in range(len(slips))]
        fewer += [(slips, wrong[:k] + wrong[k + 1 :]) for k in range(len(wrong))]
        for simpler in (self._try(*each, measured) for each in fewer if not account.vague):
            if simpler.does_as_well_as(account) and 0 < simpler.size < account.size:
                return self._pruned(simpler)
        return account

    def _weights(self, slips: Slips, wrong: Names) -> Account:
        """Measure every weight. Then name those that are surely wrong, if they are enough."""
        linear = tuple(name for name in LINEAR if name in self.right)
        every = self._try(slips, wrong + linear, step_is_held=True)
        if not every.holds:
            return every
        factor = common_factor(every.fit, any_will_do=bool(self.free))
        start = dict(every.fit.program.constants)
        start |= {name: start[name] / factor for name in linear} | {"step": start["step"] * factor}
        off = tuple(name for name in linear if every.fit.rules_out(name, factor * self.right[name]))
        few = self._try(slips, wrong + off + ("step",) * (factor != 1 and not self.free), start)
        return few if few.does_as_well_as(every) else replace(every, wrong=wrong, vague=True)

    def _try(
        self,
        slips: Slips,
        wrong: Names,
        start: Mapping[str, float] | None = None,
        *,
        step_is_held: bool = False,
    ) -> Account:
        mistakes = {field: value for slip in slips for field, value in slip.mistake.items()}
        program, steps = replace(self.reference, **mistakes), self.evidence
        names = tuple(dict.fromkeys(wrong + self.free * (not step_is_held)))
        if start:
            program = program.with_constants({name: start[name] for name in names})
        elif self.free:
            program = fit(with_customary_step(program, steps[0]), wrong, steps[:1]).program
        if program.runs_on_over_iterations:  # what it carries shows in the change before
            steps = [s for s in steps if s.earlier or not s.before.iteration] or steps[:1]
        found = fit(program, names, steps[:1])  # nearly every account fails here
        if not steps[0].compare(found.program, PROBES).wrong.any():
            found = fit(found.program, names, steps)
        if found.program.constants["step"] < 0 and "step" not in wrong:
            wrong += ("step",)
        kept = Fit(replace(found.program), found.doubts)  # without its table, which may be large
        return Account(slips, wrong, kept, *self._judge(found.program, steps))

    def _judge(self, program: StudentProgram, steps: list[Step]) -> tuple[list[float], bool]:
        misfits, closer = [], False
        for step in steps:
            found, miss = step.compare(program, PROBES), self.misses[step]
            misfit = np.nan_to_num(np.sqrt(np.mean((found.miss / step.doubt) ** 2)), nan=np.inf)
            misfits.append(float(np.log1p(misfit / NOISE)))
            if found.wrong.any() or not np.isfinite(found.expected).all():
                return misfits, False
            # A program wild enough to be allowed anything has explained nothing.
            closer |= bool(np.abs(found.miss).max() < miss / 3 and found.allowed.max() < 3 * miss)
        return misfits, closer


def _best(accounts: list[Account]) -> list[Account]:
    """The simplest of those that fit about as well as any. More than one is a tie."""
    if not (holding := [each for each in accounts if each.holds and each.size]):
        return []
    closest = min(holding, key=lambda each: sum(each.misfits))
    close = [each for each in holding if each.does_as_well_as(closest)]
    smallest = min(each.size for each in close)
    distinct = {
        (frozenset(slip.detail for slip in each.slips), frozenset(each.wrong)): each
        for each in close
        if each.size == smallest
    }
    return list(distinct.values())
