"""What one combination did on one map, beside the classical baselines."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from neurotour.engine.batch.summary import Summary, summarise
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.result import Result


class Baselines(NamedTuple):
    """Lengths. None for a tour that takes a road whose distance is inf."""

    nearest: float | None
    two_opt: float | None


def measure_baselines(cities: CityMap) -> Baselines:
    from neurotour.engine.reference.baselines import baselines

    tours = baselines(cities).values()
    return Baselines(*(cities.real_length(cities.tour_length(tour)) for tour in tours))


@dataclass(frozen=True)
class _Place:
    map: str
    """Its name or, where two share one, its path."""
    cities: int
    settings: dict[str, float]
    """The values that the batch was given for this network."""


@dataclass(frozen=True)
class Row(Summary, _Place):
    """Where `maps` like maps share the row, the optimum and the baselines are their means."""

    sd_length: float | None
    """The sample standard deviation, which takes two tours."""
    sd_gap: float | None
    maps: int
    optimum: float | None
    nearest_length: float | None
    nearest_gap: float | None
    two_opt_length: float | None
    two_opt_gap: float | None


def study_row(
    label: str,
    settings: dict[str, float],
    results: Sequence[Result],
    references: Sequence[tuple[Optimum | None, Baselines]],
) -> Row:
    """`references` has an entry for each map that `results` were on."""

    def gap(column: int) -> float | None:
        pairs = ((best, lengths[column]) for best, lengths in references)
        return mean(best.gap(length) for best, length in pairs if best and length is not None)

    optima = [best.real_length if best else None for best, _ in references]
    return Row(
        map=label,
        cities=results[0].cities,
        settings=settings,
        **vars(summarise(results)),
        sd_length=_spread(result.length for result in results),
        sd_gap=_spread(result.gap for result in results),
        maps=len(references),
        optimum=None if None in optima else mean(optima),
        nearest_length=mean(lengths.nearest for _, lengths in references),
        nearest_gap=gap(0),
        two_opt_length=mean(lengths.two_opt for _, lengths in references),
        two_opt_gap=gap(1),
    )


def mean(values: Iterable[float | None]) -> float | None:
    """Of those that are known."""
    known = [value for value in values if value is not None]
    return statistics.mean(known) if known else None


def _spread(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.stdev(known) if len(known) > 1 else None
