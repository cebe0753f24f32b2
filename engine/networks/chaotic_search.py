"""Chaotic neurons that steer a local search, after Hasegawa, Ikeguchi and Aihara."""

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.compiling import kernel
from neurotour.engine.networks.parameters import Real
from neurotour.engine.networks.search.chains import find_chain, make_chain
from neurotour.engine.networks.search.looks import NOBODY, Bench, look, record
from neurotour.engine.networks.search.search import Search


class ChaoticSearch(Search):
    name = "chaotic-search"
    baseline = "annealing"
    title = "Local search steered by chaotic neurons"
    about = (
        "Each city has a neuron that fires to make a Lin-Kernighan move, even a bad one, and is "
        "then tired. The result is not the last tour but the shortest seen, region by region."
    )
    equations = (
        "gain(i,j) = what a move linking i to j saves / length of the edge it cuts at i",
        "y(i) = beta · gain(i,j) + zeta(i) + zeta(j) + theta,  for random candidates j",
        "x(i) = 1 as soon as y(i) > 0, and that move is made; otherwise 0",
        "zeta(i) ← k · zeta(i) − alpha · x(i)",
        "beta rises through each wave, until only gains can fire a neuron",
    )
    equation_terms = {
        "gain": ("beta · gain(i,j)", "gain(i,j)"),
        "refractoriness": ("zeta(i) + zeta(j)", "zeta(i) ← k · zeta(i) − alpha · x(i)"),
        "bias": ("theta",),
    }

    beta = Real(0.7, "weight of a move's gain as a wave begins", 1e-3, 1e6)
    alpha = Real(0.2, "tiredness from one firing; 0 turns it off", 0, 100)
    k = Real(0.7, "share of its tiredness that a neuron keeps each sweep", 0, 1)
    theta = Real(1, "a rested neuron's urge to fire", 0, 100)

    def schedule(self, warmth: float) -> dict[str, float]:
        return {"beta": self.beta / warmth}

    def prepare(self) -> None:
        super().prepare()
        self.afterglow = self.k * (self.alpha > 0)

    def outlook(self, zeta: float, warmth: float) -> dict[str, str]:
        least = -(zeta + self.theta) * warmth / self.beta
        return {"zeta": f"{zeta:z.3f}", "fires if": f"gain > {least:z.3f}, j rested"}

    def sweep(self, bench: Bench, zeta: Floats, turns: Ints, warmth: float) -> None:
        _sweep(bench, zeta, turns, self.beta / warmth, self.alpha, self.k, self.theta)


@kernel
def _sweep(
    bench: Bench, zeta: Floats, turns: Ints, beta: float, alpha: float, k: float, theta: float
) -> None:
    for i in turns:
        partner = NOBODY
        for _ in range(bench.looks):
            j, link, side, edge = look(bench, i)
            least = -(zeta[i] + zeta[j] + theta) / beta * edge  # the saving at which y is 0
            if find_chain(bench.atlas, bench.tour, bench.chain, i, side, link, least) > least:
                make_chain(bench.tour, bench.chain, i, side)
                partner = j
                break
        x = record(bench, i, partner)
        zeta[i] = k * zeta[i] - alpha * x
