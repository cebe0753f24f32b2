"""What the screens share: the current run, and the ways to change it."""

import math
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import App

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.events import Event
from neurotour.engine.runs.phases import Phase
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import MOST_SEED, Setup
from neurotour.tui.background import in_background
from neurotour.tui.drawing.zoom import WHOLE_MAP, Zoom
from neurotour.tui.keepsakes import Keepsakes
from neurotour.tui.optima import Optima
from neurotour.tui.scene import Earlier, Scene, Tally
from neurotour.tui.stepper import Changed, Stepper
from neurotour.tui.wording import describe_setup

if TYPE_CHECKING:
    from neurotour.engine.runs.result import Result

SHAKE_SIZES = (0.5, 0.7, 0.9, 1, 0.1, 0.3)
SLOW = 10  # iterations a second, up to which each can be followed
SEEDS_COUNTED = 100
READING_SECONDS = 6
SEEDS_AT_ONCE = 10  # a stack's runs tend to end together, and the tally should fill steadily


def next_seed(setup: Setup) -> Setup:
    return setup.but(seed=(setup.seed + 1) % (MOST_SEED + 1))


class Session:
    """Screens read its fields, and change them only through its methods."""

    app: App[None]

    def __init__(
        self,
        setup: Setup,
        *,
        chosen: bool = False,
        paused: bool = False,
        optimum: float | None = None,
        view: Iterable[str] = (),
    ) -> None:
        """`chosen` is False while the network is only the map's default."""
        self.stepper, self.keepsakes = Stepper(Recording(setup), paused=paused), Keepsakes()
        self.view, self._chosen = frozenset(view), chosen
        self.earlier: Earlier | None = None
        self._tally: Tally | None = None
        self._settings: dict[str, Mapping[str, float]] = {}
        self.optima, self.zoom = Optima(setup, optimum), WHOLE_MAP
        self.shake_size = SHAKE_SIZES[0]
        self._undo: list[tuple[tuple[Event, ...], int]] = []
        """For each touch, the events before it and its iteration."""

    @property
    def setup(self) -> Setup:
        return self.recording.setup

    @property
    def recording(self) -> Recording:
        return self.stepper.recording

    @property
    def network(self) -> Network[Any]:
        return self.recording.network

    @property
    def cities(self) -> CityMap:
        """As the run began: `network.cities` has the moves so far."""
        return self.setup.cities

    @property
    def optimum(self) -> Optimum | None:
        return self.optima.now.optimum

    def attach(self, app: App[None]) -> None:
        self.app = app
        self._meet_map()

    def spawn(self, work: Callable[[], Awaitable[None]], group: str) -> None:
        """Work that outlives the screen that asked for it, and replaces any other in its group."""
        self.app.run_worker(work, group=group, exclusive=True)

    def announce(self) -> None:
        if self.app.screen_stack:
            self.app.screen.post_message(Changed())

    def show(self, view: Iterable[str]) -> None:
        self.view = frozenset(view)

    def cycle(self, views: Sequence[str]) -> None:
        """From none of these switches to each in turn, and back to none."""
        after = next((place + 1 for place, view in enumerate(views) if view in self.view), 0)
        self.show(self.view - {*views} | {*views[after : after + 1]})

    def look_at(self, zoom: Zoom) -> None:
        self.zoom = zoom

    def start(self, setup: Setup, *, chosen: bool = False, afresh: bool = False) -> None:
        """A fresh run, paused or not as before. After a change on one map, the old run is kept."""
        old, same_map = self.recording, setup.cities is self.cities
        if not same_map or setup.net is not old.setup.net or setup.events != old.setup.events:
            self._undo.clear()
        fewer = setup.but(events=setup.events[: len(old.setup.events)])
        if setup != fewer == old.setup and not afresh:  # it only adds events
            self._fork(setup, old.iteration)
            return
        new = Recording(setup)
        if afresh or not same_map or setup.but(seed=old.setup.seed) == old.setup:
            self.earlier = None
        elif old.frontier:
            self.earlier = Earlier(**vars(old.history()), label=describe_setup(old.setup, setup))
        self._chosen |= chosen
        self._settings[old.network.name] = old.setup.settings
        self.stepper.paused &= old.outcome is None
        self.stepper.load(new)
        if not same_map or setup.net is not old.setup.net:  # or it would hide a parameter's effect
            self.stepper.set_pace()
        if not same_map:
            self.optima, self.zoom, self._settings = Optima(setup), WHOLE_MAP, {}
            self._meet_map()

    def choose(self, net: str) -> None:
        """With the settings that this network last had on this map."""
        settings = self.setup.settings if net == self.network.name else self._settings.get(net)
        self.start(self.setup.for_network(net, settings), chosen=True)

    def touch(self, *actions: str) -> None:
        """Make events now, such as "shake:0.5". They replace any that were still to come."""
        now = self.recording.iteration
        if self.recording.outcome == "diverged":
            raise InputError("The numbers have blown up. Step back first.")
        setup = self.setup.until(now).with_events(f"{now}:{action}" for action in actions)
        *rest, last = setup.events
        dragging = last.action == "move" and rest and rest[-1].subject == last.subject
        dragging = dragging and rest[-1].action == "move" and self.setup.events == tuple(rest)
        pause = now - rest[-1].iteration if dragging else math.inf
        if not (self._undo and pause <= self.network.eventful_iterations / 10):
            self._undo.append((self.setup.events, now))
        if pause == 0:  # only the last of its moves at one iteration has any effect
            setup = setup.but(events=(*rest[:-1], last))
        self._fork(setup, now)

    def undo(self) -> None:
        """Take back the last touch or drag, with all that it dropped, or else the last event."""
        if not (events := self.setup.events):
            raise InputError("There is no event to undo.")
        before, at = self._undo.pop() if self._undo else (events[:-1], events[-1].iteration)
        self._fork(self.setup.but(events=before), min(at, self.recording.iteration))

    def next_shake_size(self) -> None:
        self.shake_size = SHAKE_SIZES[(SHAKE_SIZES.index(self.shake_size) + 1) % len(SHAKE_SIZES)]

    def _fork(self, setup: Setup, at: int) -> None:
        old = self.recording
        if old.frontier > at:
            self.earlier = Earlier(**vars(old.history()), label=describe_setup(old.setup, setup))
        self.stepper.paused &= old.outcome is None
        self.stepper.load(old.fork(setup), at)

    def open_map(self, cities: CityMap, *, same_net: bool = False) -> None:
        """Keep the chosen network and the settings, as far as the new map allows."""
        old = self.setup
        for settings in (old.settings, None):
            with suppress(InputError):
                name = old.net.name if settings or same_net or self._chosen else None
                self.start(Setup.of(cities, name, settings, old.seed))
                if self.setup.net is not old.net and not cities.generated:
                    self.app.notify(f"{self.network.name} suits this map. m chooses another.")
                return
        self.start(Setup.of(cities, seed=old.seed))
        self.app.notify(f"{old.net.name} cannot run this map, so {self.network.name} does.")
        self._chosen = False

    def challenge_optimum(self, lengths: Iterable[float | None]) -> None:
        if self.optima.overturned_by(lengths):
            self.app.notify("A shorter tour was found, so the map's .opt.tour is not optimal.")

    def scene(self) -> Scene:
        self.measure_against(self.recording.phase)
        self.challenge_optimum(now.length for now in [self.recording.now])  # measured if need be
        scene = Scene(self.recording, self.recording.now, self.optimum, self.view, self.earlier)
        stepping = not self.stepper.running or self.stepper.rate <= SLOW
        return replace(scene, zoom=self.zoom, stepping=stepping)

    def tally(self) -> Tally:
        """Seeds of the present set-up, its own among them. They are counted in the background."""
        setup, old = self.setup, self._tally
        if old and setup.seed in old.seeds and old.setup.but(seed=setup.seed) == setup:
            return old
        first = min(setup.seed, MOST_SEED + 1 - SEEDS_COUNTED)
        self._tally = Tally(setup, range(first, first + SEEDS_COUNTED))
        self.spawn(partial(self._count, self._tally), "count")
        return self._tally

    async def _count(self, tally: Tally) -> None:
        from neurotour.engine.batch.seeds import run_seeds

        def record(result: "Result") -> None:
            tally.results[result.seed] = result
            if self.optima.is_for(tally.setup):
                self.challenge_optimum([result.length])
            self.announce()

        try:
            await in_background(partial(run_seeds, tally.setup, tally.seeds, SEEDS_AT_ONCE), record)
        except InputError as error:
            self.app.notify(str(error), severity="error", markup=False)

    def measure_against(self, phase: Phase) -> None:
        """Make `optimum` that of the map as it stands in this phase, and prove it if need be."""
        if self.optima.follow(phase):
            self.spawn(self._prove, "proof")

    def _meet_map(self) -> None:
        if self.cities.reading:
            self.app.notify(self.cities.reading, timeout=READING_SECONDS, markup=False)
        if self.cities.warning:
            self.app.notify(self.cities.warning, severity="warning", markup=False)
        self.spawn(self._prove, "proof")

    async def _prove(self) -> None:
        if self.optima.now.proving:
            await self.optima.prove()
            self.announce()
