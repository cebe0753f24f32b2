"""The order of a search's sweeps.

They come in waves. A wave's first sweeps are warm, and make 2-opt moves even at a loss. Then one
sweep settles the tour by short chains, and one by long chains. Now and then a wave is so hot that
it melts the whole tour, which makes a fresh start.
"""

from typing import Literal, NamedTuple

from neurotour.engine.maps.city_map import CityMap

WARM_SWEEPS, SETTLING_SWEEPS = 3, 2
HOT_EVERY, HOT = 8, 100  # waves; and how many times as warm as the others
ROUGH_WAVES = 12  # a search that learns begins with hot waves of short chains, which teach quickly
STEPS_A_CITY = 20  # of the search for chains, in a typical wave


class Stage(NamedTuple):
    """Where a sweep stands in the schedule."""

    wave: int
    hot: bool
    chains: Literal["short", "long"] | None
    """Those by which it settles the tour. A warm sweep has none."""
    relative_temperature: float = 0
    ends_wave: bool = False


def stage_after(sweeps_done: int, warm_sweeps: int, learns: bool) -> Stage:
    wave, sweep = divmod(sweeps_done, warm_sweeps + SETTLING_SWEEPS)
    rough_waves = ROUGH_WAVES if learns else 0
    hot = wave < rough_waves or (wave - rough_waves) % HOT_EVERY == 0
    if sweep < warm_sweeps:
        return Stage(wave, hot, None, (HOT if hot else 1) * (1 - sweep / warm_sweeps))
    if sweep == warm_sweeps:
        return Stage(wave, hot, "short")
    return Stage(wave, hot, "short" if wave < rough_waves else "long", ends_wave=True)


def max_steps(n: int) -> int:
    """The work after which an iteration of settling ends.

    Where many edges tie, a wave needs far more. The run then has fewer waves, not a longer time.
    """
    return min(2000 + 5 * n, 50_000 + 2 * n)


def iterations_a_wave(n: int) -> int:
    """Roughly, with the default number of warm sweeps."""
    return WARM_SWEEPS + max(SETTLING_SWEEPS, 1 + STEPS_A_CITY * n // max_steps(n))


def default_iterations(cities: CityMap) -> int:
    n = len(cities)
    waves = min(30 + n // 2, 240 + 150_000 // n, 20 + 4_000_000 // n)
    return waves * iterations_a_wave(n)
