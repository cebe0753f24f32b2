"""The usual mistakes in a program's structure. Wrong numbers are measured instead."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from neurotour.engine.check.program import Program
from neurotour.engine.networks.fuzzy import Fuzzy

ONE_THRESHOLD = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
LOW_THRESHOLDS, HIGH_THRESHOLDS = (0, 0.01, 0.05, 0.1, 0.2, 0.3), (0.7, 0.8, 0.9, 0.95, 0.99, 1)


class Mistake(NamedTuple):
    """A mistake in a student's words, with the fields of a `Program` that reproduce it."""

    name: str
    detail: str
    changes: Mapping[str, Any] = {}


def usual_slips(right: Program) -> list[Mistake]:
    return [*_neighbours(right), *_formulas(right), *_loops(right.network.n), *_update(right)]


def _neighbours(right: Program) -> Iterator[Mistake]:
    n = right.network.n
    for ends, detail in {
        (0, -1): f"Stops 1 and {n} are not treated as neighbours.",
        (0,): f"Stop 1 does not see stop {n}. In C and Java, -1 % n is -1: use (i + n - 1) % n.",
        (-1,): f"Stop {n} does not see stop 1. Use (i + 1) % n.",
    }.items():
        neighbours = right.neighbours.copy()
        for stop in ends:
            neighbours[-1 - stop, stop] = 0
        yield Mistake("no wrap-around", detail, {"neighbours": neighbours})
    for shift, seen, unseen in (1, "after", "before"), (-1, "before", "after"):
        one_side = np.roll(np.eye(n), shift, axis=0)
        detail = f"A stop sees the one {seen} it, but not the one {unseen}."
        yield Mistake("only one neighbour", detail, {"neighbours": one_side})
        detail = f"The stop {seen} gets the neighbour weight even for the same city.\n"
        detail += "The rule means y != x and (j == i + 1 or j == i - 1)."
        yield Mistake("the neighbour rule without brackets", detail, {"own_neighbours": one_side})
    detail = "A city's own next and previous stops need the row weight: test for the city first."
    yield Mistake("the weight rules in the wrong order", detail, {"own_neighbours": 1.0})
    detail = "The weight uses d[i][j], with the two stops. It needs d[x][y], with the two cities."
    for pairs in 1 - np.eye(n), np.ones((n, n)):
        yield Mistake("distances indexed by stop", detail, {"by_stop": pairs})


def _formulas(right: Program) -> Iterator[Mistake]:
    """Guesses at the distances, which work even on a trace too coarse to measure them from."""
    d, points = right.distances, right.network.cities.points
    for table, detail in (
        (d * d, "the squares of the map's: take the square root"),
        (np.abs(points[:, None] - points).sum(axis=2), "|dx| + |dy|, not sqrt(dx*dx + dy*dy)"),
        (np.triu(d), "0 where x > y: fill in both halves of d[x][y]"),
        (np.tril(d), "0 where x < y: fill in both halves of d[x][y]"),
    ):
        yield Mistake("other distances", f"Your distances are {detail}.", {"distances": table})


def _loops(n: int) -> Iterator[Mistake]:
    loops = {
        ("summed",): "The sum for the net input never reaches",
        ("updated",): "The update never reaches",
        ("summed", "updated"): "Neither the net input's sum nor the update reaches",
    }
    ends = {"last": (-1, "stops one short"), "first": (0, "starts one late")}
    for fields, end, axes in product(loops, ends, (["city"], ["stop"], ["city", "stop"])):
        (index, fault), reached = ends[end], np.ones((n, n))
        for axis in axes:
            (reached if axis == "city" else reached.T)[index] = 0
        detail = f"{loops[fields]} the {end} {' or '.join(axes)}."
        yield Mistake(f"a loop that {fault}", detail, dict.fromkeys(fields, reached))
    last = np.zeros((n, n))
    last[-1, -1] = 1
    yield Mistake("net = for net +=", "The net input keeps only its last term.", {"summed": last})
    detail = "The sum multiplies each weight by the neuron's own activation, not the other's."
    yield Mistake("the wrong neuron in the sum", detail, {"own_activation": True})
    unreset = "a net input that is never reset"
    detail = "Each neuron's sum runs on from the iteration before. Set it to 0 first."
    yield Mistake(unreset, detail, {"carries_over_iterations": True})
    for outer in ("city", "stop"):
        detail = "The sum runs on from one neuron to the next. Set it to 0 for each neuron."
        for ever in (False, True):
            changes = {"carries_over_neurons": outer, "carries_over_iterations": ever}
            yield Mistake(unreset, detail, changes)
        detail = f"Neurons change one after another, {outer} by {outer}. "
        detail += "Work out every net input from the old grid before changing any neuron."
        yield Mistake("updating in place", detail, {"in_place": outer})


def _update(right: Program) -> Iterator[Mistake]:
    letter = "a" if isinstance(right.network, Fuzzy) else "u"
    detail = "The change replaces the old value. It should be added to it."
    yield Mistake(f"{letter} = for {letter} +=", detail, {"adds": False})
    if isinstance(right.network, Fuzzy):
        detail = "The change is step * net. It should be step * (a - m) * (M - a) * net."
        yield Mistake("a missing factor", detail, {"bounded": False})
        detail = "Activations are kept from going below 0. They must be free to fall towards m."
        yield Mistake("clipping", detail, {"floor": 0.0})
        return
    detail = "Past a threshold V is set to 0 or 1, and the next update uses that. "
    detail += "Keep V = (1 + tanh(u/u0)) / 2, and round only a copy, to read the tour."
    for levels in [*((t, t) for t in ONE_THRESHOLD), *product(LOW_THRESHOLDS, HIGH_THRESHOLDS)]:
        yield Mistake("V rounded to 0 or 1", detail, {"rounds_at": levels})
