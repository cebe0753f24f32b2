"""Hopfield's neuron: a leaky potential u that the net input charges, and an activation from it."""

import math

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.grid.grid import constant

HALF = constant(0.5)
ALL_BUT_ONE = 1 - 1e-12


def first_potentials(noise: Floats, u0: float) -> Floats:
    """Near where every row and column adds up to 1."""
    return -u0 / 2 * math.log(noise.shape[-1] - 1) + 0.1 * u0 * (2 * noise - 1)


def sigmoid(x: Floats) -> Floats:
    return HALF + HALF * np.tanh(x)


def inverse_sigmoid(V: Floats) -> Floats:
    return np.arctanh(np.clip(2 * V - 1, -ALL_BUT_ONE, ALL_BUT_ONE))
