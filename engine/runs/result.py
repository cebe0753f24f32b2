"""The record of one finished run."""

from copy import copy
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import percent
from neurotour.engine.reference.optimum import Optimum, known_gap, unless_beaten
from neurotour.engine.runs.snapshot import Outcome, Snapshot

# An attribute that is no field, so that `asdict` does not copy it and pandas makes no column of it.
if TYPE_CHECKING:
    T = TypeVar("T")
    Unlisted = Annotated[T, "no field"]
else:
    from dataclasses import InitVar as Unlisted


@dataclass(frozen=True, eq=False)
class Polished:
    """A network's tour after 2-opt and Or-opt."""

    tour: Ints = field(repr=False)
    length: float | None
    gap: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """It holds no network and is pickled without its map, so it is cheap to keep and to send."""

    map: str
    """The MAP argument that loads the map again; failing that, its name."""
    cities: int
    net: str
    seed: int
    params: dict[str, float]
    events: list[str]
    outcome: Outcome
    iterations: int
    energy: float | None
    tour: Ints | None
    """City indices from 0."""
    length: float | None
    """None also if the tour needs a missing road."""
    optimum: float | None = field(init=False)
    gap: float | None = field(init=False)
    """length / optimum − 1, or None when either is unknown or the optimum is 0."""
    seconds: float
    state: Floats | None = None
    polished: Polished | None = None
    missing_roads: int | None = None
    """How many of the tour's legs have no road. None if the map has every road, or with no tour."""
    reference: Unlisted[Optimum | None] = None
    standing: Unlisted[str] = ""
    """How it ended, in the words of its last `Snapshot`."""
    drawn_from: Unlisted[Snapshot | CityMap | None] = None
    """What a notebook needs to draw it."""

    def __post_init__(self, *unlisted: Any) -> None:
        own = vars(self)
        own["reference"], own["standing"], own["drawn_from"] = unlisted
        own["optimum"] = self.reference.real_length if self.reference else None
        own["gap"] = known_gap(self.length, self.reference)
        if self.polished:
            gap = known_gap(self.polished.length, self.reference)
            own["polished"] = replace(self.polished, gap=gap)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"drawn_from": None}

    def __repr__(self) -> str:
        parts = [self.standing]
        if self.tour is None:
            parts.append("no tour")
        if self.length is not None:
            parts.append(f"length {self.length:.7g}")
        if self.gap is not None:
            parts.append(f"gap {percent(self.gap)}")
        return f"<Result of {self.net} on {self.map}, seed {self.seed}: {', '.join(parts)}>"

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        optimum: Optimum | None = None,
        *,
        state: bool = False,
        polish: bool = False,
    ) -> Self:
        network, cities = snapshot.network, snapshot.network.cities
        assert snapshot.outcome is not None, "the run has not ended"
        polished = None
        if polish and snapshot.tour is not None:
            from neurotour.engine.reference import baselines

            better = baselines.polish(cities, snapshot.tour)
            polished = Polished(better, cities.real_length(cities.tour_length(better)))
        missing = None
        if cities.has_missing_roads and snapshot.tour is not None:
            missing = len(cities.missing_roads(snapshot.tour))
        lengths = [snapshot.length, polished.length if polished else None]
        return cls(
            map=cities.source or cities.name,
            cities=len(cities),
            net=network.name,
            seed=snapshot.seed,
            params=snapshot.setup.network.params,
            outcome=snapshot.outcome,
            iterations=snapshot.iteration,
            energy=snapshot.energy,
            tour=snapshot.tour,
            length=cities.real_length(snapshot.length),
            seconds=snapshot.seconds,
            reference=unless_beaten(optimum, lengths),
            standing=snapshot.standing,
            state=snapshot.output if state else None,
            polished=polished,
            missing_roads=missing,
            events=list(map(str, snapshot.setup.events)),
        )

    def to_json(self) -> dict[str, Any]:
        """Plain values with no NaN, and cities numbered from 1."""
        record = {each.name: copy(getattr(self, each.name)) for each in fields(self)}
        if self.tour is not None:
            record["tour"] = (self.tour + 1).tolist()
        if self.state is not None:
            cells = self.state.astype(object)
            cells[~np.isfinite(self.state)] = None
            record["state"] = cells.tolist()
        if better := self.polished:
            record["polished"] = vars(better) | {"tour": (better.tour + 1).tolist()}
        for optional in ("missing_roads", "state", "polished"):
            if record[optional] is None:
                del record[optional]
        return record
