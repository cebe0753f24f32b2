"""The command that reproduces what is on screen."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from neurotour.tui.scene import SWITCHES
from neurotour.tui.screens.page import Dialog
from neurotour.tui.session import Session
from neurotour.tui.text import safe


def share_command(session: Session) -> str:
    """The command that opens the app on what is on screen. A map with no file is saved first."""
    setup, optimum = session.setup, session.optima.final.optimum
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
        saved = self.session.unsaved.saved.get(self.session.cities)
        self.say(
            (f"The map is saved as {saved.absolute()}.\n" if saved else "")
            + "Sent to your terminal's clipboard, and printed again when you quit."
        )
