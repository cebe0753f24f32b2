"""Kohonen's ring, grown as it learns, with cities in batches and winners that stretch least."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurotour.engine.arrays import Floats, Ints, as_points
from neurotour.engine.maps.checks import MAX_CITIES
from neurotour.engine.networks.kohonen import Kohonen
from neurotour.engine.networks.parameters import Real, Rule, Whole
from neurotour.engine.networks.ring.batches import least_stretched, mean_pull, nearest
from neurotour.engine.networks.ring.ring import Ring, RingState, shrinking

# The neighbourhood's width is counted in cities along the ring: n √theta / π.
FINE_WIDTH = 2.5  # at which the ring starts to tell one city from the next
UNFOLDED, SETTLING = 0.2, 0.97  # shares of the run
NEURONS_PER_WIDTH = 2
GROWTH = 1.1


@dataclass
class GrowingState(RingState):
    last_winners: Ints
    """The neuron that each city pulled most recently: its search starts there."""


class KohonenTuned(Ring[GrowingState]):
    name = "kohonen-tuned"
    parent = "kohonen"
    title = "Growing Kohonen ring"
    about = (
        "The winner is the neuron that a city would stretch least, not the nearest, so the ring "
        "learns short tours. It starts small and grows, and a batch of cities pulls at once, "
        "so large maps take seconds."
    )
    equations = (
        "stretch(j) = |c − w(j−1)| + |c − w(j+1)| − |w(j−1) − w(j+1)|",
        "j = the neuron with the least stretch(j) + 0.1 |c − w(j)|, for each city c of a batch",
        "r(i,j) = exp(−dist(i,j)² / (2 theta)),  with dist(i,j) = sin(π |i − j| / k)",
        "w(i) ← w(i) + phi · Σc r(i,j) · (c − w(i)) / max(1, Σc r(i,j))",
        "as theta shrinks, neurons are added and the batch grows",
    )
    equation_terms = Kohonen.equation_terms | {"winner": ("j = the neuron", "stretch(j)")}
    rarely_set = ("neurons_start", "batch", "phi_end")
    most_cities = MAX_CITIES

    neurons = Whole(
        Rule("2.5n", lambda c: 2.5 * len(c)),
        "neurons on the full-grown ring",
        Rule("n", len),
        Rule("10n", lambda c: 10 * len(c)),
        live=False,
    )
    neurons_start = Whole(16, "neurons on the ring before it grows", 3, 10 * MAX_CITIES, live=False)
    batch = Real(0.15, "largest share of the cities that pull at once", 1e-6, 1)
    theta = replace(Kohonen.theta, default=0.1)
    theta_end = replace(Kohonen.theta_end, default=Rule("0.2/n²", lambda c: 0.2 / len(c) ** 2))
    phi = replace(Kohonen.phi, default=1)
    phi_end = replace(Kohonen.phi_end, default=1)
    max_iterations = replace(
        Kohonen.max_iterations,
        default=Rule("1400 + 1e6/(n + 200)", lambda c: 1400 + 1e6 / (len(c) + 200)),
        meaning="batches presented in a run",
    )

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> GrowingState:
        first = min(self.neurons_start, self.neurons)
        fields = self.untrained(
            seeds, self.circles(seeds, first) if initial is None else as_points(initial)
        )
        return GrowingState(**fields, last_winners=np.zeros((len(seeds), self.n), np.int32))

    def schedule(self, iteration: int) -> dict[str, float]:
        """Theta falls fast while the ring unfolds, slowly while it chooses, and fast to settle."""
        done, first, last = self.progress(iteration), self.theta, self.theta_end
        fine = max(last, min(first, (math.pi * FINE_WIDTH / self.n) ** 2))
        narrow = shrinking(fine, last, 0.7)
        if done < UNFOLDED:
            theta = shrinking(fine, first, (1 - done / UNFOLDED) ** 2)
        elif done < SETTLING:
            theta = shrinking(fine, narrow, (done - UNFOLDED) / (SETTLING - UNFOLDED))
        else:
            theta = shrinking(narrow, last, (done - SETTLING) / (1 - SETTLING))
        return {"theta": theta, "phi": shrinking(self.phi, self.phi_end, done)}

    def update(self, stack: GrowingState, iteration: int) -> None:
        theta, phi = self.schedule(iteration).values()
        width = self.n * math.sqrt(theta) / math.pi
        self._grow(stack, min(self.neurons, round(NEURONS_PER_WIDTH * self.n / width)))
        count = math.ceil(self.batch * self.n * min(1, FINE_WIDTH / width))
        cities = self.next_cities(stack, iteration, count)
        c, each = self.places[cities], np.arange(len(cities))[:, None]
        j = least_stretched(stack.w, c, stack.last_winners[each, cities], iteration)
        stack.w += phi * mean_pull(stack.w, c, j, theta)
        stack.last_winners[each, cities] = j
        stack.record(cities, j)

    def nearest_neurons(self, state: GrowingState) -> Ints:
        if len(state.w) <= 64 or self.n * len(state.w) <= 1_000_000:  # measuring all is as quick
            return super().nearest_neurons(state)
        return nearest(state.w, self.places, state.last_winners)

    def _grow(self, stack: GrowingState, wanted: int) -> None:
        """Spread more neurons along the same curve, and share the old ones' wins among them."""
        k = stack.w.shape[1]
        if wanted < min(GROWTH * k, self.neurons) or wanted == k:
            return
        old, new = np.arange(k + 1), np.linspace(0, k, wanted + 1)
        stack.w = np.stack([np.interp(new[:-1], old, np.append(w, w[0])) for w in stack.w])
        so_far = [np.interp(new, old, np.append(0, wins.cumsum())) for wins in stack.wins]
        stack.wins = np.diff(np.rint(so_far)).astype(np.intp)
        stack.last_winners[:] = stack.last_winners * (wanted / k)
