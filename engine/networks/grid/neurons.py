"""How potentials become activations: Hopfield's sigmoid, and Sinkhorn's scaling of a whole grid."""

import math

import numpy as np

from neurotour.engine.arrays import Floats

HALF = np.array(0.5)  # an array, which numpy need not convert on each use
ALL_BUT_ONE = 1 - 1e-12
# Deep enough that an empty stop goes to its best candidate, not to all cities alike.
LOWEST_EXPONENT = -200
TINY = 1e-20  # keeps slow subnormal numbers out of the single-precision product


def first_potentials(noise: Floats, u0: float) -> Floats:
    """Near where every row and column adds up to 1."""
    return -u0 / 2 * math.log(noise.shape[-1] - 1) + 0.1 * u0 * (2 * noise - 1)


def sigmoid(x: Floats) -> Floats:
    return HALF + HALF * np.tanh(x)


def inverse_sigmoid(V: Floats) -> Floats:
    return np.arctanh(np.clip(2 * V - 1, -ALL_BUT_ONE, ALL_BUT_ONE))


def normalised(V: Floats, column_shift: Floats, sweeps: int) -> Floats:
    """exp(V), in place, with totals near 1. `column_shift` carries on from call to call."""
    V += column_shift
    V -= V.max(axis=2, keepdims=True)
    np.exp(np.maximum(V, LOWEST_EXPONENT, out=V), out=V)
    columns = np.ones_like(column_shift)
    for _ in range(sweeps):
        rows = np.reciprocal(V @ columns.mT)
        columns = np.reciprocal(rows.mT @ V)
    V *= rows
    V *= columns
    V += TINY
    column_shift += np.log(columns)
    return V
