"""How closely a map is looked at."""

from typing import NamedTuple


class Zoom(NamedTuple):
    factor: float = 1
    shift: tuple[float, float] = (0, 0)
    """From the middle of the map, in the unit square."""


WHOLE_MAP = Zoom()
