"""Sharing a run: as the command that reproduces it, a report page or an animation."""

import signal
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.reference.optimum import find_optimum
from neurotour.tui.background import computed
from neurotour.tui.scene import SWITCHES
from neurotour.tui.screens.dialog import Choice, Dialog, ListDialog
from neurotour.tui.session import Session
from neurotour.tui.text import safe
from neurotour.tui.unsaved import unused_path

NOTICE_SECONDS = 600  # the longest that the app says that it is exporting
FORMATS = (  # key, suffix, title, description
    ("x", "", "Report page", "A folder of pictures and tables. A paused run is as it stands."),
    ("g", ".gif", "Animation for slides (GIF)", "The whole run, with its events, in a loop."),
    ("h", ".html", "Animation for the web (HTML)", "One file, with play, step and a slider."),
)


def share_command(session: Session) -> str:
    """The command that opens the app on what is on screen. A map with no file is saved first."""
    setup, optimum = session.setup, session.final_proof.optimum
    if not setup.cities.source:
        path = session.unsaved.save(setup.cities)
        setup = setup.but(cities=setup.cities.saved_as(str(path)))
    extras = [word for view in SWITCHES if view in session.switches for word in ("--show", view)]
    if not session.stepper.running:
        extras += ["--at", str(session.recording.iteration)]
    given = optimum if optimum and optimum.origin == "given" else None
    return setup.command("", *extras, optimum=given)


class ShareDialog(Dialog):
    BINDINGS = [Binding("enter,y", "dismiss")]
    heading = "Share this run"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.command = share_command(session)

    def fields(self) -> Iterable[Widget]:
        yield Static(safe(self.command), classes="command", markup=False)

    def on_mount(self) -> None:
        self.app.copy_to_clipboard(self.command)
        self.session.unsaved.print_on_exit("command", self.command)
        words = "Sent to your terminal's clipboard, and printed again when you quit."
        saved = self.session.unsaved.saved.get(self.session.cities)
        self.say(f"The map is saved as {saved.absolute()}.\n{words}" if saved else words)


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
    """Write an animation with this suffix or, with none, a report's folder, and say so.

    A paused run's report stops where the run does. Any other export covers the whole run.
    """
    setup, print_on_exit = session.setup, session.unsaved.print_on_exit
    as_it_stands = session.stepper.status == "paused" and not suffix
    until = session.recording.iteration if as_it_stands else MAX_ITERATIONS
    path = unused_path(f"neurotour-{setup.net.name}-{setup.cities.name}-seed-{setup.seed}", suffix)
    phase = setup.until(until).phases[-1]
    path, known = path.absolute(), session.proof_at(phase).optimum

    def job() -> Path:
        from neurotour.engine.animation.writing import write_animation
        from neurotour.engine.report.pack import export_run

        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwind, leaving no half-written file
        optimum = known or find_optimum(phase.map_from(setup.cities))
        if not suffix:
            return export_run(setup, until, path, optimum)
        write_animation(setup, path, optimum)
        return path

    session.tell(f"Exporting to {path.name} ...", timeout=NOTICE_SECONDS)
    print_on_exit(str(path), f"The export to {path} did not finish.")
    try:
        words = f"Exported to {await computed(job)}"
    finally:
        session.app.clear_notifications()
    print_on_exit(str(path), words)
    session.tell(words, timeout=10)
