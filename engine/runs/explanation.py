"""How a run ended, why, and what to try next, all read from its last state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from neurotour.engine.arrays import Bools, Floats
from neurotour.engine.networks.grid.annealing import Annealed
from neurotour.engine.networks.grid.grid import Grid, is_permutation
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.network import MOST_ITERATIONS, Network
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.runs.snapshot import Snapshot

FAINT = 0.05  # an activation below this lays no claim to a stop
SHARE_OF_PEAK = 0.35  # nor does one below this share of its city's largest
CLEAR_LEAD = 0.6  # a city this far ahead at one stop has it to itself
DEAD = 1e-15  # far below the starting noise
MOST_NAMED = 5
FALLBACK_THRESHOLDS = (0.6, 0.7, 0.5, 0.8, 0.9)


@dataclass(frozen=True)
class Advice:
    """A complete set-up to rerun on the same map and seed."""

    text: str
    net: str
    settings: dict[str, float]


@dataclass(frozen=True)
class Explanation:
    headline: str
    faults: dict[str, list[int]]
    """Each reason, the plainest first, with the cities that it speaks of."""
    advice: list[Advice]

    @property
    def reasons(self) -> list[str]:
        return list(self.faults)


def explain(snapshot: Snapshot) -> Explanation:
    faults: dict[str, list[int]] = {}
    if snapshot.outcome == "diverged":
        faults = {_blow_up(snapshot.network.variables(snapshot.state)): []}
    elif snapshot.outcome != "converged" and isinstance(snapshot.network, Grid):
        faults = dict(_disputes(snapshot.network, snapshot.state.a))
    return Explanation(_headline(snapshot), faults, list(_advice(snapshot)))


def _headline(snapshot: Snapshot) -> str:
    when = f"at iteration {snapshot.iteration:,}"
    if snapshot.outcome is None:
        return f"Not finished yet, {when}."
    if snapshot.outcome == "diverged":
        return f"Diverged {when}: the numbers blew up and left no tour."
    if not isinstance(snapshot.network, Grid):
        return f"Converged {when}: the ring has finished learning."
    if snapshot.outcome == "converged":
        return f"Converged {when}: every city has a stop of its own."
    if snapshot.tour is None:
        return f"Ambiguous {when}: the winners do not form a tour."
    return f"Ambiguous {when}, so the tour is the fuzzy read-out."


def _blow_up(variables: Floats) -> str:
    largest = np.abs(variables).max()
    if np.isfinite(largest):
        return f"A value has reached {largest:.0e}"
    return "Some values have overflowed"


def _disputes(network: Grid[Any], a: Floats) -> Iterator[tuple[str, list[int]]]:
    """What keeps this grid from being a tour, and the cities concerned."""
    winners, peaks = a > network.threshold, a.max(axis=1, keepdims=True)
    claims = winners | (a > np.maximum(FAINT, SHARE_OF_PEAK * peaks))
    if not claims.any():
        yield f"No neuron stands out: the largest activation is {a.max():.2g}", []
        return
    leaders = a > min(network.threshold, CLEAR_LEAD)
    alone = leaders & (leaders.sum(axis=0) == 1) & (leaders.sum(axis=1, keepdims=True) == 1)
    claims = np.where(alone.any(axis=0) | alone.any(axis=1, keepdims=True), alone, claims)
    label = network.cities.label
    groups = sorted(_groups(claims), key=lambda group: (len(group[0]) == 1, len(group[0])))
    for cities, stops in groups:
        who, where = _listed([label(city) for city in cities], "cities"), _stops(stops, network.n)
        if len(cities) > 1:
            yield f"{who} share {where}", cities
        elif len(stops) > 1:
            yield f"{who} is spread over {where}", cities
        elif not winners[cities[0], stops[0]]:
            # Rounded down, so that it never reads as the threshold it missed.
            peak = np.floor(100 * a[cities[0], stops[0]]) / 100
            yield f"{who} is at {where} but reaches only {peak:.2f}", cities
    if homeless := np.flatnonzero(~claims.any(axis=1)).tolist():
        who = _listed([label(city) for city in homeless], "cities")
        yield f"{who} {'has' if len(homeless) == 1 else 'have'} no stop", homeless
    if empty := np.flatnonzero(~claims.any(axis=0)).tolist():
        yield f"No city is at {_stops(empty, network.n)}", []


def _groups(claims: Bools) -> Iterator[tuple[list[int], list[int]]]:
    """Cities linked by claims on the same stops, with those stops, in the order of the stops."""
    unseen = set(np.flatnonzero(claims.any(axis=0)).tolist())
    while unseen:
        stops: list[int] = []
        reached = [min(unseen)]
        while reached != stops:
            stops = reached
            cities = np.flatnonzero(claims[:, stops].any(axis=1))
            reached = np.flatnonzero(claims[cities].any(axis=0)).tolist()
        unseen.difference_update(stops)
        yield cities.tolist(), stops


def _listed(names: Sequence[str], kind: str) -> str:
    if len(names) > MOST_NAMED:
        return f"{', '.join(names[: MOST_NAMED - 2])} and {len(names) - MOST_NAMED + 2} more {kind}"
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def _stops(stops: list[int], n: int) -> str:
    """Such as "stop 3", "stops 20 and 1" or "stops 4 to 9"."""
    taken = set(stops)
    firsts = [stop for stop in stops if (stop - 1) % n not in taken] or [0]
    numbers = [str(stop + 1) for stop in sorted(stops, key=lambda stop: (stop - firsts[0]) % n)]
    if len(firsts) == 1 and len(stops) > 2:
        return f"stops {numbers[0]} {'round ' * (firsts[0] > stops[0])}to {numbers[-1]}"
    return f"stop{'s' * (len(stops) > 1)} {_listed(numbers, 'stops')}"


def _advice(snapshot: Snapshot) -> Iterator[Advice]:
    network = snapshot.network
    if snapshot.outcome == "ambiguous" and isinstance(network, Grid):
        yield from _settling_advice(network, snapshot)
    if snapshot.outcome != "converged" and network.changed.keys() - {"max_iterations"}:
        declared = network.parameters()
        defaults = [
            f"{name}={format_value(declared[name].default_for(network.cities))}"
            for name in network.changed
        ]
        yield Advice(f"Go back to {_listed(defaults, 'defaults')}", network.name, {})
    for other in NETWORKS.values():
        if other.parent == network.name and network.n <= other.most_cities:
            yield Advice(
                f"Switch to {other.name}, which usually finds a shorter tour", other.name, {}
            )


def _settling_advice(network: Grid[Any], snapshot: Snapshot) -> Iterator[Advice]:
    # The threshold only judges a run, so the rerun reaches this same state or converges sooner.
    for threshold in FALLBACK_THRESHOLDS:
        if is_permutation(snapshot.state.a > threshold):
            text = f"Set threshold to {threshold}, at which this state is a tour"
            yield _with(network, text, threshold=threshold)
            return
    default = network.parameters()["max_iterations"].default_for(network.cities)
    longer = min(max(default, 3 * network.max_iterations), MOST_ITERATIONS)
    if longer > network.max_iterations and _cut_short(network, snapshot, default):
        text = f"Allow {longer:,} iterations: the network has not settled yet"
        yield _with(network, text, max_iterations=longer)
    elif type(network) is Hopfield and not network.changed:
        text = "Double A and B: more runs end valid, but with longer tours"
        yield _with(network, text, A=2 * network.A, B=2 * network.B)


def _cut_short(network: Grid[Any], snapshot: Snapshot, default_iterations: int) -> bool:
    """Whether more time could help. A full-length fuzzy run still creeps, but gets nowhere."""
    stack, a = snapshot.state[np.newaxis], snapshot.state.a
    if snapshot.iteration < 1.5 * network.eventful_iterations or isinstance(network, Annealed):
        return True
    if snapshot.iteration >= default_iterations and a.max() >= FAINT:
        return False
    with np.errstate(all="ignore"):
        network.update(stack, snapshot.iteration)
    after, largest = stack.a[0], np.abs(a).max()
    dying_away = largest < DEAD and np.abs(after).max() < largest
    return bool(np.abs(after - a).max() > 1e-9 * largest and not dying_away)


def _with(network: Network[Any], text: str, **settings: float) -> Advice:
    return Advice(text, network.name, network.changed | settings)
