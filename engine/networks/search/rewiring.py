"""Whether a group of regions can take another tour's edges, at a cost set by their size."""

from typing import NamedTuple

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.compiling import part, signed
from neurotour.engine.networks.search.atlas import Cities
from neurotour.engine.networks.search.tours import Tour, beside, city_at, stop_of, wrapped


class Plan(NamedTuple):
    """A group's members cut a tour into gaps. Gap g is the outsiders just before member g."""

    group: Ints
    """Each region's group."""
    stops: Ints
    """Each member's stop, in order."""
    member: Cities
    """Each city's place in `stops`."""
    walked: Ints
    """Whether the new tour passes through each gap."""
    runs: Ints
    """The new tour, for `rearrange`: each member, with the outsiders that follow it."""


@part
def plan_walk(kept: Tour, other: Tour, region_of: Ints, group: int, plan: Plan, count: int) -> bool:
    """Walk `other` inside the group and `kept` outside. False if that misses some cities."""
    n, stops, start, widest = len(kept.cities), plan.stops, 0, 0
    for each in range(count):
        plan.member[city_at(kept, stops[each])], plan.walked[each] = each, False
        gap = wrapped(stops[each] - stops[wrapped(each - 1, count)], n)
        if gap > widest:
            start, widest = each, gap
    home = city_at(kept, stops[start])  # after the widest gap, so that few cities are missed
    last, city = beside(kept if widest > 1 else other, home, -1), home
    for visit in range(count):
        if visit and city == home:
            return False
        ahead = beside(other, city, 1) + beside(other, city, -1) - last
        stop, each = stop_of(kept, city), signed(plan.member[city])
        plan.runs[visit, 0], plan.runs[visit, 1] = stop, 1
        if plan.group[region_of[ahead]] == group:
            last, city = city, ahead
        else:
            way = 1 if ahead == beside(kept, city, 1) else -1
            end = wrapped(each + way, count)
            plan.walked[end if way > 0 else each] = True
            plan.runs[visit, 1] = way * wrapped((stops[end] - stop) * way, n)
            last, city = city_at(kept, stops[end] - way), city_at(kept, stops[end])
    return True


@part
def sort(numbers: Ints) -> None:
    """Shell's sort, which compiles in a fraction of the time that numba's own takes."""
    gap = len(numbers)
    while gap > 1:
        gap = gap // 3 | 1
        for each in range(gap, len(numbers)):
            number, place = numbers[each], each
            while place >= gap and numbers[place - gap] > number:
                numbers[place] = numbers[place - gap]
                place -= gap
            numbers[place] = number
