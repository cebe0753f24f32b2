"""The base classes of the screens, and their top line."""

import asyncio
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from textual import on
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, Static

from neurotour.engine.errors import InputError
from neurotour.tui.drawing.canvas import Canvas, Span, shorten, whole_words, width_of
from neurotour.tui.drawing.theme import BOLD, Colour
from neurotour.tui.session import Session
from neurotour.tui.stepper import Changed, Stepper
from neurotour.tui.widgets.picture import Board, Picture
from neurotour.tui.wording import OUTCOME_COLOURS, describe_network

MIN_WIDTH, MIN_HEIGHT = 60, 16
# The least time between frames: in seconds, and as a multiple of the time that painting took.
PACED_FRAMES = 1 / 62, 2
FLAT_OUT_FRAMES = 1 / 29, 6

BACK = Binding("escape", "dismiss", "back", key_display="esc")
GAP = "  "
MIN_PLACE_WIDTH = 11  # a map's name cut any shorter says too little
Plan = dict[Widget, Region]


def arrow_keys(
    action: str, name: str = "", x: int = 1, y: int = 1, prefix: str = ""
) -> list[Binding]:
    """Bind the arrows to `action(across, down)`, in steps of x and y. The footer shows a `name`."""
    steps = {"right": (x, 0), "left": (-x, 0), "up": (0, -y), "down": (0, y)}
    right, *others = (Binding(prefix + key, f"{action}{step}") for key, step in steps.items())
    return [replace(right, description=name, key_display="arrows"), *others]


class Page(Screen[None]):
    """Any screen. The app runs each of its actions inside `acting`."""

    # Textual sets these classes while the window is large enough, and app.tcss hides the notice.
    HORIZONTAL_BREAKPOINTS = [(MIN_WIDTH, "-wide")]
    VERTICAL_BREAKPOINTS = [(MIN_HEIGHT, "-tall")]
    DEFAULT_CLASSES = "-wide -tall"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def compose(self) -> ComposeResult:
        yield Static(f"Window too small\nIt needs {MIN_WIDTH}x{MIN_HEIGHT}", id="too-small")

    def dismiss(self, result: None = None) -> AwaitComplete:
        """Close the screen, unless a key that came just before has closed it already."""
        return super().dismiss() if self.is_active else AwaitComplete()

    def play_and_dismiss(self) -> None:
        self.session.stepper.play()
        self.dismiss()

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Wrap what a key or the mouse does: show any InputError, and then the result."""
        try:
            yield
        except InputError as error:
            self.refuse(error)
        if self.is_active:
            self.update()

    def update(self) -> None:
        """Bring the screen up to date with the session."""

    def refuse(self, error: InputError) -> None:
        self.session.tell(error, severity="error")


class LivePage(Page):
    """A screen that changes by itself. Messages ask for a frame, and a task draws it when due.

    Its runs are stepped only while it is in front, so that a dialog never hides part of one.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.title_line = Picture(id="status")
        self.board = Board(self.plan)
        self._frame_wanted = asyncio.Event()

    def plan(self, size: Size) -> Plan:
        """Where each of the board's pictures goes."""
        raise NotImplementedError

    def draw(self) -> None:
        """Hand each panel its painter. This changes nothing in the session."""
        raise NotImplementedError

    def update(self) -> None:
        self.check_optimum()
        self.draw()

    def check_optimum(self) -> None:
        """Keep the optimum up to date with what is shown."""
        run = self.session.recording
        # A generator, so that the tour is only measured if the optimum is in doubt.
        self.session.check_optimum(run.phase, (now.length for now in [run.now]))

    def steppers(self) -> list[Stepper]:
        return []

    @property
    def finished(self) -> bool:
        return all(stepper.recording.outcome for stepper in self.steppers())

    def compose(self) -> ComposeResult:
        yield self.title_line
        yield self.board
        yield Footer(compact=True, show_command_palette=False)
        yield from super().compose()

    def on_screen_resume(self) -> None:
        self.run_worker(self._draw_frames(), group="in front", exclusive=True)
        for stepper in self.steppers():
            self.run_worker(stepper.drive(self), group="in front")
        self.update()

    def on_screen_suspend(self) -> None:
        self.workers.cancel_group(self, "in front")

    @on(Changed)
    def want_frame(self) -> None:
        self._frame_wanted.set()

    async def _draw_frames(self) -> None:
        """Draw each frame that is wanted, once it is due and the terminal has shown the last."""
        # The chart is drawn too seldom for its cost to set the frame rate.
        pictures, due = [each for each in self.query(Picture) if each.id != "chart"], 0.0
        while True:
            await self._frame_wanted.wait()
            flat_out = any(stepper.flat_out for stepper in self.steppers())
            period, multiple = FLAT_OUT_FRAMES if flat_out else PACED_FRAMES
            period = max(period, multiple * sum(each.seconds for each in pictures))
            due = max(due + period, time.monotonic())
            await asyncio.sleep(due - time.monotonic())
            await self.session.app.wait_for_link()
            self._frame_wanted.clear()
            self.update()

    def action_toggle_pause(self) -> None:
        for stepper in self.steppers():
            stepper.catch_up()
        running = any(stepper.running for stepper in self.steppers())
        finished = self.finished
        for stepper in self.steppers():
            if running:
                stepper.pause()
            elif finished:
                stepper.replay()
            else:
                stepper.play()

    def action_jump(self, iteration: int) -> None:
        for stepper in self.steppers():
            stepper.jump(iteration)

    def action_speed(self, steps: int) -> None:
        for stepper in self.steppers():
            stepper.change_speed(steps)


def progress_spans(stepper: Stepper) -> list[Span]:
    recording, status = stepper.recording, stepper.status
    digits = len(str(recording.last_iteration))
    has_tour = status == "ambiguous" and recording.now.tour is not None  # and so is no failure
    return [
        (f"seed {recording.setup.seed}{GAP}", Colour.TEXT),
        (f"iter {recording.iteration:<{digits}}{GAP}", Colour.TEXT),
        (f"{status:<9}", (Colour.TEXT if has_tour else OUTCOME_COLOURS[status]) | BOLD),
    ]


def run_title(stepper: Stepper) -> tuple[str, str, list[Span]]:
    """The subject, the place and the figures that `paint_title` shows for a run."""
    network, rate = stepper.recording.network, stepper.rate
    pace = "flat out" if rate == math.inf else f"{float(f'{rate:.2g}'):g}/s"
    right = [*progress_spans(stepper), (f"{pace:>9}", Colour.MUTED)]
    subject = describe_network(stepper.recording.setup, stepper.recording.phase, stepper.changed)
    return subject, network.cities.name, right


def paint_title(canvas: Canvas, subject: str, place: str, right: Sequence[Span]) -> None:
    """When room is short, the program's name goes first, then the map's, then the subject's end."""
    room = canvas.width - width_of(right) - 3
    left: list[Span] = [("neurotour" + GAP, Colour.ACCENT | BOLD)]
    if width_of(left) + len(subject) + len(place) + len(GAP) > room:
        left = []
    subject = whole_words(subject, room)
    spare = room - len(subject + GAP)
    place = shorten(place, spare) if spare >= min(len(place), MIN_PLACE_WIDTH) else ""
    canvas.spans(1, 0, [*left, (subject + GAP, Colour.TEXT | BOLD), (place, Colour.TEXT)])
    canvas.spans(canvas.width - width_of(right) - 1, 0, right)
