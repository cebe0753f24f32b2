"""How grids are diagnosed, narrated, tabulated and touched."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.family import Family, Fault, Remedy, Table
from neurotour.engine.networks.grid.disputes import FAINT, disputes
from neurotour.engine.networks.grid.readout import is_permutation
from neurotour.engine.networks.grid.sinkhorn import normalised
from neurotour.engine.networks.network import MOST_ITERATIONS

if TYPE_CHECKING:
    from neurotour.engine.networks.grid.grid import Grid

DEAD = 1e-15  # far below the starting noise
NEARLY = 0.1  # how near to 0 or 1 an activation that has decided is
ROUNDING = 1e-7  # of the largest energy so far
UNEVENNESS = 2  # of the logarithms of a random grid
CHOOSING, CHOSEN = 0.36, 0.65  # shares of an annealed grid's max_iterations
FALLBACK_THRESHOLDS = (0.6, 0.7, 0.5, 0.8, 0.9)


class GridFamily(Family["Grid[Any]"]):
    state_name = values_name = "activations"
    picture = "The activations"
    converged = "every city has a stop of its own"
    unconverged = "the winners do not form a tour"
    unconverged_tour = "the fuzzy read-out"
    cost_power = 2
    actions = ("shake", "clamp", "release", "set", "move")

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
        return disputes(state.a, network.winning_level(state).item(), network.cities.label)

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

    def clear_edges(self, network: "Grid[Any]", state: Any) -> Ints:
        """Between neighbouring stops that each have exactly one winner."""
        winners = network.winners(state)
        clear, city = winners.sum(axis=0) == 1, winners.argmax(axis=0)
        return np.column_stack([city, np.roll(city, -1)])[clear & np.roll(clear, -1)]

    def table(self, network: "Grid[Any]", state: Any) -> Table:
        return Table(state.a, "city", "stop", list(map(network.cities.label, range(network.n))))

    def activations(self, network: "Grid[Any]", state: Any) -> Floats:
        return state.a

    def energy_terms(self, network: "Grid[Any]", state: Any) -> dict[str, float]:
        return network.energy_terms(state)

    def tour_energy(self, network: "Grid[Any]", tour: Ints) -> float | None:
        if network.annealed:
            return None
        stack = network.start([0])
        self.hold(network, stack, dict(zip(tour.tolist(), range(network.n), strict=True)))
        self.refresh(network, stack, 0)
        return float(network.energy(stack[0]))

    def shake(
        self, network: "Grid[Any]", stack: Any, size: float, rngs: Sequence[np.random.Generator]
    ) -> None:
        # Ordinary totals, or fuzzy would blow up; uneven, or the old tour would show through.
        shape, (low, high) = stack.a.shape[1:], network.bounds
        logs = UNEVENNESS * np.stack([rng.standard_normal(shape) for rng in rngs])
        fresh = low + (high - low) * normalised(logs, np.zeros((len(rngs), 1, network.n)), 20)
        _impose(network, stack, slice(None), stack.a + size * (fresh - stack.a))

    def hold(
        self, network: "Grid[Any]", stack: Any, stops: Mapping[int, int], firmness: float = 1
    ) -> None:
        low, high = network.bounds
        rows = np.full((len(stops), network.n), low + (high - low) * (1 - firmness) / network.n)
        rows[range(len(stops)), list(stops.values())] += (high - low) * firmness
        _impose(network, stack, list(stops), rows)

    def refresh(self, network: "Grid[Any]", stack: Any, clock: int) -> None:
        network.refresh(stack, clock)

    def warm_from(self, network: "Grid[Any]", size: float) -> float | None:
        return CHOSEN * (1 - size) if network.annealed else None

    def frozen_from(self, network: "Grid[Any]") -> float:
        return CHOOSING if network.annealed else 1


def _is_a_wave(a: Floats) -> bool:
    """Whether the rows vary smoothly from stop to stop."""
    varying = a - a.mean(axis=1, keepdims=True)
    return bool(np.vdot(varying, np.roll(varying, 1, axis=1)) > 0.6 * np.vdot(varying, varying))


def _impose(network: "Grid[Any]", stack: Any, cities: slice | list[int], a: Floats) -> None:
    network.variables(stack)[:, cities] = network.variables_for(a)
    stack.a[:, cities] = a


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
