"""The chaotic grid's defaults for each map, and the words for it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import HOPFIELD_TANK
from neurotour.engine.networks.family import Fault, Remedy
from neurotour.engine.networks.grid.family import GridFamily
from neurotour.engine.networks.network import MOST_ITERATIONS
from neurotour.engine.networks.parameters import Derived, Rule

AT_REST, JUMPING = 0.001, 0.05  # the most that a neuron moves in a sweep
CHOSEN, SPENT = 0.022, 0.0015  # the self-inhibition at which a run tends to end, and has to
FEWEST_SWEEPS, SWEEPS_WITHOUT_FADING = 200, 2000


def _length_weight(cities: CityMap) -> float:
    """A city whose two legs cost much more than W1 would rather have no stop."""
    if cities.source == HOPFIELD_TANK:
        return 1  # as published
    d = cities.unit_distances
    remotest = np.sort(d)[:, 2].max()  # such a city cannot help having two long legs
    return float(f"{0.6 / max(0.6, d.max(), 1.4 * remotest):.2g}")


def sweeps_until(network: Any, z: float) -> int:
    """How long the self-inhibition takes to fade to `z`."""
    if not network.beta:
        return SWEEPS_WITHOUT_FADING
    sweeps = math.log(max(1, network.z / z)) / network.beta
    return round(min(max(FEWEST_SWEEPS, sweeps), MOST_ITERATIONS))


LENGTH_WEIGHT = Rule("by the map, up to 1", _length_weight)
FADING = Rule("0.016/n", lambda cities: float(f"{0.016 / len(cities):.2g}"))
SWEEPS = Derived("4/beta", lambda network: sweeps_until(network, SPENT))


def movement(network: Any, state: Any) -> Floats:
    """In the last sweep. Potentials count too: they may be on their way under still activations."""
    moved = np.abs(state.a - network.outputs_for(state.earlier_y))
    return np.maximum(moved, np.abs(state.y - state.earlier_y)).max(axis=(-2, -1))


class ChaoticFamily(GridFamily):
    converged = "it has come to rest on a tour"
    unconverged_tour = "only that of its winners so far"
    pace = "beta"

    def progress(self, network: Any, state: Any, iteration: int) -> str:
        z, moved = network.z * state.unfaded, movement(network, state)
        if moved > JUMPING:
            doing = "the neurons jump about" if iteration else "the neurons start at random"
        elif network.tour(state) is None:
            doing = "the neurons are calm, and drift towards a choice"
        else:
            doing = "a tour has won, and the neurons come to rest"
        return f"Self-inhibition is {z:.3f}, {state.unfaded:.0%} of its start: {doing}."

    def failure(self, network: Any, state: Any) -> str:
        hopeless = movement(network, state) < AT_REST and network.z * state.unfaded < CHOSEN
        return "invalid" if hopeless else "ambiguous"

    def faults(self, network: Any, state: Any) -> Iterator[Fault]:
        if (moved := movement(network, state)) >= AT_REST:
            yield f"It is not at rest: a neuron moved by {min(moved, 1):.2g} in the last sweep", []
        if moved <= JUMPING:
            yield from super().faults(network, state)

    def remedies(self, network: Any, state: Any, iteration: int) -> Iterator[Remedy]:
        needed = sweeps_until(network, SPENT)
        if needed > network.max_iterations:
            text = f"Allow {needed:,} sweeps, for the self-inhibition to fade"
            yield text, {"max_iterations": needed}
        elif self.failure(network, state) == "invalid":
            yield network.last_resort()
