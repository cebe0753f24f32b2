"""Remembering the shortest tour seen, region by region.

A large tour is never at its best everywhere at once, but each region in which two tours differ can
be taken from either. This is Whitley, Hains and Howe's partition crossover. It adds no edge that
neither tour has, and the search never reads its result.
"""

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.compiling import kernel, part, unsigned
from neurotour.engine.networks.search.atlas import Atlas
from neurotour.engine.networks.search.regions import SAME, Regions, find_regions
from neurotour.engine.networks.search.rewiring import Plan, plan_walk, sort
from neurotour.engine.networks.search.tours import Tour, city_at, put, rearrange, stop_of, wrapped

TAKEN = -np.inf
MOST_TOGETHER = 6
MOST_EFFORT = 6_000_000  # cities passed in one splice; what is left waits for the next


@kernel
def remember(atlas: Atlas, shortest: Tour, tour: Tour) -> None:
    """Make `shortest` no longer than either tour. Some regions only fit one way round."""
    n, room = len(tour.cities), np.empty((7, len(tour.cities) + 1), np.int64)
    regions = Regions(room[0], room[1], room[2], np.empty(n))
    plan = Plan(room[3], room[4], np.empty(n, np.uint32), room[5], np.empty((n, 2), np.int64))
    kept, other, lead = shortest, Tour(tour.cities.copy(), tour.stops.copy()), 0.0
    for _ in range(2):
        lead = _splice(atlas, kept, other, regions, plan, room[6])
        kept, other = other, kept
    if lead < 0:
        for stop in range(n):
            put(shortest, stop, other.cities[stop])


@part
def _splice(
    atlas: Atlas, kept: Tour, other: Tour, regions: Regions, plan: Plan, hits: Ints
) -> float:
    """Take each region that shortens `kept`. Returns how much shorter `other` still is.

    A region that would split the tour is joined by others that may mend it.
    """
    last, lead, effort = find_regions(atlas, kept, other, regions), 0.0, 0
    for region in range(last + 1):
        plan.group[region], hits[region] = SAME, 0
    for group in range(1, last + 1):
        region, gain, count = group, 0.0, 0
        for _ in range(MOST_TOGETHER):
            if region == SAME or effort > MOST_EFFORT or gain + regions.gains[region] <= 0:
                break
            plan.group[region], gain = group, gain + regions.gains[region]
            for each in range(regions.first[region], regions.first[region + 1]):
                plan.stops[count], count = stop_of(kept, regions.cities[each]), count + 1
            sort(plan.stops[:count])
            if plan_walk(kept, other, regions.of, group, plan, count):
                for each in range(count):
                    regions.gains[regions.of[city_at(kept, plan.stops[each])]] = TAKEN
                effort += rearrange(kept, plan.runs, count, plan.member)
                break
            if 2 * effort > MOST_EFFORT:
                break
            effort += last + _count_missed(kept, regions, plan, count, hits)
            region = _bridge(regions, hits, last)
    for region in range(1, last + 1):
        lead += regions.gains[region] if regions.gains[region] > TAKEN else 0.0
    return lead


@part
def _count_missed(kept: Tour, regions: Regions, plan: Plan, count: int, hits: Ints) -> int:
    """Count the cities that the planned walk missed: by region in `hits`, and in all."""
    missed = 0
    for each in range(count):
        if not plan.walked[each]:
            stop = plan.stops[wrapped(each - 1, count)]
            gap = wrapped(plan.stops[each] - stop, len(kept.cities))
            missed += gap
            for step in range(1, gap):
                hits[unsigned(regions.of[unsigned(city_at(kept, stop + step))])] += 1
    return missed


@part
def _bridge(regions: Regions, hits: Ints, last: int) -> int:
    """The best region that has cities both on the walk and off it. This clears `hits`."""
    best, gain = SAME, TAKEN
    for region in range(1, last + 1):
        size = regions.first[region + 1] - regions.first[region]
        if 0 < hits[region] < size and regions.gains[region] > gain:
            best, gain = region, regions.gains[region]
        hits[region] = 0
    return best
