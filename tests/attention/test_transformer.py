"""The attention network's window, forward pass and shipped weights."""

import numpy as np
import pytest

from neurotour.engine import make_map, solve
from neurotour.engine.arrays import as_pairs, as_points
from neurotour.engine.networks import attention
from neurotour.engine.networks.attention import NEAR, TOKENS

STAGES = attention.load_stages()


def scatter(n, seed=0):
    return as_points(np.random.default_rng(seed).random((n, 2)))


def window_of(points, current=0, end=1):
    unvisited = ~np.isin(np.arange(len(points)), [current, end])
    return attention.make_window(points, unvisited[None], np.array([current]), np.array([end]))


def test_a_window_holds_the_nearest_cities_and_no_city_twice():
    points = scatter(1000)
    (cities,) = window_of(points).cities
    nearest = [city for city in np.argsort(abs(points - points[0])) if city > 1]
    assert cities[: 2 + NEAR].tolist() == [0, 1, *nearest[:NEAR]]
    assert len(set(cities)) == TOKENS


def test_a_lone_city_beyond_a_crowd_is_in_the_window():
    assert 200 in window_of(np.append(scatter(200), -1 - 1j)).cities


def test_shifting_turning_and_scaling_a_map_changes_nothing():
    points = scatter(300)
    plain, moved = window_of(points), window_of(points * (30 + 40j) - 7)
    assert (plain.cities == moved.cities).all()
    assert plain.features == pytest.approx(moved.features, abs=1e-5)


def test_tours_side_by_side_get_the_scores_that_they_get_alone():
    points, current, end = scatter(100), np.array([0, 5]), np.array([1, 9])
    unvisited = (np.arange(100) != current[:, None]) & (np.arange(100) != end[:, None])
    window = attention.make_window(points, unvisited, current, end)
    together, _ = attention.forward(STAGES[-1], window.features)
    alone, _ = attention.forward(STAGES[-1], window_of(points, 5, 9).features)
    assert (together[1] == alone[0]).all()


@pytest.mark.parametrize(
    "points",
    [scatter(3), np.zeros(60, complex), np.tile(scatter(3), 30), scatter(50).real + 0j],
    ids=["three", "one spot", "three spots", "a line"],
)
def test_degenerate_maps_get_a_tour(points):
    result = solve(make_map(as_pairs(points)), "attention", prove=False)
    assert sorted(result.tour) == list(range(len(points)))
