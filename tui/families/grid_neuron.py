"""One neuron of a grid: its activation, now and so far, and the terms of its net input."""

import math
from typing import Any

import numpy as np

from neurotour.engine.networks.grid.grid import Grid
from neurotour.tui.drawing.bars import EIGHTHS
from neurotour.tui.drawing.canvas import Canvas, shorten
from neurotour.tui.drawing.theme import BOLD, REVERSE, Colour
from neurotour.tui.scene import Scene
from neurotour.tui.text import spelt_out
from neurotour.tui.widgets.equations import term_colours

NAME, FIGURE, FORMULA = 9, 10, 19  # the widths of the columns
SPARKS, PLAIN_SPARKS = EIGHTHS[1:], "_.-~*^"
GridScene = Scene[Grid[Any]]


def paint_grid_neuron(canvas: Canvas, scene: GridScene) -> None:
    network, state, (city, stop) = scene.snapshot.network, scene.snapshot.state, scene.neuron
    held = scene.snapshot.phase.held.get(city)
    note = "" if held is None else "held" if held == stop else f"held at {held + 1}"
    notes = [(note, Colour.GOOD | BOLD)] if note else []
    area = canvas.heading(f"city {network.cities.label(city)} at stop {stop + 1}", *notes)
    x = area.text(0, 0, f"activation {state.a[city, stop]:>8.4g} ", Colour.TEXT | BOLD)
    _paint_sparkline(area.part(x, 0, 40, 1), scene)

    with np.errstate(all="ignore"):
        terms = network.input_terms(state, city, stop)
    net, colours = float(state.net[city, stop]), term_colours(scene, terms)
    rows = [
        (name, value, network.equation_terms.get(name, [""])[0], colours[name])
        for name, value in terms.items()
    ]
    rows.append(("net input", net, "their sum", Colour.TEXT | BOLD))
    largest = max(map(abs, [net, *terms.values()]))
    for y, (name, value, formula, colour) in enumerate(rows, 1):
        formula = spelt_out(formula) if area.theme.ascii else formula
        line = f"{name:<{NAME}}{value:>+z{FIGURE}.4g} {formula}"
        area.text(0, y, shorten(line, area.width), colour)
        if 0 < largest < math.inf and math.isfinite(value):
            _paint_bar(area.part(NAME + FIGURE + FORMULA + 5, y, 31, 1), value / largest, colour)
    area.text(0, len(rows) + 1, _hint(scene, net, held is not None), Colour.MUTED)


def _hint(scene: GridScene, net: float, held: bool) -> str:
    if "weights" in scene.switches:
        return "Each cell: its weight to this one."
    if held:
        return "Held, whatever its net input."
    if net and scene.snapshot.network.step_name:  # in other grids a leak or scaling may outweigh it
        return f"The net input is pushing it {'up' if net > 0 else 'down'}."
    return ""


def _paint_bar(line: Canvas, share: float, colour: int) -> None:
    """Draw a bar from the middle: to the right for a positive share, and else to the left."""
    half = (line.width - 1) // 2
    if half >= 3:
        size = round(half * abs(share))
        line.text(half, 0, "│", Colour.FAINT)
        line.text(half + 1 if share > 0 else half - size, 0, "█" * size, colour & ~REVERSE)


def _paint_sparkline(line: Canvas, scene: GridScene) -> None:
    """Chart the activation from the start to now, between the neuron's bounds."""
    now, curve = scene.snapshot, scene.recording.activation_curve(scene.neuron)
    past = np.isfinite(curve.values) & (curve.iterations < now.iteration)
    times = np.append(curve.iterations[past], now.iteration)
    values = np.append(curve.values[past], now.state.a[scene.neuron])
    sampled = np.interp(np.linspace(0, now.iteration, line.width), times, values)
    glyphs, (low, high) = PLAIN_SPARKS if line.theme.ascii else SPARKS, now.network.bounds
    levels = np.nan_to_num((sampled - low) / (high - low) * len(glyphs)).clip(0, len(glyphs) - 1)
    line.text(0, 0, "".join(glyphs[int(level)] for level in levels), Colour.TOUR)
