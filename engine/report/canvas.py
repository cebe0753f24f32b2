"""What all the pictures share: their look, their labels, their moving parts and their PNG."""

import io
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from anyascii import anyascii
from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from neurotour.engine.arrays import Floats
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.runs.snapshot import Snapshot

A = TypeVar("A", bound=Artist)
TEXT, FAINT, RULE = "#1d2733", "#66717f", "#d9dee5"
BLUE, ORANGE, GOLD = "#16609c", "#c4520a", "#f5dc9e"
LONGEST_LABEL = 14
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
def canvas(width: float, height: float) -> Iterator[Figure]:
    """A figure, sized in inches, that the user's own matplotlib settings do not reach."""
    with style.context(LOOK, after_reset=True):
        yield Figure((width, height))


def png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", metadata={"Software": None})
    return file.getvalue()


def plottable(values: Any) -> Floats:
    """NaN, which draws nothing, in place of None and of numbers that have blown up."""
    numbers = np.array(values, dtype=np.float64)
    return np.where(np.abs(numbers) < 1e300, numbers, np.nan)


def drawable(text: str) -> bool:
    """Whether the font has these letters, and they run from left to right."""
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    return all(
        font.get_char_index(ord(letter))
        and unicodedata.bidirectional(letter) not in ("R", "AL", "RLO")
        for letter in text
    )


def spelt_for_font(text: str) -> str:
    """Letters that the font lacks would show as boxes."""
    return text if drawable(text) else "".join(c if drawable(c) else anyascii(c) for c in text)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def drawn_labels(cities: CityMap) -> list[str]:
    """Each city's name or, where the font cannot draw that, its number in the page's table."""
    return [
        shortened(name, LONGEST_LABEL) if drawable(name) else f"#{number}"
        for number, name in enumerate(map(cities.label, range(len(cities))), 1)
    ]
