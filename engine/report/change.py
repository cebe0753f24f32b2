"""How a trial differs from the usual settings, by more than chance would make it."""

import math
import statistics
from typing import TYPE_CHECKING, NamedTuple

from neurotour.engine.batch.summary import Z_95

if TYPE_CHECKING:
    from neurotour.engine.report.study import Trial

LEAST_LENGTH = 0.0005  # the smallest differences worth a sentence, as shares
LEAST_ITERATIONS = 0.2


class Change(NamedTuple):
    """For each measure: 1 if the trial is better, −1 if it is worse, and 0 if it is much alike."""

    length: int
    converged: int
    iterations: int

    def improves(self, measure: str) -> bool:
        """Not at the price of longer tours or fewer of them. More time is a fair price."""
        return getattr(self, measure) > 0 and self.length >= 0 and self.converged >= 0


def compare(trial: "Trial", base: "Trial") -> Change:
    return Change(_length(trial, base), _converged(trial, base), _iterations(trial, base))


def _length(trial: "Trial", base: "Trial") -> int:
    if not (trial.summary.tours and base.summary.tours):
        return 0
    by_gap = all(each.summary.gaps == each.summary.tours for each in (trial, base))
    ours, usual = (_lengths(each, by_gap=by_gap) for each in (trial, base))
    chance = Z_95 * math.sqrt(sum(statistics.pvariance(each) / len(each) for each in (ours, usual)))
    mean = statistics.mean(usual)
    return _sign(mean - statistics.mean(ours), max(chance, LEAST_LENGTH * mean))


def _lengths(trial: "Trial", *, by_gap: bool) -> list[float]:
    """As shares of the optimum where that is known, since the maps may differ in size."""
    tours = [run for run in trial.results if run.length is not None]
    return [1 + (run.gap or 0) if by_gap else run.length or 0 for run in tours]


def _converged(trial: "Trial", base: "Trial") -> int:
    ours, usual = trial.summary.share("converged"), base.summary.share("converged")
    pooled = (ours + usual) / 2
    chance = Z_95 * math.sqrt(2 * pooled * (1 - pooled) / base.summary.runs)
    return _sign(ours - usual, min(chance, 0.99))  # all against none counts, however few the runs


def _iterations(trial: "Trial", base: "Trial") -> int:
    if not (trial.iterations_to_converge and (usual := base.iterations_to_converge)):
        return 0
    return _sign(usual - trial.iterations_to_converge, LEAST_ITERATIONS * usual)


def _sign(gain: float, least: float) -> int:
    return (gain > least) - (gain < -least)
