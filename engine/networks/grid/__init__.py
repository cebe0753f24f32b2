"""Networks with a neuron for each city and stop. docs/python.md shows how to write one."""

from neurotour.engine.networks.grid.grid import Grid, GridState
from neurotour.engine.networks.grid.weights import Weights

__all__ = ["Grid", "GridState", "Weights"]
