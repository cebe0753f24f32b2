"""Choosing a lesson, and one in progress. Every key of the first screen still works."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from string import Template

from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from neurotour.engine.networks.network import MOST_ITERATIONS
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.drawing.canvas import Canvas, Span
from neurotour.tui.drawing.look import BOLD, Ink
from neurotour.tui.drawing.zoom import WHOLE_MAP
from neurotour.tui.lessons.lesson import BUILT_IN, CLASSES, FOLDER, Lesson, Step, load_lesson
from neurotour.tui.scene import Scene
from neurotour.tui.screens.count import CountPage
from neurotour.tui.screens.page import Dialog
from neurotour.tui.screens.race import RacePage
from neurotour.tui.screens.watch import INSPECT_KEY, SETUP_KEYS, WatchPage
from neurotour.tui.session import Session
from neurotour.tui.text import safe
from neurotour.tui.widgets.notes import paint_notes, wrap_notes
from neurotour.tui.wording import DIGITS, describe_gap


class LessonPage(WatchPage):
    BINDINGS = [
        Binding("enter,pagedown", "onward", "next", key_display="enter"),
        Binding("backspace,pageup", "back", "back", key_display="bksp"),
        Binding("escape", "dismiss", "leave", key_display="esc"),
        *(replace(each, show=False) for each in (*SETUP_KEYS, INSPECT_KEY)),
    ]

    def __init__(self, session: Session, lesson: Lesson) -> None:
        super().__init__(session)
        self.lesson, self.index, self.asking = lesson, 0, False

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def on_script(self) -> bool:
        """False once the lecturer has changed the set-up or gone past the step's end."""
        within = self.session.recording.iteration <= self.step.until
        return within and self.session.setup == self.step.setup

    def arrived(self, snapshot: Snapshot) -> bool:
        elsewhere = self.step.rival or self.step.count
        return bool(elsewhere or snapshot.outcome) or snapshot.iteration >= self.step.until

    def on_mount(self) -> None:
        self.enter_step(0)

    def enter_step(self, index: int) -> None:
        self.index = index
        step, session = self.step, self.session
        if index == 0 or not self.on_script:
            session.start(step.setup, chosen=True, afresh=index == 0)
        session.show(step.show)
        session.look_at(WHOLE_MAP)
        self.stepper.jump(step.begins)
        self.stepper.set_pace(step.pace)
        self.asking = bool(step.ask or step.rival or step.count)
        if not self.asking:
            self._play()
        self.redraw()

    def _play(self) -> None:
        self.asking = False
        if self.step.rival:
            self.app.push_screen(RacePage(self.session, self.step.rival))
        elif self.step.count:
            self.app.push_screen(CountPage(self.session))
        elif self.step.until > self.step.begins:
            self.stepper.play()
            self.stepper.pause_at = self.step.until

    def action_onward(self) -> None:
        if not self.on_script:
            self.enter_step(self.index)
        elif self.asking:
            self._play()
        elif not self.arrived(self.session.recording.now):
            self.stepper.jump(self.step.until)
        elif self.index + 1 < len(self.lesson.steps):
            self.enter_step(self.index + 1)
        else:
            self.app.switch_screen(LessonDialog(self.session, after=self.lesson))
            return
        self.redraw()

    def action_back(self) -> None:
        self.enter_step(max(0, self.index - 1))

    def action_toggle_pause(self) -> None:
        if self.asking and self.on_script:
            self.action_onward()
        else:
            super().action_toggle_pause()

    def on_unmount(self) -> None:
        self.stepper.pause_at = MOST_ITERATIONS
        self.stepper.set_pace()
        self.session.show(self.session.view - {"weights", "chart"})

    def scene(self) -> Scene:
        scene = super().scene()
        if self.inspecting:
            return self.family.pointing(scene, self.step.neuron)
        return replace(scene, view=scene.view - {"weights"})

    @property
    def inspecting(self) -> bool:
        same = self.session.setup.but(events=(), seed=0) == self.step.setup.but(events=(), seed=0)
        return bool(self.step.neuron) and same

    def chart_lines_needed(self) -> int:
        if self.inspecting:
            return self.family.detail_lines(self.session.recording.now)
        return super().chart_lines_needed()

    def paint_chart(self, canvas: Canvas, scene: Scene) -> None:
        (self.family.paint_details if self.inspecting else super().paint_chart)(canvas, scene)

    def note_lines(self, room: Size) -> int:
        texts = [self.step.ask, self.step.caption, self.step.result]
        longest = max(len(wrap_notes([(text, 0)], room.width)) for text in texts)
        least = 7 if self.lone_panel() is None else 4
        return min(max(longest + 3, least), room.height - 8)

    def paint_notes(self, canvas: Canvas, scene: Scene) -> None:
        count = f"{self.index + 1}/{len(self.lesson.steps)}"
        area = canvas.heading(safe(self.lesson.title), (count, Ink.MUTED))
        note: Span
        if not self.on_script:
            super().paint_notes(area.part(0, 0, None, area.height - 1), scene)
            area.text(0, area.height - 1, "enter: back to the lesson", Ink.MUTED)
            return
        if self.asking:
            note, prompt = (self.step.ask, Ink.ACCENT | BOLD), "Predict, then press enter"
            if not self.step.ask:
                note = self.step.caption, Ink.TEXT
                prompt = "enter: race" if self.step.rival else "enter: count"
        elif self.arrived(scene.snapshot):
            note, prompt = (self.step.result or self.step.caption, Ink.TEXT), "enter: next"
        else:
            note, prompt = (self.step.caption or self.step.ask, Ink.TEXT), "enter: skip ahead"
        lines = fill_in(note[0], scene, self.session.optima.now.proving).expandtabs(4).split("\n")
        paint_notes(area, [(safe(line), note[1]) for line in lines], (prompt, Ink.MUTED))


def fill_in(text: str, scene: Scene, proving: bool = False) -> str:
    snapshot = scene.snapshot
    length = snapshot.length
    return Template(text).safe_substitute(
        iteration=f"{snapshot.iteration:,}",
        length="none" if length is None else snapshot.network.cities.format_length(length, DIGITS),
        gap=describe_gap(length, scene.optimum) or ("…" if proving else "unknown"),
    )


class LessonDialog(Dialog):
    heading = "Lessons"
    hint = "up/down choose · enter begin · esc back"
    BINDINGS = [
        Binding("pagedown", "clicker('select')", priority=True),
        Binding("pageup", "clicker('cursor_up')", priority=True),
    ]

    def __init__(self, session: Session, after: Lesson | None = None) -> None:
        super().__init__(session)
        self.after = after

    async def action_clicker(self, action: str) -> None:
        await self.query_one(OptionList).run_action(action)

    def fields(self) -> Iterable[Widget]:
        self.lessons = {name: load_lesson(str(FOLDER / f"{name}.toml")) for name in BUILT_IN}
        options = []
        for heading, names in CLASSES.items():
            options.append(Option(Content(heading), disabled=True))
            titles = enumerate((self.lessons[name].title for name in names), 1)
            options += [Option(Content(f"  {k}  {title}"), names[k - 1]) for k, title in titles]
        listing = OptionList(*options)
        for done, following in pairwise(BUILT_IN):
            if self.after and self.lessons[done].title == self.after.title:
                listing.highlighted = listing.get_option_index(following)
        yield listing

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.say(self.lessons[str(event.option.id)].summary)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.app.switch_screen(LessonPage(self.session, self.lessons[str(event.option.id)]))
