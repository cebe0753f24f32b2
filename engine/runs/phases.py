"""A run's events cut it into phases. What holds in each is known before the run starts.

A network's schedule follows its clock, which equals the iteration until an event turns it back. A
late event does so to give the network time to react: an annealing schedule is reheated, and a run
that was over goes on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.editing import with_moves
from neurotour.engine.networks.network import MAX_ITERATIONS, Network

if TYPE_CHECKING:
    from neurotour.engine.runs.events import Event

MAX_EVENTS = 2000
DEFAULT_REHEAT = 0.6  # an event that is no shake reheats a network as a shake of this size would
GRACE = 0.1  # of the eventful iterations: the least time in which an event's effect can show
Settings = tuple[tuple[str, float], ...]
Moves = tuple[tuple[int, tuple[float, float]], ...]


@dataclass(frozen=True)
class Phase:
    event: "Event | None" = None
    """What began it."""
    clock_offset: int = 0
    """The iteration less the network's clock."""
    settings: Mapping[str, float] = field(default_factory=dict)
    held: Mapping[int, int] = field(default_factory=dict)
    """The stop of each clamped city."""
    moves: Moves = ()
    dragged_from: tuple[float, float] = (0, 0)
    """Where the city that moved last stood before it was picked up."""

    @property
    def begins(self) -> int:
        return self.event.iteration if self.event else 0

    # In these methods, `base` is the network that the run began with.

    def after(
        self,
        event: "Event",
        base: Network,
        size: float = DEFAULT_REHEAT,
        reheat_after: float = 1,
        **changes: Any,
    ) -> Self:
        """The next phase, with these `changes`.

        If the clock has passed `reheat_after`, a share of `max_iterations`, it goes back as far as
        a shake of that `size` needs.
        """
        clock, allowed = event.iteration - self.clock_offset, self.max_iterations(base)
        if clock >= reheat_after * allowed:
            clock = min(clock, int((base.reheat_to(size) or 0) * allowed))
        return replace(self, event=event, clock_offset=event.iteration - clock, **changes)

    def max_iterations(self, base: Network) -> int:
        return round(self.settings.get("max_iterations", base.max_iterations))

    def map_from(self, cities: CityMap) -> CityMap:
        return _moved(cities, self.moves) if self.moves else cities

    def network_from(self, base: Network) -> Network:
        if not self.settings and not self.moves:
            return base
        return _changed(base, self.map_from(base.cities), tuple(self.settings.items()))

    def last_iteration(self, base: Network) -> int:
        """Where the run ends at the latest, if this phase is its last."""
        return max(self.begins + 1, self.max_iterations(base) + self.clock_offset)

    def earliest_end(self, base: Network) -> int:
        grace = 1 + round(GRACE * base.eventful_iterations)
        return min(self.begins + grace, self.last_iteration(base)) if self.event else 0


def phases_of(network: Network, events: Sequence["Event"]) -> list[Phase]:
    """The phase before any event, then one for each."""
    if len(events) > MAX_EVENTS:
        raise InputError(f"A run holds at most {MAX_EVENTS:,} events.")
    phases = [Phase()]
    for event in events:
        try:
            phases.append(event.next_phase(phases[-1], network))
            if phases[-1].last_iteration(network) > MAX_ITERATIONS:
                raise InputError(f"The run could pass {MAX_ITERATIONS:,} iterations.")
        except InputError as error:
            raise InputError(f"Event {event}: {error}") from error
    return phases


_moved = lru_cache(maxsize=4)(with_moves)


@lru_cache(maxsize=4)
def _changed(base: Network, cities: CityMap, settings: Settings) -> Network:
    """Every other value stays as it was, even a default that would follow from the change."""
    return type(base)(cities, base.params | dict(settings))
