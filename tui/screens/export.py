"""Choosing the form in which to take a run away."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import OptionList

from neurotour.tui.screens.page import Dialog
from neurotour.tui.sharing import export


class Form(NamedTuple):
    key: str
    suffix: str
    title: str
    about: str


FORMS = (
    Form("x", "", "Report page", "A folder of pictures and tables. A paused run is as it stands."),
    Form("g", ".gif", "Animation for slides (GIF)", "The whole run, with its events, in a loop."),
    Form("h", ".html", "Animation for the web (HTML)", "One file, with play, step and a slider."),
)


class ExportDialog(Dialog):
    BINDINGS = [Binding(form.key, f"export({form.suffix!r})") for form in FORMS]
    heading = "Export this run"
    hint = "up/down choose · enter write · esc back"

    def fields(self) -> Iterable[Widget]:
        yield OptionList(*(f"{form.key}  {form.title}" for form in FORMS))

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.say(FORMS[event.option_index].about)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_export(FORMS[event.option_index].suffix)

    def action_export(self, suffix: str) -> None:
        if any(worker.group == "export" for worker in self.workers):
            self.say("The last export is still being written. Try again when it has finished.")
            return
        self.session.spawn(partial(export, self.session, suffix), "export")
        self.dismiss()
