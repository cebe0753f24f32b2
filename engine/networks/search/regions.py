"""Where two tours differ. The edges that only one of them has fall into connected regions."""

from typing import NamedTuple

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.compiling import part, unsigned
from neurotour.engine.networks.search.atlas import Atlas, length
from neurotour.engine.networks.search.tours import Tour, beside, city_at, linked

SAME = 0  # the number of no region: the cities whose edges are the same in both tours
ROUNDING = 1e-12


class Regions(NamedTuple):
    of: Ints
    """Each city's region."""
    cities: Ints
    first: Ints
    """Region r's cities are those from first[r] up to first[r + 1]."""
    gains: Floats
    """How much shorter each is in the other tour."""


@part
def find_regions(atlas: Atlas, kept: Tour, other: Tour, regions: Regions) -> int:
    """Fill in `regions`, and return the number of the last."""
    n, region, found = len(kept.cities), SAME, 0
    for city in range(n):
        regions.of[city] = SAME
    for stop in range(n):
        city = city_at(other, stop)
        if regions.of[city] != SAME or linked(kept, city, city_at(other, stop + 1)):
            continue
        region += 1
        regions.of[city], regions.cities[found], regions.first[region] = region, city, found
        done, found, ours, theirs = found, found + 1, 0.0, 0.0
        while done < found:
            city, done = regions.cities[done], done + 1
            for edge in range(4):
                side, is_ours = 2 * (edge % 2) - 1, edge < 2
                end = beside(kept, city, side) if is_ours else beside(other, city, side)
                if linked(other, city, end) if is_ours else linked(kept, city, end):
                    continue
                half = length(atlas, city, end) / 2  # the other half is counted from `end`
                ours, theirs = ours + half * is_ours, theirs + half * (not is_ours)
                if regions.of[unsigned(end)] == SAME:
                    regions.of[end], regions.cities[found] = region, end
                    found += 1
        regions.gains[region] = ours - theirs if abs(ours - theirs) > ROUNDING * ours else 0.0
    regions.first[region + 1] = found
    return region
