"""The view of the trained network. As in a grid, the cursor is on a city at a stop."""

from functools import lru_cache

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.networks.attention import Attention, TopAttention
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas, Span, shorten
from neurotour.tui.drawing.cities import Viewport
from neurotour.tui.drawing.lines import draw_lines, in_sight
from neurotour.tui.drawing.theme import BOLD, CURSOR, REVERSE, Colour
from neurotour.tui.families.grid_panel import CityStopView, paint_grid, row_order
from neurotour.tui.families.plain import Neuron
from neurotour.tui.families.ring import pull_colours
from neurotour.tui.scene import Scene
from neurotour.tui.widgets import chart_panel

MAX_CELLS = 400  # along each side of the grid; no terminal shows more
LINE_FROM = 0.15  # the probability from which a candidate gets a line


class AttentionView(CityStopView):
    own_switches = frozenset({"sorted"})
    premise = "Task: find the shortest round trip.\nA trained net picks each next city."
    panels = {
        "Probabilities": "A row for each city and a column for each stop. A column is one softmax: "
        "the probability of each city in the window. ● was chosen, and ◆ is held.",
        "Path": "The path so far, with its ends marked. The next stop's candidates are coloured by "
        "probability. In the inspector, red lines lead to the cities that the heads attend to.",
        "Entropy": "How unsure each choice was: 0 bits is certain, and 1 is a toss-up between two.",
    }

    def paint_neurons(self, canvas: Canvas, scene: Scene[Attention]) -> None:
        now = scene.snapshot
        grid = now.network.probability_grid(now.state, row_order(scene), MAX_CELLS)
        n = now.network.n
        chosen = np.arange(n)[:, None] == now.state.path if n <= MAX_CELLS else None
        paint_grid(canvas, scene, "probabilities", grid, (0, 1), chosen, "chosen")

    def map_heading(self, scene: Scene[Attention]) -> tuple[str, Span]:
        now = scene.snapshot
        if now.tour is None:
            return "path so far", (f"{now.state.filled:,} of {now.network.n:,}", Colour.TEXT)
        return "its tour", super().map_heading(scene)[1]

    def draw_path(
        self, area: Canvas, scene: Scene[Attention], viewport: Viewport, dots: Floats
    ) -> None:
        state = scene.snapshot.state
        super().draw_path(area, scene, viewport, dots)
        if not scene.neuron:
            choices = state.choices(state.filled) if scene.snapshot.tour is None else {}
            origin = state.path[state.filled - 1]
            ends = [city for city, probability in choices.items() if probability >= LINE_FROM]
        elif top := _top_attention(scene.snapshot, scene.neuron):
            origin, ends = top.query, np.unique(top.cities).tolist()
        else:
            return
        draw_lines(area, dots[[origin] * len(ends)], dots[ends], Colour.PATH)

    def draw_cursor(self, area: Canvas, scene: Scene[Attention], viewport: Viewport) -> None:
        """Light the candidates for the next stop, and mark the two ends of the path."""
        now, state = scene.snapshot, scene.snapshot.state
        if now.tour is not None or scene.neuron:
            return
        cells, choices = viewport.cells(now.network.cities.points), state.choices(state.filled)
        colours = pull_colours(np.array(list(choices.values())), area.theme).tolist()
        lit = dict(reversed(list(zip(choices, colours, strict=True))))  # the likeliest on top
        lit[state.path[0]], lit[state.path[state.filled - 1]] = Colour.GOOD | REVERSE, CURSOR
        for city, colour in lit.items():
            x, y = cells[city].tolist()
            if in_sight(area, cells[city]):
                glyph = chr(area.chars[y, x])
                area.text(x, y, glyph if glyph.isalpha() else "●", colour | BOLD)

    def paint_charts(self, canvas: Canvas, scene: Scene[Attention]) -> None:
        """There is no length to chart until the end, so the entropy gets all the room."""
        chart_panel.paint_energy(canvas, scene, None, anchors=(0, 1))

    def first_neuron(self, snapshot: Snapshot) -> Neuron:
        stop = min(snapshot.state.filled, snapshot.network.n - 1)
        return next(iter(snapshot.state.choices(stop))), stop

    def detail_lines(self, snapshot: Snapshot[Attention]) -> int:
        return 3 + snapshot.network.layers

    def paint_details(self, canvas: Canvas, scene: Scene[Attention]) -> None:
        now, (city, stop) = scene.snapshot, scene.neuron
        label = now.network.cities.label
        area = canvas.heading(f"city {label(city)} at stop {stop + 1}")
        area.text(0, 0, _standing(now, city, stop), Colour.TEXT | BOLD)
        if (top := _top_attention(now, scene.neuron)) is None:
            return
        area.text(0, 1, f"From {label(top.query)}, each head attends most to:", Colour.MUTED)
        pitch = min(16, (area.width - 7) // top.cities.shape[1])
        for (layer, head), other in np.ndenumerate(top.cities):
            name = shorten(label(int(other)), max(1, pitch - 4))
            entry = f"{name} {top.weights[layer, head]:.0%}"
            area.text(0, 2 + layer, f"layer {layer + 1}", Colour.MUTED)
            area.text(8 + head * pitch, 2 + layer, entry, Colour.TEXT)


def _standing(now: Snapshot[Attention], city: int, stop: int) -> str:
    """What the network made of this city for this stop."""
    state = now.state
    if now.phase.held.get(city) == stop:
        return "Held for this stop."
    if stop > state.filled:
        return "That stop is still to come."
    if stop == 0:
        return f"The path starts at {now.network.cities.label(state.path[0])}."
    if (probability := state.choices(stop).get(city)) is not None:
        return f"Probability {probability:.1%}{', chosen' if state.path[stop] == city else ''}."
    return "Already visited." if city in state.path[:stop] else "Not in the window."


@lru_cache(maxsize=1)
def _top_attention(now: Snapshot[Attention], neuron: Neuron) -> TopAttention | None:
    return now.network.top_attention(now.state, *neuron)
