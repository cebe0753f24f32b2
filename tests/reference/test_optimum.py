import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EXPLICIT, GREAT_CIRCLE, PLAIN, TSPLIB_METRICS
from neurotour.engine.reference import proof
from neurotour.engine.reference.optimum import Optimum, find_optimum

METRICS = [PLAIN, GREAT_CIRCLE, *(each for each in TSPLIB_METRICS.values() if each != EXPLICIT)]
seeds, sizes = st.integers(0, 10**6), st.integers(3, 8)


def assert_equals_brute_force(cities):
    tours = np.array([(0, *rest) for rest in itertools.permutations(range(1, len(cities)))])
    shortest = cities.between(tours, np.roll(tours, 1, axis=1)).sum(axis=1).min()
    optimum = find_optimum(cities)
    assert sorted(optimum.tour) == list(range(len(cities)))
    assert optimum.length == pytest.approx(shortest, rel=1e-11, abs=0)


@given(seeds, sizes, st.sampled_from(METRICS), st.sampled_from([2, 5, 90]))
def test_optimum_equals_brute_force_in_every_metric(seed, n, metric, side):
    places = np.random.default_rng(seed).integers(0, side, (n, 2)).astype(float)
    assert_equals_brute_force(CityMap("map", places, metric))


@settings(max_examples=100)
@given(seeds, sizes, st.sampled_from([1e-200, 1, 1e200]), st.sampled_from([0, 3, 30]))
def test_optimum_equals_brute_force_on_matrices_of_any_scale(seed, n, scale, decades):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.integers(0, 20, (n, n)) * 10.0 ** rng.integers(0, decades + 1, (n, n)), 1)
    assert_equals_brute_force(CityMap("map", None, EXPLICIT, matrix=(upper + upper.T) * scale))


@pytest.mark.parametrize("name", ["gr24", "bays29", "dantzig42", "gr48", "att48", "eil51", "st70"])
@pytest.mark.parametrize("branches", [0, proof.MAX_BRANCHES], ids=["milp", "branching"])
def test_published_optima_are_proved_silently(shared, monkeypatch, capfd, name, branches):
    monkeypatch.setattr(proof, "MAX_BRANCHES", branches)
    rows = (line.split(",") for line in (shared / "tsplib/optima.csv").read_text().splitlines())
    cities = replace(load_map(shared / f"tsplib/{name}.tsp"), known_optimum=None)
    optimum = find_optimum(cities, most_cities=100)
    assert optimum.length == next(float(row[3]) for row in rows if row[0] == name)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("seed", range(8))
def test_both_methods_agree_at_any_scale(monkeypatch, seed):
    places = np.random.default_rng(seed).random((45, 2))
    tiny = find_optimum(make_map(places * 1e-30)).length
    monkeypatch.setattr(proof, "MAX_BRANCHES", 0)
    assert find_optimum(make_map(places * 1e30)).length == pytest.approx(tiny * 1e60, rel=1e-11)


def test_a_proof_is_made_once_and_never_guessed():
    cities = load_map("hopfield-tank-10")
    assert find_optimum(cities, most_cities=9) is None
    assert find_optimum(cities, seconds=1e-9) is None
    optimum = find_optimum(cities)
    assert (round(optimum.length, 6), optimum.origin) == (2.690671, "proven")
    assert find_optimum(cities) is optimum


def test_a_given_length_comes_before_a_known_one():
    cities = replace(load_map("random:5"), known_optimum=3.0, optimal_tour=np.arange(5))
    unproved = find_optimum(cities, prove=False)
    assert unproved.tour is find_optimum(cities, 3).tour is cities.optimal_tour
    assert vars(find_optimum(cities, 2)) == vars(Optimum(2, None, "given"))
    with pytest.raises(InputError, match="0 or more"):
        find_optimum(cities, float("nan"))


def test_gap():
    optimum = Optimum(0.1 + 0.2, None, "given")
    assert (optimum.gap(0.3), optimum.gap(0.33)) == (0, pytest.approx(0.1))
    assert Optimum(0, None, "given").gap(1) is None
