"""What the screens share: the current run, and what is known about its map."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.registry import make_network
from neurotour.engine.reference.optimum import Optimum, find_optimum
from neurotour.engine.reference.wolfe_tours import reference_tours
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.run import MOST_SEED
from neurotour.tui.scene import Earlier, Scene, Tally
from neurotour.tui.stepper import Changed, Stepper
from neurotour.tui.wording import describe_setup

MOST_CITIES_TO_PROVE = 100
PROOF_SECONDS = 120
SETTLE_SECONDS = 0.3  # so that leafing through maps starts no proofs


def next_seed(seed: int) -> int:
    return (seed + 1) % (MOST_SEED + 1)


class Session:
    app: App[None]

    def __init__(
        self,
        cities: CityMap,
        net: str | None = None,
        settings: Mapping[str, object] | None = None,
        seed: int = 0,
        *,
        paused: bool = False,
        optimum: float | None = None,
        view: Iterable[str] = (),
    ) -> None:
        self.stepper = Stepper(Recording(make_network(cities, net, settings), seed), paused=paused)
        self.view = set(view)
        self.chosen_net = net
        """None while the network is only the map's default."""
        self.earlier: Earlier | None = None
        self.tally: Tally | None = None
        self.edited: CityMap | None = None
        """The last map made in the editor, kept so that moving on does not lose it."""
        self.saved: WeakKeyDictionary[CityMap, Path] = WeakKeyDictionary()
        self.parting_words: dict[str, str] = {}
        """Commands and paths to print in the shell afterwards, by topic."""
        self._yardsticks: dict[str, float]
        self._settings: dict[str, dict[str, float]]
        self._meet_map(optimum)

    @property
    def recording(self) -> Recording:
        return self.stepper.recording

    @property
    def network(self) -> Network[Any]:
        return self.recording.network

    @property
    def cities(self) -> CityMap:
        return self.network.cities

    def attach(self, app: App[None]) -> None:
        self.app = app
        self._look_for_optimum()

    def spawn(self, work: Callable[[], Awaitable[None]], group: str) -> None:
        """Work that outlives the screen that asked for it, and replaces any other in its group."""
        self.app.run_worker(work, group=group, exclusive=True)

    def announce(self) -> None:
        if self.app.screen_stack:
            self.app.screen.post_message(Changed())

    def start(self, network: Network[Any], seed: int | None = None) -> None:
        """A fresh run, paused or not as before. After a change on one map, the old run is kept."""
        old, same_map = self.recording, network.cities is self.cities
        new = Recording(network, old.seed if seed is None else seed)
        if not same_map or network is old.network:
            self.earlier = None
        elif old.frontier:
            last = old.final or old.now
            label = describe_setup(old.network, old.seed, unlike=(network, new.seed))
            self.earlier = Earlier(label, last, old.energy_curve(), old.length_curve())
        self.stepper.paused &= old.outcome is None
        self.stepper.load(new)
        if not same_map:
            self._meet_map()
            self._look_for_optimum()

    def choose(self, net: str, settings: Mapping[str, object] | None = None) -> None:
        """With no `settings`, those that this network last had on this map."""
        self._settings[self.network.name] = self.network.changed
        settings = self._settings.get(net) if settings is None else settings
        self.start(make_network(self.cities, net, settings))
        self.chosen_net = net

    def open_map(self, cities: CityMap, net: str | None = None) -> None:
        """Keep the chosen network and the settings, as far as the new map allows."""
        for settings in (self.network.changed, None):
            with suppress(InputError):
                name = self.network.name if settings else net or self.chosen_net
                self.start(make_network(cities, name, settings))
                return
        network = make_network(cities)
        self.app.notify(f"{self.network.name} cannot run this map, so {network.name} does.")
        self.start(network)
        self.chosen_net = None

    def scene(self) -> Scene:
        recording = self.recording
        yardsticks = self._wolfe_lengths() if isinstance(self.network, Fuzzy) else {}
        view = frozenset(self.view)
        return Scene(recording, recording.now, self.optimum, view, self.earlier, yardsticks)

    def _wolfe_lengths(self) -> dict[str, float]:
        if not self._yardsticks:
            tours = reference_tours(self.cities)
            self._yardsticks = {name: self.cities.tour_length(tour) for name, tour in tours.items()}
        return self._yardsticks

    def _meet_map(self, given: float | None = None) -> None:
        self.given_optimum = given
        self.optimum: Optimum | None = find_optimum(self.cities, given, prove=False)
        self.proving = self.optimum is None and len(self.cities) <= MOST_CITIES_TO_PROVE
        self._yardsticks, self._settings = {}, {}

    def _look_for_optimum(self) -> None:
        if self.cities.warning:
            self.app.notify(self.cities.warning, severity="warning", markup=False)
        self.spawn(self._prove, "proof")

    async def _prove(self) -> None:
        if not self.proving:
            return
        await asyncio.sleep(SETTLE_SECONDS)
        from neurotour.tui import background, jobs

        found: list[Optimum | None] = []
        with suppress(InputError):
            await background.in_background(
                jobs.prove, self.cities, PROOF_SECONDS, each=found.append
            )
        self.optimum, self.proving = next(iter(found), None), False
        self.announce()
