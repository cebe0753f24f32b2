"""Input handed to the app one event at a time.

Over SSH, keys arrive in bunches. Textual would give them all to the screen that is up now, though
the first of them may open another.
"""

import asyncio
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message import Message
from textual.screen import Screen

TURNS_TO_ACT = 30  # of the event loop: enough for a key to reach its action, and that to run
SCREEN_SECONDS = 1
INTERRUPT_SECONDS = 0.3  # for the keys before ctrl+c, which may be the end of an edit


class Typeahead:
    def __init__(self, app: App[Any]) -> None:
        self._app, self._loop = app, asyncio.get_running_loop()
        self._messages: asyncio.Queue[Message] = asyncio.Queue()
        app.run_worker(self._deliver())

    def send(self, message: Message) -> None:
        """Called from the thread that reads the terminal."""
        self._loop.call_soon_threadsafe(self._put, message)

    def _put(self, message: Message) -> None:
        if isinstance(message, events.Key) and message.key == "ctrl+c":
            self._loop.call_later(INTERRUPT_SECONDS, self._interrupt, message)
        self._messages.put_nowait(message)

    def _interrupt(self, key: Message) -> None:
        """Deliver this key now, if it is still waiting, and none of the others."""
        waiting = [self._messages.get_nowait() for _ in range(self._messages.qsize())]
        if key in waiting:
            self._app.post_message(key)

    async def _deliver(self) -> None:
        while True:
            message = await self._messages.get()
            before = self._app.screen_stack
            self._app.post_message(message)
            if isinstance(message, events.Key | events.MouseUp):
                await let_it_act(self._app, before)


async def let_it_act(app: App[Any], screens_before: list[Screen[Any]]) -> None:
    """Wait for a key's action and, if that brought up another screen, for its first frame."""
    for _ in range(TURNS_TO_ACT):
        await asyncio.sleep(0)
    if app.screen_stack and app.screen_stack != screens_before:
        drawn = asyncio.Event()
        app.screen.call_after_refresh(drawn.set)
        with suppress(TimeoutError):
            await asyncio.wait_for(drawn.wait(), SCREEN_SECONDS)
