"""A ring network's neurons: the neighbourhood round the winner, and how often each wins."""

from functools import lru_cache
from typing import Any

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.ring.ring import Ring
from neurotour.engine.phrases import short_number
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.bars import draw_bars
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.theme import BOLD, CURSOR, Colour, Theme
from neurotour.tui.scene import Scene

MIN_HEAT = 0.4  # lower levels of the heat scale are too like the background for a thin mark
MIN_PULL_LINES, MIN_WIN_LINES = 2, 4
RingScene = Scene[Ring[Any]]


@lru_cache(maxsize=2)  # for the two lanes of a race
def pull_of(snapshot: Snapshot[Ring[Any]]) -> Floats:
    """How hard, from 0 to 1, the last update pulled each neuron. Every panel shares the answer."""
    return np.nan_to_num(snapshot.network.neighbourhood(snapshot.state, snapshot.clock))


def pull_colours(pull: Floats, theme: Theme) -> Ints:
    return Colour.HEAT + heat.levels_of(np.maximum(pull, MIN_HEAT), 0, 1, theme)


def share_label(name: str, count: int, total: int) -> str:
    return f"{name}-{count / max(1, total):.0%}"


def paint_ring(canvas: Canvas, scene: RingScene) -> None:
    count = len(scene.snapshot.state.w)
    if "shares" in scene.switches:
        wanted, paint_wins = 1 + -(-count // _labels_per_line(canvas, count)), _paint_win_labels
    else:
        wanted, paint_wins = max(MIN_WIN_LINES, canvas.height // 3), _paint_win_bars
    pull_lines = max(MIN_PULL_LINES, canvas.height - wanted)
    _paint_neighbourhood(canvas.part(0, 0, None, pull_lines), scene)
    paint_wins(canvas.part(0, pull_lines), scene)


def _paint_neighbourhood(canvas: Canvas, scene: RingScene) -> None:
    """The winner is kept in the middle, so that the bell holds still while it narrows."""
    state, label = scene.snapshot.state, scene.snapshot.network.cities.label
    count, winner = len(state.w), int(state.winner)
    neurons = np.roll(np.arange(count), count // 2 - winner if winner >= 0 else 0)
    won = f"neuron {winner + 1} won {label(int(state.city))[:8]}" if winner >= 0 else "no pull yet"
    area = canvas.heading("neighbourhood", (won, Colour.MUTED))
    pull = pull_of(scene.snapshot)[neurons]
    _paint_neuron_bars(area, scene, neurons, pull, pull_colours(pull, canvas.theme))


def _paint_win_bars(canvas: Canvas, scene: RingScene) -> None:
    state = scene.snapshot.state
    neurons, most = np.arange(len(state.w)), state.wins.max()
    scale = f"up to {short_number(100 * most / max(1, state.wins.sum()))}%"
    area = canvas.heading("share of wins", (scale, Colour.MUTED))
    colours = np.where(neurons == state.winner, Colour.TOUR, Colour.MUTED)
    _paint_neuron_bars(area, scene, neurons, state.wins.astype(float), colours)


def _paint_neuron_bars(
    canvas: Canvas, scene: RingScene, neurons: Ints, heights: Floats, colours: Ints
) -> None:
    """Draw a bar for each neuron, and number the cursor's, the winner and the two at the ends."""
    if not canvas.chars.size:
        return
    count = len(neurons)
    width = heat.whole_share(canvas.width, count)
    area, pitch = canvas.part((canvas.width - width) // 2, 0, width), max(1, width // count)
    heights, bottom = heat.resample(heights, width), max(1, area.height - 1)
    if pitch > 1:
        heights[pitch - 1 :: pitch] = 0
    draw_bars(area.part(0, 0, None, bottom), heights, heat.resample(colours, width))
    order, winner = neurons.tolist(), int(scene.snapshot.state.winner)
    labels = [(scene.neuron[0], "+", CURSOR)] if scene.neuron else []
    if winner >= 0:
        labels.append((winner, "◆", Colour.TOUR | BOLD))
    free = np.ones(width, bool)
    for neuron, mark, colour in [
        *labels,
        (order[0], "", Colour.MUTED),
        (order[-1], "", Colour.MUTED),
    ]:
        text = f"{mark}{neuron + 1}"
        x = max(0, min(order.index(neuron) * width // count, width - len(text)))
        if free[max(0, x - 1) : x + len(text) + 1].all():
            free[x : area.text(x, bottom, text, colour)] = False


def _labels_per_line(canvas: Canvas, count: int) -> int:
    return max(1, (canvas.width + 1) // len(f"{count}-10% "))


def _paint_win_labels(canvas: Canvas, scene: RingScene) -> None:
    """Write each neuron's share or, if they do not all fit, those on the cursor's page."""
    state, across = scene.snapshot.state, _labels_per_line(canvas, len(scene.snapshot.state.w))
    count, page = len(state.w), across * max(1, canvas.height - 1)
    first = scene.neuron[0] // page * page if scene.neuron else 0
    shown = range(first, min(count, first + page))
    some = f"{first + 1:,} to {shown.stop:,} of {count:,}" if len(shown) < count else "by neuron"
    area = canvas.heading("share of wins", (some, Colour.MUTED))
    pitch, total = (canvas.width + 1) // across, int(state.wins.sum())
    for neuron in shown:
        y, column = divmod(neuron - first, across)
        label = share_label(str(neuron + 1), state.wins[neuron], total).rjust(pitch - 1)
        colour = Colour.TOUR | BOLD if neuron == state.winner else Colour.MUTED
        area.text(column * pitch, y, label, CURSOR if neuron in scene.neuron else colour)
