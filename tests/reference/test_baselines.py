import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EXPLICIT, GREAT_CIRCLE, PLAIN, TSPLIB_METRICS
from neurotour.engine.reference.baselines import baselines, nearest_neighbour, polish, two_opt


@st.composite
def maps_and_tours(draw):
    rng, n = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(3, 25))
    metric = draw(st.sampled_from([PLAIN, GREAT_CIRCLE, *TSPLIB_METRICS.values()]))
    if metric == EXPLICIT:
        upper = np.triu(rng.random((n, n)), 1)
        return CityMap("map", None, metric, matrix=upper + upper.T), rng.permutation(n)
    places = rng.integers(0, draw(st.sampled_from([3, 80])), (n, 2)).astype(float)
    return CityMap("map", places, metric), rng.permutation(n)


def reversals(tour):
    for i, j in itertools.combinations(range(len(tour) + 1), 2):
        yield tour[:i] + tour[i:j][::-1] + tour[j:]


def shifts(tour):
    for start, size in itertools.product(range(len(tour)), (1, 2, 3)):
        turned = tour[start:] + tour[:start]
        run, rest = turned[:size], turned[size:]
        for at, way in itertools.product(range(len(rest)), (1, -1)):
            yield rest[:at] + run[::way] + rest[at:]


def assert_none_shorter(cities, start, tour, others):
    assert (sorted(tour), tour[0]) == (sorted(start), start[0])
    others = np.array([start, *others])
    lengths = cities.between(others, np.roll(others, 1, axis=1)).sum(axis=1)
    assert cities.tour_length(tour) <= lengths.min() * (1 + 1e-9)


@given(maps_and_tours())
def test_no_reversal_shortens_a_two_opt_tour(case):
    tour = two_opt(*case)
    assert_none_shorter(*case, tour, reversals(list(tour)))


@given(maps_and_tours())
def test_no_reversal_or_shift_shortens_a_polished_tour(case):
    tour = polish(*case)
    assert_none_shorter(*case, tour, [*reversals(list(tour)), *shifts(list(tour))])


@pytest.mark.parametrize("n", [3, 40, 1500])
@pytest.mark.parametrize("latlon", [False, True])
def test_nearest_neighbour_follows_its_definition(n, latlon):
    cities = make_map(np.random.default_rng(n).uniform(-90, 90, (n, 2)), latlon=latlon)
    tour, left = [2], np.delete(np.arange(n), 2)
    while len(left):
        tour.append(left[cities.between(tour[-1], left).argmin()])
        left = left[left != tour[-1]]
    assert nearest_neighbour(cities, 2).tolist() == tour


def test_a_large_map_needs_little_memory():
    cities = load_map("clusters:8000")
    tracemalloc.start()
    tours = baselines(cities)
    tours["polished"] = polish(cities, tours["2-opt"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    nearest, reversed_, polished = map(cities.tour_length, tours.values())
    assert polished < reversed_ < 0.9 * nearest
    assert np.array_equal(np.sort(tours["polished"]), np.arange(8000))
    assert peak < 2 * 8000**2  # A quarter of the distance matrix.
