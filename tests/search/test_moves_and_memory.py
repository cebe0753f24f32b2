"""The kernels, against tours that are measured and compared edge by edge."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree

from neurotour.engine import load_map, make_map
from neurotour.engine.maps.checks import matrix_map
from neurotour.engine.networks.search import candidates
from neurotour.engine.networks.search.candidates import candidate_graph
from neurotour.engine.networks.search.crossover import partition_crossover
from neurotour.engine.networks.search.graph import Distances
from neurotour.engine.networks.search.moves import apply_chain, find_chain, new_beam
from neurotour.engine.networks.search.synapses import Synapses, learn, synapse_graph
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


def links_of(graph):
    origins = np.arange(len(graph.first) - 1).repeat(np.diff(graph.first))
    return list(zip(origins.tolist(), graph.candidates.tolist(), strict=False))


@pytest.mark.parametrize("n", [4, 5, 6, 9, 30])
@pytest.mark.parametrize(("width", "depth"), [(1, 1), (1, 2), (1, 6), (3, 3), (10, 200)])
def test_a_chain_saves_what_it_says_and_marks_its_cities(n, width, depth):
    rng, beam, made = np.random.default_rng(n), new_beam(n, width, depth, 0), 0
    cities = random_matrix(n, rng)
    graph = candidate_graph(cities, 4)
    for _ in range(30):
        tour = tour_of(rng.permutation(n))
        for _ in range(3 * n):  # long chains are needed only once the short ones have run out
            i, side, old = int(rng.integers(n)), int(rng.choice([-1, 1])), tour.cities.astype(int)
            saving, touched = find_chain(graph, tour, beam, i, side), np.zeros(n, bool)
            assert np.array_equal(tour.cities, old)
            if saving > 0:
                apply_chain(tour, beam, i, side, touched)
                made, new = made + 1, tour.cities.astype(int)
                assert is_whole(tour)
                assert cities.tour_length(old) - cities.tour_length(new) == saving
                assert len(edges(new) - edges(old)) <= depth + 1
                assert all(touched[list(edge)].all() for edge in edges(new) ^ edges(old))
    assert made > 10


def test_where_no_chain_is_found_no_2_opt_move_shortens_the_tour():
    rng, n = np.random.default_rng(0), 15
    for _ in range(10):
        cities, tour = random_matrix(n, rng), tour_of(rng.permutation(n))
        graph, beam, excited = candidate_graph(cities, n), new_beam(n, 1, 1, 0), np.ones(n, bool)
        for _ in range(40):
            for i, side in product(range(n), (-1, 1)):
                if find_chain(graph, tour, beam, i, side):
                    apply_chain(tour, beam, i, side, excited)
        best = tour.cities.astype(int)
        for low, high in combinations(range(n + 1), 2):
            other = np.r_[best[:low], best[low:high][::-1], best[high:]]
            assert cities.tour_length(other) >= cities.tour_length(best)


def test_synapses_follow_hebbs_rule_on_any_edge():
    rng, n, rate = np.random.default_rng(0), 7, 0.3  # so few cities that each can have all six
    synapses, table = Synapses(np.zeros((n, 6), np.uint32), np.zeros((n, 6), np.float32)), 0
    graph = candidate_graph(random_matrix(n, rng), 2)
    tours = [rng.permutation(n) for _ in range(8)]
    for cities in tours + tours[-1:] * 16:
        learn(synapses, tour_of(cities), rate)
        linked = np.zeros((n, n))
        linked[cities, np.roll(cities, 1)] = linked[np.roll(cities, 1), cities] = 1
        table = (1 - rate) * table * ((1 - rate) * table > rate / 100) + rate * linked
        found = np.zeros((n, n))
        np.add.at(found, (np.arange(n)[:, None], synapses.targets), synapses.weights)
        np.testing.assert_allclose(found, table, atol=1e-6)
        learned = synapse_graph(synapses, graph)
        assert sorted(links_of(learned)) == sorted(map(tuple, np.argwhere(table).tolist()))
        rows = np.split(learned.costs, learned.first[1:])[:n]
        assert all((np.diff(row) >= 0).all() for row in rows)
    assert set(map(frozenset, links_of(learned))) == edges(tours[-1])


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


@pytest.mark.parametrize("source", ["random:60:2", "clusters:60:2"])
def test_penalties_lift_the_spanning_tree_close_to_the_optimum(source, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_CITIES_PAIRED", 0)
    cities = load_map(source)
    pairs = np.indices((60, 60)).reshape(2, -1).T
    lengths = Distances.of(cities).lengths(pairs).reshape(60, 60)
    tour = find_optimum(cities, most_cities=60).tour
    optimum = lengths[tour, np.roll(tour, 1)].sum()

    def bound(penalties):
        """Held and Karp's: a tour is a tree on all cities but one, and two edges at that one."""
        costs, trees = lengths + penalties + penalties[:, None], []
        for city in range(60):
            others = np.delete(np.arange(60), city)
            tree = minimum_spanning_tree(costs[np.ix_(others, others)] + 10).sum() - 10 * 58
            trees.append(tree + np.sort(costs[city, others])[:2].sum())
        return max(trees) - 2 * penalties.sum()

    assert bound(np.zeros(60)) < 0.93 * optimum
    assert 0.97 * optimum < bound(candidate_graph(cities, 4).penalties) <= optimum


@pytest.mark.parametrize("source", ["random:60:2", "clusters:60:2"])
@pytest.mark.parametrize("max_paired", [0, 60])
def test_the_candidates_hold_the_optimal_tour_but_for_one_edge(source, max_paired, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_CITIES_PAIRED", max_paired)
    cities = load_map(source)
    links = set(map(frozenset, links_of(candidate_graph(cities, 10))))
    assert len(edges(find_optimum(cities, most_cities=60).tour) - links) <= 1


@pytest.mark.parametrize("n", [60, 600])
@pytest.mark.parametrize("spread", [0, 1e-3])
def test_the_candidates_join_up_far_clusters(n, spread):
    rng = np.random.default_rng(n)
    places = np.tile(rng.random((5, 2)), (n // 5, 1)) + spread * rng.random((n, 2))
    joined = np.zeros((n, n))
    joined[*np.transpose(links_of(candidate_graph(make_map(places), 4)))] = 1
    assert minimum_spanning_tree(joined).nnz == n - 1


def test_the_start_walks_a_lattice_one_step_at_a_time():
    lattice = np.random.default_rng(0).permutation(np.argwhere(np.ones((16, 16))))
    assert (np.abs(np.diff(lattice[starting_tour(make_map(lattice))], axis=0)).sum(1) == 1).all()
