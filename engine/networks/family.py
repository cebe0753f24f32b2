"""The words for a kind of network: its progress, its faults and the table of its state.

`Family` itself is the plain default, which asks no more of a network than `Network` does.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

import numpy as np
from typing_extensions import TypeVar

from neurotour.engine.arrays import Floats

if TYPE_CHECKING:
    from neurotour.engine.networks.network import Network

N = TypeVar("N", bound="Network", default=Any)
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
        for index, row in enumerate(self.values.tolist()):
            yield self.labels[index] if self.labels else str(index + 1), row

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
    bifurcates = False
    """Whether its figures chart one neuron, on its way from chaos to rest."""
    pace: str | None = None
    """The parameter that a report varies, if it is not the step size or `max_iterations`."""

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
        """What is amiss with the energies of that span of iterations, if anything is."""
        return ""

    def faults(self, network: N, state: Any) -> Iterator[Fault]:
        """Why this state has not converged, the plainest reason first."""
        return iter(())

    def remedies(self, network: N, state: Any, iteration: int) -> Iterator[Remedy]:
        """What might help a run that has ended ambiguous."""
        return iter(())

    def table(self, network: N, state: Any) -> Table:
        values = np.atleast_1d(network.output(state))
        return Table(values.reshape(len(values), -1))
