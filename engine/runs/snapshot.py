"""One run at one iteration. Its tour, length and energy are worked out on demand."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Literal, cast

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.errors import InputError
from neurotour.engine.networks.family import N
from neurotour.engine.runs.phases import Phase

if TYPE_CHECKING:
    from neurotour.engine.runs.setup import Setup

Outcome = Literal["converged", "ambiguous", "diverged"]
OUTCOMES: tuple[Outcome, ...] = ("converged", "ambiguous", "diverged")


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot(Generic[N]):
    setup: "Setup"
    iteration: int
    state: Any
    """A copy of the network's own `State`, with no seed axis."""
    outcome: Outcome | None = None
    """None until the run has ended."""
    seconds: float = 0.0
    """Time spent in the network so far; in a stack, this seed's share."""
    phase: Phase = field(default_factory=Phase)
    """What the events so far have left in force."""

    def __repr__(self) -> str:
        run = f"{self.setup.net.name} on {self.setup.cities.name}, seed {self.seed}"
        return f"<Snapshot of {run}: {self.standing}>"

    @cached_property
    def network(self) -> N:
        """With the parameters and the map that are now in force."""
        return cast(N, self.phase.network_from(self.setup.network))

    @property
    def clock(self) -> int:
        """The iteration as the network's schedule counts it."""
        return self.iteration - self.phase.clock_offset

    @property
    def seed(self) -> int:
        return self.setup.seed

    @cached_property
    def tour(self) -> Ints | None:
        """City indices from 0, or None when the state holds no tour."""
        if self.outcome == "diverged" or (found := self.network.tour(self.state)) is None:
            return None
        tour, n = np.asarray(found), self.network.n
        whole = tour.shape == (n,) and tour.dtype.kind == "i" and tour.min() >= 0
        if not (whole and tour.max() < n and np.bincount(tour, minlength=n).all()):
            raise InputError(
                f"{self.network.name}'s tour() must give None, or each city from 0 to {n - 1} "
                f"once. At iteration {self.iteration:,} it did not."
            )
        return tour

    @cached_property
    def verdict(self) -> str | None:
        """The outcome in words: a grid that has decided on no tour is "invalid", not ambiguous."""
        if self.outcome != "ambiguous":
            return self.outcome
        return self.network.family.failure(self.network, self.state)

    @property
    def standing(self) -> str:
        """Such as "converged at iteration 170". Whatever says how a run ended says it so."""
        return f"{self.verdict or 'unfinished'} at iteration {self.iteration:,}"

    @cached_property
    def length(self) -> float | None:
        return None if self.tour is None else self.network.cities.tour_length(self.tour)

    @cached_property
    def energy(self) -> float | None:
        """None once the numbers have blown up."""
        if self.outcome == "diverged":
            return None
        energy = float(self.network.energy(self.state))
        return energy if np.isfinite(energy) else None

    @property
    def output(self) -> Floats:
        """A grid's activations, a row per city, or a ring's weights, a row per neuron."""
        return self.network.output(self.state)
