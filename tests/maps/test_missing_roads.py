import itertools

import numpy as np
import pytest

from neurotour.engine import load_map, make_map, run_batch, solve
from neurotour.engine.files.saving import format_map
from neurotour.engine.reference.baselines import baselines, polish
from neurotour.engine.reference.optimum import find_optimum


def roads(seed, marker, n=7, share=0.4):
    rng = np.random.default_rng(seed)
    upper = np.triu(np.where(rng.random((n, n)) < share, np.inf, rng.integers(1, 99, (n, n))), 1)
    truth = upper + upper.T
    return truth, "\n".join(",".join(f"{d:g}".replace("inf", marker) for d in row) for row in truth)


@pytest.mark.parametrize("seed", range(12))
def test_the_optimum_takes_real_roads_if_any_tour_does(load, seed):
    truth, text = roads(seed, "Inf", share=0.5)
    cities = load(text)
    tours = ((0, *rest) for rest in itertools.permutations(range(1, 7)))
    shortest = min(truth[tour, np.roll(tour, -1)].sum() for tour in tours)
    optimum = find_optimum(cities)
    assert cities.real_length(optimum.length) == (None if shortest == np.inf else shortest)
    for tour in (optimum.tour, polish(cities, np.arange(7)), *baselines(cities).values()):
        length, missing = cities.tour_length(tour), cities.missing_roads(tour)
        assert len(missing) == np.isinf(truth[tour, np.roll(tour, -1)]).sum()
        assert (f"{len(missing)} missing road" in cities.format_length(length)) == bool(missing)
        assert (optimum.gap(length) is None) == bool(missing)


@pytest.mark.parametrize("marker", ["inf", "∞", "Infinity", "999", "99999", "1e9", "2147483647"])
def test_missing_roads_leave_the_scale_alone_and_survive_saving(load, marker):
    truth, text = roads(0, marker)
    cities, real = load(text), truth < np.inf
    assert cities.has_missing_roads
    assert np.isfinite(cities.matrix).all() and np.isfinite(cities.points).all()
    assert np.array_equal(cities.unit_distances[real], truth[real] / truth[real].max())
    assert (cities.unit_distances[~real] > 1).all()
    saved = load(format_map(cities)[1], "map.tsp")
    assert np.array_equal(saved.matrix, cities.matrix) and saved.penalty == cities.penalty


@pytest.mark.parametrize(
    "text",
    [
        "0,1,100\n1,0,2\n100,2,0",  # too small to be a marker
        "0,999,990\n999,0,20\n990,20,0",
        "0,5,5000\n5,0,5003\n5000,5003,0",  # one city is far from all the others
        "0,9999,9999\n9999,0,9999\n9999,9999,0",
    ],
)
def test_long_roads_are_not_missing_ones(load, text):
    cities = load(text)
    assert not cities.has_missing_roads
    assert np.array_equal(cities.unit_distances, cities.matrix / cities.matrix.max())


def test_a_pair_that_is_not_listed_has_no_road(load):
    cities = load("from,to,km\nA,B,1\nB,C,2\nC,D,3\nD,A,4\n")
    assert cities.missing_roads(np.array([0, 2, 1, 3])) == [(0, 2), (1, 3)]
    assert find_optimum(cities).length == 10


@pytest.mark.parametrize("marker", ["inf", "99999"])
def test_a_road_that_is_missing_one_way_stays_missing_on_average(load, marker):
    cities = load(f"0,2,{marker},1\n4,0,5,1\n7,5,0,1\n1,1,1,0", average=True)
    assert (cities.between(0, 1), cities.missing_roads(np.array([0, 2, 1, 3]))) == (3, [(0, 2)])


def tempting_marker(seed, n=7):
    """A path of short roads, which a leg of 999 would close, and a few long roads."""
    rng = np.random.default_rng(seed)
    upper, path = np.triu(rng.choice([np.inf, 450], (n, n), p=[0.7, 0.3]), 1), rng.permutation(n)
    distances = upper + upper.T
    distances[path[1:], path[:-1]] = distances[path[:-1], path[1:]] = 10
    return distances


def brute_force(distances):
    tours = np.array([(0, *rest) for rest in itertools.permutations(range(1, len(distances)))])
    return distances[tours, np.roll(tours, -1, axis=1)].sum(axis=1).min()


def test_a_marker_is_never_preferred_to_a_drivable_tour():
    tempted = 0
    for truth in map(tempting_marker, range(150)):
        marked, plain = make_map(distances=truth.clip(max=999)), make_map(distances=truth)
        shortest = brute_force(truth)
        tempted += brute_force(truth.clip(max=999)) < shortest < np.inf
        expected = shortest if shortest < np.inf else None
        assert find_optimum(marked).real_length == expected
        assert solve(marked, "chaotic-search").length == expected
        assert np.array_equal(polish(marked, np.arange(7)), polish(plain, np.arange(7)))
        assert np.array_equal(baselines(marked)["2-opt"], baselines(plain)["2-opt"])
    assert tempted >= 3


def test_a_batch_counts_a_marker_as_it_counts_inf():
    def figures(distances):
        batch = run_batch(make_map(distances=distances), "softassign", runs=4)
        return [(run.length, run.gap, run.missing_roads) for run in batch.runs]

    truths = list(map(tempting_marker, range(4)))
    marked = [figures(truth.clip(max=999)) for truth in truths]
    assert marked == list(map(figures, truths))
    assert {length is None for runs in marked for length, _, _ in runs} == {True, False}


def test_a_huge_marker_does_not_drown_the_roads():
    truth, _ = roads(3, "inf")
    assert find_optimum(make_map(distances=truth.clip(max=1e30))).length == brute_force(truth)


def test_no_published_matrix_has_a_marker(shared):
    paths = [p for p in (shared / "tsplib").glob("*.tsp") if b"EXPLICIT" in p.read_bytes()[:600]]
    assert "brg180" in [path.stem for path in paths]
    assert not any(load_map(path).has_missing_roads for path in paths)
