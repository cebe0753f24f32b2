"""The async task that steps a run at the chosen pace."""

import asyncio
import math
import time
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.message import Message
from textual.message_pump import MessagePump

from neurotour.engine.errors import InputError
from neurotour.engine.networks.network import MOST_ITERATIONS, Network
from neurotour.engine.runs.recording import Recording
from neurotour.tui.background import computed, in_thread

EVENTFUL_SECONDS = 12  # at the default pace; all that follows takes at most a third as long again
SPEED_FACTOR = 3
FLAT_OUT = 3  # the speed, in steps up from the default, that has no pace at all
MOST_MESSAGES = 500  # a second; beyond that, one message carries several iterations
WORK_SECONDS = 0.004
LONGEST_LAG = 0.05
COMPILING_SECONDS = 6
JUMP_SECONDS = 0.025
TURNS_FOR_OTHERS = 10  # a key takes about this many turns of the event loop to reach its action


class Changed(Message, bubble=False):
    """Something on screen is out of date."""


class Stepped(Changed):
    """The run has moved on, by one iteration or, at high speed, by several."""


class Stepper:
    def __init__(self, recording: Recording, *, paused: bool = False) -> None:
        self.paused, self.speed = paused, 0
        self._roused = asyncio.Event()
        self._due = self._pace = 0.0
        self._hurries = True
        self._preparing: asyncio.Task[None] | None = None
        self.recording = recording
        self.changed: set[str] = set()
        """The parameters that differed when this network was last given other settings."""
        self.load(recording)
        self.set_pace()

    def load(self, recording: Recording, at: int | None = None) -> None:
        old, new = self.recording.setup, recording.setup
        if new.net is not old.net or new.cities is not old.cities:
            self.changed = set()
        elif new.settings != old.settings:
            self.changed = {name for name, _ in new.settings.items() ^ old.settings.items()}
        self.recording = recording
        self.pause_at = MOST_ITERATIONS
        self._goal = at
        self._approach_goal(JUMP_SECONDS)
        self._rouse()

    @property
    def running(self) -> bool:
        return self._goal is not None or not (self.paused or self.recording.outcome)

    @property
    def status(self) -> str:
        if self.recording.outcome:
            return str(self.recording.now.verdict)
        if not self.recording.network.ready:
            return "preparing"
        return "running" if self.running else "paused"

    @property
    def position(self) -> int:
        """The iteration that the run is at, or is jumping to."""
        return self.recording.iteration if self._goal is None else self._goal

    @property
    def rate(self) -> float:
        """Iterations a second."""
        if self.speed >= FLAT_OUT:
            return math.inf
        eventful = max(1, self.recording.network.eventful_iterations)
        rate = max(1.0, self._pace * float(SPEED_FACTOR) ** self.speed)
        hurry = max(1.0, (self.recording.iteration - self.recording.phase.begins) / eventful) ** 4
        return rate * hurry if self._hurries and self.speed >= 0 and self.running else rate

    @property
    def flat_out(self) -> bool:
        """Whether the network wants all the time there is, as a large one does at any pace."""
        behind = self.speed >= FLAT_OUT or self._due < time.monotonic() - LONGEST_LAG
        return self._goal is not None or (self.running and behind)

    def set_pace(self, rate: float | None = None) -> None:
        """Iterations a second at the default speed, from now on. None suits the present run."""
        usual = self.recording.setup.network.eventful_iterations / EVENTFUL_SECONDS
        self._pace, self._hurries = rate or usual, rate is None
        self._rouse()

    def change_speed(self, steps: int) -> None:
        if steps > 0 or self.rate > 1:
            self.speed = min(FLAT_OUT, self.speed + steps)
        self._rouse()

    def play(self) -> None:
        self.paused = False
        self._rouse()

    def pause(self) -> None:
        self.paused, self._goal = True, None

    def replay(self) -> None:
        self.jump(0)
        self.play()

    def jump(self, iteration: int) -> None:
        """Pause there. A long way is covered in the background."""
        self.paused, self._goal = True, max(0, iteration)
        self._approach_goal(JUMP_SECONDS)
        self._rouse()

    async def drive(self, listener: MessagePump) -> None:
        """Step for as long as this task lives. It sleeps, with no timer, while there is no work."""
        self._rouse()
        while True:
            self._roused.clear()
            if not self.recording.network.ready:
                await self._wait_until_ready(listener)
            elif not self.running:
                await self._roused.wait()
            elif self._goal is not None:
                self._approach_goal(WORK_SECONDS)
                await self._announce(listener)
            elif (wait := self._due - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._roused.wait()
            else:
                self._step()
                await self._announce(listener)

    async def _wait_until_ready(self, listener: MessagePump) -> None:
        """The work goes on while a dialog has this task cancelled."""
        if self._preparing is None or self._preparing.done():
            self._preparing = asyncio.create_task(_prepare(self.recording.network, listener.app))
            self._preparing.add_done_callback(lambda _: self._rouse())
        await self._roused.wait()
        if self._preparing.done():
            self._preparing.result()
        await self._announce(listener)

    def _step(self) -> None:
        rate, began = self.rate, self.recording.iteration
        count = math.ceil(min(rate / MOST_MESSAGES, MOST_ITERATIONS))
        stop = self.pause_at if self.pause_at > began else MOST_ITERATIONS
        self.recording.seek(min(began + count, stop), WORK_SECONDS)
        # Time lost to drawing is made up, but a long stall is not.
        self._due = max(self._due, time.monotonic() - 2 * LONGEST_LAG)
        self._due += (self.recording.iteration - began) / rate
        self.paused = self.recording.iteration == self.pause_at

    def _approach_goal(self, seconds: float) -> None:
        if self._goal is not None and self.recording.seek(self._goal, seconds):
            self._goal = None

    async def _announce(self, listener: MessagePump) -> None:
        listener.post_message(Stepped())
        behind = self._goal is not None or self._due <= time.monotonic()
        for _ in range(TURNS_FOR_OTHERS if behind else 0):
            await asyncio.sleep(0)

    def _rouse(self) -> None:
        self._due = time.monotonic() + 1 / self.rate
        self._roused.set()


async def _prepare(network: Network[Any], app: App[Any]) -> None:
    if word := network.needs_compiling():
        app.notify(word, timeout=COMPILING_SECONDS)
        with suppress(InputError):  # in a thread it would slow every frame
            await computed(type(network).compile)
    await in_thread(network.get_ready)
