"""Simulated annealing on the moves of chaotic-search: a baseline, with no neurons."""

import math

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.compiling import kernel
from neurotour.engine.networks.parameters import Real
from neurotour.engine.networks.search.search import (
    Search,
    SearchFamily,
    SearchState,
    Workspace,
    draw_trial_move,
    record_turn,
    try_move,
    uniform,
)


class BaselineFamily(SearchFamily):
    picture = "The last working tour, and how often each city moved in 64 sweeps"
    units, verb, panel = "cities", "moved", "moves taken"

    def introduction(self, network: Search) -> str:
        return "is no network, but a local search to compare one with."


class Annealing(Search):
    name = "annealing"
    title = "Simulated annealing: a baseline, not a network"
    about = (
        "It has the moves, waves and memory of chaotic-search, but no neurons: chance decides "
        "whether a bad move is made. The result is the shortest tour seen, region by region."
    )
    equations = (
        "gain(i,j) = what a move linking i to j saves / length of the edge it cuts at i",
        "the move is made with probability min(1, exp(gain(i,j) / temperature))",
        "temperature falls through each wave, until hardly any loss is taken",
    )
    equation_terms = {"gain": ("gain(i,j)",), "temperature": ("temperature",)}
    family = BaselineFamily()

    temperature = Real(0.7, "as a wave begins", 0, 1000)

    def schedule(self, relative_temperature: float) -> dict[str, float]:
        return {"temperature": self.temperature * relative_temperature}

    def outlook(self, zeta: float, relative_temperature: float) -> dict[str, str]:
        gain = self.temperature * relative_temperature * math.log(0.5)
        return {"even odds": f"at gain {gain:z.3f}"}

    def activations(self, state: SearchState) -> None:
        return None

    def sweep(self, work: Workspace, turns: Ints, relative_temperature: float) -> None:
        _sweep(work, turns, self.temperature * relative_temperature)


@kernel
def _sweep(work: Workspace, turns: Ints, temperature: float) -> None:
    for i in turns:
        moved = False
        for _ in range(work.looks):
            _, link, side, cut_length = draw_trial_move(work, i)
            threshold = temperature * math.log(1 - uniform(work)) * cut_length  # Metropolis's rule
            moved = try_move(work, i, side, link, threshold)
            if moved:
                break
        record_turn(work, i, moved)
