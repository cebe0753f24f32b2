"""How far a map is zoomed and panned."""

from typing import NamedTuple


class Zoom(NamedTuple):
    factor: float = 1
    shift: tuple[float, float] = (0, 0)
    """The pan away from the middle of the map, on the scale of the unit square."""


WHOLE_MAP = Zoom()
