"""A heat map with a row for each city and a column for each stop, such as a grid's activations."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from rich.cells import cell_len

from neurotour.engine.arrays import Bools, Floats, Ints, resample
from neurotour.engine.networks.network import Network
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.canvas import Canvas, shorten
from neurotour.tui.drawing.heat import whole_share
from neurotour.tui.drawing.theme import BOLD, CURSOR, REVERSE, Colour
from neurotour.tui.families.plain import Neuron, View, counted_from_one
from neurotour.tui.scene import Scene

Index = TypeVar("Index", int, Ints)
ROOMY = 28  # lines, from which the legend and the axis get lines of their own
WINNER, HELD = "●", "◆"
STRIDES = [digit * 10**power for power in range(5) for digit in (1, 2, 5)]
MAX_MEASURED = 300  # labels; a larger map shows only a few of its own


class GridShape:
    """Where the cells lie on the panel. Heights are in rows of values, `per_line` to a line."""

    def __init__(self, canvas: Canvas, scene: Scene) -> None:
        cities = scene.snapshot.network.cities
        self.n = n = len(cities)
        self.per_line = per_line = canvas.theme.rows_per_cell
        lines = max(1, canvas.height - (5 if canvas.height >= ROOMY else 2))
        longest = max(cell_len(cities.label(city)) for city in range(n)[-MAX_MEASURED:])
        longest = 2 * longest + 1 if lines < n <= 2 * lines else longest  # two names to a line
        spare = canvas.width - 1 - n * min(2, max(1, (canvas.width - 6) // n))
        self.label_width = min(longest, max(5, min(12, spare)))
        columns = max(1, canvas.width - self.label_width - 1)
        width, height = whole_share(columns, n), whole_share(lines * per_line, n)
        # A cell is twice as tall as it is wide; keep the grid roughly square.
        self.width = min(width, whole_share(max(n, 3 * height // per_line), n))
        self.height = min(height, whole_share(max(self.width * per_line // 2, n * per_line), n))
        self.lines = -(-self.height // per_line)
        self.left = self.label_width + 1 + (columns - self.width) // 2
        self.top = (2 if canvas.height >= ROOMY else 1) + (lines - self.height // per_line) // 2

    def x(self, stop: int) -> int:
        return self.left + stop * self.width // self.n + max(0, self.width // self.n - 1) // 2

    def y(self, row: Index) -> Index:
        return self.top + (2 * row + 1) * self.height // (2 * self.n * self.per_line)

    def at(self, x: int, y: int) -> tuple[int, int] | None:
        """The row and stop at a place on the panel, if there is a cell there."""
        middle = (y - self.top) * self.per_line + self.per_line // 2
        row, stop = middle * self.n // self.height, (x - self.left) * self.n // self.width
        return (row, stop) if 0 <= row < self.n and 0 <= stop < self.n else None


class CityStopView(View):
    """A view whose neurons are the cells of this heat map, each known by its city and its stop."""

    def neuron_called(self, network: Network, name: str) -> Neuron:
        city, _, stop = name.rpartition(":")
        return network.cities.find(city), counted_from_one(stop, network.n)

    def pointing(self, scene: Scene, neuron: Neuron) -> Scene:
        return replace(scene, neuron=neuron, marked=neuron[:1])

    def moved(self, scene: Scene, down: int, across: int) -> Neuron:
        order, (city, stop) = row_order(scene).tolist(), scene.neuron
        return order[(order.index(city) + down) % len(order)], (stop + across) % len(order)

    def neuron_at(self, canvas: Canvas, scene: Scene, x: int, y: int) -> Neuron | None:
        found = GridShape(canvas, scene).at(x, y)
        return (int(row_order(scene)[found[0]]), found[1]) if found else None


def row_order(scene: Scene) -> Ints:
    snapshot = scene.snapshot
    if "sorted" not in scene.switches or snapshot.outcome == "diverged":
        return np.arange(snapshot.network.n)
    return snapshot.network.city_order(snapshot.state) if snapshot.tour is None else snapshot.tour


def paint_grid(
    canvas: Canvas,
    scene: Scene,
    title: str,
    values: Floats,
    ends: tuple[float, float],
    winners: Bools | None = None,
    meaning: str = "",
) -> None:
    """Paint values whose rows are in `row_order`. `ends` are those at the heat scale's two ends.

    The `winners` get a mark, and the legend gives its `meaning`.
    """
    order, shape, theme = row_order(scene), GridShape(canvas, scene), canvas.theme
    low, high = ends
    if low > high:  # reducing keeps the largest, which must be the values that stand out
        values, low, high = -values, -low, -high
    levels = heat.levels_of(resample(values, shape.height, shape.width), low, high, theme)
    heat.paint_levels(canvas.part(shape.left, shape.top), levels)

    cities_a_line, row_of = -(-shape.n // shape.lines), order.argsort().tolist()
    # A mark fills a whole cell, and would hide which of its two halves has won.
    markable = cities_a_line == 1 or shape.per_line == 1
    if winners is not None and markable and winners.sum() <= 3 * shape.n:
        for city, stop in np.argwhere(winners).tolist():
            x, y = shape.x(stop), shape.y(row_of[city])
            beneath = levels[(y - shape.top) * shape.per_line :, x - shape.left][: shape.per_line]
            heat.write_on_heat(canvas, x, y, WINNER, int(beneath.max()))
    held = scene.snapshot.phase.held
    marks = [(*cell, HELD, Colour.GOOD | BOLD | REVERSE) for cell in held.items()]
    if scene.neuron:
        city, stop = scene.neuron
        cursor = "[]" if shape.width >= 2 * shape.n else "+"
        marks.append((city, stop, HELD if held.get(city) == stop else cursor, CURSOR))
    for city, stop, text, colour in marks:
        cell = canvas.part(shape.x(stop), shape.y(row_of[city]), len(text), 1)
        cell.text(0, 0, text, colour)
        cell.background[:] = Colour.BACKGROUND
    _label_rows(canvas, shape, scene, order)
    _label_stops(canvas, shape)

    switches, reduced = [word for word in ("sorted", "fixed") if word in scene.switches], ""
    if cities_a_line > 1:
        reduced = f"reduced: {cities_a_line} {'cities a' if canvas.height >= ROOMY else 'a'} line"
    elif shape.width < shape.n:
        reduced = f"reduced: {-(-shape.n // shape.width)} stops a cell"
    if canvas.height < ROOMY:
        canvas.heading(", ".join([reduced or title, *switches]), *heat.legend(*ends, theme))
        return
    canvas.heading(title, (", ".join(switches), Colour.MUTED))
    canvas.text(shape.left, shape.top - 1, reduced or "cities down, stops across", Colour.MUTED)
    legend = heat.legend(*ends, theme, width=12)
    if winners is not None and cities_a_line == 1:
        legend.append((f"   {WINNER} {meaning}", Colour.MUTED))
    canvas.spans(shape.left, shape.top + shape.lines + 2, legend)


def _label_rows(canvas: Canvas, shape: GridShape, scene: Scene, order: Ints) -> None:
    marked, held = set(scene.marked), scene.snapshot.phase.held
    name, half = scene.snapshot.network.cities.label, (shape.label_width - 1) // 2
    lines, firsts = np.unique(shape.y(np.arange(shape.n)), return_index=True)
    for y, rows in zip(lines.tolist(), np.split(order, firsts[1:]), strict=True):
        cities = rows.tolist()
        city = next((each for each in cities if each in marked or each in held), cities[0])
        label = shorten(name(city), shape.label_width)
        if len(cities) == 2 and city not in marked | held.keys():
            pair = [name(each) for each in cities]
            if all(len(each) <= half or (half >= 3 and not each.isdecimal()) for each in pair):
                label = shorten("/".join(each[:half] for each in pair), shape.label_width)
        text, colour = label + " ", int(Colour.MUTED)
        if city in held:
            text, colour = label + HELD, Colour.GOOD | BOLD
        elif city in marked:
            text, colour = label + "›", Colour.ACCENT | BOLD
        canvas.text(shape.left - cell_len(text), y, text, colour)


def _label_stops(canvas: Canvas, shape: GridShape) -> None:
    y, needed = shape.top + shape.lines, len(str(shape.n)) + 1
    stride = next((s for s in STRIDES if s * shape.width >= needed * shape.n), shape.n)
    free_from = 0
    for stop in range(stride - 1, shape.n, stride):
        label = str(stop + 1)
        x = min(shape.x(stop), shape.left + shape.width - len(label))
        if x >= free_from:  # the last, shifted left, may not fit
            free_from = canvas.text(x, y, label, Colour.MUTED) + 1
