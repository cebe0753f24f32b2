"""Measuring a program's constants and distances from its trace, by least squares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.check.program import Mistake, Program, right_constants
from neurotour.engine.check.transition import Transition
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import euclidean
from neurotour.engine.maps.placement import embed
from neurotour.engine.phrases import listed

USUAL_DTS = [float(f"{digit}e{power}") for power in range(-7, -3) for digit in (1, 2, 3, 5)]
U0_FACTORS = (0.25, 0.5, 1, 1.5, 2, 2.5, 5, 10, 25, 50)
# One iteration's change is linear in these, so they can all be measured together.
LINEAR = ("itself", "row", "column", "neighbour", "distance", "other", "input", "leak")
OVERFLOW = 1e30  # the residual of a trial that blows up
SURE = 3  # a value is ruled out when it is off by this many tolerances
DAMPING = 0.01  # keeps a value in place when the trace says nothing about it
MIN_DECIMALS, MAX_DECIMALS = 3, 9
MAX_CITIES_MEASURED = 100
MIN_TRANSITIONS_IF_ASYMMETRIC = 6
STANDARD_ERRORS, FINEST = 6, 1e-6


def _residuals(program: Program, evidence: Sequence[Transition]) -> Callable[[Program], Floats]:
    """A function that gives a trial's residuals, a row per city, in units of what is allowed."""
    allowed = np.hstack([each.compare(program, probes=2).allowed for each in evidence])
    return lambda trial: np.hstack([each.compare(trial).residual for each in evidence]) / allowed


def fit(program: Program, names: Sequence[str], evidence: Sequence[Transition]) -> Program:
    """The program with the named constants fitted to the evidence, and with their tolerances."""
    if not names:
        return program
    from scipy.optimize import least_squares  # slow to import, and a right fuzzy trace fits nothing

    right, misses = right_constants(program.network), _residuals(program, evidence)
    scales = np.array([abs(right[name]) or 1.0 for name in names])
    start = np.array([program.constants[name] for name in names]) / scales

    def named(scaled: Floats) -> dict[str, float]:
        return dict(zip(names, (scaled * scales).tolist(), strict=True))

    def residuals(scaled: Floats) -> Floats:
        found = np.append(misses(program.with_constants(named(scaled))), DAMPING * (scaled - start))
        return np.nan_to_num(found, nan=OVERFLOW).clip(-OVERFLOW, OVERFLOW)

    best = least_squares(residuals, start, method="lm", ftol=0.01, diff_step=1e-5, max_nfev=100)
    tolerances = np.linalg.norm(np.linalg.pinv(best.jac), axis=1)
    return replace(program.with_constants(named(best.x)), tolerances=named(tolerances))


def first_guess(program: Program, names: Sequence[str], transition: Transition) -> Program:
    """Where to start a fit of the named constants. A fit of dt or u0 must start near."""

    def best(trials: list[Program]) -> Program:
        return min(trials, key=lambda trial: transition.compare(trial).error)

    if program.free and transition.span > 1:
        dts = [program.constants["step"], -program.constants["step"], *USUAL_DTS]
        program = best([program.with_constants({"step": dt}) for dt in dts])
    if "u0" in names:
        trials = (program.with_constants({"u0": k * program.constants["u0"]}) for k in U0_FACTORS)
        program = best([fit(trial, trial.free, [transition]) for trial in trials])
    return fit(program, [name for name in names if name in LINEAR], [transition])


def roundest(program: Program, name: str) -> float:
    """The number with the fewest digits that is within the tolerance of a constant."""
    value, tolerance = program.constants[name], program.tolerances.get(name, 0)
    roundings = (0.0, *(float(f"{value:.{digits}g}") for digits in range(1, 10)))
    return next((each for each in roundings if abs(each - value) <= tolerance), roundings[-1])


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
    table, tolerances = _fit_distances(program, evidence)
    tolerances += FINEST + file_tolerance(cities)
    if not (np.median(tolerances) < 0.1 * max(1, table.max()) and table.min() > -0.1):
        return None
    # A few updates can be matched by some table whatever the mistake, but not by a symmetric one.
    symmetric = (np.abs(table - table.T) <= tolerances + tolerances.T).all()
    if not symmetric and len(evidence) < MIN_TRANSITIONS_IF_ASYMMETRIC:
        return None
    detail = "\n".join(_describe_distances(cities, table, tolerances))
    return Mistake("other distances", detail, {"distances": table}) if detail else None


def _fit_distances(program: Program, evidence: Sequence[Transition]) -> tuple[Floats, Floats]:
    """The least-squares table of distances, and each entry's tolerance.

    A city's net inputs are linear in its own row of the table, so each row is solved apart.
    """
    d, axes = program.distances, np.eye(program.network.n)
    misses = _residuals(program, evidence)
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


def _describe_distances(cities: CityMap, yours: Floats, tolerances: Floats) -> Iterator[str]:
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
