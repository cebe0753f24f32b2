"""The kernels, against tours that are measured and compared edge by edge."""

from itertools import combinations, permutations

import numpy as np
import pytest

from neurotour.engine import load_map, make_map
from neurotour.engine.maps.checks import matrix_map
from neurotour.engine.networks.search import candidates
from neurotour.engine.networks.search.candidates import alphas, candidate_graph, subgradient_ascent
from neurotour.engine.networks.search.crossover import partition_crossover
from neurotour.engine.networks.search.graph import MATRIX, Distances
from neurotour.engine.networks.search.moves import apply_chain, find_chain, new_chain
from neurotour.engine.networks.search.tours import Tour, starting_tour, tours_by
from neurotour.engine.reference.optimum import find_optimum


def tour_of(cities):
    return Tour(*tours_by(np.argsort(cities)[None])[0])


def edges(cities):
    return {
        frozenset(pair) for pair in zip(cities.tolist(), np.roll(cities, 1).tolist(), strict=True)
    }


def is_whole(tour):
    return np.array_equal(tour.stops[tour.cities], np.arange(len(tour.cities)))


def random_matrix(n, rng):
    upper = np.triu(rng.integers(1, 100, (n, n)), 1)
    return matrix_map("table", (upper + upper.T).astype(float), None)


@pytest.mark.parametrize("n", [4, 5, 6, 9, 30])
@pytest.mark.parametrize("depth", [1, 3, 12])
def test_a_chain_saves_what_it_says_and_makes_the_link(n, depth):
    rng, chain, made = np.random.default_rng(n), new_chain(n, depth), 0
    cities = random_matrix(n, rng)
    graph = candidate_graph(cities, 6)
    for _ in range(300):
        tour, i, side = tour_of(rng.permutation(n)), int(rng.integers(n)), int(rng.choice([-1, 1]))
        link, old = int(rng.integers(*graph.first[i : i + 2])), tour.cities.astype(int)
        saving = find_chain(graph, tour, chain, i, side, link, -1000.0)
        assert np.array_equal(tour.cities, old)
        if saving > -1000:
            apply_chain(tour, chain, i, side)
            made, new = made + 1, tour.cities.astype(int)
            assert is_whole(tour)
            assert cities.tour_length(old) - cities.tour_length(new) == pytest.approx(
                saving, abs=1e-9
            )
            assert {i, graph.candidates[link]} in edges(new) - edges(old)
            assert {i, old[(list(old).index(i) + side) % n]} in edges(old) - edges(new)
            assert len(edges(new) - edges(old)) <= depth + 1
    assert made > 20


@pytest.mark.parametrize("n", [3, 4, 7, 12, 60])
def test_the_memory_is_a_tour_of_edges_seen_and_no_longer_than_either(n):
    rng, beat_both = np.random.default_rng(n), 0
    cities = random_matrix(n, rng)
    distances = Distances.of(cities)
    for _ in range(400):
        one = rng.permutation(n)
        two = np.roll(one, rng.integers(n))
        for _ in range(rng.integers(8)):
            low, high = np.sort(rng.integers(n + 1, size=2))
            two[low:high] = two[low:high][::-1] if rng.integers(2) else np.roll(two[low:high], 2)
        shortest, working = tour_of(one), tour_of(two)
        partition_crossover(distances, shortest, working)
        kept, better = shortest.cities.astype(int), min(map(cities.tour_length, (one, two)))
        assert is_whole(shortest) and np.array_equal(working.cities, two)
        assert edges(one) & edges(two) <= edges(kept) <= edges(one) | edges(two)
        assert cities.tour_length(kept) <= better
        beat_both += cities.tour_length(kept) < better
    assert beat_both or n < 12


def test_two_tours_with_a_fault_each_give_one_with_none():
    cities, one, two = load_map("circle:20"), np.arange(20), np.arange(20)
    one[3:6], two[12:17] = [5, 4, 3], [16, 15, 14, 13, 12]
    shortest = tour_of(one)
    partition_crossover(Distances.of(cities), shortest, tour_of(two))
    assert edges(shortest.cities) == edges(np.arange(20))


@pytest.mark.parametrize("name", ["tsp225", "dsj1000", "att532", "gr666", "si175"])
def test_kernels_measure_as_tsplib_does(shared, name):
    cities = load_map(shared / "tsplib" / f"{name}.tsp")
    pairs = np.column_stack(np.triu_indices(len(cities), 1))
    assert np.array_equal(Distances.of(cities).lengths(pairs), cities.between(*pairs.T))


def one_tree(n, pairs, costs, forced=None):
    """By brute force: the cheapest way to join cities 1 on, and city 0's two cheapest edges."""
    best = np.inf
    for rows in combinations(range(len(pairs)), n):
        chosen, reached = pairs[list(rows)], {1}
        if (chosen == 0).sum() == 2 and forced in (None, *rows):
            for _ in range(n):
                reached |= {c for e in chosen if 0 not in e and reached & set(e) for c in e}
            best = min(best, costs[list(rows)].sum()) if len(reached) == n - 1 else best
    return best


def test_alpha_is_the_cost_of_forcing_an_edge_into_the_one_tree():
    pairs, costs = np.array(list(combinations(range(5), 2))), np.random.default_rng(0).random(10)
    forced = [one_tree(5, pairs, costs, row) - one_tree(5, pairs, costs) for row in range(10)]
    matrix = np.zeros((5, 5))
    matrix[*pairs.T] = costs
    found = alphas(pairs, pairs, np.zeros(5), Distances(MATRIX, matrix))
    np.testing.assert_allclose(found.clip(min=0), forced, atol=1e-12)


def test_penalties_lift_the_one_tree_to_the_optimum_of_a_small_map():
    cities, pairs = load_map("clusters:6:1"), np.array(list(combinations(range(6), 2)))
    lengths = cities.between(*pairs.T)
    penalties = subgradient_ascent(np.zeros(6), pairs, lengths, np.geomspace(1, 0.01, 30))
    bound = one_tree(6, pairs, lengths + penalties[pairs].sum(axis=1)) - 2 * penalties.sum()
    optimum = min(cities.tour_length(np.array((0, *rest))) for rest in permutations(range(1, 6)))
    assert one_tree(6, pairs, lengths) < 0.99 * optimum < bound <= optimum + 1e-12


@pytest.mark.parametrize("source", ["random:60:2", "clusters:60:2"])
@pytest.mark.parametrize("max_paired", [0, 60])
def test_the_candidates_hold_the_optimal_tour(source, max_paired, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_CITIES_PAIRED", max_paired)
    cities = load_map(source)
    graph = candidate_graph(cities, 10)
    origins = np.arange(60).repeat(np.diff(graph.first))
    links = set(map(frozenset, zip(origins.tolist(), graph.candidates.tolist(), strict=True)))
    assert edges(find_optimum(cities, most_cities=60).tour) <= links


def test_the_start_walks_a_lattice_one_step_at_a_time():
    lattice = np.random.default_rng(0).permutation(np.argwhere(np.ones((16, 16))))
    assert (np.abs(np.diff(lattice[starting_tour(make_map(lattice))], axis=0)).sum(1) == 1).all()
