"""The app: a session, its first screen, and the command palette."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from textual.app import SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from neurotour.tui.screens.page import Page
from neurotour.tui.screens.watch import WatchPage
from neurotour.tui.session import Session
from neurotour.tui.terminal.paced_app import PacedApp


class NeurotourApp(PacedApp):
    TITLE = "neurotour"
    CSS_PATH = "app.tcss"
    ALLOW_SELECT = False
    BINDINGS = [Binding("ctrl+c", "quit", show=False, priority=True), Binding("q", "quit")]

    def __init__(self, session: Session, then: Screen[None] | None = None, **look: bool) -> None:
        """`then` opens on top of the first screen. `look` holds the options of `PacedApp`."""
        super().__init__(**look)
        self.session, self._then = session, then
        session.app = self

    def get_default_screen(self) -> Screen[None]:
        return WatchPage(self.session)

    def on_mount(self) -> None:
        self.session.announce_map()
        if self._then:
            self.push_screen(self._then)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        """Run a key's action, show any InputError that it raises, and draw the page again."""
        page = self.screen
        if not isinstance(page, Page):
            return await super().run_action(*arguments, **options)
        with page.acting():
            return await super().run_action(*arguments, **options)
        return True  # the action was refused, which is an answer too

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """List each of the screen's keys in the command palette, once."""
        actions = {each.binding.action: each.binding for each in screen.active_bindings.values()}
        for action, binding in actions.items():
            if binding.description and (binding.tooltip or binding.show):
                keys = binding.key_display or binding.key
                about = f"{binding.tooltip or binding.description}  (key: {keys})"
                run = partial(self.run_action, action, screen)
                yield SystemCommand(binding.description.capitalize(), about, run)

    def action_switch_theme(self) -> None:
        self.change_canvas_theme(replace(self.canvas_theme, light=not self.canvas_theme.light))
