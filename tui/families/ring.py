"""The view of a ring. Its neurons are (index,)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from neurotour.engine.arrays import Floats, as_pairs
from neurotour.engine.networks.network import Network
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.cities import Viewport, draw_markers
from neurotour.tui.drawing.lines import draw_loop
from neurotour.tui.drawing.look import BOLD, REVERSE, Ink
from neurotour.tui.families.plain import Neuron, View, counted_from_one, paint_facts
from neurotour.tui.families.ring_panel import RingScene, paint_ring, pull_of, share_label
from neurotour.tui.families.ring_update import MAX_NEURONS, draw_ring, mark_update
from neurotour.tui.widgets.equations import term_inks

MAX_NAME = 9  # characters, which leaves room in a label for the share


class RingView(View):
    map_leads = True
    premise = "Task: find the shortest round trip.\nThe cities pull a ring of neurons."
    panels = {
        "Tour": "The red path joins the neurons (o), each in the colour of its bar in the "
        "neighbourhood. When you step, the city presented is marked, a line shows how it pulled "
        "the winner (◆), and the faint path is where the ring just was. The read-out visits the "
        "cities in the order of their nearest neurons. The gap is the length above the optimum.",
        "Neighbourhood": "A bar for each neuron: how hard the last update pulled it, from 0 to 1. "
        "The winner (◆), or best-matching unit, is kept in the middle.",
        "Share of wins": "A bar for each neuron. % gives the figures: 7-5% means that neuron 7 has "
        "had 5% of the wins, and G-5% on the map that city G has had 5% of the presentations.",
    }

    def paint_neurons(self, canvas: Canvas, scene: RingScene) -> None:
        paint_ring(canvas, scene)

    def draw_path(self, area: Canvas, scene: RingScene, view: Viewport, dots: Floats) -> None:
        """Through the neurons while they learn, and through the cities at the end."""
        snapshot = scene.snapshot
        if snapshot.outcome:
            draw_loop(area, dots[snapshot.tour], Ink.PATH)
        else:
            draw_ring(area, scene, view)

    def shows_update(self, snapshot: Snapshot) -> bool:
        updated = snapshot.iteration > snapshot.phase.begins and not snapshot.outcome
        return updated and len(snapshot.state.w) <= MAX_NEURONS

    def labels(self, scene: RingScene) -> tuple[Callable[[int], str], int]:
        name, ink = super().labels(scene)
        if "shares" not in scene.view:
            return name, ink
        counts = scene.snapshot.state.presented
        total = int(counts.sum())
        return (lambda city: share_label(name(city)[:MAX_NAME], counts[city], total)), Ink.TEXT

    def draw_cursor(self, area: Canvas, scene: RingScene, view: Viewport) -> None:
        mark_update(area, scene, view)
        place = as_pairs(scene.snapshot.state.w[list(scene.neuron)])
        draw_markers(area, view.cells(place), "+", Ink.TOUR | BOLD | REVERSE)

    def energy_anchors(self, snapshot: Snapshot) -> Sequence[float]:
        return [0]

    def first_neuron(self, snapshot: Snapshot) -> Neuron:
        return (max(0, int(snapshot.state.winner)),)

    def neuron_called(self, network: Network[Any], name: str) -> Neuron:
        return (counted_from_one(name, round(network.params.get("neurons", network.n))),)

    def pointing(self, scene: RingScene, neuron: Neuron) -> RingScene:
        network, state = scene.snapshot.network, scene.snapshot.state
        index = neuron[0] % len(state.w)  # a ring may grow
        nearest = () if scene.snapshot.outcome == "diverged" else network.nearest_neurons(state)
        cities = np.flatnonzero(np.equal(nearest, index)).tolist()
        return replace(scene, neuron=(index,), marked=tuple(cities))

    def moved(self, scene: RingScene, down: int, across: int) -> Neuron:
        count = len(scene.snapshot.state.w)
        return ((scene.neuron[0] + across + down * max(1, count // 8)) % count,)

    def detail_lines(self, snapshot: Snapshot) -> int:
        return 8

    def paint_details(self, canvas: Canvas, scene: RingScene) -> None:
        network, state = scene.snapshot.network, scene.snapshot.state
        (index,), count = scene.neuron, len(state.w)
        place, wins = state.w[index], int(state.wins[index])
        pull = pull_of(scene.snapshot)
        facts = {
            "place": f"x {place.real:.4g}, y {place.imag:.4g}",
            "wins": f"{wins:,} ({wins / max(1, state.wins.sum()):.1%})",
            "nearest to": ", ".join(map(network.cities.label, scene.marked[:20])) or "no city",
            "neighbours": f"{(index - 1) % count + 1} and {(index + 1) % count + 1}",
            "winner": f"neuron {state.winner + 1}" if state.winner >= 0 else "none yet",
            "neighbourhood": f"{pull[index]:.3g} here",
            "width": f"{np.count_nonzero(pull > 0.5)} pulled above 0.5",
        }
        paint_facts(canvas.heading(f"neuron {index + 1} of {count}"), facts, term_inks(scene))
