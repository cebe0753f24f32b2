"""Choosing a lesson."""

from collections.abc import Iterable

from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from neurotour.tui.lessons.lesson import BUILT_IN, FOLDER, load_lesson
from neurotour.tui.screens.lesson import LessonPage
from neurotour.tui.screens.page import Dialog


class LessonDialog(Dialog):
    heading = "Lessons"
    hint = "up/down choose · enter begin · esc back"

    def fields(self) -> Iterable[Widget]:
        self.lessons = [load_lesson(str(FOLDER / f"{name}.toml")) for name in BUILT_IN]
        yield OptionList(*(Content(lesson.title) for lesson in self.lessons))

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.say(self.lessons[event.option_index].summary)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        lesson = self.lessons[event.option_index]
        self.app.switch_screen(LessonPage(self.session, lesson, then=LessonDialog))


open_page = LessonDialog
