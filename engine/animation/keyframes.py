"""Choosing the keyframes: which iterations of a run are shown, and for how long."""

import numpy as np

from neurotour.engine.arrays import Floats, Ints, plottable
from neurotour.engine.runs.events import Event, Move
from neurotour.engine.runs.recording import Curve, History

MAX_FRAMES, LARGE_MAP = 100, 500
MIN_SPREAD, MAX_PAUSES = 12, 8
DRAG_PAUSE = 0.02  # of the eventful iterations: a city that moves again sooner is being dragged
PLAYING_MS, FRAME_MS = 10_000, (100, 500)
FIRST_MS, EVENT_MS, LAST_MS = 800, 1200, 3000


def keyframes(record: History) -> dict[int, int]:
    """Milliseconds by iteration: both ends, both sides of events, and where most happens."""
    end, events = record.last.iteration, _chief_iterations(record)
    fixed = {0, end, *events, *(max(0, each - 1) for each in events)}
    # A large map's frames are slow to draw and heavy to keep.
    wanted = round(MAX_FRAMES * min(1, LARGE_MAP / record.last.network.n) ** 0.3)
    iterations = sorted(fixed | set(_spread(_interest(record), wanted - len(fixed)).tolist()))
    usual = int(np.clip(round(PLAYING_MS / len(iterations), -1), *FRAME_MS))
    pauses = {0: FIRST_MS} | dict.fromkeys(events, EVENT_MS) | {end: LAST_MS}
    return {each: pauses.get(each, usual) for each in iterations}


def separate_events(record: History) -> list[Event]:
    """The events that happened. A drag, which is many moves of one city, counts as its first."""
    setup, moved_at, found = record.last.setup.until(record.last.iteration), dict[int, int](), []
    pause = DRAG_PAUSE * setup.network.eventful_iterations
    for event in setup.events:
        if (
            not isinstance(event, Move)
            or event.iteration - moved_at.get(event.city, -np.inf) > pause
        ):
            found.append(event)
        if isinstance(event, Move):
            moved_at[event.city] = event.iteration
    return found


def _chief_iterations(record: History) -> list[int]:
    """The iterations at which events begin. If there are many, those after the longest lulls."""
    starts = sorted({event.iteration for event in separate_events(record)})
    longest = np.argsort(-np.diff(starts, prepend=-np.inf), kind="stable")
    return [starts[index] for index in longest[:MAX_PAUSES]]


def _interest(record: History) -> Floats:
    """Score each update by its nearness to the start or an event, and by how much it changes."""
    last, updates = record.last, np.arange(record.last.iteration)
    begins = np.array([phase.begins for phase in last.setup.phases])
    since = updates - begins[np.searchsorted(begins, updates, "right") - 1]
    fresh = 1 / np.maximum(1, since / last.setup.network.eventful_iterations) ** 2
    parts = [fresh, *(_movement(curve, last.iteration) for curve in (record.energy, record.length))]
    return np.sum([part / (part.sum() or 1) for part in parts], axis=0)


def _movement(curve: Curve, end: int) -> Floats:
    """The root of each change in a curve, so that one plunge does not hide the smaller ones."""
    values = np.interp(np.arange(end + 1), curve.iterations, plottable(curve.values))
    return np.sqrt(np.nan_to_num(np.abs(np.diff(values))))


def _spread(interest: Floats, count: int) -> Ints:
    """Choose about `count` iterations, with equal interest between each and the next."""
    count = max(count, MIN_SPREAD)
    if len(interest) <= count:
        return np.arange(len(interest))
    for _ in range(20):  # one update can use only one frame, and hands the rest of its share on
        interest = np.minimum(interest, interest.sum() / count)
    shares = (np.arange(count) + 0.5) / count
    return 1 + np.searchsorted(np.cumsum(interest) / interest.sum(), shares)
