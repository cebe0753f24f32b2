"""How a run ended, why, and what to try next, all read from its last state."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neurotour.engine.errors import InputError
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.networks.registry import tuned_form
from neurotour.engine.phrases import listed
from neurotour.engine.reference.optimum import Optimum, known_gap
from neurotour.engine.runs.events import Shake
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot

LARGE_SHAKE = 0.8
LOCAL_MINIMUM = "A local minimum: its energy is {:.4g}, the optimal tour's {:.4g}."


class Advice(NamedTuple):
    text: str
    setup: Setup


@dataclass(frozen=True)
class Explanation:
    headline: str
    faults: dict[str, list[int]]
    """Each reason, the plainest first, with the cities that it speaks of."""
    advice: list[Advice]
    landscape: str = ""
    """Where its energy stands against that of the optimal tour."""

    @property
    def reasons(self) -> list[str]:
        return list(self.faults)


def explain(snapshot: Snapshot, optimum: Optimum | None = None) -> Explanation:
    network, faults = snapshot.network, dict[str, list[int]]()
    if snapshot.outcome == "diverged":
        faults = {"Some values have grown without bound": []}
    elif snapshot.outcome != "converged":
        faults = dict(network.family.faults(network, snapshot.state))
    if snapshot.tour is not None and (legs := network.cities.missing_roads(snapshot.tour)):
        ends = sorted({city for leg in legs for city in leg})
        faults = {network.cities.describe_missing_roads(snapshot.tour): ends} | faults
    advice = list(_advice(snapshot, optimum))
    # More time would not help a run that has settled.
    settled = all(
        each.setup.settings.get("max_iterations", 0) <= network.max_iterations for each in advice
    )
    landscape, stuck = _landscape(snapshot, optimum) if optimum and settled else ("", False)
    if stuck:
        with suppress(InputError):  # the run is at the limit of iterations or of events
            shaken = snapshot.setup.with_events([Shake(snapshot.iteration, LARGE_SHAKE)])
            advice.insert(0, Advice(f"Shake it by {LARGE_SHAKE}, and go on", shaken))
    return Explanation(_headline(snapshot), faults, advice, landscape)


def _landscape(snapshot: Snapshot, optimum: Optimum) -> tuple[str, bool]:
    """A sentence, and whether the run is in a local minimum."""
    network, energy, tour = snapshot.network, snapshot.energy, snapshot.tour
    if not snapshot.outcome or energy is None or optimum.tour is None or snapshot.phase.held:
        return "", False
    best = network.tour_energy(optimum.tour)
    converged = snapshot.outcome == "converged"
    if best is None or (converged and not optimum.gap(snapshot.length or 0)):
        return "", False
    if converged and tour is not None:  # the run stopped before its neurons reached their bounds
        return LOCAL_MINIMUM.format(network.tour_energy(tour), best), True
    stack = snapshot.state[np.newaxis]
    with np.errstate(all="ignore"):
        network.update(stack, snapshot.clock)
    if not abs(network.energy(stack[0]) - energy) < 1e-4 * abs(energy - best):
        return "", False  # too long a step keeps it swinging
    if energy > best:
        return LOCAL_MINIMUM.format(energy, best), True
    below = f"The energy, {energy:.4g}, is below the optimal tour's {best:.4g}"
    return f"{below}, so nothing makes each city choose one stop.", False


def _headline(snapshot: Snapshot) -> str:
    standing, family = snapshot.standing.capitalize(), snapshot.network.family
    if snapshot.outcome is None:
        return f"{standing}."
    if snapshot.outcome == "diverged":
        return f"{standing}: the numbers blew up and left no tour."
    if snapshot.outcome == "converged":
        return f"{standing}: {family.converged}."
    if snapshot.tour is None:
        return f"{standing}: {family.unconverged}."
    return f"{standing}, so the tour is {family.unconverged_tour}."


def _advice(snapshot: Snapshot, optimum: Optimum | None) -> Iterator[Advice]:
    setup, network = snapshot.setup, snapshot.network
    if snapshot.outcome == "ambiguous":
        for text, settings in network.family.remedies(network, snapshot.state, snapshot.clock):
            yield Advice(text, setup.but(settings={**setup.settings, **settings}))
    if snapshot.outcome != "converged" and setup.settings.keys() - {"max_iterations"}:
        plain = setup.but(settings={})
        defaults = format_settings({name: plain.network.params[name] for name in setup.settings})
        yield Advice(f"Go back to {listed(defaults.split(), 'defaults')}", plain)
    if known_gap(snapshot.length, optimum) == 0:
        return
    if other := tuned_form(network):
        tuned = Setup(setup.cities, other, seed=setup.seed, events=setup.moves_at_start())
        aim = "a tour" if snapshot.tour is None else "a shorter tour"
        yield Advice(f"Try {other.name} for {aim}", tuned)
