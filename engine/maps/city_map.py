"""A map knows its cities and the distances between them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase
from typing import Self

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.errors import InputError
from neurotour.engine.maps.metrics import PLAIN, Metric, central_angle, euclidean
from neurotour.engine.maps.placement import Placement, embed
from neurotour.engine.maps.read_options import ReadOptions
from neurotour.engine.maps.roads import discouraged, find_marker, with_detours
from neurotour.engine.notebook import Drawn
from neurotour.engine.phrases import clean, counted, listed

WIDE_ARC = 1.5  # radians, from which meridians visibly curve


def default_label(city: int, count: int) -> str:
    """A letter, or the city's number when letters run out."""
    return ascii_uppercase[city] if count <= len(ascii_uppercase) else str(city + 1)


@dataclass(frozen=True, eq=False, repr=False)
class CityMap(Drawn):
    """Cities are numbered from 0 inside the engine, and from 1 wherever a person reads them."""

    name: str
    coordinates: Floats | None
    """A row per city in the map's own units: (x, y) or (latitude, longitude). None for a matrix."""
    metric: Metric = PLAIN
    names: tuple[str, ...] | None = None
    source: str | None = None
    """The MAP argument that loads this map again. None for arrays, edits and standard input."""
    known_optimum: float | None = None
    optimal_tour: Ints | None = None
    matrix: Floats | None = None
    """The distances of a map that has no coordinates."""
    display: Floats | None = None
    """Where a matrix's file says to draw its cities."""
    warning: str = ""
    """A sentence for the user about something that loading set aside or assumed."""
    reading: str = ""
    """A sentence that says how the map's file was read."""
    options: ReadOptions = ReadOptions()  # noqa: RUF009
    """What, besides `source`, it takes to load this map again."""
    penalty: float = math.inf
    """What stands in `matrix` for a distance of inf. Any tour of real roads is shorter."""
    frame: Placement | None = None
    """The placement to keep, in a map whose cities have moved during a run."""
    generated: bool = False
    """Whether it is one of ours, such as random:20, or an edit of one, and not the user's own."""

    def __len__(self) -> int:
        rows = self.matrix if self.coordinates is None else self.coordinates
        assert rows is not None
        return len(rows)

    def __repr__(self) -> str:
        return f"<CityMap {self.name}: {len(self):,} cities, {self.metric.name}>"

    def saved_as(self, source: str) -> Self:
        """The map once it has a file of our own writing, which needs no options."""
        return replace(self, source=source, options=ReadOptions())

    def label(self, city: int) -> str:
        """The city's name; failing that a letter, or its number when letters run out."""
        return self.names[city] if self.names else default_label(city, len(self))

    def find(self, city: str) -> int:
        """The city with this number, from 1, or else with this name in any letter case."""
        if city.isdecimal() and len(city) < 10 and 1 <= int(city) <= len(self):
            return int(city) - 1
        labels, wanted = list(map(self.label, range(len(self)))), clean(city)
        found = [index for index, label in enumerate(labels) if label == wanted] or [
            index for index, label in enumerate(labels) if label.casefold() == wanted.casefold()
        ]
        if len(found) != 1:
            how_many = f"{len(found)} cities are" if found else "No city is"
            raise InputError(
                f"{how_many} called {city!r}. Give a name, or a number from 1 to {len(self)}."
            )
        return found[0]

    def between(self, origins: Ints, destinations: Ints) -> Floats:
        """Distances in the map's own units and metric; the two arguments broadcast."""
        if self.coordinates is None:
            assert self.matrix is not None
            return self.matrix[origins, destinations]
        rows = self.coordinates.take
        return self.metric.between(rows(origins, axis=0), rows(destinations, axis=0))

    def tour_length(self, tour: Ints) -> float:
        return float(self.between(tour, np.roll(tour, -1)).sum())

    def unrounded_length(self, tour: Ints) -> float | None:
        """The length before TSPLIB's rounding of each edge; None if the metric does not round."""
        if self.metric.unrounded is None or self.coordinates is None:
            return None
        stops = self.coordinates[tour]
        return float(self.metric.unrounded(stops, np.roll(stops, -1, axis=0)).sum())

    @cached_property
    def no_road(self) -> float:
        """A distance of this or more means that there is no road; inf if every pair has one."""
        if self.matrix is None:
            return math.inf
        return min(self.penalty, find_marker(self.matrix[self.matrix < self.penalty]))

    @property
    def has_missing_roads(self) -> bool:
        return self.no_road < math.inf

    def missing_roads(self, tour: Ints) -> list[tuple[int, int]]:
        """The legs of the tour that have no road."""
        if not self.has_missing_roads:
            return []
        following = np.roll(tour, -1)
        missing = self.between(tour, following) >= self.no_road
        return list(zip(tour[missing].tolist(), following[missing].tolist(), strict=True))

    def describe_missing_roads(self, tour: Ints) -> str:
        """A sentence with no full stop, or nothing if the tour keeps to roads."""
        legs = [f"{self.label(a)} to {self.label(b)}" for a, b in self.missing_roads(tour)]
        count = counted(len(legs), "missing road")
        return f"The tour needs {count}: {listed(legs, 'roads')}" if legs else ""

    def real_length(self, length: float | None) -> float | None:
        """The length, unless it holds a penalty, and so is no figure of the user's."""
        return length if length is not None and length < self.penalty else None

    def format_length(self, length: float, digits: int = 6) -> str:
        """A length as people read it, with its unit."""
        if self.penalty <= length < math.inf:
            return counted(length // self.penalty, "missing road")
        whole = 10 ** (digits - 1) - 1 <= length < 1e12
        return f"{length:{'.0f' if whole else f'.{digits}g'}} {self.metric.unit}".rstrip()

    @cached_property
    def placement(self) -> Placement:
        """What takes the map's own coordinates to `points`, and back."""
        return self.frame or Placement.fit(self._positions, self.metric.angles)

    @cached_property
    def points(self) -> Floats:
        """Where each city is drawn, and where rings see it: in the unit square, y upwards."""
        return self.placement.place(self._positions)

    @property
    def drawing_note(self) -> str:
        """What a picture must say about `points` when they are not true positions."""
        if self.coordinates is not None:
            wide = self.metric.angles and self.placement.span > WIDE_ARC
            return "azimuthal: north is up at the centre" if wide else ""
        return "approximate embedding" if self.display is None else "display coordinates"

    @cached_property
    def stretch(self) -> float:
        """How many times too long a distance between `points` can be, for being made flat."""
        projection = self.placement.projection if self.metric.angles else None
        return projection.stretch(self._positions) if projection else 1

    @cached_property
    def unit_distances(self) -> Floats:
        """The unrounded n × n matrix, on the unit square's scale, that grids are built from."""
        if self.matrix is not None:
            roads = self.matrix < self.no_road
            return discouraged(with_detours(self.matrix, roads), roads)
        if self.metric.angles:
            radians = self.metric.angles.to_radians(self._positions)
            return central_angle(radians[:, None], radians[None, :]) / self.placement.span
        return euclidean(self.points[:, None], self.points[None, :])

    @cached_property
    def _positions(self) -> Floats:
        if self.coordinates is not None:
            return self.coordinates
        if self.display is not None:
            return self.display
        assert self.matrix is not None
        return embed(with_detours(self.matrix, self.matrix < self.no_road))
