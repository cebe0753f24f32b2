"""The view of a search. Its neurons are (city,)."""

from dataclasses import replace
from typing import Any

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.search.graph import Cities
from neurotour.engine.networks.search.search import NO_PARTNER, TURNS_RECORDED
from neurotour.engine.phrases import counted
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas, Span
from neurotour.tui.drawing.cities import Viewport, has_room_for_markers
from neurotour.tui.drawing.lines import draw_lines, draw_loop
from neurotour.tui.drawing.theme import Colour
from neurotour.tui.families.plain import Neuron, View, paint_facts
from neurotour.tui.families.search_panel import SearchScene, city_at, paint_moves
from neurotour.tui.widgets import chart_panel
from neurotour.tui.widgets.equations import term_colours


class SearchView(View):
    map_leads = True
    premise = "Task: find the shortest round trip.\nRed edges are the moves just made."
    panels = {
        "Tour": "The working tour, which the moves change. The last iteration made the red edges "
        "and cut the faint ones. The length is that of the shortest tour seen, which is drawn "
        "at the end, and the gap is its length above the optimum.",
        "Firing": "A column for each city, and a row for each sweep, the latest on top. The "
        "strongest cells made a move, and the trail above one is its refractoriness fading.",
    }

    def paint_neurons(self, canvas: Canvas, scene: SearchScene) -> None:
        paint_moves(canvas, scene)

    def map_heading(self, scene: SearchScene) -> tuple[str, Span]:
        _, (length, colour) = super().map_heading(scene)
        if scene.snapshot.outcome:
            return "shortest tour seen", (length, colour)
        return "working tour", (f"best {length}", colour)

    def paint_first_chart(self, canvas: Canvas, scene: SearchScene) -> None:
        if scene.neuron and scene.recording.has_activations:
            chart_panel.paint_activation(canvas, scene, "its zeta", scene.neuron)
        else:
            super().paint_first_chart(canvas, scene)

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
        return (city_at(canvas, scene, x),)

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
        partner = state.partner[city]
        _, relative_temperature = network.wave_at(scene.snapshot.clock)
        facts = {
            "between": " and ".join(map(label, beside)),
            "may link to": " ".join(map(label, candidates)) or "being chosen",
            "last move": "none yet"
            if partner == NO_PARTNER
            else f"to {label(partner)}, {'just now' if moves[0] else when}",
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
