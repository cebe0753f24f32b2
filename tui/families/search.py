"""The view of a search: its tour, and its moves by city and sweep. A neuron is (city,)."""

from dataclasses import replace
from typing import Any

import numpy as np
from rich.cells import cell_len

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.search.graph import Cities
from neurotour.engine.networks.search.search import NO_PARTNER, TURNS_RECORDED, Search
from neurotour.engine.phrases import counted
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.canvas import Canvas, Span, shorten
from neurotour.tui.drawing.cities import Viewport, has_room_for_markers
from neurotour.tui.drawing.lines import draw_lines, draw_loop
from neurotour.tui.drawing.theme import CURSOR, Colour, Theme
from neurotour.tui.families.plain import Neuron, View, paint_facts
from neurotour.tui.scene import Scene
from neurotour.tui.widgets.equations import term_colours

MAX_NAME = 6
SearchScene = Scene[Search]


class SearchView(View):
    map_leads = True
    activation_name = "zeta"
    premise = "Task: find the shortest round trip.\nRed edges are the moves just made."
    panels = {
        "Tour": "The working tour, which the moves change. The last iteration made the red edges "
        "and cut the faint ones. The length is that of the shortest tour seen, which is drawn "
        "at the end, and the gap is its length above the optimum.",
        "Firing": "A column for each city, and a row for each sweep, the latest on top. The "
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
            glow[age] = np.maximum(glow[age], network.afterglow * glow[age + 1])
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
        if has_room_for_markers(area, len(dots)):
            cut = _edges_only_in(state.before, state.working)
            draw_lines(area, dots[cut[0]], dots[cut[1]], Colour.FAINT)
        draw_loop(area, dots[state.working[0]], Colour.TOUR)
        made = _edges_only_in(state.working, state.before)
        # In a crowd each cell has some new edge, and red would hide the tour.
        made = made[:, :: 1 + 20 * made.shape[1] // area.chars.size]
        return draw_lines(area, dots[made[0]], dots[made[1]], Colour.PATH)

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
        return 7

    def paint_details(self, canvas: Canvas, scene: SearchScene) -> None:
        network, state, (city,) = scene.snapshot.network, scene.snapshot.state, scene.neuron
        label, (cities, stops) = network.cities.label, state.working
        beside = cities[(int(stops[city]) + np.array([-1, 1])) % network.n]
        candidates = network.candidates_of(city) if network.ready else []
        moves = network.recent_moves(state, np.s_[city : city + 1])[:, 0]
        sweeps = min(TURNS_RECORDED, scene.snapshot.iteration // len(network.turns))
        when = f"{counted(int(moves.argmax()), 'sweep')} ago" if moves.any() else "long ago"
        last_move = "none yet"
        if (partner := state.partner[city]) != NO_PARTNER:
            last_move = f"to {label(partner)}, {'just now' if moves[0] else when}"
        _, relative_temperature = network.wave_at(scene.snapshot.clock)
        facts = {
            "between": " and ".join(map(label, beside)),
            "may link to": " ".join(map(label, candidates)) or "being chosen",
            "last move": last_move,
            network.family.verb: f"in {moves.sum()} of {counted(sweeps, 'sweep')}",
            **network.outlook(state.zeta[city], relative_temperature),
        }
        colours = {"zeta": term_colours(scene).get("refractoriness", Colour.MUTED)}
        paint_facts(canvas.heading(f"city {label(city)}"), facts, colours)


def _edges_only_in(tour: Cities, other: Cities) -> Ints:
    """Two rows of cities: the ends of each."""
    ends = np.stack([tour[0], np.roll(tour[0], 1)]).astype(np.intp)
    stops = other[1].astype(np.intp)[ends]
    apart = np.abs(stops[0] - stops[1])
    return ends[:, (apart != 1) & (apart != len(apart) - 1)]


def _legend(network: Search, theme: Theme) -> list[Span]:
    """Each word after the colours that stand for it. Only neurons have a refractory trail."""
    meanings: dict[str, list[float]] = {network.family.verb: [1], "did not": [0]}
    if network.afterglow:
        meanings = {network.family.verb: [1], "refractory": [0.7, 0.5, 0.3], "rested": [0]}
    spans: list[Span] = []
    for word, values in meanings.items():
        spans += [*heat.swatches(np.array(values), theme), (f" {word}  ", Colour.TEXT)]
    return spans


def _columns(canvas: Canvas, scene: SearchScene) -> tuple[range, int]:
    """The page of cities that holds the cursor, and the width of each."""
    n, width = scene.snapshot.network.n, max(1, canvas.width)
    first = min(scene.neuron[0] // width * width, max(0, n - width)) if scene.neuron else 0
    return range(first, min(n, first + width)), max(1, width // n)
