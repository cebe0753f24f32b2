"""The words for a grid."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.family import Family, Fault, Remedy, Table
from neurotour.engine.networks.grid.readout import is_permutation
from neurotour.engine.networks.grid.violations import FAINT, violations
from neurotour.engine.networks.network import MOST_ITERATIONS

if TYPE_CHECKING:
    from neurotour.engine.networks.grid.grid import Grid

DEAD = 1e-15  # far below the starting noise
NEARLY = 0.1  # how near to 0 or 1 an activation that has decided is
ROUNDING = 1e-7  # of the largest energy so far
FALLBACK_THRESHOLDS = (0.6, 0.7, 0.5, 0.8, 0.9)


class GridFamily(Family["Grid[Any]"]):
    state_name = values_name = "activations"
    picture = "The activations"
    converged = "every city has a stop of its own"
    unconverged = "the winners do not form a tour"
    unconverged_tour = "the fuzzy read-out"

    def introduction(self, network: "Grid[Any]") -> str:
        return (
            f"is a grid of {network.n**2:,} neurons, with a row for each city x and a column for "
            "each stop i. A high activation says that the city is visited at that stop. The stops "
            "wrap round, so the last is next to the first. The distances d are on the scale of "
            "the unit square; lengths are in the map’s own units."
        )

    def progress(self, network: "Grid[Any]", state: Any, iteration: int) -> str:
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

    def failure(self, network: "Grid[Any]", state: Any) -> str:
        # One neuron or two often stay half on, to make up the total that the network aims for.
        wavering = np.count_nonzero(np.abs(state.a - 0.5) < 0.5 - NEARLY)
        decided = wavering <= 2 and network.winners(state).any()
        nearly_a_tour = any(is_permutation(state.a > value) for value in FALLBACK_THRESHOLDS)
        hopeless = decided and not nearly_a_tour and network.tour(state) is None
        return "invalid" if hopeless else "ambiguous"

    def caution(self, network: "Grid[Any]", energies: Sequence[float], span: slice) -> str:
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

    def faults(self, network: "Grid[Any]", state: Any) -> Iterator[Fault]:
        return violations(state.a, network.winning_level(state).item(), network.cities.label)

    def remedies(self, network: "Grid[Any]", state: Any, iteration: int) -> Iterator[Remedy]:
        # The threshold only judges a run, so the rerun reaches this state or converges sooner.
        for value in FALLBACK_THRESHOLDS:
            if is_permutation(state.a > value):
                text = f"Set threshold to {value}, at which this state is a tour"
                yield text, {"threshold": value}
                return
        default = round(network.defaults["max_iterations"])
        longer = min(max(default, 3 * network.max_iterations), MOST_ITERATIONS)
        if longer > network.max_iterations and _cut_short(network, state, iteration, default):
            text = f"Allow {longer:,} iterations: the network has not settled yet"
            yield text, {"max_iterations": longer}
        elif remedy := network.last_resort():
            yield remedy

    def table(self, network: "Grid[Any]", state: Any) -> Table:
        return Table(state.a, "city", "stop", list(map(network.cities.label, range(network.n))))


def _is_a_wave(a: Floats) -> bool:
    """Whether the rows vary smoothly from stop to stop."""
    varying = a - a.mean(axis=1, keepdims=True)
    return bool(np.vdot(varying, np.roll(varying, 1, axis=1)) > 0.6 * np.vdot(varying, varying))


def _cut_short(network: "Grid[Any]", state: Any, iteration: int, default_iterations: int) -> bool:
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
