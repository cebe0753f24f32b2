"""Finding why a trace differs: try programs with mistakes, and keep the simplest that match it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurotour.engine.check.fitting import LINEAR, SURE, first_guess, fit, measure_distances
from neurotour.engine.check.program import Mistake, Program, right_constants, usual_slips
from neurotour.engine.check.transition import Transition

PROBES = 5
NOISE = 0.03  # residuals below this share of the tolerance count as equally good
BEST_PAIRED = 3

Slips = tuple[Mistake, ...]
Names = tuple[str, ...]


@dataclass(frozen=True)
class Hypothesis:
    """A guess that the student's program has these slips and other values of these constants."""

    slips: Slips
    constants: Names
    program: Program
    evidence: Sequence[Transition]
    misfits: list[float]  # log residuals of the evidence, as far as the first that is not matched
    holds: bool
    vague: bool = False  # some weight is wrong, but the trace cannot show which

    @property
    def complexity(self) -> tuple[int, int]:
        """The number of mistakes, with all weights as one; then of constants, which fit easily."""
        kinds = {"weights" if name in LINEAR else name for name in self.constants}
        return len(self.slips) + len(kinds), len(self.constants)


class Diagnosis:
    """The searches for hypotheses. The `evidence` opens with the first transition that differs.

    A hypothesis holds if it matches all the evidence, and somewhere leaves a residual that is
    `gain` times smaller than that of the `reference`.
    """

    def __init__(self, reference: Program, evidence: list[Transition], gain: float = 3) -> None:
        self.reference, self.evidence, self.gain = reference, evidence, gain
        self.right, self.slips = right_constants(reference.network), usual_slips(reference)
        self.errors = {each: np.abs(each.compare(reference).residual).max() for each in evidence}
        self.singles = list(self._with_one_more((), ()))

    def one_mistake(self) -> list[Hypothesis]:
        return self._simplest([*self.singles, self._with_weights((), ())])

    def other_distances(self) -> list[Hypothesis]:
        measured = measure_distances(self.reference, self.evidence)
        return self._simplest([self._try((measured,), ())] if measured else [])

    def two_mistakes(self) -> list[Hypothesis]:
        """Pair the most promising single mistakes with each other one, and all with the weights."""
        promising = sorted(self.singles, key=lambda each: (-len(each.misfits), each.misfits[-1]))
        promising = promising[:BEST_PAIRED]
        pairs = [
            pair for one in promising for pair in self._with_one_more(one.slips, one.constants)
        ]
        for one in self.singles if self.evidence[0].span == 1 else promising:
            if not {*one.constants} & {*LINEAR, "step"}:
                pairs.append(self._with_weights(one.slips, one.constants))
        return [each for each in self._simplest(pairs) if not each.vague]

    def _with_one_more(self, slips: Slips, names: Names) -> Iterator[Hypothesis]:
        taken = {*names, *self.reference.free, *(field for slip in slips for field in slip.changes)}
        yield from (self._try((*slips, s), names) for s in self.slips if not taken & {*s.changes})
        yield from (self._try(slips, (*names, name)) for name in self.right if name not in taken)

    def _with_weights(self, slips: Slips, names: Names) -> Hypothesis:
        """Measure every weight. Then name only those that are surely wrong, if they are enough."""
        linear = tuple(name for name in LINEAR if name in self.right)
        every = self._try(slips, names + linear, hold_step=True)
        if not every.holds:
            return every
        measured, tolerances = every.program.constants, every.program.tolerances
        factor = _step_factor(every.program)
        start = {**measured, "step": measured["step"] * factor}
        start |= {name: measured[name] / factor for name in linear}
        for name in linear:
            if abs(measured[name] - factor * self.right[name]) > SURE * tolerances[name]:
                names += (name,)
        if factor != 1 and not self.reference.free:
            names += ("step",)
        few = self._try(slips, names, start)
        return few if few.holds else replace(every, vague=True)

    def _simplest(self, tried: list[Hypothesis]) -> list[Hypothesis]:
        """The simplest hypotheses that fit about as well as any. More than one is a tie."""
        holding = [each for each in tried if each.holds and (each.slips or each.constants)]
        if not holding:
            return []
        # On a rounded map, a closer fit may only be fitting the rounding.
        margin = np.inf if self.reference.distance_tolerance else np.log(2)
        best = min(sum(each.misfits) for each in holding)
        close = [each for each in holding if sum(each.misfits) <= best + margin]
        least = min(each.complexity for each in close)
        distinct = {
            (frozenset(slip.detail for slip in each.slips), frozenset(each.constants)): each
            for each in close
            if each.complexity == least
        }
        return list(distinct.values())

    def _try(
        self, slips: Slips, names: Names, start: Mapping[str, float] = {}, hold_step: bool = False
    ) -> Hypothesis:
        """Give the reference these slips, fit these constants, and test it on the evidence."""
        changes = {field: value for slip in slips for field, value in slip.changes.items()}
        program = replace(self.reference, **changes)
        evidence = self.evidence
        if program.carries_over_iterations:  # what it carries shows only in the change before
            evidence = [e for e in evidence if e.earlier or not e.before.iteration] or evidence[:1]
        fitted = names if hold_step else tuple(dict.fromkeys(names + program.free))
        if start:
            program = program.with_constants({name: start[name] for name in fitted})
        else:
            program = first_guess(program, names, evidence[0])
        program = fit(program, fitted, evidence[:1])  # nearly every hypothesis fails here
        if not evidence[0].compare(program, PROBES).wrong.any():
            program = fit(program, fitted, evidence)
        if program.constants["step"] < 0 and "step" not in names:
            names += ("step",)
        kept = replace(program)  # a copy without the cached weight table, which may be large
        return Hypothesis(slips, names, kept, evidence, *self._test(program, evidence))

    def _test(self, program: Program, evidence: list[Transition]) -> tuple[list[float], bool]:
        """The misfits, and whether the program holds."""
        misfits, closer = [], False
        for transition in evidence:
            found, error = transition.compare(program, PROBES), self.errors[transition]
            size = np.sqrt(np.mean((found.residual / transition.tolerances.sum(axis=0)) ** 2))
            misfits.append(float(np.log1p(np.nan_to_num(size, nan=np.inf) / NOISE)))
            if found.wrong.any() or not np.isfinite(found.expected).all():
                return misfits, False
            # An unstable program is allowed any residual, so its match would prove nothing.
            if found.allowed.max() < 3 * error and np.abs(found.residual).max() < error / self.gain:
                closer = True
        return misfits, closer


def _step_factor(program: Program) -> float:
    """A trace shows only step × weight. Find the factor on the step that most terms vote for."""
    measured, tolerances = program.constants, program.tolerances
    right, votes = right_constants(program.network), []
    # The leak, where it shows, is nearly always right, so it has more votes.
    for name in ("distance", "other", "input", "row", "column", "leak", "leak", "leak", "leak"):
        less = "other" if name in ("row", "column") else ""  # which leaves their own penalty
        if size := right.get(name, 0) - right.get(less, 0):
            margin = SURE * (tolerances[name] + tolerances.get(less, 0)) / abs(size)
            votes.append((margin, (measured[name] - measured.get(less, 0)) / size))

    def support(margin: float, factor: float) -> list[tuple[float, float]]:
        return [(own, ratio) for own, ratio in votes if abs(ratio - factor) <= margin + own]

    precise = (support(margin, ratio) for margin, ratio in votes if abs(ratio) > 10 * margin)
    winners = max(precise, key=len, default=[(0.0, 1.0)])
    return min(winners)[1] if program.free or len(winners) > len(support(0, 1)) + 1 else 1.0
