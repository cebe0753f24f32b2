"""What the panels are handed to draw."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any

from neurotour.engine.networks.network import Network
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.recording import Curve, Recording
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import Snapshot

VIEWS = ("sorted", "fixed", "optimal", "length")
"""The switches: rows by the tour, a fixed colour scale, the optimal tour, the length chart."""


@dataclass(frozen=True)
class Earlier:
    """What is kept of the run before a change, to show beside the new one."""

    label: str
    last: Snapshot
    energy: Curve
    length: Curve


@dataclass(frozen=True)
class Scene:
    recording: Recording
    snapshot: Snapshot
    optimum: Optimum | None = None
    view: Set[str] = frozenset()
    earlier: Earlier | None = None
    yardsticks: Mapping[str, float] = field(default_factory=dict)
    """Lengths to chart the tour's against."""
    marked: tuple[int, ...] = ()
    """Cities to point out."""
    neuron: tuple[int, ...] = ()
    """The neuron under the cursor: (city, stop) in a grid, (index,) on a ring."""


@dataclass(frozen=True)
class Tally:
    """A batch of seeds, and the results so far by seed."""

    network: Network[Any]
    seeds: range
    results: dict[int, Result] = field(default_factory=dict)
