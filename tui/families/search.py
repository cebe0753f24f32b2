"""The view of a search: its tour, and its moves by city and sweep. A neuron is (city,)."""

from dataclasses import replace
from typing import Any

import numpy as np
from rich.cells import cell_len

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.search.search import CERTAIN, TURNS_RECORDED, Search
from neurotour.engine.phrases import counted
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.canvas import Canvas, Span, shorten
from neurotour.tui.drawing.cities import Viewport, caption_in_corner
from neurotour.tui.drawing.lines import DOTS_PER_CELL, draw_lines, draw_loop, in_sight
from neurotour.tui.drawing.theme import CURSOR, Colour, Theme
from neurotour.tui.families.plain import Neuron, View, paint_facts
from neurotour.tui.scene import Scene
from neurotour.tui.widgets.equations import term_colours

MAX_NAME = 6
MAX_EDGES = 15_000  # synapses; more are a solid blot, whose colours a sample gives as well
TRAIL = 0.4  # refractoriness fades from this brightness, so that a firing stands out
SearchScene = Scene[Search]


class SearchView(View):
    map_leads = True
    activation_name = "zeta"
    premise = "Task: find the shortest round trip.\nThe tour is stirred, and settles again."
    panels = {
        "Tour": "The working tour is blue. Over it glow any synapses: an edge brightens as settled "
        "tours use it. The length is that of the shortest tour seen, which is drawn at the end, "
        "and the gap is its length above the optimum.",
        "Firing": "A column for each city, and a row for each warm sweep, the latest on top. The "
        "strongest cells made a move, and the trail above one is its refractoriness fading.",
    }

    def paint_neurons(self, canvas: Canvas, scene: SearchScene) -> None:
        network, theme = scene.snapshot.network, canvas.theme
        shown, pitch = _columns(canvas, scene)
        some = f"{shown.start + 1:,}-{shown.stop:,} of {network.n:,}"
        note = some if len(shown) < network.n else "latest on top"
        area = canvas.heading(network.family.panel, (note, Colour.MUTED))
        if area.height < 3:
            return
        area.spans(0, area.height - 1, _legend(network, theme))
        area = area.part(0, 0, None, area.height - 1)
        cities = slice(shown.start, shown.stop)
        glow = network.recent_moves(scene.snapshot.state, cities).astype(float)
        for age in reversed(range(len(glow) - 1)):
            glow[age] = np.maximum(glow[age], network.afterglow * np.minimum(glow[age + 1], TRAIL))
        rows = (area.height - 1) * theme.rows_per_cell
        levels = heat.levels_of(glow, 0, 1, theme).repeat(-(-rows // len(glow)), axis=0)
        heat.paint_levels(area.part(0, 1), levels.repeat(pitch, axis=1))

        names = [shorten(network.cities.label(city), MAX_NAME) for city in shown]
        longest = max(map(cell_len, names))
        spaced = longest + 1 if longest > 1 else 1  # single letters need no gap
        for index in range(0, len(shown), -(-spaced // pitch)):
            if index * pitch + cell_len(names[index]) <= area.width:
                area.text(index * pitch, 0, names[index], Colour.MUTED)
        if scene.neuron:
            area.text((scene.neuron[0] - shown.start) * pitch, 0, "v".center(pitch), CURSOR)

    def map_heading(self, scene: SearchScene) -> tuple[str, Span]:
        _, (length, colour) = super().map_heading(scene)
        if scene.snapshot.outcome:
            return "shortest tour seen", (length, colour)
        return "working tour", (f"best {length}", colour)

    def draw_path(self, area: Canvas, scene: SearchScene, viewport: Viewport, dots: Floats) -> None:
        state = scene.snapshot.state
        if scene.snapshot.outcome:
            return super().draw_path(area, scene, viewport, dots)
        if not _shows_synapses(area, scene):
            return draw_loop(area, dots[state.working[0]], Colour.TOUR)
        ends, weights = scene.snapshot.network.learned_edges(state)
        if len(weights) > MAX_EDGES:
            seen = np.flatnonzero(in_sight(area, dots / DOTS_PER_CELL)[ends].any(axis=0))
            seen = seen[:: 1 + len(seen) // MAX_EDGES]
            ends, weights = ends[:, seen], weights[seen]
        colours = Colour.HEAT + heat.levels_of(_brightness(weights), 0, 1, area.theme)
        doubtful = weights < CERTAIN
        _draw_edges(area, dots, ends[:, doubtful], colours[doubtful])
        draw_loop(area, dots[state.working[0]], Colour.TOUR)
        return _draw_edges(area, dots, ends[:, ~doubtful], colours[~doubtful])

    def draw_cursor(self, area: Canvas, scene: SearchScene, viewport: Viewport) -> None:
        """There is no cursor on the map, but the synapses' legend also goes on top."""
        if _shows_synapses(area, scene) and (
            key := caption_in_corner(area, "synapse 0 ...... 1", Colour.MUTED)
        ):
            key.spans(
                len("synapse 0 "), 0, heat.swatches(_brightness(np.linspace(0, 1, 6)), area.theme)
            )

    def first_neuron(self, snapshot: Snapshot) -> Neuron:
        return (int((snapshot.state.moves & np.uint64(1)).argmax()),)

    def neuron_called(self, network: Network[Any], name: str) -> Neuron:
        return (network.cities.find(name),)

    def pointing(self, scene: SearchScene, neuron: Neuron) -> SearchScene:
        return replace(scene, neuron=neuron, marked=neuron)

    def moved(self, scene: SearchScene, down: int, across: int) -> Neuron:
        """Across goes by number, and down goes along the working tour."""
        (cities, stops), n = scene.snapshot.state.working, scene.snapshot.network.n
        return (int(cities[(int(stops[(scene.neuron[0] + across) % n]) + down) % n]),)

    def neuron_at(self, canvas: Canvas, scene: SearchScene, x: int, y: int) -> Neuron | None:
        shown, pitch = _columns(canvas, scene)
        return (shown[min(x // pitch, len(shown) - 1)],)

    def detail_lines(self, snapshot: Snapshot) -> int:
        return 8

    def paint_details(self, canvas: Canvas, scene: SearchScene) -> None:
        network, state, (city,) = scene.snapshot.network, scene.snapshot.state, scene.neuron
        label, (cities, stops) = network.cities.label, state.working
        beside = cities[(int(stops[city]) + np.array([-1, 1])) % network.n]
        candidates = network.candidates_of(city) if network.ready else []
        moves = network.recent_moves(state, np.s_[city : city + 1])[:, 0]
        ago = f"{counted(int(moves.argmax()), 'sweep')} ago" if moves.any() else "none lately"
        facts = {
            "between": " and ".join(map(label, beside)),
            "may link to": " ".join(map(label, candidates)) or "being chosen",
            "last move": "in the last warm sweep" if moves[0] else ago,
            network.family.verb: f"{counted(moves.sum(), 'time')} in {TURNS_RECORDED} sweeps",
            **network.outlook(state.zeta[city], network.stage_of(state).relative_temperature),
        }
        if network.learning_rate:
            synapses = sorted(zip(state.weights[city], state.targets[city], strict=True))[::-1]
            learned = [f"{label(target)} ({weight:.2f})" for weight, target in synapses if weight]
            facts["synapses"] = ", ".join(learned) or "none yet"
        colours = {"zeta": term_colours(scene).get("refractoriness", Colour.MUTED)}
        paint_facts(canvas.heading(f"city {label(city)}"), facts, colours)


def _shows_synapses(area: Canvas, scene: SearchScene) -> bool:
    """Without colours they could not be told from the tour."""
    learns = scene.snapshot.network.learning_rate > 0
    return learns and area.theme.depth != "none" and not scene.snapshot.outcome


def _brightness(weights: Floats) -> Floats:
    """The darkest part of the heat scale is left out, since a thin line would not show in it."""
    return 0.15 + 0.85 * weights


def _draw_edges(area: Canvas, dots: Floats, ends: Ints, colours: Ints) -> None:
    for colour in np.unique(colours).tolist():
        starts, stops = ends[:, colours == colour]
        draw_lines(area, dots.take(starts, axis=0), dots.take(stops, axis=0), colour)


def _legend(network: Search, theme: Theme) -> list[Span]:
    """Each word after the colours that stand for it. Only neurons have a refractory trail."""
    meanings: dict[str, list[float]] = {network.family.verb: [1], "did not": [0]}
    if network.afterglow:
        meanings = {network.family.verb: [1], "refractory": [TRAIL, 0.3, 0.2], "rested": [0]}
    spans: list[Span] = []
    for word, values in meanings.items():
        spans += [*heat.swatches(np.array(values), theme), (f" {word}  ", Colour.TEXT)]
    return spans


def _columns(canvas: Canvas, scene: SearchScene) -> tuple[range, int]:
    """The page of cities that holds the cursor, and the width of each."""
    n, width = scene.snapshot.network.n, max(1, canvas.width)
    first = min(scene.neuron[0] // width * width, max(0, n - width)) if scene.neuron else 0
    return range(first, min(n, first + width)), max(1, width // n)
