"""Driving the app by its keys, with no terminal."""

import asyncio
from contextlib import asynccontextmanager

from neurotour.engine.files.load import load_map
from neurotour.engine.runs.setup import Setup
from neurotour.tui.app import NeurotourApp
from neurotour.tui.session import Session
from neurotour.tui.terminal.typeahead import let_it_act


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.session = app, pilot, app.session

    @property
    def now(self):
        return self.session.recording.now

    @property
    def text(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text.rstrip() for strip in strips)

    @property
    def status(self):
        return " ".join(self.text.splitlines()[0].split())

    def prose(self, widget):
        """One panel's words, with its line breaks taken out."""
        strips = widget.render_lines(widget.size.region)
        return " ".join(" ".join(strip.text for strip in strips).split())

    async def press(self, *keys):
        for key in keys:
            before = self.app.screen_stack
            await self.pilot.press(key)
            await let_it_act(self.app, before)
        await self.pilot.pause(0)

    async def type(self, text):
        await self.press("ctrl+u", *text, "enter")

    async def until(self, wanted, seconds=30):
        for _ in range(seconds * 50):
            if wanted in self.text if isinstance(wanted, str) else wanted():
                return await self.pilot.pause(0)
            assert self.app.return_code is None, "the app has stopped"
            await asyncio.sleep(0.02)
        raise AssertionError(f"Never saw {wanted!r} on:\n{self.text}")

    async def finish(self):
        await self.press("end")
        await self.until(lambda: self.now.outcome and self.now.verdict in self.status)


@asynccontextmanager
async def open_app(
    source="random:20",
    net=None,
    size=(80, 24),
    *,
    at=0,
    prove=False,
    ascii_only=False,
    settings=None,
    seed=0,
    **more,
):
    """Paused at iteration `at`. No proof is started unless asked for."""
    cities = load_map(source) if isinstance(source, str) else source
    session = Session(Setup.of(cities, net, settings, seed), chosen=bool(net), paused=True, **more)
    session.proof.proving &= prove
    session.recording.seek(at)
    app = NeurotourApp(session, ascii_only=ascii_only)
    async with app.run_test(size=size, notifications=True) as pilot:
        await pilot.pause(0)
        yield Driver(app, pilot)
