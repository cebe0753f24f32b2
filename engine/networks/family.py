"""How a kind of network is diagnosed, narrated, tabulated and touched while it runs.

`Family` itself is the plain default, which asks no more of a network than `Network` does.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

import numpy as np
from typing_extensions import TypeVar

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.maps.city_map import CityMap

if TYPE_CHECKING:
    from neurotour.engine.networks.network import Network

N = TypeVar("N", bound="Network[Any]", default=Any)
Fault = tuple[str, list[int]]
"""A reason why a state is no tour, and the cities that it speaks of."""
Remedy = tuple[str, dict[str, float]]
"""Something to try, and the settings that it changes."""


class Table(NamedTuple):
    """A state's output, with words for what its rows and columns are."""

    values: Floats
    row: str = "neuron"
    across: str = "column"
    labels: Sequence[str] = ()
    columns: Sequence[str] = ()

    def rows(self) -> Iterator[tuple[str, list[float]]]:
        for place, row in enumerate(self.values.tolist()):
            yield self.labels[place] if self.labels else str(place + 1), row

    def headings(self) -> Sequence[str]:
        return self.columns or [f"{self.across} {each + 1}" for each in range(self.values.shape[1])]


class Family(Generic[N]):
    state_name = "state"
    """What a report's files call the state."""
    values_name = "values"
    picture = "The state, as a heat map"
    approach = (
        "the network tries none: it starts from noise and settles, by many small updates, into a "
        "state that can be read as a tour."
    )
    """The report's words after "Trying every order soon becomes hopeless, so"."""
    converged = "the network has met its rule"
    unconverged = "the network has not met its rule"
    unconverged_tour = "read from its last state"
    can_be_ambiguous = True
    cost_power = 1
    """A run's cost grows as the number of cities to this power."""
    pace: str | None = None
    """The parameter that a report varies, if it is not the step size or `max_iterations`."""
    samples = 100
    """How often the charts are sampled in the eventful part of a run."""
    actions: tuple[str, ...] = ("set", "move")
    """The events that it takes. "shake" needs `shake`, and "clamp" and "release" need `hold`."""

    def samples_for(self, network: N) -> int:
        """A sample costs about as much as visiting every city, so large maps get fewer."""
        return min(self.samples, max(12, 100_000 // network.n))

    def introduction(self, network: N) -> str:
        """The report's words after "The network NAME"."""
        return "updates its state until that can be read as a tour."

    def progress(self, network: N, state: Any, iteration: int) -> str:
        """A sentence about a run that has not ended."""
        return f"It has made {iteration:,} of at most {network.max_iterations:,} updates."

    def failure(self, network: N, state: Any) -> str:
        """The word for this state, at the end of a run that has not converged."""
        return "ambiguous"

    def caution(self, network: N, energies: Sequence[float], span: slice) -> str:
        """What is amiss with the map, or with the energies of that span of iterations."""
        return self.misfit(network.cities)

    def misfit(self, cities: CityMap) -> str:
        """Why it will do badly on a map that it can run, if it will."""
        return ""

    def faults(self, network: N, state: Any) -> Iterator[Fault]:
        """Why this state has not converged, the plainest reason first."""
        return iter(())

    def remedies(self, network: N, state: Any, iteration: int) -> Iterator[Remedy]:
        """What might help a run that has ended ambiguous."""
        return iter(())

    def clear_edges(self, network: N, state: Any) -> Ints:
        """Pairs of cities that are already linked in a state with no tour."""
        return np.zeros((0, 2), np.intp)

    def table(self, network: N, state: Any) -> Table:
        values = np.atleast_1d(network.output(state))
        return Table(values.reshape(len(values), -1))

    def activations(self, network: N, state: Any) -> Floats | None:
        """What to remember of each neuron, so that its past can be charted."""
        return self.table(network, state).values

    def energy_terms(self, network: N, state: Any) -> dict[str, float]:
        """The named parts that add up to the energy, if it has any."""
        return {}

    def energy_ceiling(self, network: N) -> float:
        """How far from 0 a chart need follow the energy and its terms."""
        return np.inf

    def tour_energy(self, network: N, tour: Ints) -> float | None:
        """The energy of the state that spells this tour and no more, if that is a fixed number."""
        return None

    def shake(
        self, network: N, stack: Any, size: float, rngs: Sequence[np.random.Generator]
    ) -> None:
        """Move each seed's state that share of the way to a random one, drawn from its `rng`."""
        raise NotImplementedError

    def hold(self, network: N, stack: Any, stops: Mapping[int, int], firmness: float = 1) -> None:
        """Put each of these cities at its stop."""
        raise NotImplementedError

    def refresh(self, network: N, stack: Any, clock: int) -> None:
        """Work out again whatever follows from the variables, the parameters and the map."""

    def warm_from(self, network: N, size: float) -> float | None:
        """Where a schedule must go back to after a shake of this size, as a share of
        `max_iterations`. None for a network with no schedule."""
        return None

    def frozen_from(self, network: N) -> float:
        """The share of `max_iterations` after which the network is too cold to answer a
        clamp or a move."""
        return 1
