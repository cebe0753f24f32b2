"""Exporting a run as a report page or an animation."""

import signal
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from textual.binding import Binding

from neurotour.engine.errors import InputError
from neurotour.engine.networks.network import MOST_ITERATIONS
from neurotour.engine.reference.optimum import find_optimum
from neurotour.tui.background import computed
from neurotour.tui.screens.list_dialog import Choice, ListDialog
from neurotour.tui.session import Session
from neurotour.tui.unsaved import unused_path

NOTICE_SECONDS = 600  # the longest that the app says that it is exporting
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


async def export(session: Session, suffix: str) -> None:
    """Write an animation with this suffix or, with none, a report's folder, and say so."""
    try:
        words, failed = await _export(session, suffix), False
    except InputError as error:
        words, failed = str(error), True
    session.app.clear_notifications()
    session.app.notify(
        words, severity="error" if failed else "information", timeout=10, markup=False
    )


async def _export(session: Session, suffix: str) -> str:
    """A paused run's report stops where the run does. Any other export covers the whole run."""
    setup, app, print_on_exit = session.setup, session.app, session.unsaved.print_on_exit
    as_it_stands = session.stepper.status == "paused" and not suffix
    until = session.recording.iteration if as_it_stands else MOST_ITERATIONS
    path = unused_path(f"neurotour-{setup.net.name}-{setup.cities.name}-seed-{setup.seed}", suffix)
    phase = setup.until(until).phases[-1]
    path, known = path.absolute(), session.optima.at(phase).optimum

    def job() -> Path:
        from neurotour.engine.animation.writing import write_animation
        from neurotour.engine.report.pack import export_run

        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwind, leaving no half-written file
        optimum = known or find_optimum(phase.map_from(setup.cities))
        if not suffix:
            return export_run(setup, until, path, optimum)
        write_animation(setup, path, optimum)
        return path

    app.notify(f"Exporting to {path.name} ...", timeout=NOTICE_SECONDS, markup=False)
    print_on_exit(str(path), f"The export to {path} did not finish.")
    words = f"Exported to {await computed(job)}"
    print_on_exit(str(path), words)
    return words
