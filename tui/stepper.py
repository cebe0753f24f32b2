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
from neurotour.engine.networks.network import MAX_ITERATIONS, Network
from neurotour.engine.runs.recording import Recording
from neurotour.tui.background import computed, in_thread

EVENTFUL_SECONDS = 12  # at the default pace; all that follows takes at most a third as long again
SPEED_FACTOR = 3
FLAT_OUT = 3  # the speed, in steps up from the default, that has no pace at all
MAX_MESSAGES = 500  # a second; beyond that, one message carries several iterations
WORK_SECONDS = 0.004
MAX_LAG = 0.05
COMPILING_SECONDS = 6
JUMP_SECONDS = 0.025
TURNS_FOR_OTHERS = 10  # a key takes about this many turns of the event loop to reach its action


class Changed(Message, bubble=False):
    """Something on screen is out of date."""


class Stepper:
    """Plays a recording at a pace, pauses it, and jumps to any of its iterations."""

    def __init__(self, recording: Recording, *, paused: bool = False) -> None:
        self.paused, self.speed = paused, 0
        self._wakeup = asyncio.Event()
        self._due = self._pace = 0.0
        self._accelerates = True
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
        self.pause_at = MAX_ITERATIONS
        self._target, self._resumes_at = at, at or 0
        self._approach_target(JUMP_SECONDS)
        self._wake()

    @property
    def running(self) -> bool:
        return self._target is not None or not (self.paused or self.recording.outcome)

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
        return self.recording.iteration if self._target is None else self._target

    @property
    def rate(self) -> float:
        """Iterations a second. At the default pace it rises once the eventful part is over."""
        if self.speed >= FLAT_OUT:
            return math.inf
        eventful = max(1, self.recording.network.eventful_iterations)
        rate = max(1.0, self._pace * float(SPEED_FACTOR) ** self.speed)
        boost = max(1.0, (self.recording.iteration - self.recording.phase.begins) / eventful) ** 4
        return rate * boost if self._accelerates and self.speed >= 0 and self.running else rate

    @property
    def flat_out(self) -> bool:
        """Whether stepping takes all the time there is, as a large network does at any pace."""
        behind = self.speed >= FLAT_OUT or self._due < time.monotonic() - MAX_LAG
        return self._target is not None or (self.running and behind)

    def set_pace(self, rate: float | None = None) -> None:
        """Set the iterations a second at the default speed. None chooses a pace for this run."""
        usual = self.recording.setup.network.eventful_iterations / EVENTFUL_SECONDS
        self._pace, self._accelerates = rate or usual, rate is None
        self._wake()

    def change_speed(self, steps: int) -> None:
        if steps > 0 or self.rate > 1:
            self.speed = min(FLAT_OUT, self.speed + steps)
        self._wake()

    def play(self) -> None:
        self.paused = False
        self._wake()

    def catch_up(self) -> Recording:
        """The recording, once any replay from a checkpoint has reached its target.

        Until then its iteration is too early, and it lacks the latest events. Of a jump, only the
        part that has been run before is waited for.
        """
        if self._target is not None:
            self.recording.seek(min(self._target, max(self.recording.frontier, self._resumes_at)))
            self._approach_target(0)
        return self.recording

    def pause(self) -> None:
        self.catch_up()
        self.paused, self._target = True, None

    def replay(self) -> None:
        self.jump(0)
        self.play()

    def jump(self, iteration: int) -> None:
        """Go to that iteration and pause. A long way is covered in the background."""
        self.paused, self._target = True, max(0, iteration)
        self._approach_target(JUMP_SECONDS)
        self._wake()

    async def drive(self, listener: MessagePump) -> None:
        """Step for as long as this task lives. It sleeps, with no timer, while there is no work."""
        self._wake()
        while True:
            self._wakeup.clear()
            if not self.recording.network.ready:
                await self._wait_until_ready(listener)
            elif not self.running:
                await self._wakeup.wait()
            elif self._target is not None:
                self._approach_target(WORK_SECONDS)
                await self._announce(listener)
            elif (wait := self._due - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._wakeup.wait()
            else:
                self._step()
                await self._announce(listener)

    async def _wait_until_ready(self, listener: MessagePump) -> None:
        """Prepare the network in a task of its own, which goes on behind a dialog."""
        if self._preparing is None or self._preparing.done():
            self._preparing = asyncio.create_task(_prepare(self.recording.network, listener.app))
            self._preparing.add_done_callback(lambda _: self._wake())
        await self._wakeup.wait()
        if self._preparing.done():
            self._preparing.result()
        await self._announce(listener)

    def _step(self) -> None:
        rate, began = self.rate, self.recording.iteration
        count = math.ceil(min(rate / MAX_MESSAGES, MAX_ITERATIONS))
        stop = self.pause_at if self.pause_at > began else MAX_ITERATIONS
        self.recording.seek(min(began + count, stop), WORK_SECONDS)
        # Time lost to drawing is made up, but a long stall is not.
        self._due = max(self._due, time.monotonic() - 2 * MAX_LAG)
        self._due += (self.recording.iteration - began) / rate
        self.paused = self.recording.iteration == self.pause_at

    def _approach_target(self, seconds: float) -> None:
        if self._target is not None and self.recording.seek(self._target, seconds):
            self._target = None

    async def _announce(self, listener: MessagePump) -> None:
        listener.post_message(Changed())
        behind = self._target is not None or self._due <= time.monotonic()
        for _ in range(TURNS_FOR_OTHERS if behind else 0):
            await asyncio.sleep(0)

    def _wake(self) -> None:
        self._due = time.monotonic() + 1 / self.rate
        self._wakeup.set()


async def _prepare(network: Network, app: App[Any]) -> None:
    if notice := network.needs_compiling():
        app.notify(notice, timeout=COMPILING_SECONDS)
        with suppress(InputError):  # in a thread it would slow every frame
            await computed(type(network).compile)
    await in_thread(network.get_ready)
