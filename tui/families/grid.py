"""The view of a grid. Its neurons are (city, stop)."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.reference.wolfe_tours import reference_lengths
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.look import BOLD, Ink
from neurotour.tui.families.grid_panel import GridScene, GridShape, paint_grid, row_order
from neurotour.tui.families.plain import NAME_WIDTH, Neuron, View

FIGURE_WIDTH = 12


class GridView(View):
    has_weights = True
    panels = {
        "Activations": "A row for each city and a column for each stop of the tour. The further "
        "along the legend, the more that city claims that stop. Colours follow the current range, "
        "unless fixed. ● marks a winner, and › a city that the notes speak of.",
        "Tour": "The tour that the grid spells now, in true proportions. A read-out is a best "
        "reading of an undecided grid; a converged tour has one winner in every row and column. "
        "The gap is its length above the optimum.",
    }

    def paint_neurons(self, canvas: Canvas, scene: GridScene) -> None:
        paint_grid(canvas, scene)

    def yardsticks(self, snapshot: Snapshot[Grid[Any]]) -> Mapping[str, float]:
        return reference_lengths(snapshot.network.cities) if snapshot.network.wolfe_phases else {}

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
        network, state = scene.snapshot.network, scene.snapshot.state
        city, stop = scene.neuron
        area = canvas.heading(f"city {network.cities.label(city)} at stop {stop + 1}")
        with np.errstate(all="ignore"):
            terms = network.input_terms(state, city, stop)
        net = float(state.net[city, stop])
        largest = max(map(abs, [net, *terms.values()]))
        activation = f"{'activation':<{NAME_WIDTH}}{state.a[city, stop]:>{FIGURE_WIDTH}.5g}"
        area.text(0, 0, activation, Ink.TEXT | BOLD)
        bars = area.part(NAME_WIDTH + FIGURE_WIDTH + 1, 0, 41)
        half = max(0, bars.width - 1) // 2
        for y, (name, value) in enumerate([*terms.items(), ("= net input", net)], 1):
            ink = Ink.TEXT | BOLD if y > len(terms) else Ink.TEXT
            area.text(0, y, f"{name if y > len(terms) else '  ' + name:<{NAME_WIDTH}}", ink)
            area.text(NAME_WIDTH, y, f"{value:>+z{FIGURE_WIDTH}.5g}", ink)
            size = (
                round(half * abs(value) / largest)
                if 0 < largest < math.inf and value == value
                else 0
            )
            bars.text(half, y, "│", Ink.FAINT)
            if value > 0:
                bars.text(half + 1, y, "█" * size, Ink.ACCENT)
            else:
                bars.text(half - size, y, "█" * size, Ink.TOUR)
        if "weights" in scene.view:
            hint = "Each cell: its weight to this one."
        else:
            hint = "The net input is pushing it " + ("up." if net > 0 else "down.") if net else ""
        area.text(0, len(terms) + 2, hint, Ink.MUTED)
