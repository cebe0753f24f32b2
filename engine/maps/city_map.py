"""A map: its cities, and the distances between them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase
from typing import Self

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.errors import InputError
from neurotour.engine.maps.metrics import PLAIN, Metric, central_angle, euclidean
from neurotour.engine.maps.placement import Placement, embed, on_globe, with_detours
from neurotour.engine.maps.read_options import ReadOptions
from neurotour.engine.phrases import clean, counted, listed

WIDE_ARC = 1.5  # radians, from which meridians visibly curve
SURCHARGE, MIN_COST = 0.5, 1.25  # of a missing road, as multiples of the longest road


@dataclass(frozen=True, eq=False, repr=False)
class CityMap:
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
    reading_is_certain: bool = False
    """Whether the file itself said how to read it, as TSPLIB's do, and nothing was assumed."""
    options: ReadOptions = ReadOptions()  # noqa: RUF009
    """What, besides `source`, it takes to load this map again."""
    penalty: float = math.inf
    """What stands in `matrix` for a missing road, if any. Any tour of real roads is shorter."""
    frame: Placement | None = None
    """The placement to keep, in a map whose cities have moved during a run."""
    generated: bool = False
    """Whether it is one of ours, such as random:20, or an edit of one, and not the user's own."""
    marker: float = math.inf
    """The number, such as 99999, that the user's table had for a missing road; otherwise inf."""
    directed: Floats | None = None
    """If `matrix` is an average, the user's distances from row to column, with inf for no road."""

    def __len__(self) -> int:
        rows = self.matrix if self.coordinates is None else self.coordinates
        assert rows is not None
        return len(rows)

    def __repr__(self) -> str:
        return f"<CityMap {self.name}: {len(self):,} cities, {self.metric.name}>"

    def saved_as(self, source: str) -> Self:
        """The same map, to be loaded from a file that we wrote, which needs no options."""
        return replace(self, source=source, options=ReadOptions())

    def label(self, city: int) -> str:
        """The city's name; failing that a letter, or its number when letters run out."""
        if self.names:
            return self.names[city]
        return ascii_uppercase[city] if len(self) <= len(ascii_uppercase) else str(city + 1)

    @property
    def labels(self) -> list[str]:
        return [self.label(city) for city in range(len(self))]

    def find(self, city: str, *, name_first: bool = False) -> int:
        """The city with this number, from 1, or else with this name in any letter case."""
        is_number = city.isdecimal() and len(city) < 10 and 1 <= int(city) <= len(self)
        if is_number and not (name_first and self.named(city)):
            return int(city) - 1
        found = self.named(city)
        if len(found) != 1:
            how_many = f"{len(found)} cities are" if found else "No city is"
            advice = f"Give a name, or a number from 1 to {len(self)}."
            raise InputError(f"{how_many} called {city!r}. {advice}")
        return found[0]

    def named(self, name: str) -> list[int]:
        """The cities with exactly this name or, if there are none, with it in another case."""
        labels, wanted = self.labels, clean(name)
        exact = [city for city, label in enumerate(labels) if label == wanted]
        folded = wanted.casefold()
        return exact or [city for city, label in enumerate(labels) if label.casefold() == folded]

    @property
    def cartesian(self) -> Floats:
        """Places whose straight-line distances rank as the map's do, even on the globe."""
        angles = self.metric.angles
        return on_globe(angles.to_radians(self._positions)) if angles else self.points

    @property
    def axis_names(self) -> list[str]:
        """The titles of the two coordinates, or for a matrix those of `points`."""
        if self.coordinates is None:
            return ["drawn at x", "drawn at y"]
        if self.metric.name == "GEO":  # its minutes must not be read back as decimal degrees
            return ["lat DDD.MM", "lon DDD.MM"]
        return ["latitude", "longitude"] if self.metric.angles else ["x", "y"]

    def between(self, origins: Ints, destinations: Ints) -> Floats:
        """Distances in the map's own units and metric; the two arguments broadcast."""
        if self.coordinates is None:
            assert self.matrix is not None
            return self.matrix[origins, destinations]
        rows = self.coordinates.take
        exact = self.metric.exact(rows(origins, axis=0), rows(destinations, axis=0))
        return self.metric.rounding(exact) if self.metric.rounding else exact

    def tour_length(self, tour: Ints) -> float:
        return float(self.between(tour, np.roll(tour, -1)).sum())

    def legs(self, tour: Ints) -> Floats:
        """The user's own distance from each stop to the next: not averaged, and inf for no road."""
        following = np.roll(tour, -1)
        if self.directed is not None:
            return self.directed[tour, following]
        legs = self.between(tour, following)
        return np.where(legs < self.penalty, legs, np.inf)

    @cached_property
    def unrounded(self) -> Self | None:
        """The same cities without TSPLIB's rounding of each edge; None if there is no rounding."""
        if self.metric.rounding is None:
            return None
        metric = Metric("unrounded", self.metric.exact, angles=self.metric.angles)
        return replace(self, metric=metric, known_optimum=None, optimal_tour=None)

    @property
    def has_missing_roads(self) -> bool:
        return self.penalty < math.inf

    def missing_roads(self, tour: Ints) -> list[tuple[int, int]]:
        """The legs of the tour that have no road."""
        following = np.roll(tour, -1)
        missing = self.between(tour, following) >= self.penalty
        return list(zip(tour[missing].tolist(), following[missing].tolist(), strict=True))

    def describe_missing_roads(self, tour: Ints) -> str:
        """A sentence, with no full stop, that names the tour's missing roads; empty if none."""
        legs = [f"{self.label(a)} to {self.label(b)}" for a, b in self.missing_roads(tour)]
        count = counted(len(legs), "missing road")
        return f"The tour needs {count}: {listed(legs, 'roads')}" if legs else ""

    def real_length(self, length: float | None) -> float | None:
        """The length, or None if it is that of a tour which needs a missing road."""
        return length if length is not None and length < self.penalty else None

    def format_length(self, length: float, digits: int = 6) -> str:
        """A length as people read it, with its unit."""
        if self.penalty <= length < math.inf:
            return counted(length // self.penalty, "missing road")
        whole = 10 ** (digits - 1) - 1 <= length < 1e12
        number = f"{length:.0f}" if whole else f"{length:.{digits}g}"
        return f"{number} km" if self.metric.angles else number

    @cached_property
    def placement(self) -> Placement:
        """The transformation from the map's own coordinates to `points`, and back."""
        return self.frame or Placement.fit(self._positions, self.metric.angles)

    @cached_property
    def points(self) -> Floats:
        """Where each city is drawn, and where rings see it: in the unit square, y upwards."""
        return self.placement.place(self._positions)

    @property
    def drawing_note(self) -> str:
        """The caption that a picture of `points` needs when they are not true positions."""
        if self.coordinates is not None:
            wide = self.metric.angles and self.placement.span > WIDE_ARC
            return "azimuthal: north is up at the centre" if wide else ""
        return "approximate embedding" if self.display is None else "display coordinates"

    @cached_property
    def stretch(self) -> float:
        """The largest factor by which projecting the globe lengthens a distance in `points`."""
        if self.placement.projection is None:
            return 1
        arc = np.hypot(*self.placement.projection.flatten(self._positions).T).max()
        return float(1 / np.sinc(arc / np.pi))

    @cached_property
    def unit_distances(self) -> Floats:
        """The unrounded n × n matrix, on the unit square's scale, that grids are built from."""
        if self.matrix is not None:
            roads = self.matrix < self.penalty
            detours = with_detours(self.matrix, roads)
            # A missing road is longer than its detour and than any road, but only a little,
            # or a grid could not tell the real roads' lengths apart.
            return np.where(roads, detours, np.maximum(detours + SURCHARGE, MIN_COST))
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
        return embed(with_detours(self.matrix, self.matrix < self.penalty))
