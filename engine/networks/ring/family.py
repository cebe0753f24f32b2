"""How rings are narrated, tabulated and shaken."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from neurotour.engine.arrays import as_points
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.family import Family, Table
from neurotour.engine.phrases import short_number

if TYPE_CHECKING:
    from neurotour.engine.networks.ring.ring import Ring

MOST_STRETCH = 1.25  # reached 65° from the centre of a map


class RingFamily(Family["Ring[Any]"]):
    state_name, values_name = "ring", "weights"
    picture = "The ring of neurons among the cities"
    converged = "the ring has finished learning"
    can_be_ambiguous = False
    actions = ("shake", "set", "move")

    def introduction(self, network: "Ring[Any]") -> str:
        return (
            "is a closed ring of neurons, each with a place on the map. The order of the cities "
            "along it is the tour."
        )

    def progress(self, network: "Ring[Any]", state: Any, iteration: int) -> str:
        schedule = network.schedule(iteration).items()
        settings = ", ".join(f"{name} {short_number(value)}" for name, value in schedule)
        pulled = np.mean(network.neighbourhood(state, iteration) > 0.5)
        if iteration == 0:
            doing = f"A ring of {len(state.w):,} neurons waits for its first city"
        elif pulled > 0.3:
            doing = "Each city pulls much of the ring at once"
        elif pulled * network.n > 1.5:
            doing = "The pull narrows, and an outline forms"
        else:
            doing = "Each city now draws its own neuron in"
        return f"{doing}: {settings}."

    def misfit(self, cities: CityMap) -> str:
        if cities.stretch <= MOST_STRETCH:
            return ""
        return "This map is too wide for a ring's flat projection."

    def table(self, network: "Ring[Any]", state: Any) -> Table:
        return Table(network.output(state), "neuron", columns=("wx", "wy"))

    def activations(self, network: "Ring[Any]", state: Any) -> None:
        return None

    def shake(
        self, network: "Ring[Any]", stack: Any, size: float, rngs: Sequence[np.random.Generator]
    ) -> None:
        low, high = network.cities.points.min(axis=0), network.cities.points.max(axis=0)
        scattered = np.stack([rng.uniform(low, high, (stack.w.shape[1], 2)) for rng in rngs])
        stack.w += size * (as_points(scattered) - stack.w)

    def warm_from(self, network: "Ring[Any]", size: float) -> float:
        # The more cities a neuron is thrown past, the wider the neighbourhood that mends it.
        passed = size**2 * network.n
        return 0.9 * (1 - math.log1p(passed) / math.log1p(network.n)) ** 2

    def frozen_from(self, network: "Ring[Any]") -> float:
        return 0
