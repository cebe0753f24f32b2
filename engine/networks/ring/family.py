"""How rings are narrated and tabulated."""

from typing import TYPE_CHECKING, Any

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
            "is a closed ring of neurons, each with a place on the map. The cities pull the ring "
            "towards themselves, and their order along it is the tour."
        )

    def progress(self, network: "Ring[Any]", state: Any, iteration: int) -> str:
        schedule = network.schedule(iteration).items()
        settings = ", ".join(f"{name} {short_number(value)}" for name, value in schedule)
        return f"The cities are pulling on {len(state.w):,} neurons, now with {settings}."

    def table(self, network: "Ring[Any]", state: Any) -> Table:
        return Table(network.output(state), "neuron", columns=("wx", "wy"))
