"""Choosing a lesson, and one in progress. Every key of the first screen still works."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from string import Template
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from textual.binding import Binding
from textual.geometry import Size

from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.reference.optimum import DIGITS, describe_gap
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas, Span, paint_notes, wrap_notes
from neurotour.tui.drawing.theme import BOLD, Colour
from neurotour.tui.lessons.lesson import CLASSES, FOLDER, Lesson, Step, load_lesson, load_summary
from neurotour.tui.scene import SWITCHES, WHOLE_MAP, Scene
from neurotour.tui.screens.count import CountPage
from neurotour.tui.screens.dialog import Choice, ListDialog
from neurotour.tui.screens.page import LivePage, Plan
from neurotour.tui.screens.race import RacePage
from neurotour.tui.screens.watch import INSPECT_KEY, SETUP_KEYS, WatchPage
from neurotour.tui.session import Session
from neurotour.tui.stepper import Stepper
from neurotour.tui.text import safe
from neurotour.tui.wording import describe_energy

NEXT = Binding("enter,pagedown", "onward", "next", key_display="enter")
COUNT_LINES = 15  # what a count needs to show its outcomes
WARNING_SECONDS = 10


class Bookmark(NamedTuple):
    """Where a lesson was left. A finished lesson's `step` is its number of steps."""

    lesson: Lesson
    step: int
    asking: bool = False


_bookmarks: WeakKeyDictionary[Session, Bookmark] = WeakKeyDictionary()


class LessonPage(WatchPage):
    BINDINGS = [
        NEXT,
        Binding("backspace,pageup", "back", "back", key_display="bksp"),
        Binding("escape", "leave", "leave", key_display="esc"),
        *(replace(each, show=False) for each in (*SETUP_KEYS, INSPECT_KEY)),
    ]

    def __init__(self, session: Session, lesson: Lesson, resume: Bookmark | None = None) -> None:
        super().__init__(session)
        self.lesson, self._resume = lesson, resume
        self.index, self.asking = (resume.step, resume.asking) if resume else (0, False)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def on_script(self) -> bool:
        """False once the lecturer has changed the set-up or gone past the step's end."""
        within = self.session.recording.iteration <= self.step.until
        return within and self.session.setup == self.step.setup

    def arrived(self, snapshot: Snapshot) -> bool:
        return bool(snapshot.outcome) or snapshot.iteration >= self.step.until

    def on_mount(self) -> None:
        _bookmarks.pop(self.session, None)
        if self._resume:
            self.app.clear_notifications()  # the one that says how to come back
        if self._resume and self.on_script:
            self._stage()
        else:
            self.enter_step(self.index)
        if not self._resume and (warnings := "\n".join(self.lesson.warnings())):
            self.session.tell(warnings, severity="warning", timeout=WARNING_SECONDS)
            self.session.unsaved.print_on_exit("lesson", warnings)

    def enter_step(self, index: int) -> None:
        self.index = index
        step = self.step
        if index == 0 or not self.on_script:
            self.session.start(step.setup, chosen=True, afresh=index == 0)
        self._stage()
        self.stepper.jump(step.begins)
        self.asking = bool(step.ask or step.rival or step.count)
        if not self.asking:
            self._play()

    def next_step(self) -> None:
        if self.index + 1 < len(self.lesson.steps):
            self.enter_step(self.index + 1)
        else:
            _bookmarks[self.session] = Bookmark(self.lesson, self.index + 1)
            self.app.switch_screen(LessonDialog(self.session))

    def _stage(self) -> None:
        self.session.show(self.step.show)
        self.session.set_zoom(WHOLE_MAP)
        self.stepper.set_pace(self.step.pace)
        self.stepper.pause_at = self.step.until

    def _play(self) -> None:
        """A race or a count leaves the question open, so that escape comes back to it."""
        self.stepper.jump(self.step.begins)
        if self.step.rival:
            self.app.push_screen(LessonRace(self, self.step.rival))
        elif self.step.count:
            self.app.push_screen(LessonCount(self))
        else:
            self.asking = False
            if self.step.until > self.step.begins:
                self.stepper.play()

    def action_onward(self) -> None:
        self.session.set_zoom(WHOLE_MAP)
        if not self.on_script:
            self.enter_step(self.index)
        elif self.asking:
            self._play()
        elif not self.arrived(self.session.recording.now):
            self.stepper.jump(self.step.until)
        else:
            self.next_step()

    def action_leave(self) -> None:
        self.stepper.pause()
        _bookmarks[self.session] = Bookmark(self.lesson, self.index, self.asking)
        self.session.tell(f"To return to step {self.index + 1}, press L and then enter.")
        self.dismiss()

    def action_back(self) -> None:
        self.enter_step(max(0, self.index - 1))

    def action_toggle_pause(self) -> None:
        if self.asking and self.on_script:
            self.action_onward()
        else:
            super().action_toggle_pause()

    def on_unmount(self) -> None:
        self.stepper.pause_at = MAX_ITERATIONS
        self.stepper.set_pace()
        self.session.show(self.session.switches.intersection(SWITCHES))

    def scene(self) -> Scene:
        scene = super().scene()
        return self.view.pointing(scene, self.step.neuron) if self.inspecting else scene

    @property
    def inspecting(self) -> bool:
        same = self.session.setup.but(events=(), seed=0) == self.step.setup.but(events=(), seed=0)
        return bool(self.step.neuron) and same

    def chart_lines_needed(self) -> int:
        if self.inspecting:
            return self.view.detail_lines(self.session.recording.now)
        return super().chart_lines_needed()

    def paint_chart(self, canvas: Canvas, scene: Scene) -> None:
        paint = self.view.paint_details if self.inspecting else super().paint_chart
        paint(canvas, scene)

    def text_lines(self, width: int) -> int:
        """The most lines that the step's texts take at once."""
        step = self.step
        together = [(text, 0) for text in (step.caption or step.ask, step.result) if text]
        return max(len(wrap_notes(notes, width)) for notes in ([(step.ask, 0)], together))

    def note_lines(self, room: Size) -> int:
        least = 7 if self.lone_panel() is None else 4
        most = max(room.height - 8, 2 * room.height // 3)
        return min(max(self.text_lines(room.width) + 3, least), most)

    def paint_heading(self, canvas: Canvas, prompt: str = "") -> Canvas:
        place = f"{prompt}  {self.index + 1}/{len(self.lesson.steps)}".strip()
        return canvas.heading(safe(self.lesson.title), (place, Colour.MUTED))

    def paint_notes(self, canvas: Canvas, scene: Scene) -> None:
        area = self.paint_heading(canvas)
        above = area.part(0, 0, None, area.height - 1)
        if not self.on_script:
            super().paint_notes(above, scene)
            prompt = "enter: back to the lesson"
        elif self.asking and self.step.ask:
            paint_notes(above, self._lines(self.step.ask, Colour.ACCENT | BOLD, scene, area.width))
            prompt = "Predict, then press enter"
        elif self.asking:
            self.paint_texts(above, scene, arrived=False)
            prompt = "enter: race" if self.step.rival else "enter: count"
        else:
            self.paint_texts(above, scene, arrived := self.arrived(scene.snapshot))
            prompt = "enter: next" if arrived else "enter: skip ahead"
        area.text(0, area.height - 1, prompt, Colour.MUTED)

    def paint_texts(self, canvas: Canvas, scene: Scene, arrived: bool) -> None:
        """The caption and, on arrival, the result under it. The result has first call on space."""
        step, width = self.step, canvas.width
        caption = self._lines(step.caption or step.ask, Colour.TEXT, scene, width)
        result = self._lines(step.result if arrived else "", Colour.TEXT | BOLD, scene, width)
        kept = min(len(caption), max(0, canvas.height - len(result)))
        paint_notes(canvas.part(0, 0, None, kept), caption)
        paint_notes(canvas.part(0, kept), result)

    def _lines(self, text: str, colour: int, scene: Scene, width: int) -> list[Span]:
        """The text, wrapped, with the scene's figures in place of $gap and its like."""
        now, proving = scene.snapshot, self.session.proof.proving
        length, cities = now.length, now.network.cities
        filled = Template(text.expandtabs(4)).safe_substitute(
            iteration=f"{now.iteration:,}",
            length="none" if length is None else cities.format_length(length, DIGITS),
            gap=describe_gap(length, scene.optimum) or ("…" if proving else "unknown"),
            energy=describe_energy(now.energy) or "none",
        )
        paragraphs = filled.split("\n") if text else []
        return wrap_notes([(safe(each), colour) for each in paragraphs], width)


class Conclusion(LivePage):
    """Mixed into a race or a count, to show a step's texts below it and go on from there."""

    BINDINGS = [NEXT, Binding("backspace,pageup", "dismiss", show=False)]

    def __init__(self, page: LessonPage, *arguments: Any) -> None:
        super().__init__(page.session, *arguments)
        self.page, self.notes = page, self.board.add_picture("notes")
        self.skipping = False

    def plan(self, size: Size) -> Plan:
        lines = min(self.page.text_lines(size.width) + 1, max(5, size.height - COUNT_LINES))
        upper, notes = size.region.split_horizontal(max(0, size.height - lines))
        return super().plan(upper.size) | {self.notes: notes}

    def draw(self) -> None:
        super().draw()
        run = self.steppers()[0].recording
        scene = Scene(run, run.now, self.session.final_proof.optimum)
        self.notes.show(self._paint_notes, scene, self.finished)

    def _paint_notes(self, canvas: Canvas, scene: Scene, finished: bool) -> None:
        waiting = "not finished; enter: go on anyway" if self.skipping else "enter: skip ahead"
        area = self.page.paint_heading(canvas, "enter: next" if finished else waiting)
        same_seed = scene.snapshot.seed == self.page.step.setup.seed
        self.page.paint_texts(area, scene, arrived=finished and same_seed)

    def action_onward(self) -> None:
        if self.finished or self.skipping:
            self.dismiss()
            self.page.next_step()
        else:
            self.skipping = True
            self.action_jump(MAX_ITERATIONS)


class LessonRace(Conclusion, RacePage):
    """A race as a step of a lesson. Its footer leaves out `end`, to make room."""

    BINDINGS = [Binding("end,G", f"jump({MAX_ITERATIONS})", show=False)]


class LessonCount(Conclusion, CountPage):
    """A count as a step of a lesson. The step's own seed runs unseen, for its texts' figures."""

    BINDINGS = [Binding("space", "open_run", "watch it")]

    def __init__(self, page: LessonPage) -> None:
        super().__init__(page)
        self.own_run = Stepper(Recording(page.step.setup))
        self.own_run.jump(MAX_ITERATIONS)

    def steppers(self) -> list[Stepper]:
        return [self.own_run]

    @property
    def finished(self) -> bool:
        return super().finished and len(self.tally.results) == len(self.tally.seeds)


class LessonDialog(ListDialog):
    heading = "Lessons"
    hint = "up/down choose · enter begin · esc back"
    BINDINGS = [
        Binding("pagedown", "app.simulate_key('enter')", priority=True),
        Binding("pageup", "app.simulate_key('up')", priority=True),
    ]

    def choices(self) -> Iterable[Choice]:
        """The cursor starts on the lesson that was left unfinished, or after the last one given."""
        left = _bookmarks.get(self.session)
        unfinished = left is not None and left.step < len(left.lesson.steps)
        if left and unfinished:
            label = f"Return to step {left.step + 1} of {left.lesson.title}"
            yield Choice(label, left.lesson.summary, partial(self.resume, left))
        follows = False
        for heading, names in CLASSES.items():
            yield Choice(heading)
            for number, name in enumerate(names, 1):
                title, summary = load_summary(name)
                yield Choice(f"  {number}  {title}", summary, partial(self.begin, name), follows)
                follows = left is not None and not unfinished and left.lesson.title == title

    def begin(self, name: str) -> None:
        self.app.switch_screen(LessonPage(self.session, load_lesson(str(FOLDER / f"{name}.toml"))))

    def resume(self, place: Bookmark) -> None:
        self.app.switch_screen(LessonPage(self.session, place.lesson, place))
