"""How a program's distances differ from the map's, and how far the map's own file is rounded."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.check.fitting import DAMPING, scaled_residuals
from neurotour.engine.check.program import Program
from neurotour.engine.check.slips import Mistake
from neurotour.engine.check.transition import Transition
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import euclidean
from neurotour.engine.maps.placement import embed
from neurotour.engine.phrases import listed

MIN_DECIMALS, MAX_DECIMALS = 3, 9
MAX_CITIES_MEASURED = 100
MIN_TRANSITIONS_IF_ASYMMETRIC = 6
STANDARD_ERRORS, FINEST = 6, 1e-6


def file_tolerance(cities: CityMap) -> float:
    """How far a distance can be off if the map's file holds rounded copies of a program's cities.

    Numbers with fewer than three decimals are taken to be exact.
    """
    given = cities.between(*np.indices((len(cities),) * 2))
    given, scaled = given[given < cities.penalty], cities.unit_distances[given < cities.penalty]
    if cities.coordinates is not None:
        given, scaled = cities.coordinates, cities.points
    # Most, not all: %g gives small numbers more decimals.
    fits = (np.mean(np.round(given, k) == given) > 0.75 for k in range(MAX_DECIMALS + 1))
    decimals = next((k for k, enough in enumerate(fits) if enough), 0)
    if cities.generated or decimals < MIN_DECIMALS:
        return 0
    return 2 * 10**-decimals * float(np.ptp(scaled, axis=0).max() / np.ptp(given, axis=0).max())


def measure_distances(program: Program, evidence: Sequence[Transition]) -> Mistake | None:
    """The program's own table of distances, if the trace determines it and it is not the map's."""
    cities, evidence = program.network.cities, [each for each in evidence if each.span == 1]
    if len(evidence) < 2 or len(cities) > MAX_CITIES_MEASURED:
        return None
    table, tolerances = _fit(program, evidence)
    tolerances += FINEST + file_tolerance(cities)
    if not (np.median(tolerances) < 0.1 * max(1, table.max()) and table.min() > -0.1):
        return None
    # A few updates can be matched by some table whatever the mistake, but not by a symmetric one.
    symmetric = (np.abs(table - table.T) <= tolerances + tolerances.T).all()
    if not symmetric and len(evidence) < MIN_TRANSITIONS_IF_ASYMMETRIC:
        return None
    details = list(_describe(cities, table, tolerances))
    return Mistake("other distances", "\n".join(details), {"distances": table}) if details else None


def _fit(program: Program, evidence: Sequence[Transition]) -> tuple[Floats, Floats]:
    """The least-squares table of distances, and each entry's tolerance.

    A city's net inputs are linear in its own row of the table, so each row is solved apart.
    """
    d, axes = program.distances, np.eye(program.network.n)
    misses = scaled_residuals(program, evidence)
    left = misses(program)[..., None]
    slopes = left - np.dstack([misses(replace(program, distances=d + axis)) for axis in axes])
    slopes = np.nan_to_num(slopes, posinf=0, neginf=0)
    inverse = np.linalg.pinv(np.hstack([slopes, np.tile(DAMPING * axes, (len(d), 1, 1))]))
    solve, errors, factor = inverse[..., : left.shape[1]], np.linalg.norm(inverse, axis=2), 1.0
    if program.free:  # dt is measured by the part of the change that no table could explain
        per_dt = misses(program.with_constants({"step": 0}))[..., None] - left
        rest = per_dt - slopes @ (solve @ per_dt)
        factor += np.vdot(rest, left) / np.vdot(rest, per_dt)
        left -= (factor - 1) * per_dt
        errors += np.abs(solve @ (per_dt + left / factor))[..., 0] / np.linalg.norm(rest)
    unexplained = left - slopes @ (solve @ left)
    noise = np.maximum(unexplained.std(axis=1), unexplained.std())
    return d + (solve @ left)[..., 0] / factor, STANDARD_ERRORS * noise * errors / abs(factor)


def _describe(cities: CityMap, yours: Floats, tolerances: Floats) -> Iterator[str]:
    right, errors = cities.unit_distances, np.abs(yours - cities.unit_distances)
    wrong = errors > tolerances
    if not wrong.any():
        return
    moved = wrong.mean(axis=1) > 0.5
    if (np.abs(yours - yours.round()) <= tolerances).all() and tolerances.max() < 0.1:
        yield "Your distances are whole numbers: look for an int or an integer division."
    elif moved.mean() < 0.5 and not wrong[~moved][:, ~moved].any():
        names = listed([cities.label(city) for city in np.flatnonzero(moved).tolist()], "cities")
        yield f"Your distances differ from the map's only for {names}: compare the coordinates."
    elif errors.max() < 0.02:
        yield "Your distances are near the map's, as if π or the coordinates were rounded."
    elif _in_a_plane(yours, tolerances):
        yield "Your distances are those of other cities: check your x and y, and the cities' order."
    elif _in_a_plane(right, tolerances):
        yield "No cities in a plane have your distances, so check their formula."
    x, y = np.argwhere(errors * wrong == errors[wrong].max())[0]
    decimals = int(np.clip(-np.log10(tolerances[x, y]), 2, 5))
    yield (
        f"From {cities.label(x)} to {cities.label(y)} you have {yours[x, y]:z.{decimals}f}, "
        f"where the map has {right[x, y]:.{decimals}f}."
    )


def _in_a_plane(table: Floats, tolerances: Floats) -> bool:
    points = embed(table)
    return bool(np.abs(euclidean(points[:, None], points) - table).max() <= tolerances.max())
