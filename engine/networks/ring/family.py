"""The words for a ring."""

from typing import TYPE_CHECKING, Any

import numpy as np

from neurotour.engine.networks.family import Family, Table
from neurotour.engine.phrases import short_number

if TYPE_CHECKING:
    from neurotour.engine.networks.ring.ring import Ring


class RingFamily(Family["Ring[Any]"]):
    state_name, values_name = "ring", "weights"
    picture = "The ring of neurons among the cities"
    converged = "the ring has finished learning"
    can_be_ambiguous = False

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
        return f"{doing}: {settings}." if settings else f"{doing}."

    def table(self, network: "Ring[Any]", state: Any) -> Table:
        return Table(network.output(state), "neuron", columns=("wx", "wy"))
