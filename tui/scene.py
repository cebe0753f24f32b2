"""What the panels are handed to draw."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

from neurotour.engine.networks.family import N
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.recording import History, Recording
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot

FIRST_MAP = "random:20:36"  # picked because fuzzy finds its optimum with seed 0
LABELS = ("numbers", "no-labels")
PANELS = ("full-map", "full-neurons", "full-chart")
SWITCHES = (
    "sorted",
    "fixed",
    "optimal",
    "length",
    "terms",
    "equations",
    "shares",
    *LABELS,
    *PANELS,
)
"""The switches that `--show` takes. Of LABELS, and of PANELS, at most one is on."""


def term_switch(term: str) -> str:
    """The switch that lights a term of the equations."""
    return f"term {term}"


class Zoom(NamedTuple):
    """How far a map is zoomed and panned."""

    factor: float = 1
    shift: tuple[float, float] = (0, 0)
    """The pan away from the middle of the map, on the scale of the unit square."""


WHOLE_MAP = Zoom()


@dataclass(frozen=True)
class Scene(Generic[N]):
    """One frame: a moment of a run, and how the user has chosen to see it."""

    recording: Recording
    snapshot: Snapshot[N]
    optimum: Optimum | None = None
    switches: Set[str] = frozenset()
    earlier: History | None = None
    """The run before the last change, to compare with."""
    marked: tuple[int, ...] = ()
    """Cities to point out."""
    neuron: tuple[int, ...] = ()
    """The neuron under the cursor, as its family's view numbers it."""
    zoom: Zoom = WHOLE_MAP
    previous: Snapshot[N] | None = None
    """The run one update earlier, if the picture is to show that update."""

    @property
    def term(self) -> str | None:
        """The name of the term to light in the equations, the chart and the inspector."""
        terms = self.snapshot.network.equation_terms
        return next((term for term in terms if term_switch(term) in self.switches), None)


@dataclass(frozen=True)
class Tally:
    """A batch of seeds, and the results so far by seed."""

    setup: Setup
    seeds: range
    results: dict[int, Result] = field(default_factory=dict)
