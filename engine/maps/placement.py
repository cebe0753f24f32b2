"""Converting between a map's own coordinates, or its matrix of distances, and the unit square."""

import math
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Bools, Floats
from neurotour.engine.maps.metrics import Angles

MAX_STOPOVERS = 100


def on_globe(radians: Floats) -> Floats:
    """Rows of (latitude, longitude) as unit vectors."""
    lat, lon = radians[..., 0], radians[..., 1]
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def _radians_of(vectors: Floats) -> Floats:
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)], axis=-1)


class Projection:
    """The azimuthal equidistant projection about the cities' centre: north up, in radians."""

    def __init__(self, coordinates: Floats, angles: Angles) -> None:
        self.angles = angles
        lat, lon = _radians_of(on_globe(angles.to_radians(coordinates)).mean(axis=0))
        quarter = np.pi / 2
        self.east_north_up = on_globe(
            np.array([(0, lon + quarter), (lat + quarter, lon), (lat, lon)])
        )

    def flatten(self, coordinates: Floats) -> Floats:
        vectors = on_globe(self.angles.to_radians(coordinates))
        east, north, up = ((vectors * axis).sum(axis=-1) for axis in self.east_north_up)
        arc, bearing = np.arctan2(np.hypot(east, north), up), np.arctan2(north, east)
        return np.stack([arc * np.cos(bearing), arc * np.sin(bearing)], axis=-1)

    def unflatten(self, flat: Floats) -> Floats:
        arc = np.hypot(*flat)
        local = np.append(flat * np.sinc(arc / np.pi), np.cos(arc))
        return self.angles.from_radians(_radians_of(local @ self.east_north_up))


@dataclass(frozen=True, eq=False)
class Placement:
    """A projection if the cities are on the globe, then a shift and one factor for both axes."""

    origin: Floats
    span: float
    """The unit square's side, in the map's units or in radians of arc."""
    projection: Projection | None = None

    @classmethod
    def fit(cls, coordinates: Floats, angles: Angles | None = None) -> "Placement":
        projection = Projection(coordinates, angles) if angles else None
        flat = projection.flatten(coordinates) if projection else coordinates
        low, high = flat.min(axis=0), flat.max(axis=0)
        span = float((high - low).max())
        if not projection and low.min() >= 0 and high.max() <= 1 and span >= 0.25:
            return cls(np.zeros(2), 1.0)
        return cls(low, span or 1.0, projection)

    def place(self, coordinates: Floats) -> Floats:
        flat = self.projection.flatten(coordinates) if self.projection else coordinates
        return (flat - self.origin) / self.span

    def locate(self, point: Floats) -> Floats:
        """The coordinates that `place` puts at this one point."""
        flat = point * self.span + self.origin
        return self.projection.unflatten(flat) if self.projection else flat


def embed(distances: Floats) -> Floats:
    """Points in a plane with nearly these distances, by classical multidimensional scaling."""
    squares = distances**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    places = vectors[:, [-1, -2]] * np.sqrt(values[[-1, -2]].clip(min=0))
    # An eigenvector's sign is arbitrary; this keeps the first city towards the lower left.
    return places * np.where(places[0] > 0, -1, 1)


def with_detours(distances: Floats, roads: Bools) -> Floats:
    """The distances over the longest road, with each missing road replaced by a detour.

    Detours come from the Floyd-Warshall algorithm, which on a large map passes only some cities.
    """
    scaled = np.where(roads, distances, np.inf) / (distances.max(where=roads, initial=0) or 1.0)
    if roads.all():
        return scaled
    paths = scaled.copy()
    for via in range(0, len(paths), math.ceil(len(paths) / MAX_STOPOVERS)):
        np.minimum(paths, paths[:, via, None] + paths[via], out=paths)
    return np.where(roads, scaled, paths.clip(max=paths.max(where=paths < np.inf, initial=1)))
