"""What the screens share: the current run, and the ways to change it."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.reference.optimum import unless_beaten
from neurotour.engine.runs.events import Event, Move
from neurotour.engine.runs.phases import Phase
from neurotour.engine.runs.recording import History, Recording
from neurotour.engine.runs.setup import MAX_SEED, Setup
from neurotour.tui.background import Proof, in_background
from neurotour.tui.scene import WHOLE_MAP, Scene, Tally, Zoom
from neurotour.tui.stepper import Changed, Stepper
from neurotour.tui.terminal.paced_app import PacedApp
from neurotour.tui.unsaved import UnsavedWork

SHAKE_SIZES = (0.5, 0.7, 0.9, 1, 0.1, 0.3)
SEEDS_COUNTED = 100
READING_SECONDS = 6
SEEDS_AT_ONCE = 10  # a stack's runs tend to end together, and the tally should fill steadily


def next_seed(setup: Setup) -> Setup:
    return setup.but(seed=(setup.seed + 1) % (MAX_SEED + 1))


class Session:
    """The app's state. Screens read its fields, and change them only through its methods."""

    app: PacedApp

    def __init__(
        self,
        setup: Setup,
        *,
        chosen: bool = False,
        paused: bool = False,
        optimum: float | None = None,
        switches: Iterable[str] = (),
    ) -> None:
        """`chosen` is False while the network is only the map's default."""
        self.stepper, self.unsaved = Stepper(Recording(setup), paused=paused), UnsavedWork()
        self.switches, self._chosen = frozenset(switches), chosen
        self.earlier: History | None = None
        self._tally: Tally | None = None
        self._settings: dict[str, Mapping[str, float]] = {}
        self.zoom = WHOLE_MAP
        self._proofs = {setup.phases[-1].moves: Proof(setup.final_cities, optimum)}
        self._proof_started: Proof | None = None
        self.shake_size = SHAKE_SIZES[0]
        self._undo: list[tuple[tuple[Event, ...], int]] = []
        """For each call of `add_events`, the events that the run had before, and the iteration."""

    @property
    def setup(self) -> Setup:
        return self.recording.setup

    @property
    def recording(self) -> Recording:
        return self.stepper.recording

    @property
    def network(self) -> Network:
        return self.recording.network

    @property
    def cities(self) -> CityMap:
        """The map as the run began. `network.cities` has the moves so far."""
        return self.setup.cities

    @property
    def proof(self) -> Proof:
        return self.proof_at(self.recording.phase)

    @property
    def final_proof(self) -> Proof:
        return self.proof_at(self.setup.phases[-1])

    def proof_at(self, phase: Phase) -> Proof:
        """Moving a city makes another map, with its own optimum. Asking for it starts no work."""
        if phase.moves not in self._proofs:
            self._proofs[phase.moves] = Proof(phase.map_from(self.cities))
        return self._proofs[phase.moves]

    def spawn(self, work: Callable[[], Awaitable[None]], group: str) -> None:
        """Start work that outlives the screen in front. It cancels any other in its group."""

        async def attempt() -> None:
            try:
                await work()
            except InputError as error:
                self.tell(error, severity="error")
            self._request_frame()

        self.app.run_worker(attempt, group=group, exclusive=True)  # type: ignore[arg-type]

    def tell(self, message: object, **options: Any) -> None:
        """Show a notice, as plain text."""
        self.app.notify(str(message), markup=False, **options)

    def _request_frame(self) -> None:
        if self.app.screen_stack:
            self.app.screen.post_message(Changed())

    def show(self, switches: Iterable[str]) -> None:
        self.switches = frozenset(switches)

    def cycle(self, switches: Sequence[str]) -> None:
        """Turn on each of these switches in turn, and after the last, none of them."""
        after = next((index + 1 for index, each in enumerate(switches) if each in self.switches), 0)
        self.show(self.switches - {*switches} | {*switches[after : after + 1]})

    def set_zoom(self, zoom: Zoom) -> None:
        self.zoom = zoom

    def start(self, setup: Setup, *, chosen: bool = False, afresh: bool = False) -> None:
        """Begin another run. Unless `afresh`, one that only adds events carries on from here.

        After a change on one map, other than of the seed, the old run is kept for comparison.
        """
        old = self.setup
        new_map = setup.cities is not old.cities
        new_network = new_map or setup.net is not old.net
        if new_network or setup.events != old.events:
            self._undo.clear()
        adds_events = setup != old and setup.but(events=setup.events[: len(old.events)]) == old
        if adds_events and not afresh:
            first_new = setup.events[len(old.events)]
            self._fork(setup, min(self.stepper.catch_up().iteration, first_new.iteration))
            return
        comparable = not (afresh or new_map or setup.but(seed=old.seed) == old)
        self._load(Recording(setup), compare=comparable and self.recording.frontier > 0)
        if not comparable:
            self.earlier = None
        self._chosen |= chosen
        self._settings[old.net.name] = old.settings
        if new_network:  # otherwise a new pace would hide a parameter's effect
            self.stepper.set_pace()
        if new_map:
            self._proofs, self.zoom, self._settings = {}, WHOLE_MAP, {}
            self.announce_map()

    def choose(self, net: str) -> None:
        """Run that network, with the settings that it last had on this map."""
        settings = self.setup.settings if net == self.network.name else self._settings.get(net)
        self.start(self.setup.for_network(net, settings), chosen=True)

    def add_events(self, *events: Event) -> None:
        """Add events at the present iteration, in place of any that were still to come.

        The run is replayed from its last checkpoint, and applies them when it gets here. So the
        events' iteration must come from `Stepper.catch_up`.
        """
        if self.recording.outcome == "diverged":
            raise InputError("The numbers have blown up. Step back first.")
        now, old, new = self.recording.iteration, self.setup.events, events[0]
        kept = [event for event in old if event.iteration <= now]
        last = old[-1] if old and len(kept) == len(old) else None
        dragging = isinstance(new, Move) and new.continues(last, self.network)
        if dragging and kept[-1].iteration == now:
            kept.pop()  # only the last of a city's moves at one iteration has any effect
        try:
            setup = self.setup.but(events=tuple(kept)).with_events(events)
        except InputError as error:  # the cause alone, without the --do that nobody typed
            raise InputError(error.__cause__ or error) from error
        if not (dragging and self._undo):  # a whole drag is undone at once
            self._undo.append((old, now))
        self._fork(setup, now)

    def undo(self) -> None:
        """Restore the events from before the last change or drag, or else drop the last event."""
        if not (events := self.setup.events):
            raise InputError("There is no event to undo.")
        before, at = self._undo.pop() if self._undo else (events[:-1], events[-1].iteration)
        self._fork(self.setup.but(events=before), min(at, self.stepper.catch_up().iteration))

    def next_shake_size(self) -> None:
        self.shake_size = SHAKE_SIZES[(SHAKE_SIZES.index(self.shake_size) + 1) % len(SHAKE_SIZES)]

    def _fork(self, setup: Setup, at: int) -> None:
        """Carry on from iteration `at` with other events."""
        self._load(self.recording.fork(setup), at, compare=self.recording.frontier > at)

    def _load(self, new: Recording, at: int | None = None, *, compare: bool) -> None:
        old = self.recording
        if compare:
            self.earlier = old.history()
        if old.outcome:  # the user did not pause it, so the next run plays
            self.stepper.play()
        self.stepper.load(new, at)

    def open_map(self, cities: CityMap, *, same_net: bool = False) -> None:
        """Keep the chosen network and the settings, as far as the new map allows."""
        old = self.setup
        for settings in (old.settings, None):
            with suppress(InputError):
                name = old.net.name if settings or same_net or self._chosen else None
                self.start(Setup.of(cities, name, settings, old.seed))
                if self.setup.net is not old.net and not cities.generated:
                    self.tell(f"{self.network.name} suits this map. m chooses another.")
                return
        self.start(Setup.of(cities, seed=old.seed))
        self.tell(f"{old.net.name} cannot run this map, so {self.network.name} does.")
        self._chosen = False

    def announce_map(self) -> None:
        if self.cities.reading:
            self.tell(self.cities.reading, timeout=READING_SECONDS)
        for warning in filter(None, [self.cities.warning, *self.setup.notes]):
            self.tell(warning, severity="warning")

    def scene(self) -> Scene:
        run = self.recording
        return Scene(run, run.now, self.proof.optimum, self.switches, self.earlier, zoom=self.zoom)

    def tally(self) -> Tally:
        """Seeds of the present set-up, its own among them. They are counted in the background."""
        from neurotour.engine.batch.seeds import run_seeds

        setup, old = self.setup, self._tally
        if old and setup.seed in old.seeds and old.setup.but(seed=setup.seed) == setup:
            return old
        first = min(setup.seed, MAX_SEED + 1 - SEEDS_COUNTED)
        self._tally = tally = Tally(setup, range(first, first + SEEDS_COUNTED))

        async def count() -> None:
            job = partial(run_seeds, setup, tally.seeds, SEEDS_AT_ONCE)
            async for result in in_background(job):
                tally.results[result.seed] = result
                self._request_frame()

        self.spawn(count, "count")
        return tally

    def check_optimum(self, phase: Phase, lengths: Iterable[float | None]) -> None:
        """Start to prove this phase's optimum if need be, and drop one that a length beats."""
        proof = self.proof_at(phase)
        if proof.proving and proof is not self._proof_started:
            self._proof_started = proof
            self.spawn(partial(proof.run, phase.map_from(self.cities)), "proof")
        if proof.optimum and not unless_beaten(proof.optimum, lengths):
            proof.optimum = None
            self.tell("A shorter tour was found, so the map's .opt.tour is not optimal.")
            self._request_frame()
