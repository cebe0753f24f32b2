"""A plug-in that subclasses Grid: neurotour circle:8 --plugin boltzmann.py --net boltzmann

A grid's state has the activations `a` and their net input `net`. `Weights` is the whole weight
table: its terms add up for neurons in one row, in one column, at neighbouring stops (times the
distance), and for a neuron itself. `respond` works out what follows from the variables, and is
also called after an event.
"""

from dataclasses import dataclass

import numpy as np

from neurotour.engine.networks.grid import Grid, GridState, Weights
from neurotour.engine.networks.network import generator


@dataclass
class Seeded(GridState):
    seed: np.ndarray


class Boltzmann(Grid):
    name = "boltzmann"
    title = "A Boltzmann machine"
    about = "One random neuron at a time turns on or off. Chance fades as the grid cools."

    def prepare(self):
        d = self.cities.unit_distances
        self.weights = Weights(d, row=-2, column=-2, itself=4, distance=-1)

    def start(self, seeds, initial=None):
        a = np.zeros((len(seeds), self.n, self.n)) if initial is None else initial
        stack = Seeded(a, net=np.empty_like(a), seed=np.array(seeds))
        self.respond(stack, 0)
        return stack

    def update(self, stack, iteration):
        temperature = 0.5 * 0.998**iteration
        for a, net, seed in zip(stack.a, stack.net, stack.seed, strict=True):
            rng = generator(seed, stream=1 + iteration)
            city, stop = rng.integers(self.n, size=2)
            a[city, stop] = net[city, stop] > rng.logistic(scale=temperature)
        self.respond(stack, iteration + 1)

    def respond(self, stack, iteration):
        stack.net = self.weights @ stack.a + 2

    def energy(self, state):
        return -0.5 * (state.a * (state.net + 2)).sum(axis=(-2, -1))

    def energy_terms(self, state):
        return super().energy_terms(state) | {"global": -2 * state.a.sum()}

    def input_terms(self, state, city, stop):
        return super().input_terms(state, city, stop) | {"global": 2}

    def variables(self, state):
        return state.a
