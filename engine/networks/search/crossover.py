"""Partition crossover, after Whitley, Hains and Howe, which keeps the shortest tour seen.

The edges that only one of two tours has fall into connected regions. A large tour is never at its
best everywhere at once, so each region is taken from the tour in which it is shorter, if that
leaves one tour. This adds no edge that neither tour has, and the search never reads its result.
"""

from typing import NamedTuple

import numpy as np

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.compiling import inline, kernel, signed, unsigned
from neurotour.engine.networks.search.graph import Cities, Distances, length
from neurotour.engine.networks.search.tours import (
    Tour,
    beside,
    city_at,
    linked,
    put,
    rearrange,
    stop_of,
    wrapped,
)

SAME = 0  # stands for the region of a city whose edges are the same in both tours
TAKEN = -np.inf  # stands for the gain of a region that has been taken
ROUNDING = 1e-12
MAX_FUSED = 6  # regions
MAX_EFFORT = 6_000_000  # cities passed in one crossover; what is left waits for the next


class Regions(NamedTuple):
    """The regions in which two tours differ, numbered from 1."""

    of: Ints
    """Each city's region."""
    cities: Ints
    first: Ints
    """Region r's cities are those from first[r] up to first[r + 1]."""
    gains: Floats
    """How much shorter each is in the other tour."""


class Child(NamedTuple):
    """The tour that would result from taking a group of regions from the other tour.

    The group's cities are its members. Gap g is the other cities that come just before member g.
    """

    group: Ints
    """Each region's group."""
    stops: Ints
    """Each member's stop, in order."""
    member: Cities
    """Each member's index in `stops`."""
    walked: Ints
    """Whether the new tour passes through each gap."""
    segments: Ints
    """The new tour, for `rearrange`: each member, with any gap that follows it."""


@kernel
def partition_crossover(distances: Distances, shortest: Tour, tour: Tour) -> None:
    """Change `shortest` to be no longer than either tour. `tour` is left as it is."""
    n, scratch = len(tour.cities), np.empty((7, len(tour.cities) + 1), np.int64)
    regions = Regions(scratch[0], scratch[1], scratch[2], np.empty(n))
    member, segments = np.empty(n, np.uint32), np.empty((n, 2), np.int64)
    child = Child(scratch[3], scratch[4], member, scratch[5], segments)
    kept, other, lead = shortest, Tour(tour.cities.copy(), tour.stops.copy()), 0.0
    for _ in range(2):  # Some regions fit only into one of the tours, so each takes from the other.
        lead = _take_regions(distances, kept, other, regions, child, scratch[6])
        kept, other = other, kept
    if lead < 0:
        for stop in range(n):
            put(shortest, stop, other.cities[stop])


@inline
def _take_regions(
    distances: Distances, kept: Tour, other: Tour, regions: Regions, child: Child, missed_in: Ints
) -> float:
    """Take each region that shortens `kept`. Returns how much shorter `other` still is.

    A region that would split the tour into subtours is fused with others that may join them up.
    """
    last, lead, effort = _find_regions(distances, kept, other, regions), 0.0, 0
    for region in range(last + 1):
        child.group[region], missed_in[region] = SAME, 0
    for group in range(1, last + 1):
        region, gain, count = group, 0.0, 0
        for _ in range(MAX_FUSED):
            if region == SAME or effort > MAX_EFFORT or gain + regions.gains[region] <= 0:
                break
            child.group[region], gain = group, gain + regions.gains[region]
            for each in range(regions.first[region], regions.first[region + 1]):
                child.stops[count], count = stop_of(kept, regions.cities[each]), count + 1
            _sort(child.stops[:count])
            if _trace_child(kept, other, regions.of, group, child, count):
                for each in range(count):
                    regions.gains[regions.of[city_at(kept, child.stops[each])]] = TAKEN
                effort += rearrange(kept, child.segments, count, child.member)
                break
            if 2 * effort > MAX_EFFORT:
                break
            effort += last + _count_missed(kept, regions, child, count, missed_in)
            region = _region_to_fuse(regions, missed_in, last)
    for region in range(1, last + 1):
        lead += regions.gains[region] if regions.gains[region] > TAKEN else 0.0
    return lead


@inline
def _count_missed(kept: Tour, regions: Regions, child: Child, count: int, missed_in: Ints) -> int:
    """Count the cities that are off the child's subtour: by region in `missed_in`, and in all."""
    missed = 0
    for each in range(count):
        if not child.walked[each]:
            stop = child.stops[wrapped(each - 1, count)]
            gap = wrapped(child.stops[each] - stop, len(kept.cities))
            missed += gap
            for step in range(1, gap):
                missed_in[unsigned(regions.of[unsigned(city_at(kept, stop + step))])] += 1
    return missed


@inline
def _region_to_fuse(regions: Regions, missed_in: Ints, last: int) -> int:
    """The best region that has cities both on the subtour and off it. This clears `missed_in`."""
    best, gain = SAME, TAKEN
    for region in range(1, last + 1):
        size = regions.first[region + 1] - regions.first[region]
        if 0 < missed_in[region] < size and regions.gains[region] > gain:
            best, gain = region, regions.gains[region]
        missed_in[region] = 0
    return best


@inline
def _find_regions(distances: Distances, kept: Tour, other: Tour, regions: Regions) -> int:
    """Fill in `regions` by breadth-first search, and return how many there are."""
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
                half = length(distances, city, end) / 2  # the other half is counted from `end`
                ours, theirs = (ours + half, theirs) if is_ours else (ours, theirs + half)
                if regions.of[unsigned(end)] == SAME:
                    regions.of[end], regions.cities[found] = region, end
                    found += 1
        regions.gains[region] = ours - theirs if abs(ours - theirs) > ROUNDING * ours else 0.0
    regions.first[region + 1] = found
    return region


@inline
def _trace_child(
    kept: Tour, other: Tour, region_of: Ints, group: int, child: Child, count: int
) -> bool:
    """Follow `other` inside the group and `kept` outside it. False if that makes a subtour."""
    n, stops, start, widest = len(kept.cities), child.stops, 0, 0
    for each in range(count):
        child.member[city_at(kept, stops[each])], child.walked[each] = each, False
        gap = wrapped(stops[each] - stops[wrapped(each - 1, count)], n)
        if gap > widest:
            start, widest = each, gap
    home = city_at(kept, stops[start])  # after the widest gap, so that few cities are missed
    last, city = beside(kept if widest > 1 else other, home, -1), home
    for visit in range(count):
        if visit and city == home:
            return False
        ahead = beside(other, city, 1) + beside(other, city, -1) - last
        stop, each = stop_of(kept, city), signed(child.member[city])
        child.segments[visit, 0], child.segments[visit, 1] = stop, 1
        if child.group[region_of[ahead]] == group:
            last, city = city, ahead
        else:
            way = 1 if ahead == beside(kept, city, 1) else -1
            end = wrapped(each + way, count)
            child.walked[end if way > 0 else each] = True
            child.segments[visit, 1] = way * wrapped((stops[end] - stop) * way, n)
            last, city = city_at(kept, stops[end] - way), city_at(kept, stops[end])
    return True


@inline
def _sort(numbers: Ints) -> None:
    """Shell's sort, which compiles in a fraction of the time that numba's own takes."""
    gap = len(numbers)
    while gap > 1:
        gap = gap // 3 | 1
        for each in range(gap, len(numbers)):
            number, index = numbers[each], each
            while index >= gap and numbers[index - gap] > number:
                numbers[index] = numbers[index - gap]
                index -= gap
            numbers[index] = number
