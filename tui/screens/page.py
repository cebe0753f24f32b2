"""The base classes of the screens: live pages and dialogs."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from textual import on
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.events import Resize
from textual.geometry import Region
from textual.screen import ModalScreen, Screen
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Footer, Static

from neurotour.tui.drawing.theme import Theme
from neurotour.tui.session import Session
from neurotour.tui.stepper import Changed, Stepper
from neurotour.tui.terminal.paced_app import PacedApp
from neurotour.tui.widgets.picture import Picture

MIN_WIDTH, MIN_HEIGHT = 60, 16
# The least time between frames: in seconds, and as a multiple of the time that painting took.
PACED_FRAMES = 1 / 62, 2
FLAT_OUT_FRAMES = 1 / 29, 6

BACK = Binding("escape", "dismiss", "back", key_display="esc")


def arrow_keys(
    action: str, name: str = "", x: int = 1, y: int = 1, prefix: str = ""
) -> list[Binding]:
    """Bind the arrows to `action(across, down)`, in steps of x and y. The footer shows a `name`."""
    steps = {"right": (x, 0), "left": (-x, 0), "up": (0, -y), "down": (0, y)}
    right, *others = (Binding(prefix + key, f"{action}{step}") for key, step in steps.items())
    return [replace(right, description=name, key_display="arrows"), *others]


class Page(Screen[None]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._too_small = Static(id="too-small", markup=False)

    @property
    def canvas_theme(self) -> Theme:
        return cast(PacedApp, self.app).canvas_theme

    def content(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from self.content()
        yield self._too_small

    def on_resize(self, event: Resize) -> None:
        width, height = event.size
        small = width < MIN_WIDTH or height < MIN_HEIGHT
        if small:
            self._too_small.update(
                f"Window too small\n{width}x{height}, needs {MIN_WIDTH}x{MIN_HEIGHT}"
            )
        if small != self._too_small.display:  # setting it at all would lay the screen out again
            self._too_small.display = small

    def dismiss(self, result: None = None) -> AwaitComplete:
        """Close the screen, unless a key that came just before has closed it already."""
        return super().dismiss() if self.is_active else AwaitComplete()

    def tell(self, message: object, *, error: bool = False) -> None:
        self.notify(str(message), severity="error" if error else "information", markup=False)


class LivePage(Page):
    """A screen that changes by itself. Messages ask for a frame, and a timer draws it.

    Its runs are stepped only while it is in front, so that a dialog never hides part of one.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.title_line = Picture(id="status")
        self._frame_wanted = False
        self._due = 0.0

    def panels(self) -> Iterable[Widget]:
        raise NotImplementedError

    def draw(self) -> None:
        """Hand each panel its painter. This changes nothing in the session."""
        raise NotImplementedError

    def on_stopped(self) -> None:
        self.check_optimum()

    def check_optimum(self) -> None:
        """Keep the optimum up to date with what is shown. Each timed frame begins with this."""
        run = self.session.recording
        # A generator, so that the tour is only measured if the optimum is in doubt.
        self.session.check_optimum(run.phase, (now.length for now in [run.now]))

    def steppers(self) -> list[Stepper]:
        return []

    def content(self) -> Iterable[Widget]:
        yield self.title_line
        yield from self.panels()
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        # The chart is drawn too seldom for its cost to set the frame rate.
        self._pictures = [each for each in self.query(Picture) if each.id != "chart"]
        self.draw()

    def on_screen_resume(self) -> None:
        self.on_screen_suspend()
        for stepper in self.steppers():
            self.run_worker(stepper.drive(self), group="steppers")
        self.check_optimum()
        self.draw()

    def on_screen_suspend(self) -> None:
        self.workers.cancel_group(self, "steppers")

    @on(Changed)
    def want_frame(self) -> None:
        if self._frame_wanted:
            return
        self._frame_wanted = True
        flat_out = any(stepper.flat_out for stepper in self.steppers())
        period, multiple = FLAT_OUT_FRAMES if flat_out else PACED_FRAMES
        period = max(period, multiple * sum(each.seconds for each in self._pictures))
        now = time.monotonic()
        self._due = max(self._due + period, now)
        when_ready = cast(PacedApp, self.app).when_link_is_ready
        asyncio.get_running_loop().call_later(self._due - now, when_ready, self._draw_frame)

    def _draw_frame(self) -> None:
        self._frame_wanted = False
        if self.is_attached and self.is_active:
            self.check_optimum()
            self.call_next(self.draw)


class Dialog(Page, ModalScreen[None]):
    BINDINGS = [BACK, Binding("q", "app.quit")]
    heading = ""
    hint = "esc back"
    _backdrop: Sequence[Strip] = ()

    def fields(self) -> Iterable[Widget]:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        """Show a copy of the screen beneath, which is far cheaper than showing it through."""
        strips = self._backdrop
        if not strips or (strips[0].cell_length, len(strips)) != self.outer_size:
            return super().render_lines(crop)
        return [strip.crop(crop.x, crop.right) for strip in strips[crop.y : crop.bottom]]

    def content(self) -> Iterable[Widget]:
        self._backdrop = cast(PacedApp, self.app).still_beneath(self)
        self._message = Static(id="message", markup=False)
        box = VerticalGroup(*self.fields(), self._message, id="dialog")
        box.border_title, box.border_subtitle = self.heading, self.hint
        yield box

    def say(self, message: object, *, error: bool = False) -> None:
        """Put a hint, or what is wrong, under the fields."""
        self._message.update(f"Error: {message}" if error else str(message))
        self._message.set_class(error, "error")
