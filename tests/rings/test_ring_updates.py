"""Each ring's update against its equations, written out one neuron and one city at a time."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurotour.engine.files.load import load_map
from neurotour.engine.runs.setup import Setup

seeds = st.integers(0, 10**6)


def one_update(net, n, seed, warm_up, **settings):
    """The network, its states either side of an update, and the cities that were presented."""
    run = Setup.of(load_map(f"random:{n}:{seed}"), net, settings, seed=seed).run()
    run.advance(warm_up)
    before = run.snapshot().state
    run.advance(1)
    after = run.snapshot().state
    cities = np.repeat(np.arange(n), after.presented - before.presented)
    return run.network, before, after, run.network.places[cities]


def r(i, j, k, theta):
    return math.exp(-(math.sin(math.pi * abs(i - j) / k) ** 2) / (2 * theta))


def within_reach(i, j, k, theta):
    """Up to and including the first neuron beyond three widths."""
    apart = min(abs(i - j), k - abs(i - j))
    return math.sin(math.pi * (apart - 1) / k) <= 3 * math.sqrt(theta)


def stretch(w, j, c):
    left, right = w[j - 1], w[(j + 1) % len(w)]
    return abs(c - left) + abs(c - right) - abs(left - right)


@given(st.integers(3, 15), seeds, st.integers(0, 100))
def test_kohonen_follows_its_formula(n, seed, t):
    settings = {"theta": 0.4, "theta_end": 0.004, "phi": 0.9, "phi_end": 0.1}
    network, before, after, (c,) = one_update("kohonen", n, seed, t, max_iterations=101, **settings)
    theta, phi, w, k = 0.4 * 0.01 ** (t / 100), 0.9 * (1 / 9) ** (t / 100), before.w, 2 * n
    j = min(range(k), key=lambda i: abs(c - w[i]))
    pulls = [r(i, j, k, theta) for i in range(k)]
    assert after.w == pytest.approx([w[i] + phi * pulls[i] * (c - w[i]) for i in range(k)])
    assert (network.places[after.city], after.winner) == (c, j)
    assert list(after.wins - before.wins) == [i == j for i in range(k)]
    assert network.neighbourhood(after, t + 1) == pytest.approx(pulls)


@given(st.integers(4, 15), seeds, st.integers(0, 99))
def test_tuned_kohonen_follows_its_formula(n, seed, t):
    settings = {"neurons_start": 1000, "batch": 0.6, "phi": 0.9, "phi_end": 0.9}
    network, before, after, batch = one_update(
        "kohonen-tuned", n, seed, t, max_iterations=100, **settings
    )
    w, k, theta = before.w, len(before.w), network.schedule(t)["theta"]
    winners = [min(range(k), key=lambda j: stretch(w, j, c) + 0.1 * abs(c - w[j])) for c in batch]
    expected = []
    for i in range(k):
        pulls = np.array([r(i, j, k, theta) * within_reach(i, j, k, theta) for j in winners])
        expected.append(w[i] + 0.9 * (pulls * (batch - w[i])).sum() / max(1, pulls.sum()))
    assert after.w == pytest.approx(expected, abs=1e-9)
    assert list(after.wins - before.wins) == [winners.count(i) for i in range(k)]


@given(st.integers(3, 15), seeds, st.integers(0, 60))
def test_elastic_follows_its_formula(n, seed, iteration):
    network, before, after, batch = one_update("elastic", n, seed, iteration, max_iterations=70)
    K, beta, _ = network.schedule(iteration).values()
    w, k = before.w, 2 * n
    p = []
    for c in batch:
        cost = [abs(c - w[j]) ** 2 / (2 * K**2) + 2.5 * stretch(w, j, c) / K for j in range(k)]
        odds = np.exp(min(cost) - np.array(cost))
        p.append(odds / odds.sum() * n / len(batch))
    t = beta * K * k / n
    for j, pulls in enumerate(np.transpose(p)):
        force = (pulls * (batch - w[j])).sum() + t * (w[j - 1] - 2 * w[j] + w[(j + 1) % k])
        v = 0.92 * before.velocity[j] + force / (pulls.sum() + 4 * t)
        assert after.w[j] == pytest.approx(w[j] + v, abs=1e-9)
