"""The words for a grid: its progress, the constraints that it violates, and what might help."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from neurotour.engine.arrays import Bools, Floats
from neurotour.engine.networks.family import Family, Fault, Remedy, Table
from neurotour.engine.networks.grid.readout import is_permutation
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.phrases import listed

if TYPE_CHECKING:
    from neurotour.engine.networks.grid.grid import Grid

DEAD = 1e-15  # far below the starting noise
NEARLY = 0.1  # how near to 0 or 1 an activation that has decided is
ROUNDING = 1e-7  # of the largest energy so far
FALLBACK_THRESHOLDS = (0.6, 0.7, 0.5, 0.8, 0.9)
FAINT = 0.05  # an activation below this lays no claim to a stop
SHARE_OF_PEAK = 0.35  # nor does one below this share of its city's largest
CLEAR_LEAD = 0.6  # a city this far ahead at one stop has it to itself
AT_REST, JUMPING = 0.001, 0.05  # the most that a chaotic neuron moves in a sweep
CHOSEN, SPENT = 0.022, 0.0015  # the self-inhibition at which a run tends to end, and has to


class GridFamily(Family["Grid"]):
    state_name = values_name = "activations"
    picture = "The activations"
    converged = "every city has a stop of its own"
    unconverged = "the winners do not form a tour"
    unconverged_tour = "the fuzzy read-out"

    def introduction(self, network: "Grid") -> str:
        return (
            f"is a grid of {network.n**2:,} neurons, with a row for each city x and a column for "
            "each stop i. A high activation says that the city is visited at that stop. The stops "
            "wrap round, so the last is next to the first. The distances d are on the scale of "
            "the unit square; lengths are in the map’s own units."
        )

    def progress(self, network: "Grid", state: Any, iteration: int) -> str:
        winners, (low, high) = network.winners(state), network.bounds
        alone = winners[winners.sum(axis=1) == 1][:, winners.sum(axis=0) == 1]
        won = f"{alone.sum()} of {network.n} cities have won a stop"
        if standing := network.standing(iteration):
            return f"{standing}, and {won}." if winners.any() else f"{standing}."
        if is_permutation(winners):
            return "Every city has won a stop of its own."
        if winners.any():
            return f"{won}, and the grid is not a tour."
        faint = np.ptp(state.a) < FAINT * (high - low)
        if _is_a_wave(state.a):
            if faint:
                return "A faint wave has formed: near cities favour near stops."
            return "The wave has grown: each city is spread over neighbouring stops."
        if faint:
            return "The grid is almost even: no city favours any stop."
        return "Some cells pull ahead, but none has won."

    def failure(self, network: "Grid", state: Any) -> str:
        # One neuron or two often stay half on, to make up the total that the network aims for.
        wavering = np.count_nonzero(np.abs(state.a - 0.5) < 0.5 - NEARLY)
        decided = wavering <= 2 and network.winners(state).any()
        nearly_a_tour = any(is_permutation(state.a > value) for value in FALLBACK_THRESHOLDS)
        hopeless = decided and not nearly_a_tour and network.tour(state) is None
        return "invalid" if hopeless else "ambiguous"

    def caution(self, network: "Grid", energies: Sequence[float], span: slice) -> str:
        name = network.step_name
        if not name or network.params[name] <= network.defaults[name]:
            return ""
        first, values = span.start, np.asarray(energies[span])
        with np.errstate(all="ignore"):
            scale = np.fmax.accumulate(np.abs(values))[:-1]
            rises = np.flatnonzero(np.diff(values) > ROUNDING * scale)
        if not rises.size:
            return ""
        when, step, default = first + rises[0] + 1, network.params[name], network.defaults[name]
        cause = f"{name}={step:g} overshoots. The default is {default:g}."
        return f"The energy rose at iteration {when:,}: {cause}"

    def faults(self, network: "Grid", state: Any) -> Iterator[Fault]:
        return _violations(state.a, network.winning_level(state).item(), network.cities.label)

    def remedies(self, network: "Grid", state: Any, iteration: int) -> Iterator[Remedy]:
        # The threshold only judges a run, so the rerun reaches this state or converges sooner.
        for value in FALLBACK_THRESHOLDS:
            if is_permutation(state.a > value):
                text = f"Set threshold to {value}, at which this state is a tour"
                yield text, {"threshold": value}
                return
        default = round(network.defaults["max_iterations"])
        longer = min(max(default, 3 * network.max_iterations), MAX_ITERATIONS)
        if longer > network.max_iterations and _cut_short(network, state, iteration, default):
            text = f"Allow {longer:,} iterations: the network has not settled yet"
            yield text, {"max_iterations": longer}
        elif remedy := network.last_resort():
            yield remedy

    def table(self, network: "Grid", state: Any) -> Table:
        return Table(state.a, "city", "stop", list(map(network.cities.label, range(network.n))))


class ChaoticFamily(GridFamily):
    converged = "it has come to rest on a tour"
    unconverged_tour = "only that of its winners so far"
    pace = "beta"
    bifurcates = True

    def progress(self, network: Any, state: Any, iteration: int) -> str:
        z, moved = network.z * state.unfaded, network.movement(state)
        if moved > JUMPING:
            doing = "the neurons jump about" if iteration else "the neurons start at random"
        elif network.tour(state) is None:
            doing = "the neurons are calm, and drift towards a choice"
        else:
            doing = "a tour has won, and the neurons come to rest"
        return f"Self-inhibition is {z:.3f}, {state.unfaded:.0%} of its start: {doing}."

    def failure(self, network: Any, state: Any) -> str:
        hopeless = network.movement(state) < AT_REST and network.z * state.unfaded < CHOSEN
        return "invalid" if hopeless else "ambiguous"

    def faults(self, network: Any, state: Any) -> Iterator[Fault]:
        if (moved := network.movement(state)) >= AT_REST:
            yield f"It is not at rest: a neuron moved by {min(moved, 1):.2g} in the last sweep", []
        if moved <= JUMPING:
            yield from super().faults(network, state)

    def remedies(self, network: Any, state: Any, iteration: int) -> Iterator[Remedy]:
        needed = network.sweeps_until(SPENT)
        if needed > network.max_iterations:
            text = f"Allow {needed:,} sweeps, for the self-inhibition to fade"
            yield text, {"max_iterations": needed}
        elif self.failure(network, state) == "invalid":
            text = "Halve W2, so that no stop costs a city more than having none"
            yield text, {"W2": network.W2 / 2}


def _is_a_wave(a: Floats) -> bool:
    """Whether the rows vary smoothly from stop to stop."""
    varying = a - a.mean(axis=1, keepdims=True)
    return bool(np.vdot(varying, np.roll(varying, 1, axis=1)) > 0.6 * np.vdot(varying, varying))


def _cut_short(network: "Grid", state: Any, iteration: int, default_iterations: int) -> bool:
    """Whether more time could help. A full-length fuzzy run still creeps, but gets nowhere."""
    stack, a = state[np.newaxis], state.a
    if iteration < 1.5 * network.eventful_iterations or network.annealed:
        return True
    if iteration >= default_iterations and a.max() >= FAINT:
        return False
    with np.errstate(all="ignore"):
        network.update(stack, iteration)
    after, largest = stack.a[0], np.abs(a).max()
    dying_away = largest < DEAD and np.abs(after).max() < largest
    return bool(np.abs(after - a).max() > 1e-9 * largest and not dying_away)


def _violations(a: Floats, threshold: float, label: Callable[[int], str]) -> Iterator[Fault]:
    winners, peaks = a > threshold, a.max(axis=1, keepdims=True)
    claims = winners | (a > np.maximum(FAINT, SHARE_OF_PEAK * peaks))
    if not claims.any():
        yield f"No neuron stands out: the largest activation is {a.max():.2g}", []
        return
    leaders = a > min(threshold, CLEAR_LEAD)
    alone = leaders & (leaders.sum(axis=0) == 1) & (leaders.sum(axis=1, keepdims=True) == 1)
    claims = np.where(alone.any(axis=0) | alone.any(axis=1, keepdims=True), alone, claims)
    broken_row, broken_column = winners.sum(axis=1) != 1, winners.sum(axis=0) != 1

    def plainness(group: tuple[list[int], list[int]]) -> tuple[bool, bool, int]:
        return not broken_row[group[0]].all(), len(group[0]) == 1, len(group[0])

    for cities, stops in sorted(_groups(claims), key=plainness):
        if not (broken_row[cities].any() or broken_column[stops].any()):
            continue
        who, where = listed([label(city) for city in cities], "cities"), _stops(stops, len(a))
        if len(stops) > 1:
            yield f"{who} {'are' if len(cities) > 1 else 'is'} spread over {where}", cities
        elif len(cities) > 1:
            yield f"{who} share {where}", cities
        elif not winners[cities[0], stops[0]]:
            # Rounded down, so that it never reads as the threshold it missed.
            peak = np.floor(100 * a[cities[0], stops[0]]) / 100
            yield f"{who} is at {where} but reaches only {peak:.2f}", cities
    if homeless := np.flatnonzero(~claims.any(axis=1)).tolist():
        who = listed([label(city) for city in homeless], "cities")
        yield f"{who} {'has' if len(homeless) == 1 else 'have'} no stop", homeless
    if empty := np.flatnonzero(~claims.any(axis=0)).tolist():
        yield f"No city is at {_stops(empty, len(a))}", []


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


def _stops(stops: list[int], n: int) -> str:
    """Such as "stop 3", "stops 20 and 1" or "stops 4 to 9"."""
    taken = set(stops)
    firsts = [stop for stop in stops if (stop - 1) % n not in taken] or [0]
    numbers = [str(stop + 1) for stop in sorted(stops, key=lambda stop: (stop - firsts[0]) % n)]
    if len(firsts) == 1 and len(stops) > 2:
        to = "round to" if firsts[0] > stops[0] else "to"
        return f"stops {numbers[0]} {to} {numbers[-1]}"
    return f"{'stops' if len(stops) > 1 else 'stop'} {listed(numbers, 'stops')}"
