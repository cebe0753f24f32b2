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


async def deliver_in_turn(app: App[Any], messages: asyncio.Queue[Message]) -> None:
    while True:
        message = await messages.get()
        before = app.screen_stack
        app.post_message(message)
        if isinstance(message, events.Key | events.MouseUp):
            await let_it_act(app, before)


async def let_it_act(app: App[Any], screens_before: list[Screen[Any]]) -> None:
    """Wait for a key's action and, if that brought up another screen, for its first frame."""
    for _ in range(TURNS_TO_ACT):
        await asyncio.sleep(0)
    if app.screen_stack and app.screen_stack != screens_before:
        drawn = asyncio.Event()
        app.screen.call_after_refresh(drawn.set)
        with suppress(TimeoutError):
            await asyncio.wait_for(drawn.wait(), SCREEN_SECONDS)
