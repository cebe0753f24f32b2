"""The view of a grid. Its neurons are (city, stop)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.network import Network
from neurotour.engine.reference.baselines import nearest_neighbour
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.reference.wolfe_tours import reference_lengths
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.families.grid_neuron import paint_grid_neuron
from neurotour.tui.families.grid_panel import GridScene, GridShape, paint_grid, row_order
from neurotour.tui.families.plain import Neuron, View, counted_from_one


class GridView(View):
    has_weights = True
    premise = "Task: find the shortest round trip.\nA cell says: this city at this stop."
    panels = {
        "Activations": "A row for each city and a column for each stop of the tour. The further "
        "along the legend, the more that city claims that stop. Colours follow the current range, "
        "unless fixed. ● marks a winner, ◆ a held city, and › a city that the notes speak of.",
        "Tour": "The tour that the grid spells now, in true proportions. A read-out is a best "
        "reading of an undecided grid; a converged tour has one winner in every row and column. "
        "The gap is its length above the optimum.",
    }

    def paint_neurons(self, canvas: Canvas, scene: GridScene) -> None:
        paint_grid(canvas, scene)

    def yardsticks(self, snapshot: Snapshot[Grid[Any]]) -> Mapping[str, float]:
        return reference_lengths(snapshot.network.cities) if snapshot.network.wolfe_phases else {}

    def energy_anchors(self, snapshot: Snapshot[Grid[Any]]) -> Sequence[float]:
        return [_tour_energy(snapshot.network, None) or 0]

    def optimal_energy(self, scene: GridScene) -> float | None:
        known = scene.optimum and scene.optimum.tour is not None
        return _tour_energy(scene.snapshot.network, scene.optimum) if known else None

    def neuron_called(self, network: Network[Any], name: str) -> Neuron:
        city, _, stop = name.rpartition(":")
        return network.cities.find(city), counted_from_one(stop, network.n)

    def pointing(self, scene: GridScene, neuron: Neuron) -> GridScene:
        return replace(scene, neuron=neuron, marked=neuron[:1])

    def moved(self, scene: GridScene, down: int, across: int) -> Neuron:
        order, (city, stop) = row_order(scene).tolist(), scene.neuron
        return order[(order.index(city) + down) % len(order)], (stop + across) % len(order)

    def neuron_at(self, canvas: Canvas, scene: GridScene, x: int, y: int) -> Neuron | None:
        found = GridShape.fit(canvas, scene).at(x, y)
        return found and (int(row_order(scene)[found[0]]), found[1])

    def detail_lines(self, snapshot: Snapshot[Grid[Any]]) -> int:
        with np.errstate(all="ignore"):
            return 4 + len(snapshot.network.input_terms(snapshot.state, 0, 0))

    def paint_details(self, canvas: Canvas, scene: GridScene) -> None:
        paint_grid_neuron(canvas, scene)


@lru_cache(maxsize=4)
def _tour_energy(network: Grid[Any], optimum: Optimum | None) -> float | None:
    """Of the optimal tour or, until that is known, of a fair one."""
    if network.annealed:
        return None
    tour = optimum.tour if optimum else None
    return network.family.tour_energy(
        network, nearest_neighbour(network.cities) if tour is None else tour
    )
