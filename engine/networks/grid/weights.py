"""The n⁴ weight table of a Hopfield-Tank grid, held as five numbers and the distance matrix."""

from collections.abc import Callable

import numpy as np

from neurotour.engine.arrays import Floats

FEW_CITIES = 24
FEW_NEURONS = 3000  # up to here, one matrix product beats three additions of slices


class Weights:
    """The weight from neuron (y, j) to (x, i) is the sum of the terms that apply to the pair:

    `row` if x = y, `column` if i = j, `itself` if both, `overall` always, and
    `distance` × d(x, y) if the stops i and j are neighbours.

    `weights @ a` is each neuron's weighted sum of all the activations.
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
        self.distance, self._costs = distance, distance * d
        self._neighbours = np.roll(np.eye(n), 1, axis=0) + np.roll(np.eye(n), -1, axis=0)
        self._row_sums = np.full((n, 1), float(row))
        self._ones = np.ones((1, n))
        self._column_sums = column * np.eye(n) + overall
        # A self-weight costs two more calls, which on a small grid tips the balance to this form.
        self._sandwich = self._as_sandwich() if itself and n <= FEW_CITIES else None

    def _as_sandwich(self) -> tuple[Floats, Floats]:
        """The weighted sum is Σ left · a · right over three pairs. Here they stand side by side."""
        n = len(self._costs)
        same, every = np.eye(n), np.ones((n, n))
        lefts = self._costs, same, every
        rights = self._neighbours, self.row * every + self.itself * same, self._column_sums
        return np.stack(lefts, axis=2).reshape(n, 3 * n), np.hstack(rights)

    def __matmul__(self, a: Floats) -> Floats:
        """Each neuron's weighted sum of all the activations, for one grid or a stack."""
        if a.ndim == 3 and len(a) == 1:
            # On one small grid the calls cost more than the sums, and dot is the cheaper call.
            return self._apply(a[0], np.ndarray.dot)[None]
        return self._apply(a, np.matmul)

    def _apply(self, a: Floats, times: Callable[[Floats, Floats], Floats]) -> Floats:
        if self._sandwich:
            left, right = self._sandwich
            return times(left, times(a, right).reshape(*a.shape[:-2], -1, len(left)))
        # Either way the sum of two neighbours is rounded once, so the choice changes no bit.
        beside = times(a, self._neighbours) if a.size <= FEW_NEURONS else _neighbour_sums(a)
        net = times(self._costs, beside)
        net += times(a, self._row_sums)
        net += times(times(self._ones, a), self._column_sums)
        if self.itself:
            net += self.itself * a
        return net

    def terms(self, a: Floats) -> dict[str, Floats]:
        """`self @ a` for one grid, split by the kind of connection.

        If `itself` just cancels `row` and `column`, those two leave out the neuron's own share.
        """
        cancels = self.itself == -(self.row + self.column)
        own = a if cancels else np.zeros(a.shape)
        terms = {
            "row": self.row * (a.sum(axis=1, keepdims=True) - own),
            "column": self.column * (a.sum(axis=0) - own),
            "global": np.full(a.shape, self.overall * a.sum()),
            "distance": self._costs @ _neighbour_sums(a),
        }
        if self.itself and not cancels:
            terms["self"] = self.itself * a
        return terms

    def classes(self) -> dict[str, float]:
        """The table as an assignment gives it. A neighbour's is `neighbour` + `distance` × d."""
        return {
            "itself": self.overall + self.row + self.column + self.itself,
            "row": self.overall + self.row,
            "column": self.overall + self.column,
            "neighbour": self.overall,
            "distance": self.distance,
            "other": self.overall,
        }

    def into(self, city: int, stop: int) -> Floats:
        """The weights from every neuron to one, laid out as the grid."""
        table = self.overall + np.outer(self._costs[city], self._neighbours[stop])
        table[city] += self.row
        table[:, stop] += self.column
        table[city, stop] += self.itself
        return table


def _neighbour_sums(a: Floats) -> Floats:
    """a(x, i − 1) + a(x, i + 1): one long addition, then the two stops that wrap round."""
    sums, flat = np.empty(a.shape), a.reshape(-1)
    np.add(flat[:-2], flat[2:], out=sums.reshape(-1)[1:-1])
    np.add(a[..., -1], a[..., 1], out=sums[..., 0])
    np.add(a[..., -2], a[..., 0], out=sums[..., -1])
    return sums
