"""The usual mistakes in a program's shape. Wrong numbers are not listed: they are measured."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from neurotour.engine.check.student_program import StudentProgram
from neurotour.engine.networks.fuzzy import Fuzzy


class Slip(NamedTuple):
    name: str
    detail: str
    mistake: Mapping[str, Any]
    """The fields of a `StudentProgram` that it changes."""


def usual_slips(right: StudentProgram) -> list[Slip]:
    return [*_neighbours(right), *_distances(right), *_loops(right.network.n), *_update(right)]


def _neighbours(right: StudentProgram) -> Iterator[Slip]:
    n = right.network.n
    for ends, detail in {
        (0, -1): f"Stops 1 and {n} are not treated as neighbours.",
        (0,): f"Stop 1 does not see stop {n}. In C and Java, -1 % n is -1: use (i + n - 1) % n.",
        (-1,): f"Stop {n} does not see stop 1. Use (i + 1) % n.",
    }.items():
        neighbours = right.neighbours.copy()
        for stop in ends:
            neighbours[-1 - stop, stop] = 0
        yield Slip("no wrap-around", detail, {"neighbours": neighbours})
    for shift, seen, unseen in (1, "after", "before"), (-1, "before", "after"):
        detail = f"A stop sees the one {seen} it, but not the one {unseen}."
        yield Slip("only one neighbour", detail, {"neighbours": np.roll(np.eye(n), shift, axis=0)})
    detail = "A city's own next and previous stops need the row weight: test for the city first."
    yield Slip("the weight rules in the wrong order", detail, {"own_neighbours": True})


def _distances(right: StudentProgram) -> Iterator[Slip]:
    d, cities = right.distances, right.network.cities
    yield Slip("squared distances", "The distances lack their square root.", {"distances": d * d})
    detail = "The weight uses d[i][j], with the two stops. It needs d[x][y], with the two cities."
    for pairs in 1 - np.eye(len(d)), np.ones_like(d):
        yield Slip("distances indexed by stop", detail, {"by_stop": pairs})
    for half, where in (np.triu(d), "x > y"), (np.tril(d), "x < y"):
        detail = f"d[x][y] is 0 where {where}. Fill in both halves."
        yield Slip("half a distance table", detail, {"distances": half})
    if cities.coordinates is not None:
        blocks = np.abs(cities.points[:, None] - cities.points).sum(axis=2)
        detail = "The distances are |dx| + |dy|. They should be sqrt(dx*dx + dy*dy)."
        yield Slip("city-block distances", detail, {"distances": blocks})


def _loops(n: int) -> Iterator[Slip]:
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
        yield Slip(f"a loop that {fault}", detail, dict.fromkeys(fields, reached))
    only_last = np.zeros((n, n))
    only_last[-1, -1] = 1
    yield Slip("net = for net +=", "The net input keeps only its last term.", {"summed": only_last})
    detail = "The sum multiplies each weight by the neuron's own activation, not the other's."
    yield Slip("the wrong neuron in the sum", detail, {"own_activation": True})
    unreset = "a net input that is never reset"
    detail = "Each neuron's sum runs on from the iteration before. Set it to 0 first."
    yield Slip(unreset, detail, {"runs_on_over_iterations": True})
    for outer in ("city", "stop"):
        detail = "The sum runs on from one neuron to the next. Set it to 0 for each neuron."
        for ever in (False, True):
            mistake = {"runs_on_over_neurons": outer, "runs_on_over_iterations": ever}
            yield Slip(unreset, detail, mistake)
        detail = (
            f"Neurons change one after another, {outer} by {outer}. "
            "Work out every net input from the old grid before changing any neuron."
        )
        yield Slip("updating in place", detail, {"in_place": outer})


def _update(right: StudentProgram) -> Iterator[Slip]:
    letter = "a" if isinstance(right.network, Fuzzy) else "u"
    detail = "The change replaces the old value. It should be added to it."
    yield Slip(f"{letter} = for {letter} +=", detail, {"adds": False})
    if isinstance(right.network, Fuzzy):
        detail = "The change is step * net. It should be step * (a - m) * (M - a) * net."
        yield Slip("a missing factor", detail, {"bounded": False})
        detail = "Activations are kept from going below 0. They must be free to fall towards m."
        yield Slip("clipping", detail, {"floor": 0.0})
    else:
        wide = right.with_constants({"u0": 2 * right.network.u0})
        detail = "1 / (1 + exp(-u/u0)) lacks a 2. Use (1 + tanh(u/u0)) / 2, or check your u0."
        yield Slip("a sigmoid twice too wide", detail, {"constants": wide.constants})
