"""A cursor over the neurons, and what is inside the one it is on."""

from dataclasses import replace

import numpy as np
from textual import on
from textual.binding import Binding
from textual.events import Click
from textual.geometry import Size

from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.ring.ring import Ring
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.scene import Scene
from neurotour.tui.screens.page import BACK
from neurotour.tui.screens.run_page import RunPage
from neurotour.tui.session import Session
from neurotour.tui.widgets.grid_panel import GridShape, row_order
from neurotour.tui.widgets.neuron_details import paint_grid_neuron, paint_ring_neuron

LONG_MOVE = 10


class InspectPage(RunPage):
    BINDINGS = [
        Binding("right", "move(0, 1)", "move", key_display="arrows"),
        Binding("left", "move(0, -1)", show=False),
        Binding("up", "move(-1, 0)", show=False),
        Binding("down", "move(1, 0)", show=False),
        Binding("shift+right", f"move(0, {LONG_MOVE})", show=False),
        Binding("shift+left", f"move(0, -{LONG_MOVE})", show=False),
        Binding("shift+up", f"move(-{LONG_MOVE}, 0)", show=False),
        Binding("shift+down", f"move({LONG_MOVE}, 0)", show=False),
        Binding("w", "weights", "weights", tooltip="Show this neuron's weights to all the others"),
        Binding("full_stop", "step(1)", "step", key_display=", ."),
        Binding("i", "dismiss", show=False),
        BACK,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.showing_weights = False
        network, state = session.network, session.recording.now.state
        self.is_grid = isinstance(network, Grid)
        self.lines_of_figures = 7
        self.city, self.index = 0, 0
        """The cursor: `index` is a stop in a grid, and a neuron on a ring."""
        if isinstance(network, Grid):
            self.city, self.index = divmod(int(state.a.argmax()), session.network.n)
            with np.errstate(all="ignore"):
                self.lines_of_figures = 3 + len(network.input_terms(state, 0, 0))
        else:
            self.index = max(0, int(state.winner))

    def scene(self) -> Scene:
        scene = super().scene()
        if self.is_grid:
            view = scene.view | {"weights"} if self.showing_weights else scene.view
            return replace(scene, neuron=(self.city, self.index), marked=(self.city,), view=view)
        network, state = scene.snapshot.network, scene.snapshot.state
        assert isinstance(network, Ring)
        index = self.index % len(state.w)  # a ring may grow
        nearest = () if scene.snapshot.outcome == "diverged" else network.nearest_neurons(state)
        cities = np.flatnonzero(np.equal(nearest, index)).tolist()
        return replace(scene, neuron=(index,), marked=tuple(cities))

    def note_lines(self, room: Size) -> int:
        return self.lines_of_figures + 1

    def paint_notes(self, canvas: Canvas, scene: Scene) -> None:
        (paint_grid_neuron if self.is_grid else paint_ring_neuron)(canvas, scene)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "weights" or self.is_grid

    def action_move(self, down: int, across: int) -> None:
        scene = self.scene()
        if self.is_grid:
            order = row_order(scene).tolist()
            self.city = order[(order.index(self.city) + down) % len(order)]
            self.index = (self.index + across) % len(order)
        else:
            count = len(scene.snapshot.state.w)
            self.index = (self.index + across + down * max(1, count // 8)) % count
        self.draw()

    def action_weights(self) -> None:
        self.showing_weights = not self.showing_weights
        self.draw()

    @on(Click, "#neurons")
    def point_at(self, event: Click) -> None:
        if not self.is_grid:
            return
        scene, place = self.scene(), event.screen_offset - self.neurons.region.offset
        if found := GridShape.fit(self.neurons.blank_canvas(), scene).at(*place):
            self.city, self.index = int(row_order(scene)[found[0]]), found[1]
            self.draw()


open_page = InspectPage
