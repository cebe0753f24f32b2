"""Handling the map while the network runs: moving a city by mouse or keys, and zooming."""

import time
from dataclasses import replace

import numpy as np
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.widget import Widget

from neurotour.engine.maps.editing import coordinates_of, locate
from neurotour.engine.runs.events import Move
from neurotour.tui.drawing.canvas import Canvas, paint_notes
from neurotour.tui.drawing.cities import Cell
from neurotour.tui.drawing.theme import BOLD, Colour
from neurotour.tui.families.plain import map_area
from neurotour.tui.scene import WHOLE_MAP, Scene, Zoom
from neurotour.tui.screens.page import BACK, arrow_keys
from neurotour.tui.screens.run_page import RunPage
from neurotour.tui.session import Session

REACH = 2  # columns from a city within which a click picks it up
MOVE_SECONDS = 0.06  # each move forks the run, so those that come faster than this are merged
MAX_ZOOM = 1024
PAN = 0.15  # of the width in sight


class DraggingPage(RunPage):
    """A run whose cities can be dragged with the mouse."""

    city = 0
    dragged = False
    """Whether the mouse has moved a city since it was pressed."""
    _pressed, _moved_at = False, 0.0
    _target: Cell | None = None
    """Where the chosen city is about to move."""

    def scene(self) -> Scene:
        scene = super().scene()
        return replace(scene, marked=(self.city,)) if self._pressed else scene

    def cells(self) -> np.ndarray:
        """Where each city is on the map's area."""
        _, viewport = map_area(self.tour.blank_canvas(), self.session.scene())
        return viewport.cells(self.session.network.cities.points)

    def move_to(self, x: int, y: int) -> None:
        waiting, self._target = self._target, (x, y)
        if time.monotonic() - self._moved_at > MOVE_SECONDS:
            self.finish_move()
        elif waiting is None:
            self.set_timer(MOVE_SECONDS, self.finish_move)

    def finish_move(self) -> None:
        """Make the event for the move that is waiting, if there is one."""
        if self._target is None:
            return
        run = self.stepper.catch_up()
        area, viewport = map_area(self.tour.blank_canvas(), self.session.scene())
        x, y = np.clip(self._target, 0, (area.width - 1, area.height - 1)).tolist()
        place, self._target = locate(self.session.cities, viewport.point_at((x, y))), None
        with self.acting():
            if (place != coordinates_of(run.network.cities)[self.city]).any():
                self.session.add_events(Move(run.iteration, self.city, tuple(place.tolist())))
        self._moved_at = time.monotonic()

    def on_screen_suspend(self) -> None:
        self.finish_move()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.dragged = False
        on_map = self.tour.region.contains(*event.screen_offset)
        if on_map and self.session.cities.coordinates is not None:
            away = np.abs(self.cells() - self.tour.cell_under(event)) @ (1, 2)
            if away.min() <= REACH:
                self.city, self._pressed = int(away.argmin()), True

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button and self._pressed:
            self.dragged = True
            self.move_to(*self.tour.cell_under(event))

    def on_mouse_up(self) -> None:
        if self._pressed:
            self.finish_move()
            self._pressed = False
            self.draw()


class MovePage(DraggingPage):
    BINDINGS = [
        *arrow_keys("carry", "carry", x=2),
        *arrow_keys("carry", x=8, y=4, prefix="shift+"),
        Binding("tab", "next_city(1)", "next city", key_display="tab"),
        Binding("shift+tab", "next_city(-1)", show=False),
        Binding("z", "undo", "undo"),
        BACK.with_key("escape,enter,d", "esc"),
    ]
    map_leads = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        coordinates_of(session.cities)  # refuses a bare matrix
        moves = session.recording.phase.moves
        self.city = moves[-1][0] if moves else 0

    def scene(self) -> Scene:
        return replace(super().scene(), marked=(self.city,))

    def lone_panel(self) -> Widget | None:
        return None if super().lone_panel() is None else self.tour

    def note_lines(self, room: Size) -> int:
        return 3

    def paint_notes(self, canvas: Canvas, scene: Scene) -> None:
        cities, city = scene.snapshot.network.cities, scene.marked[0]
        place = ", ".join(f"{value:.6g}" for value in coordinates_of(cities)[city])
        running = self.stepper.running
        hint = "The network goes on as it moves." if running else "Space runs the network."
        where = f"{cities.label(city)} is at {place}."
        paint_notes(canvas, [(where, Colour.TEXT | BOLD), (hint, Colour.MUTED)])

    def action_carry(self, across: int, down: int) -> None:
        if self.tour.size.height > 1:
            self.stepper.catch_up()
            x, y = self._target or self.cells()[self.city].tolist()
            self.move_to(x + across, y + down)

    def action_next_city(self, step: int) -> None:
        self.finish_move()
        self.city = (self.city + step) % len(self.session.cities)


class ZoomPage(RunPage):
    """The map alone, to zoom and pan. The other screens keep the view that is chosen here."""

    BINDINGS = [
        Binding("plus,equals_sign", "zoom(2)", "zoom in", key_display="+"),
        Binding("minus", "zoom(0.5)", "out", key_display="-"),
        *arrow_keys("pan", "pan"),
        Binding("0", "zoom(0)", "whole map"),
        BACK.with_key("escape,enter,Z", "esc"),
    ]

    def lone_panel(self) -> Widget:
        return self.tour

    def action_zoom(self, times: float) -> None:
        zoom = self.session.zoom
        factor = min(MAX_ZOOM, zoom.factor * times)
        self.session.set_zoom(Zoom(factor, zoom.shift) if factor > 1 else WHOLE_MAP)

    def action_pan(self, across: int, down: int) -> None:
        zoom = self.session.zoom
        if zoom.factor > 1:
            limit = np.ptp(self.session.network.cities.points, axis=0) / 2
            step = PAN / zoom.factor * np.array([across, -down])
            x, y = np.clip(zoom.shift + step, -limit, limit)
            self.session.set_zoom(Zoom(zoom.factor, (x, y)))
