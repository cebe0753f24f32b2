"""Giving a group of regions another tour's edges, at a cost that grows only with their size."""

from typing import NamedTuple

from neurotour.engine.arrays import Ints
from neurotour.engine.networks.search.compiling import part
from neurotour.engine.networks.search.tours import Tour, beside, city_at, put, stop_of, wrapped


class Plan(NamedTuple):
    """A group's members cut a tour into gaps. Gap g is the outsiders just before member g."""

    group: Ints
    """Each region's group."""
    stops: Ints
    """Each member's stop, in order."""
    spare: Ints
    walked: Ints
    """Whether the new tour passes through each gap."""
    visits: Ints
    """The members' stops, in the new tour's order."""
    runs: Ints
    """How many outsiders follow each visit; negative if they are passed backwards."""


@part
def plan_walk(kept: Tour, other: Tour, region_of: Ints, group: int, plan: Plan, count: int) -> bool:
    """Walk `other` inside the group and `kept` outside. False if that misses some cities."""
    n, stops, member, start, widest = len(kept.cities), plan.stops, plan.spare, 0, 0
    for each in range(count):
        member[city_at(kept, stops[each])], plan.walked[each] = each, False
        gap = wrapped(stops[each] - stops[wrapped(each - 1, count)], n)
        if gap > widest:
            start, widest = each, gap
    home = city_at(kept, stops[start])
    last, city = beside(kept if widest > 1 else other, home, -1), home
    for visit in range(count):
        if visit and city == home:
            return False
        ahead = beside(other, city, 1) + beside(other, city, -1) - last
        plan.visits[visit], plan.runs[visit] = stop_of(kept, city), 0
        if plan.group[region_of[ahead]] == group:
            last, city = city, ahead
        else:
            way = 1 if ahead == beside(kept, city, 1) else -1
            end = wrapped(member[city] + way, count)
            plan.walked[end if way > 0 else member[city]] = True
            plan.runs[visit] = way * (wrapped((stops[end] - plan.visits[visit]) * way, n) - 1)
            last, city = city_at(kept, stops[end] - way), city_at(kept, stops[end])
    plan.runs[count - 1] = 0  # the widest gap, where the walk began, stays where it is
    return True


@part
def rewrite(kept: Tour, plan: Plan, count: int) -> None:
    size = 0
    for visit in range(count):
        way = 1 if plan.runs[visit] > 0 else -1
        for step in range(abs(plan.runs[visit]) + 1):
            plan.spare[size], size = city_at(kept, plan.visits[visit] + way * step), size + 1
    for step in range(size):
        put(kept, wrapped(plan.visits[0] + step, len(kept.cities)), plan.spare[step])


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
