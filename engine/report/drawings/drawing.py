"""What a still picture and an animation share: parts of a figure that can show any moment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from matplotlib.artist import Artist

from neurotour.engine.runs.snapshot import Snapshot

A = TypeVar("A", bound=Artist)


@dataclass
class Drawing:
    """It shows the run's `last` moment until `show` is given another."""

    last: Snapshot
    moving: dict[Artist, Callable[[Snapshot], object]] = field(default_factory=dict)

    def follow(self, artist: A, update: Callable[[A, Snapshot], object]) -> None:
        """Make `artist` a part that changes."""
        self.moving[artist] = lambda now: update(artist, now)
        update(artist, self.last)

    def on_last_map(self, now: Snapshot) -> bool:
        """Whether every city is where it ends, so that the optimum applies."""
        return now.phase.moves == self.last.phase.moves

    def show(self, now: Snapshot) -> Sequence[Artist]:
        """The parts that change, from the back to the front."""
        for update in self.moving.values():
            update(now)
        return sorted(self.moving, key=lambda artist: artist.get_zorder())
