"""The attention network's window, forward pass and shipped weights."""

import numpy as np
import pytest

from neurotour.engine import load_map
from neurotour.engine.arrays import as_points
from neurotour.engine.networks import attention
from neurotour.engine.networks.attention import CANDIDATES, NEAR, TOKENS
from neurotour.engine.reference.optimum import find_optimum

STAGES = attention.load_stages()


def scatter(n, seed=0):
    return as_points(np.random.default_rng(seed).random((n, 2)))


def window_of(points, current=0, end=1):
    unvisited = ~np.isin(np.arange(len(points)), [current, end])
    return attention.make_window(points, unvisited[None], np.array([current]), np.array([end]))


def build_tour(points, weights):
    tour, unvisited, rng = [0], np.ones((1, len(points)), bool), np.random.default_rng(0)
    while len(tour) < len(points):
        unvisited[0, tour[-1]] = False
        window = attention.make_window(points, unvisited, np.array(tour[-1:]), np.array([0]))
        scores, _ = attention.forward(weights, window.features)
        assert np.isfinite(scores).all()
        tour.append(window.cities[0, CANDIDATES][attention.choose(scores[0], 0, rng)])
    return np.array(tour)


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
    assert sorted(build_tour(points, STAGES[-1])) == list(range(len(points)))


def test_the_untrained_network_prefers_no_candidate():
    (scores,), _ = attention.forward(STAGES[0], window_of(scatter(100)).features)
    rng = np.random.default_rng(0)
    counts = np.bincount([attention.choose(scores, 0, rng) for _ in range(100 * len(scores))])
    assert len(counts) == len(scores)
    assert 60 < counts.min() <= counts.max() < 140


def test_a_temperature_samples_from_the_softmax():
    rng, scores = np.random.default_rng(0), 2 * np.log([0.7, 0.2, 0.1])
    counts = np.bincount([attention.choose(scores, 2, rng) for _ in range(4000)])
    assert counts / 4000 == pytest.approx([0.7, 0.2, 0.1], abs=0.03)


def test_each_stage_of_training_builds_shorter_tours():
    maps = [load_map(f"random:40:{seed}") for seed in range(12)]
    optima = [find_optimum(cities) for cities in maps]
    gaps = [
        np.mean(
            [
                optimum.gap(cities.tour_length(build_tour(as_points(cities.points), weights)))
                for cities, optimum in zip(maps, optima, strict=True)
            ]
        )
        for weights in STAGES
    ]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[0] > 1
    assert gaps[-1] < 0.04
