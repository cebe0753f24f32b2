"""One neuron of a grid: its activation, now and so far, and the terms of its net input."""

import math

import numpy as np

from neurotour.tui.drawing.bars import EIGHTHS
from neurotour.tui.drawing.canvas import Canvas, shorten
from neurotour.tui.drawing.look import BOLD, Ink
from neurotour.tui.families.grid_panel import GridScene
from neurotour.tui.text import spelt_out

NAME, FIGURE, FORMULA = 10, 11, 18  # widths
SPARKS, PLAIN_SPARKS = EIGHTHS[1:], "_.-~*^"


def paint_grid_neuron(canvas: Canvas, scene: GridScene) -> None:
    network, state, (city, stop) = scene.snapshot.network, scene.snapshot.state, scene.neuron
    held = scene.snapshot.phase.held.get(city)
    note = "" if held is None else "held" if held == stop else f"held at {held + 1}"
    title = f"city {network.cities.label(city)} at stop {stop + 1}"
    area = canvas.heading(title, *[(note, Ink.GOOD | BOLD)] * bool(note))
    with np.errstate(all="ignore"):
        terms = network.input_terms(state, city, stop)
    net = float(state.net[city, stop])
    area.text(0, 0, f"{'activation':<{NAME}}{state.a[city, stop]:>{FIGURE}.4g}", Ink.TEXT | BOLD)
    _paint_sparkline(area.part(NAME + FIGURE + 1, 0, 40, 1), scene)
    largest = max(map(abs, [net, *terms.values()]))
    for y, (name, value) in enumerate([*terms.items(), ("net input", net)], 1):
        ink = Ink.TEXT | BOLD if y > len(terms) else Ink.TEXT
        area.text(0, y, f"{' ' * (y <= len(terms)) + name:<{NAME}}{value:>+z{FIGURE}.4g}", ink)
        formula = network.equation_terms.get(name, [""])[0] if y <= len(terms) else "their sum"
        room = area.part(NAME + FIGURE + 1, y, None, 1)
        room.text(
            0, 0, shorten(spelt_out(formula) if area.look.ascii else formula, room.width), Ink.MUTED
        )
        if 0 < largest < math.inf and math.isfinite(value):
            _paint_bar(room.part(FORMULA, 0, 31), value / largest)
    if "weights" in scene.view:
        hint = "Each cell: its weight to this one."
    elif held is not None:
        hint = "Held, whatever its net input."
    else:  # in other grids a leak or a normalisation may outweigh it
        pushed = net and network.step_name
        hint = "The net input is pushing it " + ("up." if net > 0 else "down.") if pushed else ""
    area.text(0, len(terms) + 2, hint, Ink.MUTED)


def _paint_bar(line: Canvas, share: float) -> None:
    half = (line.width - 1) // 2
    if half >= 3:
        size = round(half * abs(share))
        line.text(half, 0, "│", Ink.FAINT)
        x, ink = (half + 1, Ink.ACCENT) if share > 0 else (half - size, Ink.TOUR)
        line.text(x, 0, "█" * size, ink)


def _paint_sparkline(line: Canvas, scene: GridScene) -> None:
    """The activation from the start to now, between the neuron's bounds."""
    now, curve = scene.snapshot, scene.recording.activation_curve(scene.neuron)
    past = np.isfinite(curve.values) & (curve.iterations < now.iteration)
    times = np.append(curve.iterations[past], now.iteration)
    values = np.append(curve.values[past], now.state.a[scene.neuron])
    sampled = np.interp(np.linspace(0, now.iteration, line.width), times, values)
    glyphs, (low, high) = PLAIN_SPARKS if line.look.ascii else SPARKS, now.network.bounds
    levels = np.nan_to_num((sampled - low) / (high - low) * len(glyphs)).clip(0, len(glyphs) - 1)
    line.text(0, 0, "".join(glyphs[int(level)] for level in levels), Ink.TOUR)
