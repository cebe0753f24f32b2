"""Adding, moving and deleting cities, by keyboard or mouse."""

from collections import deque

import numpy as np
from textual import events
from textual.binding import Binding
from textual.geometry import Size

from neurotour.engine.arrays import Floats
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.editing import add_city, coordinates_of, delete_city, locate, move_city
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.cities import Cell, Viewport, draw_cities, draw_crowd
from neurotour.tui.drawing.theme import CURSOR, Colour
from neurotour.tui.screens.maps import SaveDialog
from neurotour.tui.screens.page import LivePage, Plan, arrow_keys, paint_title
from neurotour.tui.session import Session

MAX_UNDO_CITIES = 1_000_000  # over all the steps that can be undone
RIGHT_BUTTON = 3


class EditorPage(LivePage):
    BINDINGS = [
        *arrow_keys("move"),
        *arrow_keys("move", x=8, y=4, prefix="shift+"),
        Binding("tab", "next_city(1)", "city", key_display="tab"),
        Binding("shift+tab", "next_city(-1)", show=False),
        Binding("a", "add", "add"),
        Binding("space", "carry", "lift"),
        Binding("d,delete,backspace", "delete", "delete"),
        Binding("u,ctrl+z", "undo", "undo"),
        Binding("s", "save", "save"),
        Binding("enter", "finish", "run", key_display="enter"),
        Binding("escape", "cancel", "cancel", key_display="esc"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        coordinates_of(session.cities)  # refuses a bare matrix
        # One frame throughout, so that the picture holds still while the map changes.
        self.frame = self.cities = session.network.cities
        self.history: deque[CityMap] = deque(maxlen=MAX_UNDO_CITIES // len(self.frame))
        self.cursor: Floats = self.frame.points[0]
        self.selected = 0
        self.carrying: CityMap | None = None
        """While the selected city is lifted, the map as it was."""
        self.sheet = self.board.add_picture("sheet")

    def plan(self, size: Size) -> Plan:
        return {self.sheet: size.region}

    def draw(self) -> None:
        count = [(f"{len(self.cities)} cities", Colour.TEXT)]
        self.title_line.show(paint_title, "edit", self.cities.name, count)
        self.sheet.show(self._paint)

    def _paint(self, canvas: Canvas) -> None:
        city = self._city_at_cursor()
        if city is None:
            mouse = "click adds, drag moves, right-click deletes"
            canvas.heading("Arrows move the cursor", (mouse, Colour.MUTED))
        else:
            doing = "Arrows carry" if self.carrying else "Arrows move the cursor, now on"
            place = ", ".join(f"{value:.6g}" for value in coordinates_of(self.cities)[city])
            canvas.heading(f"{doing} {self.cities.label(city)}", (place, Colour.MUTED))
        area, viewport = canvas.part(0, 1), self._viewport()
        points, marked = self._points(), () if city is None else (city,)
        draw_crowd(area, viewport.dots(points))
        draw_cities(area, viewport.cells(points), self.cities.label, marked)
        area.text(*self._cursor_cell(), "+" if city is None else "●", CURSOR)

    def _viewport(self) -> Viewport:
        return Viewport.around(self.frame.points, self.sheet.blank_canvas().part(0, 1), margin=4)

    def _points(self) -> Floats:
        return self.frame.placement.place(coordinates_of(self.cities))

    def _cursor_cell(self) -> Cell:
        x, y = self._viewport().cells(self.cursor).tolist()
        return x, y

    def _city_at_cursor(self) -> int | None:
        """The selected city if it is there, or else the nearest within a column."""
        if self.carrying:
            return self.selected
        away = np.abs(self._viewport().cells(self._points()) - self._cursor_cell()) @ (1, 2)
        city = self.selected if away[self.selected] == 0 else int(away.argmin())
        return city if away[city] <= 1 else None

    def _change(self, cities: CityMap) -> None:
        """Make an edit. All the moves of a lifted city are undone as one."""
        if self.carrying is None or self.carrying is self.cities:
            self.history.append(self.cities)
        self.cities = cities

    def _move_cursor_to(self, x: int, y: int) -> None:
        width, height = self.sheet.size
        cell = min(max(x, 0), width - 1), min(max(y, 0), height - 2)
        self.cursor = self._viewport().point_at(cell)
        if self.carrying:
            self._change(move_city(self.cities, self.selected, locate(self.frame, self.cursor)))

    def action_move(self, across: int, down: int) -> None:
        x, y = self._cursor_cell()
        self._move_cursor_to(x + across, y + down)

    def action_next_city(self, step: int) -> None:
        self.carrying = None
        self.selected = (self.selected + step) % len(self.cities)
        self.cursor = self._points()[self.selected]

    def action_add(self) -> None:
        self.carrying = None
        self._change(add_city(self.cities, locate(self.frame, self.cursor)))
        self.selected = len(self.cities) - 1

    def action_carry(self) -> None:
        if self.carrying:
            self.carrying = None
        elif (city := self._city_at_cursor()) is not None:
            self.selected, self.carrying = city, self.cities

    def action_delete(self) -> None:
        self.carrying = None
        if (city := self._city_at_cursor()) is not None:
            self._change(delete_city(self.cities, city))
            self.selected = min(self.selected, len(self.cities) - 1)

    def action_undo(self) -> None:
        self.carrying = None
        if self.history:
            self.cities = self.history.pop()
            self.selected = min(self.selected, len(self.cities) - 1)

    def action_save(self) -> None:
        self.carrying = None
        self.app.push_screen(SaveDialog(self.session, self.cities))

    def action_finish(self) -> None:
        if self.cities is not self.frame:
            self.session.open_map(self.cities, same_net=True)
        self.dismiss()

    def action_cancel(self) -> None:
        self.cities = self.frame
        self.dismiss()

    def on_unmount(self) -> None:
        """Keep the edited map, even if the app is quitting with the editor open."""
        if self.cities is not self.frame:
            self.session.unsaved.edited.append(self.cities)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if not self.sheet.region.shrink((1, 0, 0, 0)).contains(*event.screen_offset):
            return
        self.carrying = None
        with self.acting():
            self._move_cursor_to(*self.sheet.cell_under(event))
            if event.button == RIGHT_BUTTON:
                self.action_delete()
            elif self._city_at_cursor() is None:
                self.action_add()
            else:
                self.action_carry()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button and self.carrying:
            with self.acting():
                self._move_cursor_to(*self.sheet.cell_under(event))

    def on_mouse_up(self) -> None:
        self.carrying = None
        self.draw()
