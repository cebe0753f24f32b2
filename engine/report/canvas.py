"""What all the pictures share: their look, their moving parts and their PNG."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from neurotour.engine.report.labels import fonts_for
from neurotour.engine.runs.snapshot import Snapshot

A = TypeVar("A", bound=Artist)
TEXT, FAINT, RULE = "#1d2733", "#66717f", "#d9dee5"
BLUE, ORANGE, GOLD = "#16609c", "#c4520a", "#f5dc9e"
LOOK: dict[str, Any] = {
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "font.size": 8,
    "figure.dpi": 200,
    "figure.constrained_layout.use": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": RULE,
    "axes.labelcolor": FAINT,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "text.color": TEXT,
    "grid.color": "#edf0f4",
    "legend.frameon": False,
    "agg.path.chunksize": 10_000,
    **{f"{axis}tick.color": RULE for axis in "xy"},
    **{f"{axis}tick.labelcolor": FAINT for axis in "xy"},
}


@dataclass
class Drawing:
    """The parts of a figure that show a run's `last` moment, until `show` is given another."""

    last: Snapshot
    moving: dict[Artist, Callable[[Snapshot], object]] = field(default_factory=dict)

    def follow(self, artist: A, update: Callable[[A, Snapshot], object]) -> None:
        """Make `artist` a part that changes."""
        self.moving[artist] = lambda now: update(artist, now)
        update(artist, self.last)

    def show(self, now: Snapshot) -> Sequence[Artist]:
        """The parts that change, from the back to the front."""
        for update in self.moving.values():
            update(now)
        return sorted(self.moving, key=lambda artist: artist.get_zorder())


@contextmanager
def canvas(width: float, height: float, *names: str) -> Iterator[Figure]:
    """A figure, sized in inches, that the user's own matplotlib settings do not reach.

    It has the fonts for these `names`.
    """
    with style.context(LOOK | {"font.family": fonts_for("".join(names))[0]}, after_reset=True):
        yield Figure((width, height))


def png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", metadata={"Software": None})
    return file.getvalue()


def log_scale(axis: Any) -> None:
    """Give the axis a log scale, with a few ticks in plain numbers."""
    low, high = axis.get_data_interval()
    low, high = max(low, axis.get_minpos()) / 1.5, high * 1.5
    axis.axes.set(**{f"{axis.axis_name}scale": "log", f"{axis.axis_name}lim": (low, high)})
    steps = (1, 1.5, 2, 3, 4, 6, 8) if high < 7 * low else (1, 2, 5) if high < 200 * low else (1,)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_locator(NullLocator())
