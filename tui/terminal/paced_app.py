"""An app that suits its terminal: the link's speed, the colour depth and the encoding."""

import asyncio
import locale
import os
import sys
from dataclasses import replace
from typing import Any

from rich.color import ColorSystem
from textual.app import App
from textual.binding import Binding
from textual.driver import Driver
from textual.events import Event, Key
from textual.keys import _character_to_key
from textual.screen import Screen
from textual.strip import Strip

from neurotour.tui.drawing.glyphs import AsciiFilter
from neurotour.tui.drawing.theme import Depth, Theme, textual_theme
from neurotour.tui.terminal.mirror import Mirror
from neurotour.tui.terminal.typeahead import Typeahead

if sys.platform != "win32":
    from neurotour.tui.terminal.driver import PacedDriver

DEPTHS: dict[str | None, Depth] = {"truecolor": "true", "256": "256", None: "none"}
COLOURS = {"true": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT, "16": ColorSystem.STANDARD}
KEYPAD = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "equal": "=",
    "decimal": ".", "separator": ",",
}  # fmt: skip


def terminal_is_unicode() -> bool:
    encodings = [sys.stdout.encoding, "utf8" if sys.platform == "win32" else locale.getencoding()]
    return all(each.lower().replace("-", "") == "utf8" for each in encodings)


def _drop_misleading_variables() -> None:
    env = os.environ
    if not env.get("NO_COLOR"):  # Textual would obey an empty one
        env.pop("NO_COLOR", None)
    # GNU screen hands on the outer terminal's COLORTERM, and then garbles true colour.
    if env.get("STY") or (env.get("TERM", "").startswith("screen") and not env.get("TMUX")):
        env.pop("COLORTERM", None)


class PacedApp(App[None]):
    BINDINGS = [Binding("ctrl+z", "suspend_process", show=False, priority=True)]

    def __init__(self, *, ascii_only: bool = False, light: bool = False) -> None:
        _drop_misleading_variables()
        super().__init__(driver_class=None if sys.platform == "win32" else PacedDriver)
        self._link: PacedDriver | None = None
        self._caught_up = asyncio.Event()
        self.animation_level = "none"
        depth = "none" if self.no_color else DEPTHS.get(self.console.color_system, "16")
        # Of Textual's filters only the first stays: with NO_COLOR the theme has no colours to drop.
        self._filters[1:] = [AsciiFilter()] if ascii_only else []
        self.change_canvas_theme(Theme(depth, ascii_only, light))

    async def on_event(self, event: Event) -> None:
        if isinstance(event, Key) and event.key in KEYPAD:  # as the kitty protocol names them
            character = event.character or KEYPAD[event.key]
            event = Key(_character_to_key(character), character)
        await super().on_event(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Where ctrl+z undoes, a hand that reaches for it does not mean to leave the app."""
        return action != "suspend_process" or "ctrl+z" not in self.screen._bindings.key_to_bindings

    def action_suspend_process(self) -> None:
        if self._link:
            self._link.suspend_job()

    def change_canvas_theme(self, theme: Theme) -> None:
        self.canvas_theme, matching = theme, textual_theme(theme)
        self.register_theme(matching)
        self.theme = matching.name
        if self._link:
            self._link.mirror.colours = self._colours
        for screen in self.screen_stack:
            for widget in screen.walk_children(with_self=True):
                widget.refresh()

    async def wait_for_link(self) -> None:
        """Return once the terminal has been sent everything drawn so far."""
        if self._link and not self._link.mirror.up_to_date:
            self._caught_up.clear()
            await self._caught_up.wait()

    def still_beneath(self, dialog: Screen[Any]) -> list[Strip]:
        # From Python 3.12 tasks start eagerly, so the dialog may not be on the stack yet.
        others = [screen for screen in self.screen_stack if screen is not dialog]
        return others[-1]._compositor.render_strips() if others else []

    def on_resize(self) -> None:
        if self._link:
            self._link.mirror.forget()
            self.call_after_refresh(self._link.send)

    @property
    def _colours(self) -> ColorSystem | None:
        thrifty = self.canvas_theme.thrifty and self.canvas_theme.many_colours
        return ColorSystem.EIGHT_BIT if thrifty else COLOURS.get(self.canvas_theme.depth)

    def _build_driver(self, headless: bool, *args: Any, **kwargs: Any) -> Driver:
        driver: Any = super()._build_driver(headless, *args, **kwargs)
        if not headless:
            driver.send_message = Typeahead(self).send
        if not headless and sys.platform != "win32":
            driver.mirror, driver.on_ready = Mirror(self._colours), self._link_caught_up
            self._link = driver
        return driver

    def _link_caught_up(self) -> None:
        assert self._link
        with self._context():
            if self._link.pacing.slow != self.canvas_theme.thrifty:
                self.change_canvas_theme(replace(self.canvas_theme, thrifty=self._link.pacing.slow))
        self._caught_up.set()

    def _display(self, screen: Screen[Any], renderable: Any) -> None:
        if self._link is None:
            super()._display(screen, renderable)
        elif renderable is not None:
            self._link.show(renderable)
