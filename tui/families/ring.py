"""The view of a ring: its path, the neighbourhood and each neuron's wins. A neuron is (index,)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from neurotour.engine.arrays import Floats, Ints, resample
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.ring.ring import Ring
from neurotour.engine.phrases import short_number
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.canvas import SPACE, Canvas
from neurotour.tui.drawing.cities import Viewport, caption_in_corner, draw_markers
from neurotour.tui.drawing.lines import draw_lines, draw_loop, in_sight
from neurotour.tui.drawing.theme import BOLD, CURSOR, Colour, Theme
from neurotour.tui.families.plain import Neuron, View, counted_from_one, paint_facts
from neurotour.tui.scene import Scene
from neurotour.tui.widgets.equations import term_colours

MAX_NEURONS = 2000  # beyond that, single neurons cannot be made out
MIN_GAP = 3  # columns between neurons, for them to have markers and still leave a path between
MAX_NAME = 9  # characters, which leaves room in a label for the share
MIN_HEAT = 0.4  # lower levels of the heat scale are too like the background for a thin mark
MIN_PULL_LINES, MIN_WIN_LINES = 2, 4


class RingView(View):
    map_leads = True
    own_switches = frozenset({"shares"})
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

    def paint_neurons(self, canvas: Canvas, scene: Scene[Ring]) -> None:
        count = len(scene.snapshot.state.w)
        if "shares" in scene.switches:
            wanted, paint_wins = 1 + -(-count // _labels_per_line(canvas, count)), _paint_win_labels
        else:
            wanted, paint_wins = max(MIN_WIN_LINES, canvas.height // 3), _paint_win_bars
        pull_lines = max(MIN_PULL_LINES, canvas.height - wanted)
        _paint_neighbourhood(canvas.part(0, 0, None, pull_lines), scene)
        paint_wins(canvas.part(0, pull_lines), scene)

    def draw_path(self, area: Canvas, scene: Scene[Ring], viewport: Viewport, dots: Floats) -> None:
        """The path joins the neurons while they learn, and the cities at the end."""
        now = scene.snapshot
        if now.outcome:
            draw_loop(area, dots[now.tour], Colour.PATH)
            return
        ring = viewport.dots(now.output)
        if scene.previous:
            before = viewport.dots(scene.previous.output)
            draw_loop(area, before, Colour.FAINT)
            if len(before) == len(ring):  # unless the ring has just grown
                draw_lines(area, before[[now.state.winner]], dots[[now.state.city]], Colour.TOUR)
        # Drawn apart, so that the path's cells take in no dots of the lines beneath.
        sheet = Canvas(area.width, area.height, area.theme)
        draw_loop(sheet, ring, Colour.PATH)
        path = sheet.chars != SPACE
        area.chars[path], area.foreground[path] = sheet.chars[path], Colour.PATH
        if len(ring) <= MAX_NEURONS:
            _draw_neurons(area, viewport.cells(now.output), _pull_of(now))

    def shows_update(self, snapshot: Snapshot) -> bool:
        updated = snapshot.iteration > snapshot.phase.begins and not snapshot.outcome
        return updated and len(snapshot.state.w) <= MAX_NEURONS

    def labels(self, scene: Scene[Ring]) -> tuple[Callable[[int], str], int]:
        name, colour = super().labels(scene)
        if "shares" not in scene.switches:
            return name, colour
        counts = scene.snapshot.state.presented
        total = int(counts.sum())
        return (lambda city: _share_label(name(city)[:MAX_NAME], counts[city], total)), Colour.TEXT

    def draw_cursor(self, area: Canvas, scene: Scene[Ring], viewport: Viewport) -> None:
        """Mark the last update's city and winner too."""
        now, cities = scene.snapshot, scene.snapshot.network.cities
        if scene.previous:
            city, winner = int(now.state.city), int(now.state.winner)
            draw_markers(area, viewport.cells(now.output[[winner]]), "◆", Colour.TOUR | BOLD)
            draw_markers(area, viewport.cells(cities.points[[city]]), "●", CURSOR)
            caption = f"{cities.label(city)} pulled neuron {winner + 1} (◆)"
            caption_in_corner(area, caption, Colour.TOUR)
        draw_markers(area, viewport.cells(now.output[list(scene.neuron)]), "+", CURSOR)

    def energy_guides(self, scene: Scene[Ring]) -> tuple[Sequence[float], float | None]:
        return [0], None

    def first_neuron(self, snapshot: Snapshot) -> Neuron:
        return (max(0, int(snapshot.state.winner)),)

    def neuron_called(self, network: Network, name: str) -> Neuron:
        return (counted_from_one(name, round(network.params.get("neurons", network.n))),)

    def pointing(self, scene: Scene[Ring], neuron: Neuron) -> Scene[Ring]:
        network, state = scene.snapshot.network, scene.snapshot.state
        index = neuron[0] % len(state.w)  # a ring may grow
        nearest = () if scene.snapshot.outcome == "diverged" else network.nearest_neurons(state)
        cities = np.flatnonzero(np.equal(nearest, index)).tolist()
        return replace(scene, neuron=(index,), marked=tuple(cities))

    def moved(self, scene: Scene[Ring], down: int, across: int) -> Neuron:
        count = len(scene.snapshot.state.w)
        return ((scene.neuron[0] + across + down * max(1, count // 8)) % count,)

    def detail_lines(self, snapshot: Snapshot) -> int:
        return 8

    def paint_details(self, canvas: Canvas, scene: Scene[Ring]) -> None:
        network, state = scene.snapshot.network, scene.snapshot.state
        (index,), count = scene.neuron, len(state.w)
        place, wins = state.w[index], int(state.wins[index])
        pull = _pull_of(scene.snapshot)
        facts = {
            "place": f"x {place.real:.4g}, y {place.imag:.4g}",
            "wins": f"{wins:,} ({wins / max(1, state.wins.sum()):.1%})",
            "nearest to": ", ".join(map(network.cities.label, scene.marked[:20])) or "no city",
            "neighbours": f"{(index - 1) % count + 1} and {(index + 1) % count + 1}",
            "winner": f"neuron {state.winner + 1}" if state.winner >= 0 else "none yet",
            "neighbourhood": f"{pull[index]:.3g} here",
            "width": f"{np.count_nonzero(pull > 0.5)} pulled above 0.5",
        }
        paint_facts(canvas.heading(f"neuron {index + 1} of {count}"), facts, term_colours(scene))


def _draw_neurons(area: Canvas, cells: Ints, pull: Floats) -> None:
    """A neuron with room gets a marker. A crowded one tints the path, if it was pulled hard."""
    gaps = np.abs(cells - np.roll(cells, 1, axis=0)) @ (1, 2)  # a line is as tall as two columns
    alone = np.minimum(gaps, np.roll(gaps, -1)) >= MIN_GAP
    shown = np.flatnonzero(in_sight(area, cells) & (alone | (pull > 0.5)))
    shown = shown[pull[shown].argsort()]
    x, y = cells[shown].T
    area.foreground[y, x] = pull_colours(pull[shown], area.theme) | BOLD
    area.chars[y[alone[shown]], x[alone[shown]]] = ord("o")


@lru_cache(maxsize=2)  # for the two lanes of a race
def _pull_of(snapshot: Snapshot[Ring]) -> Floats:
    """How hard, from 0 to 1, the last update pulled each neuron. Every panel shares the answer."""
    return np.nan_to_num(snapshot.network.neighbourhood(snapshot.state, snapshot.clock))


def pull_colours(pull: Floats, theme: Theme) -> Ints:
    return Colour.HEAT + heat.levels_of(np.maximum(pull, MIN_HEAT), 0, 1, theme)


def _share_label(name: str, count: int, total: int) -> str:
    return f"{name}-{count / max(1, total):.0%}"


def _paint_neighbourhood(canvas: Canvas, scene: Scene[Ring]) -> None:
    """The winner is kept in the middle, so that the bell holds still while it narrows."""
    state, label = scene.snapshot.state, scene.snapshot.network.cities.label
    count, winner = len(state.w), int(state.winner)
    neurons = np.roll(np.arange(count), count // 2 - winner if winner >= 0 else 0)
    won = f"neuron {winner + 1} won {label(int(state.city))[:8]}" if winner >= 0 else "no pull yet"
    area = canvas.heading("neighbourhood", (won, Colour.MUTED))
    pull = _pull_of(scene.snapshot)[neurons]
    _paint_neuron_bars(area, scene, neurons, pull, pull_colours(pull, canvas.theme))


def _paint_win_bars(canvas: Canvas, scene: Scene[Ring]) -> None:
    state = scene.snapshot.state
    neurons, most = np.arange(len(state.w)), state.wins.max()
    scale = f"up to {short_number(100 * most / max(1, state.wins.sum()))}%"
    area = canvas.heading("share of wins", (scale, Colour.MUTED))
    colours = np.where(neurons == state.winner, Colour.TOUR, Colour.MUTED)
    _paint_neuron_bars(area, scene, neurons, state.wins.astype(float), colours)


def _paint_neuron_bars(
    canvas: Canvas, scene: Scene[Ring], neurons: Ints, heights: Floats, colours: Ints
) -> None:
    """Draw a bar for each neuron, and number the cursor's, the winner and the two at the ends."""
    if not canvas.chars.size:
        return
    count = len(neurons)
    width = heat.whole_share(canvas.width, count)
    area, pitch = canvas.part((canvas.width - width) // 2, 0, width), max(1, width // count)
    heights, bottom = resample(heights, width), max(1, area.height - 1)
    if pitch > 1:
        heights[pitch - 1 :: pitch] = 0
    heat.draw_bars(area.part(0, 0, None, bottom), heights, resample(colours, width))
    order, winner = neurons.tolist(), int(scene.snapshot.state.winner)
    labels = [(scene.neuron[0], "+", CURSOR)] if scene.neuron else []
    if winner >= 0:
        labels.append((winner, "◆", Colour.TOUR | BOLD))
    labels += [(end, "", Colour.MUTED) for end in (order[0], order[-1])]
    free = np.ones(width, bool)
    for neuron, mark, colour in labels:
        text = f"{mark}{neuron + 1}"
        x = max(0, min(order.index(neuron) * width // count, width - len(text)))
        if free[max(0, x - 1) : x + len(text) + 1].all():
            free[x : area.text(x, bottom, text, colour)] = False


def _labels_per_line(canvas: Canvas, count: int) -> int:
    return max(1, (canvas.width + 1) // len(f"{count}-10% "))


def _paint_win_labels(canvas: Canvas, scene: Scene[Ring]) -> None:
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
        label = _share_label(str(neuron + 1), state.wins[neuron], total).rjust(pitch - 1)
        colour = Colour.TOUR | BOLD if neuron == state.winner else Colour.MUTED
        area.text(column * pitch, y, label, CURSOR if neuron in scene.neuron else colour)
