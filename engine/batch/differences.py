"""Paired comparisons: how far each combination's gap is from the first one's, map by map."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from neurotour.engine.batch.plan import Case
from neurotour.engine.batch.summary import estimate


@dataclass(frozen=True)
class Difference:
    """One combination's mean gap less another's, over the maps on which both found a tour."""

    name: str
    against: str
    by_map: dict[str, float]
    mean: float | None
    low: float | None
    """The 95% interval treats each map, not each run, as one observation."""
    high: float | None


def paired_differences(combinations: Mapping[str, list[Case]]) -> list[Difference]:
    """Compare each combination with the first that found a tour, if they share several maps."""
    several = {name: cases for name, cases in combinations.items() if len(cases) > 1}
    if len(several) < 2:
        return []  # and no baseline is run for a yardstick
    against, base, found = "", dict[str, float](), []
    for name, cases in several.items():
        gaps = {case.instance.label: fmean(own) for case in cases if (own := case.gaps())}
        by_map = {label: gaps[label] - base[label] for label in gaps if label in base}
        if not base:
            against, base = name, gaps
        elif len(by_map) > 1:
            figures = estimate(list(by_map.values()), signed=True)
            found.append(Difference(name, against, by_map, *figures))
    return found
