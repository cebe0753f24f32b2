"""Sinkhorn's scaling of a grid's rows and columns."""

import numpy as np

from neurotour.engine.arrays import Floats

# Deep enough that an empty stop goes to its best candidate, not to all cities alike.
LOWEST_EXPONENT = -200
TINY = 1e-20  # keeps slow subnormal numbers out of the single-precision product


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
