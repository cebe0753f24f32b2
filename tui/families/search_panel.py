"""A search's moves, city by city and sweep by sweep: for neurons, their firing and recovering."""

import numpy as np
from rich.cells import cell_len

from neurotour.engine.networks.search.search import Search
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.canvas import Canvas, Span, shorten
from neurotour.tui.drawing.theme import CURSOR, Colour, Theme
from neurotour.tui.scene import Scene

MAX_NAME = 6
SearchScene = Scene[Search]


def paint_moves(canvas: Canvas, scene: SearchScene) -> None:
    network, theme = scene.snapshot.network, canvas.theme
    shown, pitch = _columns(canvas, scene)
    some = f"{shown.start + 1:,}-{shown.stop:,} of {network.n:,}"
    note = some if len(shown) < network.n else "latest on top"
    area = canvas.heading(network.family.panel, (note, Colour.MUTED))
    if area.height < 3:
        return
    area.spans(0, area.height - 1, _legend(network, theme))
    area = area.part(0, 0, None, area.height - 1)
    glow = network.recent_moves(scene.snapshot.state, np.s_[shown.start : shown.stop]).astype(float)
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


def _legend(network: Search, theme: Theme) -> list[Span]:
    """Each word after the colours that stand for it. Only neurons have a refractory trail."""
    meanings: dict[str, list[float]] = {network.family.verb: [1], "did not": [0]}
    if network.afterglow:
        meanings = {network.family.verb: [1], "refractory": [0.7, 0.5, 0.3], "rested": [0]}
    spans: list[Span] = []
    for word, values in meanings.items():
        spans += [*heat.swatches(np.array(values), theme), (f" {word}  ", Colour.TEXT)]
    return spans


def city_at(canvas: Canvas, scene: SearchScene, x: int) -> int:
    shown, pitch = _columns(canvas, scene)
    return shown[min(x // pitch, len(shown) - 1)]


def _columns(canvas: Canvas, scene: SearchScene) -> tuple[range, int]:
    """The page of cities that holds the cursor, and the width of each."""
    n, width = scene.snapshot.network.n, max(1, canvas.width)
    first = min(scene.neuron[0] // width * width, max(0, n - width)) if scene.neuron else 0
    return range(first, min(n, first + width)), max(1, width // n)
