"""One neuron, in numbers."""

import math

import numpy as np

from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.ring.ring import Ring
from neurotour.tui.drawing.canvas import Canvas, shorten
from neurotour.tui.drawing.look import BOLD, Ink
from neurotour.tui.scene import Scene

NAME_WIDTH, FIGURE_WIDTH = 11, 12


def paint_grid_neuron(canvas: Canvas, scene: Scene) -> None:
    network, state = scene.snapshot.network, scene.snapshot.state
    assert isinstance(network, Grid)
    city, stop = scene.neuron
    area = canvas.heading(f"city {network.cities.label(city)} at stop {stop + 1}")
    with np.errstate(all="ignore"):
        terms = network.input_terms(state, city, stop)
    net = float(state.net[city, stop])
    largest = max(map(abs, [net, *terms.values()]))
    area.text(
        0,
        0,
        f"{'activation':<{NAME_WIDTH}}{state.a[city, stop]:>{FIGURE_WIDTH}.5g}",
        Ink.TEXT | BOLD,
    )
    bars = area.part(NAME_WIDTH + FIGURE_WIDTH + 1, 0, 41)
    half = max(0, bars.width - 1) // 2
    for y, (name, value) in enumerate([*terms.items(), ("= net input", net)], 1):
        ink = Ink.TEXT | BOLD if y > len(terms) else Ink.TEXT
        area.text(0, y, f"{name if y > len(terms) else '  ' + name:<{NAME_WIDTH}}", ink)
        area.text(NAME_WIDTH, y, f"{value:>+z{FIGURE_WIDTH}.5g}", ink)
        size = (
            round(half * abs(value) / largest) if 0 < largest < math.inf and value == value else 0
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


def paint_ring_neuron(canvas: Canvas, scene: Scene) -> None:
    snapshot = scene.snapshot
    network, state = snapshot.network, snapshot.state
    assert isinstance(network, Ring)
    (index,), count = scene.neuron, len(state.w)
    area = canvas.heading(f"neuron {index + 1} of {count}")
    place, wins = state.w[index], int(state.wins[index])
    pull = network.neighbourhood(state, snapshot.iteration)
    facts = {
        "place": f"x {place.real:.4g}, y {place.imag:.4g}",
        "wins": f"{wins:,} ({wins / max(1, state.wins.sum()):.1%})",
        "nearest to": ", ".join(map(network.cities.label, scene.marked[:20])) or "no city",
        "neighbours": f"{(index - 1) % count + 1} and {(index + 1) % count + 1}",
        "last winner": str(int(state.winner) + 1) if state.winner >= 0 else "none yet",
        "pull here": f"{pull[index]:.3g}",
        "width": f"{np.count_nonzero(pull > 0.5)} pulled above 0.5",
    }
    for y, (name, fact) in enumerate(facts.items()):
        x = area.text(0, y, f"{name:<{NAME_WIDTH + 2}}", Ink.MUTED)
        area.text(x, y, shorten(fact, area.width - x), Ink.TEXT)
