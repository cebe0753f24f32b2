"""The assignment as a student writes it, from the literal weight table, with bugs to order."""

import math
from functools import cache

import numpy as np

from neurotour.engine.files.load import load_map

MAP = "random:8:3"


def distance(places, x, y, bug):
    dx, dy = places[x][0] - places[y][0], places[x][1] - places[y][1]
    if bug("squared"):
        return dx * dx + dy * dy
    if bug("city block"):
        return abs(dx) + abs(dy)
    if bug("dx twice"):
        return math.sqrt(dx * dx + dx * dx)
    if bug("minus dy"):
        return math.sqrt(abs(dx * dx - dy * dy))
    if bug("x for y"):
        return math.hypot(dx, places[x][1] - places[y][0])
    if bug("nearest whole"):
        return round(math.hypot(dx, dy))
    if bug("whole distances") or (bug("half table") and x > y):
        return 0
    return math.sqrt(dx * dx + dy * dy)


def adjacent(i, j, n, bug):
    if bug("no wrap"):
        return abs(i - j) == 1
    if bug("min for %"):
        return j in (min(i + 1, n - 1), (i - 1) % n)
    if bug("C remainder"):
        return j in ((i + 1) % n, math.fmod(i - 1, n))
    return j == (i + 1) % n or (j == (i - 1) % n and not bug("next only"))


def fuzzy_weight(n, same_city, same_stop, beside, d, bug):
    base = 1 / n * n if bug("1/n*n") else 1 / (n * 2) if bug("1/(n*2)") else 1 / n**2
    one, two = 1 / n, 2 / n
    if bug("integer division"):
        base, one, two = 1 // n**2, 1 // n, 2 // n
    if bug("integer 1/n"):
        one = 1 // n
    if same_city and same_stop and not bug("itself as row"):
        return 0 if bug("no self") else base - two
    if beside and (bug("neighbours first") or not same_city):
        if bug("plus d"):
            return base + d / n
        return base - d if bug("missing /n") else -d / n if bug("bare d") else base - d / n
    if same_city and bug("no row weight"):
        return 0
    if same_city or same_stop:
        return base + one if bug("plus 1/n") else base - one
    return 0 if bug("no other") else base


def hopfield_weight(n, same_city, same_stop, beside, d, bug):
    A = B = 300 if bug("other penalties") else max(500, 50 * n)
    row = same_city and (not same_stop or bug("self-inhibition")) and not bug("no row weight")
    column = same_stop and (not same_city or bug("self-inhibition"))
    if same_city and same_stop and bug("no self"):
        return 0
    D = -500 if bug("plus d") else 250 if bug("half D") else 500
    return -A * row - B * column - (0 if bug("no C") else 200) - D * d * beside


def weight_table(net, places, bug):
    n, weight = len(places), fuzzy_weight if net == "fuzzy" else hopfield_weight
    w = np.zeros((n, n, n, n))
    for x, i, y, j in np.ndindex(w.shape):
        d = distance(places, *((i, j) if bug("by stop") else (x, y)), bug)
        w[x, i, y, j] = weight(n, x == y, i == j, adjacent(i, j, n, bug), d, bug)
        if bug("min for %") and i == j == n - 1 and net == "fuzzy":  # the sums are separate there
            w[x, i, y, j] = weight(n, x == y, True, False, d, bug) - d / n
        if bug("no brackets") and ((y != x and j == (i + 1) % n) or j == (i - 1) % n):
            w[x, i, y, j] = 1 / n**2 - d / n
    if bug("short sum") or bug("short loops"):
        w[:, :, n - 1, :] = w[:, :, :, n - 1] = 0
    if bug("short sum over cities"):
        w[:, :, n - 1, :] = 0
    if bug("sum from 1"):
        w[:, :, 0, :] = w[:, :, :, 0] = 0
    if bug("net ="):
        w[:, :, : n - 1, :] = w[:, :, :, : n - 1] = 0
    return w.reshape(n * n, n * n)


def first_state(net, n, bug, seed):
    noise = np.random.default_rng(seed).random(n * n)
    if bug("equal start"):
        noise[:] = noise[0]
    if bug("zero start") or bug("large start"):
        return noise * (0.1 if bug("large start") else 0)
    return 1e-10 * noise if net == "fuzzy" else -0.01 * math.log(n - 1) + 0.004 * (noise - 0.5)


@cache
def student(net, iterations, *bugs, source=MAP, kind=np.float64, step=1, m=None, dt=1e-5, seed=5):
    """Every state of one run, flattened."""
    bug, places = bugs.__contains__, load_map(source).coordinates.tolist()
    n = len(places)
    w, sums = weight_table(net, places, bug).astype(kind), np.zeros(n * n, kind)
    minimums = {"minimum": -1 / n, "positive minimum": 1 / (n - 1), "integer minimum": 0}
    m = next((minimums[each] for each in bugs if each in minimums), m or -1 / (n - 1))
    bias = 0 if bug("no input") or bug("no C") else 200 * (n if bug("n for n'") else n + 5)

    def update(state, k):
        gain = 0.04 if bug("logistic") else 50 if bug("u times u0") else 0.02
        V = 0.5 + np.tanh(state / gain) / 2
        if bug("V at a half"):
            V = V.round()
        if bug("V at 0.2 and 0.8, later") and len(states) > 2:
            V = np.where(V < 0.2, 0, np.where(V > 0.8, 1, V))
        total = w[k] @ state if net == "fuzzy" else w[k] @ V + bias
        if bug("own activation"):
            total = w[k].sum(axis=1) * state[k]
        if bug("reset too rarely"):
            total = np.cumsum(total)
        sums[k] = total + sums[k] if bug("never reset") else total
        if net == "hopfield":
            change = dt * (sums[k] - (0 if bug("no leak") else state[k]))
        else:
            change = step * sums[k] * (1 if bug("no factor") else (state[k] - m) * (1 - state[k]))
        new = change if bug("=") else state[k] - change if bug("-=") else state[k] + change
        state[k] = np.maximum(new, 0) if bug("clipped") else new

    turns = [slice(None)]
    if bug("in place"):
        turns = range(n * n)
    if bug("in place by stop"):
        turns = [x * n + i for i in range(n) for x in range(n)]
    if bug("short update") or bug("short loops"):
        turns = [[x * n + i for x in range(n - 1) for i in range(n - 1)]]
    states = [first_state(net, n, bug, seed).astype(kind)]
    with np.errstate(all="ignore"):
        for _ in range(iterations):
            states.append(states[-1].copy())
            for k in turns:
                update(states[-1], k)
    grids = np.reshape(states, (-1, n, n))
    return (grids.mT if bug("stop first") else grids).reshape(-1, n * n)


def lines(states, form="%.17g", separator=",", start=0, every=1):
    return [
        separator.join([str(k), *(form % value for value in states[k].tolist())])
        for k in range(start, len(states), every)
    ]


# Each bug, and the name that it should be given.
IN_BOTH = {
    "no wrap": "no wrap-around",
    "C remainder": "no wrap-around",
    "min for %": "no wrap-around",
    "next only": "only one neighbour",
    "no self": "a wrong weight",
    "no row weight": "a wrong weight",
    "plus d": "a wrong weight",
    "whole distances": "a wrong weight",
    "squared": "other distances",
    "city block": "other distances",
    "half table": "other distances",
    "dx twice": "other distances",
    "minus dy": "other distances",
    "nearest whole": "other distances",
    "by stop": "distances indexed by stop",
    "in place": "updating in place",
    "in place by stop": "updating in place",
    "never reset": "a net input that is never reset",
    "reset too rarely": "a net input that is never reset",
    "net =": "net = for net +=",
    "short sum": "a loop that stops one short",
    "short sum over cities": "a loop that stops one short",
    "short update": "a loop that stops one short",
    "short loops": "a loop that stops one short",
    "sum from 1": "a loop that starts one late",
    "-=": "a wrong sign",
}
BUGS = {
    "fuzzy": IN_BOTH
    | {
        "=": "a = for a +=",
        "integer division": "wrong weights",
        "integer 1/n": "wrong weights",
        "1/n*n": "wrong weights",
        "1/(n*2)": "wrong weights",
        "plus 1/n": "wrong weights",
        "missing /n": "a wrong weight",
        "bare d": "a wrong weight",
        "no other": "a wrong weight",
        "itself as row": "a wrong weight",
        "neighbours first": "the weight rules in the wrong order",
        "no brackets": "the neighbour rule without brackets",
        "minimum": "a wrong minimum",
        "positive minimum": "a wrong minimum",
        "no factor": "a missing factor",
        "clipped": "clipping",
        "own activation": "the wrong neuron in the sum",
    },
    "hopfield": IN_BOTH
    | {
        "=": "u = for u +=",
        "self-inhibition": "a wrong weight",
        "other penalties": "wrong weights",
        "half D": "a wrong weight",
        "no C": "wrong weights",
        "no input": "a wrong weight",
        "n for n'": "a wrong weight",
        "V at a half": "V rounded to 0 or 1",
        "V at 0.2 and 0.8, later": "V rounded to 0 or 1",
        "logistic": "a sigmoid twice too wide",
    },
}
