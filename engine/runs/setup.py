"""All that names a run. The app, lessons, batches, reports and child processes pass this."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.parameters import format_settings, format_value
from neurotour.engine.networks.registry import coursework_default, network_class
from neurotour.engine.phrases import counted
from neurotour.engine.reference.optimum import MAX_CITIES_PROVED, Optimum, find_optimum
from neurotour.engine.runs.events import Event, Move, checked_event, name_clash
from neurotour.engine.runs.phases import Phase, phases_of
from neurotour.engine.runs.quoting import command_line
from neurotour.engine.runs.run import Run

MAX_SEED = 2**63 - 1


@dataclass(frozen=True, eq=False)
class Start:
    """A starting state in place of the seed's own, and the file that holds it, if one does."""

    values: Floats
    source: str | None = None

    def shaped_as(self, network: Network, stack: Any) -> Floats:
        """The values, once for each seed of the stack."""
        given, wanted = np.array(self.values, np.float64), network.variables(stack).shape
        rows, columns = wanted[1], math.prod(wanted[2:])
        origin = f"--init {self.source}: " if self.source else ""
        must = f"{origin}The starting state must"
        if given.shape not in ((rows, columns), wanted[1:]):
            raise InputError(
                f"{must} be {rows} rows of {counted(columns, 'number')} for "
                f"{network.name} on this map, not {' × '.join(map(str, given.shape))}."
            )
        if not np.isfinite(given).all():
            raise InputError(f"{must} hold only finite numbers.")
        return np.resize(given, wanted)


@dataclass(frozen=True)
class Setup:
    cities: CityMap
    net: type[Network]
    """The class, not its name, so that another process needs no registry."""
    settings: Mapping[str, float] = field(default_factory=dict)
    seed: int = 0
    start: Start | None = None
    events: tuple[Event, ...] = ()
    """In the order of their iterations."""

    def __post_init__(self) -> None:
        if not isinstance(self.seed, int | np.integer) or not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"A seed is a whole number from 0 to {MAX_SEED}, not {self.seed!r}.")

    @classmethod
    def of(
        cls,
        cities: CityMap,
        net: str | None = None,
        settings: Mapping[str, object] | None = None,
        seed: int = 0,
        start: Start | None = None,
        events: Iterable[str] = (),
    ) -> Self:
        """From what a user gave, which is checked now. Only what differs from a default is kept."""
        net = coursework_default(cities) if net is None and start else net
        network = network_class(net, cities)(cities, settings)
        setup = cls(cities, type(network), network.changed, seed, start)
        vars(setup)["network"] = network
        return setup.with_events(events)

    def with_events(self, events: Iterable[str | Event]) -> Self:
        """With these as well, which are checked now."""
        given = [events] if isinstance(events, str) else events
        added = [checked_event(each, self.network) for each in given]
        ordered = tuple(sorted([*self.events, *added], key=lambda event: event.iteration))
        setup = self.but(events=ordered)
        vars(setup)["phases"] = phases_of(self.network, ordered)  # refuses events that conflict
        return setup

    @property
    def notes(self) -> list[str]:
        """A sentence for each city that an event takes by a number which is another's name."""
        return list(dict.fromkeys(filter(None, (name_clash(e, self.cities) for e in self.events))))

    def until(self, iteration: int) -> Self:
        """Without the events after that iteration."""
        return self.but(events=tuple(each for each in self.events if each.iteration <= iteration))

    def moves_at_start(self) -> tuple[Event, ...]:
        """Events that give another run the map that this one ends on."""
        return tuple(Move(0, city, place) for city, place in self.phases[-1].moves)

    def for_network(self, net: str, settings: Mapping[str, object] | None = None) -> Self:
        """Another network on the same seed and final map."""
        return self.of(self.cities, net, settings, self.seed).with_events(self.moves_at_start())

    @cached_property
    def phases(self) -> list[Phase]:
        return phases_of(self.network, self.events) if self.events else [Phase()]

    @cached_property
    def final_cities(self) -> CityMap:
        """The map once every move has been made. A result's lengths are on this one."""
        return self.phases[-1].map_from(self.cities)

    @cached_property
    def network(self) -> Network:
        return self.net(self.cities, self.settings)

    def but(self, **changes: Any) -> Self:
        """With some fields changed. Preparing a network can be slow, so it is kept if it can be."""
        other = replace(self, **changes)
        cached = vars(self)
        if "network" in cached and changes.keys() <= {"seed", "start", "events"}:
            vars(other)["network"] = self.network
        if "phases" in cached and changes.keys() <= {"seed", "start"}:
            vars(other)["phases"] = self.phases
        return other

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def run(self, *, keep_energies: bool = True) -> Run:
        return Run(self, keep_energies)

    def command(self, verb: str = "", *options: str, optimum: Optimum | None = None) -> str:
        """The command line that repeats this. With no `verb`, such as "run", it opens the app.

        It names the `optimum` only if it would not find that for itself.
        """
        source = self.cities.source or "-"
        if source.startswith("-") and source != "-":
            source = f"./{source}"
        words = ["neurotour", *verb.split(), source, *self.cities.options.arguments]
        words += ["--plugin", self.net.plugin] if self.net.plugin else []
        words += ["--net", self.net.name, "--seed", str(self.seed)]
        for setting in format_settings(self.settings).split():
            words += ["--set", setting]
        words += ["--init", self.start.source] if self.start and self.start.source else []
        words += [word for event in self.events for word in ("--do", str(event))]
        words += options
        if optimum and not self._finds(optimum):
            words += ["--optimum", format_value(optimum.length)]
        return command_line(words)

    def _finds(self, optimum: Optimum) -> bool:
        known = find_optimum(self.final_cities, prove=False)
        provable = optimum.origin == "proven" and len(self.cities) <= MAX_CITIES_PROVED
        return provable or (known is not None and known.length == optimum.length)
