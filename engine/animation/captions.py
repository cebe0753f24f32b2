"""The words that go with a run's frames."""

from dataclasses import dataclass

from neurotour.engine.phrases import percent
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.recording import History
from neurotour.engine.runs.snapshot import Snapshot

MOST_EVENTS_NAMED = 3


@dataclass(frozen=True)
class Captions:
    record: History

    @property
    def subject(self) -> str:
        setup = self.record.last.setup
        return f"{setup.net.name}, seed {setup.seed}, on {setup.cities.name}"

    @property
    def tour(self) -> str:
        optimum = self.record.optimum
        gold = optimum is not None and optimum.tour is not None
        over = ", over the optimal tour in gold"
        over = ". Gold, once all have moved: the optimum" if self.record.last.phase.moves else over
        return "The tour read from the network, in blue" + over * gold

    def iteration(self, now: Snapshot) -> str:
        return f"iteration {now.iteration:,}"

    def length(self, now: Snapshot) -> str:
        if now.length is None:
            return "no tour" if now.outcome else "no tour yet"
        words = f"length {now.network.cities.format_length(now.length)}"
        optimum, on_its_map = self.record.optimum, now.phase.moves == self.record.last.phase.moves
        gap = optimum.gap(now.length) if optimum and on_its_map else None
        if not gap:
            return words + ", the optimum" * (gap == 0)
        size = percent(abs(gap), 1 if abs(gap) >= 0.01 else 2)
        return f"{words}, {size} {'above' if gap > 0 else 'below'} the optimum"

    def events_at(self, iteration: int) -> str:
        setup = self.record.last.setup
        events = [each for each in setup.events if each.iteration == iteration]
        named = "; ".join(each.describe(setup.cities) for each in events[:MOST_EVENTS_NAMED])
        more = len(events[MOST_EVENTS_NAMED:])
        return f"At {iteration:,}: {named}" + f"; and {more:,} more" * bool(more)

    def event(self, now: Snapshot) -> str:
        """The latest, until the run ends."""
        return self.events_at(now.phase.begins) if now.phase.event and not now.outcome else ""

    def ending(self, now: Snapshot) -> str:
        return explain(now).headline if now.outcome else ""
