"""Chaotic neurons that steer a local search, after Hasegawa, Ikeguchi and Aihara."""

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.compiling import kernel
from neurotour.engine.networks.parameters import Real
from neurotour.engine.networks.search.search import (
    Search,
    Workspace,
    draw_trial_move,
    record_turn,
    try_move,
)


class ChaoticSearch(Search):
    name = "chaotic-search"
    baseline = "annealing"
    title = "Local search steered by chaotic neurons"
    about = (
        "Each city has a neuron that fires to make a Lin-Kernighan move, even a bad one, and is "
        "then refractory. The result is not the last tour but the shortest seen, region by region."
    )
    equations = (
        "gain(i,j) = what a move linking i to j saves / length of the edge it cuts at i",
        "y(i) = beta · gain(i,j) + zeta(i) + zeta(j) + theta,  for random candidates j",
        "x(i) = 1 as soon as y(i) > 0, and that move is made; otherwise 0",
        "zeta(i) ← k · zeta(i) − alpha · x(i)",
        "beta rises through each wave, until hardly any loss can fire a neuron",
    )
    equation_terms = {
        "gain": ("beta · gain(i,j)", "gain(i,j)"),
        "refractoriness": ("zeta(i) + zeta(j)", "zeta(i) ← k · zeta(i) − alpha · x(i)"),
        "bias": ("theta",),
    }

    beta = Real(0.7, "weight of a move's gain as a wave begins", 1e-3, 1e6)
    alpha = Real(0.2, "refractoriness from one firing; 0 turns it off", 0, 100)
    k = Real(0.7, "share of refractoriness kept after each sweep", 0, 1)
    theta = Real(1, "bias: a rested neuron's urge to fire", 0, 100)

    def schedule(self, relative_temperature: float) -> dict[str, float]:
        return {"beta": self.beta / relative_temperature}

    def prepare(self) -> None:
        super().prepare()
        self.afterglow = self.k if self.alpha > 0 else 0.0

    def outlook(self, zeta: float, relative_temperature: float) -> dict[str, str]:
        gain = -(zeta + self.theta) * relative_temperature / self.beta
        return {"zeta": f"{zeta:z.3f}", "fires if": f"gain > {gain:z.3f}, j rested"}

    def sweep(self, work: Workspace, turns: Ints, relative_temperature: float) -> None:
        _sweep(work, turns, self.beta / relative_temperature, self.alpha, self.k, self.theta)


@kernel
def _sweep(work: Workspace, turns: Ints, beta: float, alpha: float, k: float, theta: float) -> None:
    zeta = work.zeta
    for i in turns:
        x = False
        for _ in range(work.looks):
            j, link, side, cut_length = draw_trial_move(work, i)
            # y > 0, solved for the length saved, so that the search can give up early.
            threshold = -(zeta[i] + zeta[j] + theta) / beta * cut_length
            x = try_move(work, i, side, link, threshold)
            if x:
                break
        zeta[i] = k * zeta[i] - alpha * x
        record_turn(work, i, x)
