"""The n⁴ weight table of a Hopfield-Tank grid, held as five numbers and the distance matrix."""

import numpy as np

from neurotour.engine.arrays import Floats


class Weights:
    """The weight from neuron (y, j) to (x, i) is the sum of the terms that apply to the pair:

    `row` if x = y, `column` if i = j, `itself` if both, `overall` always, and
    `distance` × d(x, y) if the stops i and j are neighbours.
    """

    def __init__(
        self,
        d: Floats,
        *,
        row: float = 0,
        column: float = 0,
        itself: float = 0,
        overall: float = 0,
        distance: float = 0,
    ) -> None:
        n = len(d)
        self.row, self.column, self.itself, self.overall = row, column, itself, overall
        self._costs = distance * d
        self._neighbours = np.roll(np.eye(n), 1, axis=0) + np.roll(np.eye(n), -1, axis=0)
        self._row_sums = np.full((n, 1), float(row))
        self._ones = np.ones((1, n))
        self._column_sums = column * np.eye(n) + overall

    def __matmul__(self, a: Floats) -> Floats:
        """Each neuron's weighted sum of all the activations, for one grid or a stack."""
        net: Floats = self._costs @ (a @ self._neighbours)
        net += a @ self._row_sums
        net += (self._ones @ a) @ self._column_sums
        if self.itself:
            net += self.itself * a
        return net

    def terms(self, a: Floats, city: int, stop: int) -> dict[str, float]:
        """One neuron's weighted sum, split by the kind of connection."""
        terms = {
            "row": self.row * a[city].sum(),
            "column": self.column * a[:, stop].sum(),
            "global": self.overall * a.sum(),
            "distance": self._costs[city] @ a @ self._neighbours[stop],
        }
        return terms | ({"self": self.itself * a[city, stop]} if self.itself else {})

    def into(self, city: int, stop: int) -> Floats:
        """The weights from every neuron to one, laid out as the grid."""
        table = self.overall + np.outer(self._costs[city], self._neighbours[stop])
        table[city] += self.row
        table[:, stop] += self.column
        table[city, stop] += self.itself
        return table
