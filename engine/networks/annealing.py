"""Simulated annealing on the moves of chaotic-search: a baseline, with no neurons."""

import math

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.compiling import kernel
from neurotour.engine.networks.parameters import Real
from neurotour.engine.networks.search.chains import find_chain, make_chain
from neurotour.engine.networks.search.family import BaselineFamily
from neurotour.engine.networks.search.looks import NOBODY, Bench, chance, look, record
from neurotour.engine.networks.search.search import Search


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
        "temperature falls through each wave, until only gains are taken",
    )
    equation_terms = {"gain": ("gain(i,j)",), "temperature": ("temperature",)}
    family = BaselineFamily()

    temperature = Real(0.7, "as a wave begins", 0, 1000)

    def schedule(self, warmth: float) -> dict[str, float]:
        return {"temperature": self.temperature * warmth}

    def outlook(self, zeta: float, warmth: float) -> dict[str, str]:
        return {"even odds": f"at gain {self.temperature * warmth * math.log(0.5):z.3f}"}

    def sweep(self, bench: Bench, zeta: Floats, turns: Ints, warmth: float) -> None:
        _sweep(bench, turns, self.temperature * warmth)


@kernel
def _sweep(bench: Bench, turns: Ints, temperature: float) -> None:
    for i in turns:
        partner = NOBODY
        for _ in range(bench.looks):
            j, link, side, edge = look(bench, i)
            least = temperature * math.log(1 - chance(bench.dice)) * edge  # Metropolis's rule
            if find_chain(bench.atlas, bench.tour, bench.chain, i, side, link, least) > least:
                make_chain(bench.tour, bench.chain, i, side)
                partner = j
                break
        record(bench, i, partner)
