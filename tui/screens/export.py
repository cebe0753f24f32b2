"""Choosing the format in which to export a run."""

from collections.abc import Iterable
from functools import partial

from textual.binding import Binding

from neurotour.tui.screens.list_dialog import Choice, ListDialog
from neurotour.tui.sharing import export

FORMATS = (  # key, suffix, title, description
    ("x", "", "Report page", "A folder of pictures and tables. A paused run is as it stands."),
    ("g", ".gif", "Animation for slides (GIF)", "The whole run, with its events, in a loop."),
    ("h", ".html", "Animation for the web (HTML)", "One file, with play, step and a slider."),
)


class ExportDialog(ListDialog):
    BINDINGS = [Binding(key, f"export({suffix!r})") for key, suffix, *_ in FORMATS]
    heading = "Export this run"
    hint = "up/down choose · enter write · esc back"

    def choices(self) -> Iterable[Choice]:
        for key, suffix, title, about in FORMATS:
            yield Choice(f"{key}  {title}", about, partial(self.action_export, suffix))

    def action_export(self, suffix: str) -> None:
        if any(worker.group == "export" for worker in self.workers):
            self.say("The last export is still being written. Try again when it has finished.")
            return
        self.session.spawn(partial(export, self.session, suffix), "export")
        self.dismiss()
