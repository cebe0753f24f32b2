"""A ring network's neurons: the neighbourhood round the winner, and how often each wins."""

from typing import Any

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.ring.ring import Ring
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.bars import draw_bars
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.look import BOLD, REVERSE, Ink
from neurotour.tui.scene import Scene

LINES_FOR_LOOP = 8  # with fewer, the neighbourhood is drawn as a straight band
RingScene = Scene[Ring[Any]]


def share_label(name: str, count: int, total: int) -> str:
    return f"{name}-{count / max(1, total):.0%}"


def paint_ring(canvas: Canvas, scene: RingScene) -> None:
    snapshot = scene.snapshot
    network, state = snapshot.network, snapshot.state
    count = len(state.w)
    label_width = len(str(count)) + 5
    labelled_lines = -(-count // max(1, (canvas.width + 1) // label_width))
    labelled = labelled_lines <= canvas.height - 3
    win_lines = labelled_lines if labelled else (canvas.height - 2) // 3
    pull_lines = canvas.height - win_lines - 2

    pull = network.neighbourhood(state, snapshot.clock)
    winner, cursor = int(state.winner), next(iter(scene.neuron), -1)
    area = canvas.heading("neighbourhood", *heat.legend(0, 1, canvas.look))
    paint_pull = _paint_loop if pull_lines >= LINES_FOR_LOOP else _paint_band
    paint_pull(area.part(0, 0, None, pull_lines), pull, {winner: "●", cursor: "+"})
    if pull_lines >= LINES_FOR_LOOP and winner >= 0:
        area.centred(pull_lines // 2 - 1, f"● neuron {winner + 1}", Ink.TEXT)
        area.centred(pull_lines // 2, f"won {network.cities.label(int(state.city))}", Ink.MUTED)

    wins = state.wins
    most = f"at most {wins.max() / max(1, wins.sum()):.1%}" * (not labelled)
    area = area.part(0, pull_lines).heading("share of wins", (most, Ink.MUTED))
    if labelled:
        _paint_labelled_wins(area, wins, label_width, winner, cursor)
    elif area.chars.size:
        draw_bars(area, heat.resample(wins.astype(float), area.width), Ink.FAINT)


def _paint_band(canvas: Canvas, pull: Floats, marks: dict[int, str]) -> None:
    levels = heat.levels_of(heat.resample(pull, canvas.width), 0, 1, canvas.look)
    heat.paint_levels(canvas, np.tile(levels, (canvas.height * canvas.look.rows_per_cell, 1)))
    for neuron, glyph in marks.items():
        if neuron >= 0:
            firsts = np.arange(canvas.width) * len(pull) // canvas.width
            columns = np.flatnonzero(firsts == firsts[firsts <= neuron][-1])
            x = int(columns[len(columns) // 2])
            heat.write_on_heat(canvas, x, canvas.height // 2, glyph, levels[x])


def _paint_loop(canvas: Canvas, pull: Floats, marks: dict[int, str]) -> None:
    """The neurons clockwise from the top."""
    rows = canvas.height * canvas.look.rows_per_cell
    radius = min(canvas.width / 2, 1.5 * canvas.height)
    x = (np.arange(canvas.width) + 0.5 - canvas.width / 2) / radius
    y = (np.arange(rows)[:, None] + 0.5) / (rows / 2) - 1
    arcs = min(len(pull), 64)
    levels = heat.levels_of(heat.resample(pull, arcs), 0, 1, canvas.look)
    arc = (np.arctan2(x, -y) / (2 * np.pi) * arcs % arcs).astype(np.intp)
    on_ring = np.abs(np.hypot(x, y) - 0.8) < 0.18
    # The faintest level would be blank where shades stand in for colour.
    heat.paint_levels(canvas, np.where(on_ring, np.maximum(levels, 1)[arc], heat.BLANK))
    for neuron, glyph in marks.items():
        if neuron >= 0:
            angle = 2 * np.pi * (neuron + 0.5) / len(pull)
            column = int(canvas.width / 2 + 0.8 * radius * np.sin(angle))
            line = int(canvas.height / 2 * (1 - 0.8 * np.cos(angle)))
            heat.write_on_heat(canvas, column, line, glyph, levels[neuron * arcs // len(pull)])


def _paint_labelled_wins(
    canvas: Canvas, wins: Ints, label_width: int, winner: int, cursor: int
) -> None:
    across = max(1, (canvas.width + 1) // label_width)
    pitch, total = (canvas.width + 1) // across, int(wins.sum())
    for neuron, count in enumerate(wins.tolist()):
        y, column = divmod(neuron, across)
        label = share_label(str(neuron + 1), count, total).rjust(pitch - 1)
        if neuron == cursor:
            canvas.text(column * pitch, y, ">" + label.lstrip(), Ink.TOUR | BOLD | REVERSE)
        else:
            ink = Ink.MUTED if count else Ink.FAINT
            canvas.text(column * pitch, y, label, Ink.TOUR if neuron == winner else ink)
