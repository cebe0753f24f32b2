"""A widget that is painted on a canvas, and a container that places such widgets."""

import time
from collections.abc import Callable
from typing import TypeVarTuple, cast

from textual.events import MouseEvent
from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import DockArrangeResult, WidgetPlacement
from textual.strip import Strip
from textual.widget import Widget

from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.theme import Theme
from neurotour.tui.terminal.paced_app import PacedApp

Ts = TypeVarTuple("Ts")


class Picture(Widget):
    """A widget that is painted only when Textual draws it, so that unseen frames cost nothing."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.seconds = 0.0
        """What the last painting cost."""
        self._painter: Callable[[Canvas], None] = lambda canvas: None
        self._painted_for: tuple[Size, Theme] | None = None
        self._strips: list[Strip] = []

    def show(self, paint: Callable[[Canvas, *Ts], None], *args: *Ts) -> None:
        """Have `paint(canvas, *args)` called when the picture is next drawn."""
        self._painter = lambda canvas: paint(canvas, *args)
        self._painted_for = None
        self.refresh()

    def blank_canvas(self) -> Canvas:
        return Canvas(*self.outer_size, cast(PacedApp, self.app).canvas_theme)

    def cell_under(self, event: MouseEvent) -> tuple[int, int]:
        """Where the mouse is, counted from the first cell below the picture's heading."""
        return event.screen_x - self.region.x, event.screen_y - self.region.y - 1

    def render_lines(self, crop: Region) -> list[Strip]:
        size, theme = self.outer_size, cast(PacedApp, self.app).canvas_theme
        if self._painted_for != (size, theme):
            began, canvas = time.perf_counter(), self.blank_canvas()
            self._painter(canvas)
            self._strips, self._painted_for = canvas.strips(), (size, theme)
            self.seconds = time.perf_counter() - began
        return [strip.crop(crop.x, crop.right) for strip in self._strips[crop.y : crop.bottom]]


class Board(Widget):
    """A container that puts each child where `plan` says, and hides those it leaves out."""

    DEFAULT_CSS = "Board { height: 1fr; }"

    def __init__(self, plan: Callable[[Size], dict[Widget, Region]]) -> None:
        super().__init__()
        self._plan = plan
        self._regions: dict[Widget, Region] = {}

    def add_picture(self, id: str | None = None) -> Picture:
        picture = Picture(id)
        self.compose_add_child(picture)
        return picture

    def replan(self) -> None:
        """Lay the children out again, if the plan has changed."""
        if self._plan(self.size) != self._regions:
            for child in self.children:  # none are left if a frame falls due as the screen closes
                child.refresh(layout=True)

    def arrange(self, size: Size, optimal: bool = False) -> DockArrangeResult:
        """Textual calls this to place the children."""
        self._regions = self._plan(size)
        placements = [
            WidgetPlacement(region, NULL_OFFSET, NULL_SPACING, child)
            for child, region in self._regions.items()
            if region.width > 0 and region.height > 0 and child in self.children
        ]
        return DockArrangeResult(placements, {each.widget for each in placements}, NULL_SPACING)
