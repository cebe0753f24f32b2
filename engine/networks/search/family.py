"""The words for a search."""

from typing import TYPE_CHECKING, Any

import numpy as np

from neurotour.engine.networks.family import Family, Table
from neurotour.engine.phrases import short_number

if TYPE_CHECKING:
    from neurotour.engine.networks.search.search import Search


class SearchFamily(Family["Search"]):
    state_name, values_name = "search", "stops and refractoriness"
    picture = "The last working tour, and how often each city's neuron fired in 64 sweeps"
    approach = "a search starts from one rough tour, and changes a few of its edges at a time."
    converged = "the shortest seen, region by region"
    can_be_ambiguous = False
    units, verb, panel = "neurons", "fired", "firing and recovering"
    """The words for what takes turns and for making a move, and the title of their panel."""

    def introduction(self, network: "Search") -> str:
        return "is a local search, steered by neurons."

    def progress(self, network: "Search", state: Any, iteration: int) -> str:
        if iteration == 0:
            return "The search starts from this tour."
        wave, relative_temperature = network.wave_at(iteration - 1)
        (name, value), *_ = network.schedule(relative_temperature).items()
        moved = np.count_nonzero(state.moves & np.uint64(1))
        return (
            f"Wave {wave + 1:,}, {name} {short_number(value)}: {moved:,} of {network.n:,} "
            f"{self.units} {self.verb} in the last sweep."
        )

    def table(self, network: "Search", state: Any) -> Table:
        labels = [network.cities.label(city) for city in range(network.n)]
        return Table(network.output(state), "city", labels=labels, columns=("stop", "zeta"))


class BaselineFamily(SearchFamily):
    picture = "The last working tour, and how often each city moved in 64 sweeps"
    units, verb, panel = "cities", "moved", "moves taken"

    def introduction(self, network: "Search") -> str:
        return "is no network, but a local search to compare one with."
