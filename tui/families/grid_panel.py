"""A grid network's activations: a row for each city, a column for each stop."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.cells import cell_len

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.grid.readout import fuzzy_tour
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.canvas import Canvas, shorten
from neurotour.tui.drawing.heat import whole_share
from neurotour.tui.drawing.look import BOLD, REVERSE, Ink
from neurotour.tui.scene import Scene

ROOMY = 28  # lines, from which the legend and the axis get lines of their own
WINNER, HELD = "●", "◆"
STRIDES = (1, 2, 5, 10, 20, 50, 100, 200)
GridScene = Scene[Grid[Any]]


@dataclass(frozen=True)
class GridShape:
    """Where the cells lie on the panel. Heights are in rows of values, `per_line` to a line."""

    n: int
    left: int
    top: int
    width: int
    height: int
    per_line: int
    label_width: int

    @classmethod
    def fit(cls, canvas: Canvas, scene: GridScene) -> "GridShape":
        cities, per_line = scene.snapshot.network.cities, canvas.look.rows_per_cell
        n, lines = len(cities), max(1, canvas.height - (5 if canvas.height >= ROOMY else 2))
        longest = max(cell_len(cities.label(city)) for city in range(n))
        longest = 2 * longest + 1 if lines < n <= 2 * lines else longest  # two names to a line
        spare = canvas.width - 1 - n * min(2, max(1, (canvas.width - 6) // n))
        label_width = min(longest, max(5, min(12, spare)))
        columns = max(1, canvas.width - label_width - 1)
        width, height = whole_share(columns, n), whole_share(lines * per_line, n)
        # A cell is twice as tall as it is wide; keep the grid roughly square.
        width = min(width, whole_share(max(n, 3 * height // per_line), n))
        height = min(height, whole_share(max(width * per_line // 2, n * per_line), n))
        left = label_width + 1 + (columns - width) // 2
        top = 1 + (lines - height // per_line) // 2 + (canvas.height >= ROOMY)
        return cls(n, left, top, width, height, per_line, label_width)

    @property
    def lines(self) -> int:
        return -(-self.height // self.per_line)

    def x(self, stop: int) -> int:
        return self.left + stop * self.width // self.n + max(0, self.width // self.n - 1) // 2

    def y(self, row: int) -> int:
        return self.top + (2 * row + 1) * self.height // (2 * self.n * self.per_line)

    def at(self, x: int, y: int) -> tuple[int, int] | None:
        """The row and stop at a place on the panel."""
        middle = (y - self.top) * self.per_line + self.per_line // 2
        row, stop = middle * self.n // self.height, (x - self.left) * self.n // self.width
        return (row, stop) if 0 <= row < self.n and 0 <= stop < self.n else None


def row_order(scene: GridScene) -> Ints:
    snapshot = scene.snapshot
    if "sorted" not in scene.view or snapshot.outcome == "diverged":
        return np.arange(snapshot.network.n)
    return fuzzy_tour(snapshot.state.a, 0) if snapshot.tour is None else snapshot.tour


def paint_grid(canvas: Canvas, scene: GridScene) -> None:
    network, state = scene.snapshot.network, scene.snapshot.state
    showing_weights = "weights" in scene.view
    # Nearly all weights inhibit, so the most negative are the ones to stand out.
    values = -network.weights_into(state, *scene.neuron) if showing_weights else state.a
    fixed = "fixed" in scene.view and not showing_weights
    low, high = network.bounds if fixed else heat.value_range(values)
    order, shape = row_order(scene), GridShape.fit(canvas, scene)

    reduced = heat.resample(heat.resample(values[order], shape.height), shape.width, axis=1)
    levels = heat.levels_of(reduced, low, high, canvas.look)
    heat.paint_levels(canvas.part(shape.left, shape.top), levels)

    def mark(row: int, stop: int, text: str) -> None:
        x, y = shape.x(stop), shape.y(row)
        rows = slice((y - shape.top) * shape.per_line, (y - shape.top + 1) * shape.per_line)
        heat.write_on_heat(canvas, x, y, text, int(levels[rows, x - shape.left].max()))

    crowding = -(-shape.n // shape.lines)
    # A mark fills a whole cell, and would hide which of its two halves has won.
    if not showing_weights and (crowding == 1 or shape.per_line == 1):
        winners = np.argwhere(network.winners(state)[order]).tolist()
        for row, stop in winners if len(winners) <= 3 * shape.n else ():
            mark(row, stop, WINNER)
    for city, stop in scene.snapshot.phase.held.items():
        x, y = shape.x(stop), shape.y(order.tolist().index(city))
        canvas.text(x, y, HELD, Ink.GOOD | BOLD | REVERSE)
        canvas.part(x, y, 1, 1).paper[:] = Ink.PAPER
    if scene.neuron:
        city, stop = scene.neuron
        row = order.tolist().index(city)
        cursor = "[]" if shape.width >= 2 * shape.n else "+"
        canvas.text(shape.x(stop), shape.y(row), cursor, Ink.TOUR | BOLD | REVERSE)
        canvas.part(shape.x(stop), shape.y(row), len(cursor), 1).paper[:] = Ink.PAPER
    _label_rows(canvas, shape, scene, order)
    _label_stops(canvas, shape)

    switches = [word for word in ("sorted", "fixed") if word in scene.view]
    title, ends = ("weights", (-low, -high)) if showing_weights else ("activations", (low, high))
    reduced_by = f"{crowding} cities a line" * (crowding > 1)
    reduced_by = reduced_by or f"{-(-shape.n // shape.width)} stops a cell" * (
        shape.width < shape.n
    )
    if canvas.height >= ROOMY:
        axes = f"reduced: {reduced_by}" if reduced_by else "cities down, stops across"
        canvas.heading(title, (", ".join(switches), Ink.MUTED))
        y = shape.top + shape.lines + 2
        canvas.text(shape.left, shape.top - 1, axes, Ink.MUTED)
        x = canvas.spans(shape.left, y, heat.legend(*ends, canvas.look, 12))
        if not showing_weights and crowding == 1:
            level = "the mean" if network.threshold is None else f"{network.threshold:g}"
            canvas.text(x + 3, y, f"{WINNER} above {level}", Ink.MUTED)
    else:
        title = f"reduced: {reduced_by}".replace(" cities", "") if reduced_by else title
        canvas.heading(", ".join([title, *switches]), *heat.legend(*ends, canvas.look))


def _label_rows(canvas: Canvas, shape: GridShape, scene: GridScene, order: Ints) -> None:
    marked, held = set(scene.marked), scene.snapshot.phase.held
    on_line: dict[int, list[int]] = {}
    for row, city in enumerate(order.tolist()):
        on_line.setdefault(shape.y(row), []).append(city)
    name, half = scene.snapshot.network.cities.label, (shape.label_width - 1) // 2
    for y, cities in on_line.items():
        city = next((each for each in cities if each in marked or each in held), cities[0])
        label = shorten(name(city), shape.label_width)
        if len(cities) == 2 and city not in marked | held.keys():
            pair = [name(each) for each in cities]
            if all(len(each) <= half or (half >= 3 and not each.isdecimal()) for each in pair):
                label = shorten("/".join(each[:half] for each in pair), shape.label_width)
        text, ink = (label + "›", Ink.ACCENT | BOLD) if city in marked else (label + " ", Ink.MUTED)
        if city in held:
            text, ink = label + HELD, Ink.GOOD | BOLD
        canvas.text(shape.left - cell_len(text), y, text, ink)


def _label_stops(canvas: Canvas, shape: GridShape) -> None:
    y, needed = shape.top + shape.lines, len(str(shape.n)) + 1
    stride = next((s for s in STRIDES if s * shape.width >= needed * shape.n), shape.n)
    for stop in range(stride - 1, shape.n, stride):
        label = str(stop + 1)
        canvas.text(min(shape.x(stop), shape.left + shape.width - len(label)), y, label, Ink.MUTED)
