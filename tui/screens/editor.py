"""Adding, moving and deleting cities, by keyboard or mouse."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from textual import events
from textual.binding import Binding
from textual.widget import Widget

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.editing import add_city, coordinates_of, delete_city, move_city, point_of
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.cities import Cell, Viewport, draw_cities, draw_crowd
from neurotour.tui.drawing.theme import BOLD, REVERSE, Colour
from neurotour.tui.screens.page import LivePage, arrow_keys
from neurotour.tui.screens.save import SaveDialog
from neurotour.tui.session import Session
from neurotour.tui.widgets.picture import Picture
from neurotour.tui.widgets.status import paint_title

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
        if session.cities.coordinates is None:
            raise InputError("This map is a table of distances, so it has no places to edit.")
        # One frame throughout, so that the picture holds still while the map changes.
        self.frame = self.cities = session.network.cities
        self.history: deque[CityMap] = deque(maxlen=MAX_UNDO_CITIES // len(self.frame))
        self.cursor: Floats = self.frame.points[0]
        self.selected = 0
        self.carrying: CityMap | None = None
        """While the selected city is lifted, the map as it was."""
        self.sheet = Picture("sheet")

    def panels(self) -> Iterable[Widget]:
        yield self.sheet

    def draw(self) -> None:
        count = [(f"{len(self.cities)} cities", Colour.TEXT)]
        self.title_line.show(
            partial(paint_title, subject="edit", place=self.cities.name, right=count)
        )
        self.sheet.show(self._paint)

    def _paint(self, canvas: Canvas) -> None:
        city = self._city_at_cursor()
        if city is None:
            canvas.heading(
                "Arrows move the cursor",
                ("click adds, drag moves, right-click deletes", Colour.MUTED),
            )
        else:
            doing = "Arrows carry" if self.carrying else "Arrows move the cursor, now on"
            place = ", ".join(f"{value:.6g}" for value in coordinates_of(self.cities)[city])
            canvas.heading(f"{doing} {self.cities.label(city)}", (place, Colour.MUTED))
        area, viewport = canvas.part(0, 1), self._viewport()
        draw_crowd(area, viewport.dots(self._points()))
        draw_cities(area, self._cells(), self.cities.label, () if city is None else (city,))
        area.text(*self._cursor_cell(), "+" if city is None else "●", Colour.TOUR | BOLD | REVERSE)

    def _viewport(self) -> Viewport:
        return Viewport.around(self.frame.points, self.sheet.blank_canvas().part(0, 1), margin=4)

    def _points(self) -> Floats:
        return point_of(self.frame, coordinates_of(self.cities))

    def _cells(self) -> Ints:
        return self._viewport().cells(self._points())

    def _cursor_cell(self) -> Cell:
        x, y = self._viewport().cells(self.cursor).tolist()
        return x, y

    def _city_at_cursor(self) -> int | None:
        """The selected city if it is there, or else the nearest within a column."""
        if self.carrying:
            return self.selected
        away = np.abs(self._cells() - self._cursor_cell()) @ (1, 2)
        city = self.selected if away[self.selected] == 0 else int(away.argmin())
        return city if away[city] <= 1 else None

    def _move_cursor(self, x: int, y: int) -> None:
        width, height = self.sheet.size
        self.cursor = self._viewport().point_at(
            (min(max(x, 0), width - 1), min(max(y, 0), height - 2))
        )
        if self.carrying:
            self._edit(lambda: move_city(self.cities, self.selected, self.cursor, self.frame))
        self.draw()

    def _edit(self, change: Callable[[], CityMap]) -> None:
        try:
            before, self.cities = self.cities, change()
        except InputError as error:
            self.tell(error, error=True)
            return
        if not self.carrying:
            self.history.append(before)
        self.selected = min(self.selected, len(self.cities) - 1)

    def _drop(self) -> None:
        if self.carrying and self.carrying is not self.cities:
            self.history.append(self.carrying)
        self.carrying = None

    def action_move(self, across: int, down: int) -> None:
        x, y = self._cursor_cell()
        self._move_cursor(x + across, y + down)

    def action_next_city(self, step: int) -> None:
        self._drop()
        self.selected = (self.selected + step) % len(self.cities)
        self.cursor = self._points()[self.selected]
        self.draw()

    def action_add(self) -> None:
        self._drop()
        self._edit(lambda: add_city(self.cities, self.cursor, self.frame))
        self.selected = len(self.cities) - 1
        self.draw()

    def action_carry(self) -> None:
        if self.carrying:
            self._drop()
        elif (city := self._city_at_cursor()) is not None:
            self.selected, self.carrying = city, self.cities
        self.draw()

    def action_delete(self) -> None:
        self._drop()
        if (city := self._city_at_cursor()) is not None:
            self._edit(partial(delete_city, self.cities, city))
        self.draw()

    def action_undo(self) -> None:
        self._drop()
        if self.history:
            self.cities = self.history.pop()
            self.selected = min(self.selected, len(self.cities) - 1)
        self.draw()

    def action_save(self) -> None:
        self._drop()
        self.app.push_screen(SaveDialog(self.session, self.cities))

    def action_finish(self) -> None:
        self._drop()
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
        self._drop()
        self._follow(event)
        if event.button == RIGHT_BUTTON:
            self.action_delete()
        elif self._city_at_cursor() is None:
            self.action_add()
        else:
            self.action_carry()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button and self.carrying:
            self._follow(event)

    def on_mouse_up(self) -> None:
        self._drop()
        self.draw()

    def _follow(self, event: events.MouseEvent) -> None:
        x, y = event.screen_offset - self.sheet.region.offset
        self._move_cursor(x, y - 1)
