"""Chaotic neurons that steer a local search, after Hasegawa, Ikeguchi and Aihara."""

from collections.abc import Sequence

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.compiling import kernel
from neurotour.engine.networks.network import generator
from neurotour.engine.networks.parameters import Real
from neurotour.engine.networks.search.search import Search
from neurotour.engine.networks.search.sweeps import Workspace, make_move, trial_move


class ChaoticSearch(Search):
    name = "chaotic-search"
    baseline = "annealing"
    title = "Local search steered by chaotic neurons"
    about = (
        "Each city has a chaotic neuron that fires to make a move, even a bad one, and synapses "
        "that learn which edges good tours use. The result is the shortest tour seen, region by "
        "region."
    )
    equations = (
        "gain(i,j) = saving of i's next 2-opt move, to j / length of the edge cut at i",
        "y(i) = beta · gain(i,j) + zeta(i) + zeta(j) + theta",
        "x(i) = 1 / (1 + exp(−y(i) / eps));  the move is made if x(i) > ½",
        "zeta(i) ← k · zeta(i) − alpha · x(i)",
        "every few sweeps, chains of moves settle the tour, guided by the synapses w",
        "w(i,j) ← (1 − learning) · w(i,j),  plus learning if that tour links i to j",
    )
    equation_terms = {
        "gain": ("beta · gain(i,j)", "gain(i,j)"),
        "refractoriness": ("zeta(i) + zeta(j)", "zeta(i) ← k · zeta(i) − alpha · x(i)"),
        "bias": ("theta",),
    }

    beta = Real(0.035, "weight of a move's gain as a wave begins", 1e-3, 1e6)
    alpha = Real(0.15, "refractoriness from one firing; 0 turns it off", 0, 100)
    k = Real(0.945, "share of refractoriness kept after each warm sweep", 0, 1)
    theta = Real(1, "bias: a rested neuron's urge to fire", 0, 100)
    eps = Real(0.0045, "width of the output's rise from 0 to 1", 1e-9, 100)
    learning = Real(0.1, "how fast the synapses learn; 0 turns that off", 0, 1)

    def starting_zeta(self, seeds: Sequence[int]) -> Floats:
        """This is all that the seed decides."""
        return np.stack([generator(seed).uniform(-0.5, 0, self.n) for seed in seeds])

    def schedule(self, relative_temperature: float) -> dict[str, float]:
        return {"beta": self.beta / relative_temperature}

    def prepare(self) -> None:
        super().prepare()
        self.afterglow = self.k if self.alpha > 0 else 0.0
        self.learning_rate = self.learning

    def outlook(self, zeta: float, relative_temperature: float) -> dict[str, str]:
        gain = -(zeta + self.theta) * relative_temperature / self.beta
        return {"zeta": f"{zeta:z.3f}", "fires if": f"gain > {gain:z.3f}, j rested"}

    def sweep(self, work: Workspace, turns: Ints, relative_temperature: float) -> None:
        beta = self.beta / relative_temperature
        _sweep(work, turns, beta, self.alpha, self.k, self.theta, self.eps)


@kernel
def _sweep(
    work: Workspace, turns: Ints, beta: float, alpha: float, k: float, theta: float, eps: float
) -> None:
    zeta = work.zeta
    for i in turns:
        x = 0.0
        for look in range(work.looks):
            j, side, gain = trial_move(work, i, look)
            y = beta * gain + zeta[i] + zeta[j] + theta
            x = max(x, 1 / (1 + np.exp(-y / eps)))
            if x > 0.5:
                make_move(work, i, j, side)
                break
        zeta[i] = k * zeta[i] - alpha * x
