"""The view of any network, as a heat map and a tour. The other views build on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from neurotour.engine.arrays import Floats, resample
from neurotour.engine.errors import InputError
from neurotour.engine.networks.family import Table
from neurotour.engine.networks.network import Network
from neurotour.engine.reference.optimum import describe_length
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.background import Proof
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.canvas import Canvas, Span, shorten
from neurotour.tui.drawing.cities import Viewport, caption_in_corner, draw_cities, draw_crowd
from neurotour.tui.drawing.lines import draw_band, draw_lines, draw_loop, paint_band
from neurotour.tui.drawing.theme import BOLD, CURSOR, Colour
from neurotour.tui.scene import Scene
from neurotour.tui.widgets import chart_panel

Neuron = tuple[int, ...]
WIDTH_FOR_TWO_CHARTS = 76
FAMILY_SWITCHES = {"sorted", "fixed", "shares", "weights"}


class View:
    """How the networks of one family are drawn, and how the inspector moves over them."""

    chart_leads = False
    """Whether the chart needs height, and so takes half of the main panel."""
    map_leads = False
    """Whether the map gets the main panel, and not the neurons."""
    own_switches: frozenset[str] = frozenset()
    """Which of FAMILY_SWITCHES this view has."""
    activation_name = "activation"
    premise = "Task: find the shortest round trip.\nThe colours are the network's state."
    """Two short lines that tell a newcomer what they are looking at."""
    panels = {
        "State": "The network's numbers, a row of its output to each row of cells.",
        "Tour": "The tour that the state spells now. The gap is its length above the optimum.",
    }
    """What the help says of each panel."""

    def why_not_shown(self, switch: str, run: Recording, proof: Proof) -> str | None:
        """The reason that a switch has no effect on this run, if it has none."""
        lacking = switch in FAMILY_SWITCHES and switch not in self.own_switches
        if lacking or (switch == "terms" and not run.has_terms):
            return f"{run.network.name} has no {switch} view."
        has_tour = proof.optimum is not None and proof.optimum.tour is not None
        if switch == "optimal" and not (has_tour or proof.proving):
            return "No optimal tour is known for this map."
        return None

    def paint_neurons(self, canvas: Canvas, scene: Scene) -> None:
        values = _table(scene.snapshot).values
        low, high = heat.value_range(values)
        name = scene.snapshot.network.family.values_name
        area = canvas.heading(name, *heat.legend(low, high, canvas.theme))
        if area.chars.size:
            cells = resample(values, area.height * canvas.theme.rows_per_cell, area.width)
            heat.paint_levels(area, heat.levels_of(cells, low, high, canvas.theme))
        if scene.neuron:
            y, x = np.add(scene.neuron, 0.5) * area.chars.shape // values.shape
            area.text(int(x), int(y), "+", CURSOR)

    def paint_map(self, canvas: Canvas, scene: Scene) -> None:
        cities, optimum = scene.snapshot.network.cities, scene.optimum
        title, length = self.map_heading(scene)
        zoom = f" ×{scene.zoom.factor:g}" if scene.zoom.factor > 1 else ""
        canvas.heading(title + zoom, length)
        canvas.text(0, canvas.height - 1, cities.drawing_note, Colour.MUTED)
        area, viewport = map_area(canvas, scene)
        if not area.chars.size:
            return
        dots = viewport.dots(cities.points)
        draw_crowd(area, dots)
        if scene.snapshot.outcome != "diverged":
            self.draw_path(area, scene, viewport, dots)
        label, colour = self.labels(scene)
        if "numbers" in scene.switches:
            label, colour = (lambda city: str(city + 1)), Colour.TEXT
        shown = None if "no-labels" in scene.switches else label
        draw_cities(area, viewport.cells(cities.points), shown, scene.marked, colour)
        if "optimal" in scene.switches and optimum and optimum.tour is not None:
            draw_band(area, dots[optimum.tour])
            if key := caption_in_corner(area, "   optimal", Colour.ACCENT):
                paint_band(key, np.arange(key.width)[None] < 2)
        self.draw_cursor(area, scene, viewport)

    def shows_update(self, snapshot: Snapshot) -> bool:
        """Whether the map can show the last update, if it is given `Scene.previous`."""
        return False

    def map_heading(self, scene: Scene) -> tuple[str, Span]:
        now = scene.snapshot
        if now.length is None:
            return "tour", ("none" if now.outcome else "none yet", Colour.MUTED)
        length = describe_length(now.network.cities, now.length, scene.optimum)
        return "converged tour" if now.outcome == "converged" else "read-out", (length, Colour.TEXT)

    def draw_path(self, area: Canvas, scene: Scene, viewport: Viewport, dots: Floats) -> None:
        """Draw the tour, or the edges that are clear so far. The cities are at `dots`."""
        snapshot = scene.snapshot
        if snapshot.tour is not None:
            draw_loop(area, dots[snapshot.tour], Colour.TOUR)
        else:
            edges = snapshot.network.clear_edges(snapshot.state)
            draw_lines(area, dots[edges[:, 0]], dots[edges[:, 1]], Colour.TOUR)

    def labels(self, scene: Scene) -> tuple[Callable[[int], str], int]:
        """A function that gives each city's label on the map, and the labels' colour."""
        return scene.snapshot.network.cities.label, Colour.TEXT | BOLD

    def draw_cursor(self, area: Canvas, scene: Scene, viewport: Viewport) -> None:
        """Mark the inspected neuron, if it has a place on the map."""

    def paint_charts(self, canvas: Canvas, scene: Scene) -> None:
        """Chart the energy or the tour's length, or both side by side if they fit."""
        if canvas.width >= max(WIDTH_FOR_TWO_CHARTS, 4 * canvas.height):
            self.paint_first_chart(canvas.part(0, 0, canvas.width // 2 - 1), scene)
            canvas = canvas.part(canvas.width // 2 + 1, 0)
        elif "length" not in scene.switches:
            self.paint_first_chart(canvas, scene)
            return
        chart_panel.paint_length(canvas, scene, self.yardsticks(scene.snapshot))

    def paint_first_chart(self, canvas: Canvas, scene: Scene) -> None:
        anchors, optimal = self.energy_guides(scene)
        if "terms" in scene.switches and scene.recording.has_terms:
            chart_panel.paint_terms(canvas, scene, anchors)
        elif scene.neuron and scene.recording.has_activations:
            chart_panel.paint_activation(canvas, scene, f"its {self.activation_name}", scene.neuron)
        else:
            chart_panel.paint_energy(canvas, scene, optimal, anchors)

    def energy_guides(self, scene: Scene) -> tuple[Sequence[float], float | None]:
        """Energies that the run will come near, to scale the chart by, and the optimal tour's."""
        return (), None

    def yardsticks(self, snapshot: Snapshot) -> Mapping[str, float]:
        """The named lengths of other tours, to chart this one's against."""
        return {}

    def first_neuron(self, snapshot: Snapshot) -> Neuron:
        """Where the inspector's cursor starts."""
        values = _table(snapshot).values
        return divmod(int(values.argmax()), values.shape[1])

    def neuron_called(self, network: Network, name: str) -> Neuron:
        """The neuron that a lesson names, with numbers from 1."""
        shape = network.family.table(network, network.start([0])[0]).values.shape
        row, _, column = name.rpartition(":")
        return counted_from_one(row, shape[0]), counted_from_one(column, shape[1])

    def pointing(self, scene: Scene, neuron: Neuron) -> Scene:
        """The scene with the cursor on this neuron."""
        return replace(scene, neuron=neuron)

    def moved(self, scene: Scene, down: int, across: int) -> Neuron:
        """The neuron that the arrow keys lead to."""
        index = np.add(scene.neuron, (down, across)) % _table(scene.snapshot).values.shape
        return tuple(index.tolist())

    def neuron_at(self, canvas: Canvas, scene: Scene, x: int, y: int) -> Neuron | None:
        """The neuron that `paint_neurons` puts at this place."""
        return None

    def detail_lines(self, snapshot: Snapshot) -> int:
        """How many lines `paint_details` wants."""
        return 3

    def paint_details(self, canvas: Canvas, scene: Scene) -> None:
        table, (row, column) = _table(scene.snapshot), scene.neuron
        area = canvas.heading(f"{table.row} {row + 1}, {table.headings()[column]}")
        paint_facts(area, {"value": f"{table.values[row, column]:.5g}"})


def map_area(canvas: Canvas, scene: Scene) -> tuple[Canvas, Viewport]:
    """The part of the panel that lies below its heading, and the viewport of the map in it."""
    first, now = scene.snapshot.setup.cities, scene.snapshot.network.cities
    area = canvas.part(0, 1, None, canvas.height - (2 if now.drawing_note else 1))
    margin = 2 if area.height >= 16 else 0
    viewport = Viewport.around(first.points, area, margin)
    # The picture holds still while a city moves, unless that would hide the city.
    cells = viewport.cells(now.points[[city for city, _ in scene.snapshot.phase.moves]])
    if ((cells < 0) | (cells >= (area.width, area.height))).any():
        viewport = Viewport.around(np.vstack([first.points, now.points]), area, margin)
    return area, viewport.zoomed(*scene.zoom)


def counted_from_one(number: str, count: int) -> int:
    if not (number.isdecimal() and 1 <= int(number[:9]) <= count):
        raise InputError(f"inspect needs a number from 1 to {count}, not {number!r}.")
    return int(number) - 1


def paint_facts(canvas: Canvas, facts: Mapping[str, str], colours: Mapping[str, int] = {}) -> None:
    """Write each fact on a line, after its name. A name that is in `colours` has that colour."""
    x = max(map(len, facts)) + 2
    for y, (name, fact) in enumerate(facts.items()):
        canvas.text(0, y, name, colours.get(name, Colour.MUTED))
        canvas.text(x, y, shorten(fact, canvas.width - x), Colour.TEXT)


def _table(snapshot: Snapshot) -> Table:
    return snapshot.network.family.table(snapshot.network, snapshot.state)
