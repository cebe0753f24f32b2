"""Runs of a lesson's steps over many seeds, and the figures that the lessons quote from them."""

from functools import cache

import numpy as np

from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.run import Stack
from neurotour.engine.runs.setup import Setup
from neurotour.tui.lessons.lesson import load_lesson

optimum_of = cache(find_optimum)


def steps_of(lesson):
    return load_lesson(lesson).steps


def words(step):
    return " ".join([step.ask, step.caption, step.result])


def changed(setup, **settings):
    """The same set-up with other parameters, as a control."""
    control = Setup(setup.cities, setup.net, {**setup.settings, **settings}, setup.seed)
    return control.with_events(setup.events)


def run(setup, seeds=100, until=10**6):
    """The snapshot of each seed from 0, at its end or at `until` if that comes first."""
    stack, ended = Stack(setup, range(seeds)), []
    while stack.seeds and stack.iteration < until:
        stack.advance(until - stack.iteration)
        ended += stack.take_finished()
    paused = [stack.snapshot(index) for index in range(len(stack.seeds))]
    return sorted(ended + paused, key=lambda snapshot: snapshot.seed)


def run_step(step, seeds=100):
    """Each seed as the step leaves it. A count or a race runs to the end."""
    if step.count or step.rival:
        return run(step.setup, seeds)
    return run(step.setup, seeds, step.until)


def gap(snapshot):
    return optimum_of(snapshot.network.cities).gap(snapshot.length)


def gaps(runs):
    return np.array([gap(each) for each in runs if each.tour is not None])


def mean_gap(runs):
    """As the lessons print it."""
    return f"{gaps(runs).mean():.0%}"


def valid(runs):
    return sum(each.outcome == "converged" for each in runs)


def shortest(runs):
    return np.count_nonzero(gaps(runs) == 0)


def is_typical(step, runs):
    """Whether the gap of the seed on screen is in the middle 60% of all the seeds' gaps."""
    low, high = np.quantile(gaps(runs), [0.2, 0.8])
    return low - 1e-9 <= gap(runs[step.setup.seed]) <= high + 1e-9


def same_tour(one, other):
    """Whether both hold a tour with the same edges."""
    if one.tour is None or other.tour is None:
        return False
    return _edges(one.tour) == _edges(other.tour)


def _edges(tour):
    return {frozenset(pair) for pair in zip(tour, np.roll(tour, 1), strict=True)}


def clamps(tour, every=1):
    """Events that hold the cities of a tour at their stops from the start."""
    return [f"0:clamp:{tour[stop] + 1}:{stop + 1}" for stop in range(0, len(tour), every)]
