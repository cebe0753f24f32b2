"""Simulated annealing on the moves of chaotic-search: a baseline, with no neurons."""

import math

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.compiling import inline, kernel
from neurotour.engine.networks.parameters import Real
from neurotour.engine.networks.search.search import Search, SearchFamily, SearchState
from neurotour.engine.networks.search.sweeps import Words, Workspace, make_move, trial_move


class BaselineFamily(SearchFamily):
    picture = "The last working tour"
    units, verb, panel = "cities", "moved", "moves taken"

    def introduction(self, network: Search) -> str:
        return "is no network, but a local search to compare one with."


class Annealing(Search):
    name = "annealing"
    title = "Simulated annealing: a baseline, not a network"
    about = (
        "It has the moves, waves and memory of chaotic-search, but no neurons or synapses: "
        "chance decides on each bad move. The result is the shortest tour seen, region by region."
    )
    equations = (
        "gain(i,j) = saving of i's next 2-opt move, to j / length of the edge cut at i",
        "the move is made with probability min(1, exp(gain(i,j) / temperature))",
        "every few sweeps, chains of moves settle the tour",
    )
    equation_terms = {"gain": ("gain(i,j)",), "temperature": ("temperature",)}
    family = BaselineFamily()

    temperature = Real(1.5, "as a wave begins", 0, 1000)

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
        for look in range(work.looks):
            j, side, gain = trial_move(work, i, look)
            if gain > temperature * math.log(1 - _uniform(work.rng_state)):  # Metropolis's rule
                make_move(work, i, j, side)
                break


@inline
def _uniform(state: Words) -> float:
    """A random number in [0, 1), from Knuth's linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(11)) * 2.0**-53
