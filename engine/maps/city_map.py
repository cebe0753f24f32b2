"""A map knows its cities and the distances between them."""

from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.metrics import PLAIN, Metric, euclidean


@dataclass(frozen=True, eq=False)
class CityMap:
    """Cities are numbered from 0 inside the engine, and from 1 wherever a person reads them."""

    name: str
    coordinates: Floats | None
    """A row per city, in the map's own units. None for a bare matrix."""
    metric: Metric = PLAIN
    names: tuple[str, ...] | None = None
    source: str | None = None
    """The MAP argument that loads this map again. None for arrays, edits and standard input."""
    known_optimum: float | None = None
    optimal_tour: Ints | None = None

    def __len__(self) -> int:
        assert self.coordinates is not None
        return len(self.coordinates)

    def label(self, city: int) -> str:
        """The city's name; failing that a letter, or its number when letters run out."""
        if self.names:
            return self.names[city]
        return ascii_uppercase[city] if len(self) <= len(ascii_uppercase) else str(city + 1)

    def between(self, origins: Ints, destinations: Ints) -> Floats:
        """Distances in the map's own units and metric; the two arguments broadcast."""
        assert self.coordinates is not None
        return self.metric.between(self.coordinates[origins], self.coordinates[destinations])

    def tour_length(self, tour: Ints) -> float:
        return float(self.between(tour, np.roll(tour, -1)).sum())

    def format_length(self, length: float) -> str:
        """A length as people read it, with its unit."""
        return f"{length:.0f}" if self.metric.whole else f"{length:.6g}"

    @cached_property
    def points(self) -> Floats:
        """Where each city is drawn, and where rings see it: in the unit square, y upwards."""
        assert self.coordinates is not None
        low, high = self.coordinates.min(axis=0), self.coordinates.max(axis=0)
        span = (high - low).max()
        if low.min() >= 0 and high.max() <= 1 and span >= 0.25:
            return self.coordinates
        scaled: Floats = (self.coordinates - low) / (span or 1.0)
        return scaled

    @property
    def drawing_note(self) -> str:
        """What a picture must say about `points` when they are not true positions."""
        return ""

    @cached_property
    def unit_distances(self) -> Floats:
        """The unrounded n × n matrix, on the unit square's scale, that grids are built from."""
        return euclidean(self.points[:, None], self.points[None, :])
