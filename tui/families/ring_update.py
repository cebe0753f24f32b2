"""A ring on its map, and the update that has just moved it."""

import numpy as np

from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.cities import Viewport, caption_in_corner, draw_markers, in_sight
from neurotour.tui.drawing.lines import draw_lines, draw_loop
from neurotour.tui.drawing.look import BOLD, REVERSE, Ink
from neurotour.tui.families.ring_panel import RingScene, pull_inks, pull_of

MAX_NEURONS = 2000  # beyond that, single neurons cannot be made out
APART = 3  # columns, from which neurons can have markers and still leave a path between them


def draw_ring(area: Canvas, scene: RingScene, view: Viewport) -> None:
    now = scene.snapshot
    dots = view.dots(now.output)
    if scene.previous:
        before = view.dots(scene.previous.output)
        draw_loop(area, before, Ink.FAINT)
        if len(before) == len(dots):  # unless the ring has just grown
            city = view.dots(now.network.cities.points[[now.state.city]])
            draw_lines(area, before[[now.state.winner]], city, Ink.TOUR)
    # On a blank sheet, so that the path takes its cells whole.
    sheet = Canvas(area.width, area.height, area.look)
    draw_loop(sheet, dots, Ink.PATH)
    path = sheet.chars != ord(" ")
    area.chars[path], area.ink[path] = sheet.chars[path], Ink.PATH
    if len(dots) <= MAX_NEURONS:
        _colour_neurons(area, scene, view.cells(now.output))


def _colour_neurons(area: Canvas, scene: RingScene, cells: np.ndarray) -> None:
    """Crowded neurons only tint the path, and only where they were pulled hard."""
    pull = pull_of(scene.snapshot)
    inks = pull_inks(pull, area.look)
    gaps = np.abs(cells - np.roll(cells, 1, axis=0)) @ (1, 2)
    alone = np.minimum(gaps, np.roll(gaps, -1)) >= APART
    shown = np.flatnonzero(in_sight(area, cells) & (alone | (pull > 0.5)))
    shown = shown[pull[shown].argsort()]
    x, y = cells[shown].T
    area.ink[y, x] = inks[shown] | BOLD
    area.chars[y[alone[shown]], x[alone[shown]]] = ord("o")


def mark_update(area: Canvas, scene: RingScene, view: Viewport) -> None:
    """The city presented and its winner, over everything else."""
    if not scene.previous:
        return
    now, cities = scene.snapshot, scene.snapshot.network.cities
    city, winner = int(now.state.city), int(now.state.winner)
    draw_markers(area, view.cells(now.output[[winner]]), "◆", Ink.TOUR | BOLD)
    draw_markers(area, view.cells(cities.points[[city]]), "●", Ink.TOUR | BOLD | REVERSE)
    caption = f"{cities.label(city)} pulled neuron {winner + 1} (◆)"
    caption_in_corner(area, caption, Ink.TOUR)
