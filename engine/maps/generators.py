"""Maps made from a short description, such as random:20:7."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neurotour.engine.arrays import Floats
from neurotour.engine.errors import InputError
from neurotour.engine.maps.checks import check_count
from neurotour.engine.maps.city_map import CityMap

HOPFIELD_TANK = "hopfield-tank-10"
HOPFIELD_TANK_CITIES = (
    (0.4000, 0.4439), (0.2439, 0.1463), (0.1707, 0.2293), (0.2293, 0.7610), (0.5171, 0.9414),
    (0.8732, 0.6536), (0.6878, 0.5219), (0.8488, 0.3609), (0.6683, 0.2536), (0.6195, 0.2634),
)  # fmt: skip


def _circle(n: int, _seed: int) -> Floats:
    angles = 2 * np.pi * np.arange(n) / n
    return 0.5 + 0.25 * np.column_stack([np.cos(angles), np.sin(angles)])


def _clusters(n: int, seed: int) -> Floats:
    rng = np.random.default_rng(seed)
    count = max(2, round(math.sqrt(n) * 0.8))
    centres = rng.uniform(0.15, 0.85, (count, 2))
    return centres[np.arange(n) % count] + rng.normal(0, 0.09 / math.sqrt(count), (n, 2))


def _grid(n: int, _seed: int) -> Floats:
    side = math.ceil(math.sqrt(n))
    rows, columns = np.divmod(np.arange(n), side)
    return (np.column_stack([columns, rows]) + 0.5) / side


GENERATORS: dict[str, Callable[[int, int], Floats]] = {
    "random": lambda n, seed: np.random.default_rng(seed).random((n, 2)),
    "circle": _circle,
    "clusters": _clusters,
    "grid": _grid,
    HOPFIELD_TANK: lambda _n, _seed: np.array(HOPFIELD_TANK_CITIES),
}
SEEDED_KINDS = ("random", "clusters")


@dataclass(frozen=True)
class Recipe:
    """The description of a generated map. `str` gives the MAP argument."""

    kind: str
    size: int
    seed: int = 0

    @classmethod
    def parse(cls, text: str | None) -> "Recipe | None":
        """The recipe that `text` spells, or None if it does not start like one."""
        kind, *numbers = (text or "").lower().split(":")
        if kind == HOPFIELD_TANK and not numbers:
            return cls(kind, len(HOPFIELD_TANK_CITIES))
        if kind == HOPFIELD_TANK or kind not in GENERATORS:
            return None
        seeded = kind in SEEDED_KINDS
        whole = all(number.isdecimal() and len(number) < 40 for number in numbers)
        if not whole or not 1 <= len(numbers) <= 1 + seeded:
            form = f"{kind}:N or {kind}:N:K" if seeded else f"{kind}:N"
            raise InputError(f"Cannot make {text!r}: write {form} in whole numbers, as {kind}:20.")
        return cls(kind, *map(int, numbers))

    @property
    def seeded(self) -> bool:
        return self.kind in SEEDED_KINDS

    def __str__(self) -> str:
        if self.kind == HOPFIELD_TANK:
            return self.kind
        return f"{self.kind}:{self.size}" + (f":{self.seed}" if self.seeded and self.seed else "")

    def make(self) -> CityMap:
        check_count(self.size, lambda cause: InputError(f"Cannot make {self}: {cause}"))
        coordinates = GENERATORS[self.kind](self.size, self.seed)
        return CityMap(str(self), coordinates, source=str(self), generated=True)
