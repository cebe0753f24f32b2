"""How a run ended, why, and what to try next, all read from its last state."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.phrases import listed
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot


class Advice(NamedTuple):
    text: str
    setup: Setup


@dataclass(frozen=True)
class Explanation:
    headline: str
    faults: dict[str, list[int]]
    """Each reason, the plainest first, with the cities that it speaks of."""
    advice: list[Advice]

    @property
    def reasons(self) -> list[str]:
        return list(self.faults)


def explain(snapshot: Snapshot) -> Explanation:
    network, faults = snapshot.network, dict[str, list[int]]()
    if snapshot.outcome == "diverged":
        faults = {_blow_up(network.variables(snapshot.state)): []}
    elif snapshot.outcome != "converged":
        faults = dict(network.family.faults(network, snapshot.state))
    faults = _missing_roads(snapshot) | faults
    return Explanation(_headline(snapshot), faults, list(_advice(snapshot)))


def _headline(snapshot: Snapshot) -> str:
    when, family = f"at iteration {snapshot.iteration:,}", snapshot.network.family
    if snapshot.outcome is None:
        return f"Not finished yet, {when}."
    if snapshot.outcome == "diverged":
        return f"Diverged {when}: the numbers blew up and left no tour."
    if snapshot.outcome == "converged":
        return f"Converged {when}: {family.converged}."
    if snapshot.tour is None:
        return f"{str(snapshot.verdict).capitalize()} {when}: {family.unconverged}."
    return f"Ambiguous {when}, so the tour is {family.unconverged_tour}."


def _missing_roads(snapshot: Snapshot) -> dict[str, list[int]]:
    cities, tour = snapshot.network.cities, snapshot.tour
    if tour is None or not (legs := cities.missing_roads(tour)):
        return {}
    return {cities.describe_missing_roads(tour): sorted({city for leg in legs for city in leg})}


def _blow_up(variables: Floats) -> str:
    largest = np.abs(variables).max()
    if np.isfinite(largest):
        return f"A value has reached {largest:.0e}"
    return "Some values have overflowed"


def _advice(snapshot: Snapshot) -> Iterator[Advice]:
    setup, network = snapshot.setup, snapshot.network
    if snapshot.outcome == "ambiguous":
        for text, settings in network.family.remedies(network, snapshot.state, snapshot.iteration):
            yield Advice(text, setup.but(settings={**setup.settings, **settings}))
    if snapshot.outcome != "converged" and setup.settings.keys() - {"max_iterations"}:
        plain = setup.but(settings={})
        defaults = format_settings({name: plain.network.params[name] for name in setup.settings})
        yield Advice(f"Go back to {listed(defaults.split(), 'defaults')}", plain)
    for other in NETWORKS.values():
        if other.parent == network.name and network.n <= other.most_cities:
            text = f"Switch to {other.name}, which usually finds a shorter tour"
            yield Advice(text, Setup(setup.cities, other, seed=setup.seed))
