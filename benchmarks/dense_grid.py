"""The baseline: a grid written plainly, with its n² × n² weight table as one matrix."""

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.hopfield import Hopfield


def weight_table(
    d: Floats, *, row: float, column: float, itself: float, overall: float, distance: float
) -> Floats:
    same, every = np.eye(len(d)), np.ones_like(d)
    beside = np.roll(same, 1, axis=0) + np.roll(same, -1, axis=0)
    table = np.kron(same, row * every + itself * same)
    table += np.kron(every, column * same)
    table += np.kron(d, distance * beside)
    return table + overall


def has_converged(grid: Floats, threshold: float) -> bool:
    winners = grid > threshold
    return bool((winners.sum(axis=0) == 1).all() and (winners.sum(axis=1) == 1).all())


class DenseFuzzy:
    """The same run as the network's, from the same start. One product serves update and energy."""

    def __init__(self, network: Fuzzy, seed: int) -> None:
        self.network, n = network, network.n
        self.table = weight_table(
            network.cities.unit_distances,
            row=-1 / n, column=-1 / n, itself=0, overall=1 / n**2, distance=-1 / n,
        )  # fmt: skip
        self.a = network.start([seed]).a.ravel()
        self.net = self.table @ self.a
        self.energies: list[float] = []

    def advance(self, count: int) -> None:
        p = self.network
        for _ in range(count):
            self.a += p.step * (self.a - p.m) * (p.M - self.a) * self.net
            self.net = self.table @ self.a
            self.energies.append(-0.5 * (self.a @ self.net))
            if has_converged(self.a.reshape(p.n, p.n), p.threshold):
                break


class DenseHopfield:
    def __init__(self, network: Hopfield, seed: int) -> None:
        self.network = p = network
        self.table = weight_table(
            p.cities.unit_distances,
            row=-p.A, column=-p.B, itself=p.A + p.B, overall=-p.C, distance=-p.D,
        )  # fmt: skip
        start = network.start([seed])
        self.u, self.net = start.u.ravel(), start.net.ravel()
        self.energies: list[float] = []

    def advance(self, count: int) -> None:
        p = self.network
        for _ in range(count):
            self.u += p.dt * (self.net - self.u / p.tau)
            V = 0.5 * (1 + np.tanh(self.u / p.u0))
            self.net = self.table @ V + p.bias
            self.energies.append(0.5 * (p.bias * p.n_prime - V @ (self.net + p.bias)))
            if has_converged(V.reshape(p.n, p.n), p.threshold):
                break
