"""Practice: the network builds tours, and the teacher turns each of its steps into an example.

This is DAgger (Ross, Gordon and Bagnell). The examples come from the network's own states, so it
learns how to go on after its own mistakes.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from benchmarks.training.maps import training_maps
from benchmarks.training.teacher import SolvedMap, Teacher
from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.attention import (
    CANDIDATES,
    CURRENT,
    END,
    FEATURES,
    NEAR,
    TINY,
    TOKENS,
    Singles,
    make_window,
)

MAPS = 16  # are toured side by side, each in both directions
PRICED, MIN_PROBABILITY = 3, 0.03  # the teacher prices the likeliest few choices, and its own
UNPRICED = 1.0  # the regret assumed for the others
NOWHERE = -1
EXAMPLE = np.dtype(
    [
        ("features", np.float16, (TOKENS, FEATURES)),
        ("present", np.bool_, TOKENS),  # false for the padding of a short window
        # What choosing each token would add to the tour, over the mean distance to the near cities.
        ("regret", np.float16, TOKENS),
        # The tokens beside each on the teacher's path. It is its own, for a city not in the window.
        ("after", np.int8, TOKENS),
        ("before", np.int8, TOKENS),
    ]
)

Examples = NDArray[Any]
Policy = Callable[[Singles], Floats]
"""Takes the features of some windows to the probabilities of their candidates."""


def practise(policy: Policy, rng: Generator, guided: bool) -> Iterator[Examples]:
    """The examples of each step on some new maps. If `guided`, the teacher chooses the way."""
    maps = [SolvedMap(coordinates) for coordinates in training_maps(MAPS, rng)]
    teachers = [Teacher(solved, direction, rng) for solved in maps for direction in (1, -1)]
    points = np.array([teacher.solved.points for teacher in teachers])
    end = np.array([teacher.current for teacher in teachers])
    unvisited = np.ones(points.shape, bool)
    for _ in range(points.shape[1] - 3):
        current = np.array([teacher.current for teacher in teachers])
        unvisited[np.arange(len(teachers)), current] = False
        window = make_window(points, unvisited, current, end)
        size = window.cities.shape[1]
        examples = np.zeros(len(teachers), EXAMPLE)
        examples["features"][:, :size], examples["present"][:, :size] = window.features, True
        examples["after"] = examples["before"] = NOWHERE
        rows = zip(examples, teachers, window.cities, policy(window.features), strict=True)
        for example, teacher, cities, probabilities in rows:
            choices = _choices_to_price(cities[CANDIDATES], probabilities, teacher.path[0])
            lengths, paths = teacher.ways_on(choices)
            best = paths[lengths.argmin()]
            _label(example, teacher, cities, dict(zip(choices, lengths, strict=True)), best)
            teacher.follow(best if guided else paths[0])
        yield examples


def _choices_to_price(candidates: Ints, probabilities: Floats, planned: int) -> Ints:
    """The network's own choice, then its other likely ones, and the teacher's."""
    first, *others = np.argsort(-probabilities)[:PRICED]
    likely = [first, *(each for each in others if probabilities[each] > MIN_PROBABILITY)]
    return np.array(list(dict.fromkeys([*candidates[likely].tolist(), int(planned)])))


def _label(
    example: np.void, teacher: Teacher, cities: Ints, lengths: dict[int, float], path: Ints
) -> None:
    """Fill in an example's targets, from the lengths of some ways on and the best path."""
    n, tokens = len(teacher.solved.points), np.arange(len(cities))
    token_of = np.full(n, NOWHERE)
    token_of[cities] = tokens

    seen = {token_of[city]: each for city, each in lengths.items() if token_of[city] != NOWHERE}
    unit = teacher.solved.distances[teacher.current, cities[CANDIDATES][:NEAR]].mean()
    example["regret"] = UNPRICED
    for token, length in seen.items():
        example["regret"][token] = (length - min(seen.values())) / (unit + TINY)

    route, beside = np.append(teacher.current, path), np.zeros(n, np.intp)
    for name, way, loose_end in ("after", route, END), ("before", route[::-1], CURRENT):
        beside[way[:-1]] = way[1:]
        found = token_of[beside[cities]]
        example[name][tokens] = np.where(found == NOWHERE, tokens, found)
        example[name][loose_end] = NOWHERE
