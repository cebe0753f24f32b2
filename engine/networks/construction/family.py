"""The words for a network that builds its tour one city at a time."""

from typing import TYPE_CHECKING, Any

from neurotour.engine.networks.family import Family, Table

if TYPE_CHECKING:
    from neurotour.engine.networks.construction.construction import Construction

SURE = 0.9


class ConstructionFamily(Family["Construction"]):
    state_name, values_name = "choices", "path, with each choice's probability"
    picture = "The probability that it gave each city for each stop"
    approach = "this network has been trained, on other maps, to guess which city comes next."
    converged = "it has visited every city"
    unconverged = "it was stopped before it had visited every city"
    can_be_ambiguous = False
    pace = "training"

    def introduction(self, network: "Construction") -> str:
        return "builds the tour one city at a time, from a first city that the seed picks."

    def progress(self, network: "Construction", state: Any, iteration: int) -> str:
        stop = state.filled
        if stop == network.n:
            return "Every city has its stop."
        return f"Stop {stop + 1:,}: {_choice(network, state, stop)}."

    def table(self, network: "Construction", state: Any) -> Table:
        return Table(network.output(state), "stop", columns=("city", "probability"))


def _choice(network: "Construction", state: Any, stop: int) -> str:
    choices, label = state.choices(stop), network.cities.label
    (city, p), *others = choices.items()
    if city == state.held_city[stop]:
        return f"{label(city)} is held for it"
    if not others:
        return f"only {label(city)} is left for it"
    if p == min(choices.values()):
        return f"all {len(choices)} cities in the window are equally likely"
    if p >= SURE:
        return f"it is {p:.0%} sure of {label(city)}"
    rival, q = others[0]
    return f"it gives {label(city)} {p:.0%} and {label(rival)} {q:.0%}"
