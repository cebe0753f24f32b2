"""The views of the grids, in which a neuron is known by its city and its stop."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.grid.readout import is_permutation
from neurotour.engine.reference.baselines import nearest_neighbour, reference_lengths
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing import heat
from neurotour.tui.drawing.canvas import Canvas, Span, shorten
from neurotour.tui.drawing.theme import BOLD, REVERSE, Colour
from neurotour.tui.families.grid_panel import CityStopView, paint_grid, row_order
from neurotour.tui.scene import Scene
from neurotour.tui.text import spelt_out
from neurotour.tui.widgets import chart_panel
from neurotour.tui.widgets.equations import term_colours

NAME, FIGURE, FORMULA = 9, 10, 19  # the widths of the columns
BAR_COLUMN = NAME + FIGURE + FORMULA + 5
SPARKS, PLAIN_SPARKS = heat.EIGHTHS[1:], "_.-~*^"


class GridView(CityStopView):
    own_switches = frozenset({"sorted", "fixed", "weights"})
    premise = "Task: find the shortest round trip.\nA cell says: this city at this stop."
    panels = {
        "Activations": "A row for each city and a column for each stop of the tour. The further "
        "along the legend, the more that city claims that stop. Colours follow the current range, "
        "unless fixed. ● marks a winner, ◆ a held city, and › a city that the notes speak of.",
        "Tour": "The tour that the grid spells now, in true proportions. A read-out is a best "
        "reading of an undecided grid; a converged tour has one winner in every row and column. "
        "The gap is its length above the optimum.",
    }

    def paint_neurons(self, canvas: Canvas, scene: Scene[Grid]) -> None:
        network, state = scene.snapshot.network, scene.snapshot.state
        if scene.neuron and "weights" in scene.switches:
            weights = network.weights_into(state, *scene.neuron)[row_order(scene)]
            low, high = heat.value_range(weights)
            # Nearly all weights inhibit, so the scale is turned round to make those stand out.
            paint_grid(canvas, scene, "weights", weights, (high, low))
            return
        ends = network.bounds if "fixed" in scene.switches else heat.value_range(state.a)
        level = "the mean" if network.threshold is None else f"{network.threshold:g}"
        values, winners = state.a[row_order(scene)], network.winners(state)
        paint_grid(canvas, scene, "activations", values, ends, winners, f"above {level}")

    def map_heading(self, scene: Scene[Grid]) -> tuple[str, Span]:
        now, (title, length) = scene.snapshot, super().map_heading(scene)
        decided = now.outcome is None and is_permutation(now.network.winners(now.state))
        return "the winners' tour" if decided else title, length

    def yardsticks(self, snapshot: Snapshot[Grid]) -> Mapping[str, float]:
        return reference_lengths(snapshot.network.cities) if snapshot.network.wolfe_phases else {}

    def energy_guides(self, scene: Scene[Grid]) -> tuple[Sequence[float], float | None]:
        network, optimum = scene.snapshot.network, scene.optimum
        optimal = _tour_energy(network, optimum) if optimum and optimum.tour is not None else None
        return [_tour_energy(network, None) or 0], optimal

    def detail_lines(self, snapshot: Snapshot[Grid]) -> int:
        with np.errstate(all="ignore"):
            return 4 + len(snapshot.network.input_terms(snapshot.state, 0, 0))

    def paint_details(self, canvas: Canvas, scene: Scene[Grid]) -> None:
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
                _paint_bar(area.part(BAR_COLUMN, y, 31, 1), value / largest, colour)
        area.text(0, len(rows) + 1, _hint(scene, net, held is not None), Colour.MUTED)


class ChaoticView(GridView):
    """The chaotic grid's chart is one neuron's way from chaos to rest."""

    chart_leads = True
    panels = GridView.panels | {
        "Neuron": "A dot for one neuron's activation after each sweep. A cloud is chaos, two "
        "branches are a flip between two values, and one line is calm. It is the neuron that has "
        "moved most so far or, in the inspector, the one under the cursor."
    }

    def paint_first_chart(self, canvas: Canvas, scene: Scene[Grid]) -> None:
        if "terms" in scene.switches or not scene.recording.has_activations:
            super().paint_first_chart(canvas, scene)
            return
        city, stop = neuron = scene.neuron or scene.recording.liveliest_neuron()
        title = f"neuron: {scene.snapshot.network.cities.label(city)} at stop {stop + 1}"
        chart_panel.paint_activation(canvas, scene, title, neuron, dots=True)


@lru_cache(maxsize=4)
def _tour_energy(network: Grid, optimum: Optimum | None) -> float | None:
    """The energy of the optimal tour or, with no optimum, of the nearest-neighbour tour."""
    if network.annealed:
        return None
    tour = optimum.tour if optimum else None
    return network.tour_energy(nearest_neighbour(network.cities) if tour is None else tour)


def _hint(scene: Scene[Grid], net: float, held: bool) -> str:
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


def _paint_sparkline(line: Canvas, scene: Scene[Grid]) -> None:
    """Chart the activation from the start to now, between the neuron's bounds."""
    now, curve = scene.snapshot, scene.recording.activation_curve(scene.neuron)
    past = np.isfinite(curve.values) & (curve.iterations < now.iteration)
    times = np.append(curve.iterations[past], now.iteration)
    values = np.append(curve.values[past], now.state.a[scene.neuron])
    sampled = np.interp(np.linspace(0, now.iteration, line.width), times, values)
    glyphs, (low, high) = PLAIN_SPARKS if line.theme.ascii else SPARKS, now.network.bounds
    levels = np.nan_to_num((sampled - low) / (high - low) * len(glyphs)).clip(0, len(glyphs) - 1)
    line.text(0, 0, "".join(glyphs[int(level)] for level in levels), Colour.TOUR)
