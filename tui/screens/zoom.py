"""The map alone, to zoom and pan. The other screens keep the view that is chosen here."""

import numpy as np
from textual.binding import Binding
from textual.geometry import Size
from textual.widget import Widget

from neurotour.tui.drawing.zoom import WHOLE_MAP, Zoom
from neurotour.tui.screens.page import BACK, arrow_keys
from neurotour.tui.screens.run_page import RunPage

MAX_ZOOM = 1024
PAN = 0.15  # of the width in sight


class ZoomPage(RunPage):
    BINDINGS = [
        Binding("plus,equals_sign", "zoom(2)", "zoom in", key_display="+"),
        Binding("minus", "zoom(0.5)", "out", key_display="-"),
        *arrow_keys("pan", "pan"),
        Binding("0", "zoom(0)", "whole map"),
        Binding("Z,enter", "dismiss", show=False),
        BACK,
    ]

    def lone_panel(self) -> Widget:
        return self.tour

    def note_lines(self, room: Size) -> int:
        return 0

    def action_zoom(self, times: float) -> None:
        zoom = self.session.zoom
        factor = min(MAX_ZOOM, zoom.factor * times)
        self.session.set_zoom(Zoom(factor, zoom.shift) if factor > 1 else WHOLE_MAP)
        self.draw()

    def action_pan(self, across: int, down: int) -> None:
        zoom = self.session.zoom
        if zoom.factor > 1:
            limit = np.ptp(self.session.network.cities.points, axis=0) / 2
            x, y = np.clip(
                zoom.shift + PAN / zoom.factor * np.array([across, -down]), -limit, limit
            )
            self.session.set_zoom(Zoom(zoom.factor, (x, y)))
            self.draw()
