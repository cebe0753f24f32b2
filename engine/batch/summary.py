"""The statistics of many runs: a `Summary` of any, and a `StudyRow` of those on one map."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import OUTCOMES, Outcome

Z_95 = 1.959963984540054
Estimate = tuple[float | None, float | None, float | None]


def wilson_interval(count: int, runs: int) -> tuple[float, float]:
    """The 95% Wilson interval of a share, which has a width even at 0 and at 1."""
    z2 = Z_95**2
    centre, spread = count + z2 / 2, Z_95 * math.sqrt(count * (runs - count) / runs + z2 / 4)
    low, high = (centre - spread) / (runs + z2), (centre + spread) / (runs + z2)
    return (0.0 if count == 0 else low), (1.0 if count == runs else high)


def estimate(values: Sequence[float], *, signed: bool = False) -> Estimate:
    """The mean, and the ends of its 95% Student's t interval, which takes two values.

    Unless the quantity is `signed`, as a difference is, the interval stops at 0.
    """
    if len(values) < 2:
        return mean(values), None, None
    from scipy.special import stdtrit  # slow to load

    centre, error = statistics.fmean(values), statistics.stdev(values) / math.sqrt(len(values))
    margin = float(stdtrit(len(values) - 1, 0.975)) * error
    lowest = -math.inf if signed or min(values) < 0 else 0
    return centre, max(lowest, centre - margin), centre + margin


@dataclass(frozen=True)
class Summary:
    """The runs of one network at one set of parameter values."""

    net: str
    params: dict[str, float | None]
    """None where a default differs from map to map."""
    runs: int
    converged: int
    ambiguous: int
    diverged: int
    tours: int
    """The runs that have a tour, read-outs included. Lengths cover these."""
    mean_length: float | None
    best_length: float | None
    gaps: int
    """The runs with a tour whose gap is known. Gaps cover these."""
    mean_gap: float | None
    best_gap: float | None
    median_iterations: float
    mean_seconds: float

    def count(self, outcome: Outcome) -> int:
        return getattr(self, outcome)

    def share(self, outcome: Outcome) -> float:
        return self.count(outcome) / self.runs

    def interval(self, outcome: Outcome) -> tuple[float, float]:
        """The 95% Wilson interval of the outcome's share."""
        return wilson_interval(self.count(outcome), self.runs)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"intervals": {each: list(self.interval(each)) for each in OUTCOMES}}


@dataclass(frozen=True)
class _RowLabel:
    """The first fields of a `StudyRow`. They are apart so that they lead a data frame's columns."""

    map: str
    """Its name or, where two share one, its path."""
    cities: int
    settings: dict[str, float]
    """The values that the batch was given for this network."""


@dataclass(frozen=True)
class StudyRow(Summary, _RowLabel):
    """One combination on one map, beside the classical baselines.

    Where `maps` like maps share the row, the optimum and the baselines are their means.
    """

    sd_length: float | None
    """The sample standard deviation, which takes two tours."""
    sd_gap: float | None
    maps: int
    optimum: float | None
    nearest_length: float | None
    nearest_gap: float | None
    two_opt_length: float | None
    two_opt_gap: float | None


def summarise(results: Sequence[Result]) -> Summary:
    """The summary of one or more runs of one network."""
    outcomes = [result.outcome for result in results]
    lengths = [result.length for result in results if result.length is not None]
    gaps = [gap for result in results if (gap := result.gap) is not None]
    return Summary(
        net=results[0].net,
        params={
            name: value if all(result.params[name] == value for result in results) else None
            for name, value in results[0].params.items()
        },
        runs=len(results),
        converged=outcomes.count("converged"),
        ambiguous=outcomes.count("ambiguous"),
        diverged=outcomes.count("diverged"),
        tours=len(lengths),
        mean_length=mean(lengths),
        best_length=min(lengths, default=None),
        gaps=len(gaps),
        mean_gap=mean(gaps),
        best_gap=min(gaps, default=None),
        median_iterations=statistics.median(result.iterations for result in results),
        mean_seconds=statistics.fmean(result.seconds for result in results),
    )


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are known."""
    known = [value for value in values if value is not None]
    return statistics.mean(known) if known else None


def standard_deviation(values: Iterable[float | None]) -> float | None:
    """The sample standard deviation of the values that are known."""
    known = [value for value in values if value is not None]
    return statistics.stdev(known) if len(known) > 1 else None
