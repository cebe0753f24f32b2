"""The command that reproduces what is on screen."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from neurotour.tui.screens.page import Dialog
from neurotour.tui.session import Session
from neurotour.tui.sharing import share_command
from neurotour.tui.text import safe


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
        self.session.keepsakes.say_later("command", self.command)
        saved = self.session.keepsakes.saved.get(self.session.cities)
        self.say(
            (f"The map is saved as {saved.absolute()}.\n" if saved else "")
            + "Sent to your terminal's clipboard, and printed again when you quit."
        )
