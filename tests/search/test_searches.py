import math
from itertools import pairwise, permutations

import numpy as np
import pytest

from neurotour.engine import load_map, make_map, solve, steps
from neurotour.engine.batch.runner import Batch
from neurotour.engine.batch.seeds import stack_size
from neurotour.engine.maps.checks import matrix_map
from neurotour.engine.networks.search import search
from neurotour.engine.networks.search.moves import apply_chain, find_chain, new_chain
from neurotour.engine.networks.search.tours import Tour
from neurotour.engine.runs.setup import Setup, Start

both = pytest.mark.parametrize("net", ["chaotic-search", "annealing"])
RNG = np.random.default_rng(0)
LINE = RNG.permutation(400.0 * np.arange(400))


def edges(tour):
    return {frozenset(pair) for pair in zip(tour.tolist(), np.roll(tour, 1).tolist(), strict=True)}


@both
def test_a_sweep_is_its_equations_in_plain_python(net):
    run = steps("random:25:1", net, seed=3, settings={"max_iterations": 30, "wave": 12})
    first = next(run)
    network, tour = first.network, Tour(*first.state.working.copy())
    graph, chain, word = network.graph, new_chain(25, network.depth), int(first.state.rng_state[0])
    zeta, uphill, distance = np.zeros(25), 0, network.cities.between

    def uniform():
        nonlocal word
        word = (word * 6364136223846793005 + 1442695040888963407) % 2**64
        return (word >> 11) / 2**53

    for sweep, now in enumerate(run):
        cooled, x = (1 - sweep % 12 / 12) ** 2, np.zeros(25, bool)
        for i in network.first_tour.tolist():
            for _ in range(network.looks):
                rank, way = divmod(int(uniform() * 2 * len(network.candidates_of(i))), 2)
                j, side = network.candidates_of(i)[rank], 2 * way - 1
                edge = distance(i, tour.cities[(int(tour.stops[i]) + side) % 25])
                if net == "annealing":
                    least = network.temperature * cooled * math.log(1 - uniform()) * edge
                else:
                    least = -(zeta[i] + zeta[j] + network.theta) * cooled / network.beta * edge
                saving = find_chain(graph, tour, chain, i, side, int(graph.first[i]) + rank, least)
                if saving > least:
                    apply_chain(tour, chain, i, side)
                    x[i], uphill = True, uphill + (saving < 0)
                    break
            if net == "chaotic-search":
                zeta[i] = network.k * zeta[i] - network.alpha * x[i]
        assert np.array_equal(now.state.working[0], tour.cities)
        assert np.array_equal(network.recent_moves(now.state)[0], x)
        np.testing.assert_allclose(now.state.zeta, zeta)
    assert uphill > 10


@both
def test_the_result_never_lengthens_and_holds_only_edges_that_moves_made(net):
    run = list(steps("random:400", net, settings={"max_iterations": 200}))
    seen = edges(run[0].tour)
    for before, now in pairwise(run):
        seen |= edges(now.state.working[0])
        assert edges(now.tour) <= seen
        assert now.length <= min(before.length, now.energy) + 1e-12
    assert now.length < min(each.energy for each in run) - 1e-9
    longer = solve("random:400", net, settings={"max_iterations": 400}, prove=False)
    assert longer.length <= now.length


def test_with_no_firing_nothing_changes_the_tour():
    refractory = Start(np.column_stack([np.arange(30), np.full(30, -1e6)]))
    last = (
        Setup.of(load_map("random:30"), "chaotic-search", {"k": 1}, start=refractory).run().finish()
    )
    assert last.tour.tolist() == last.state.working[0].tolist() == list(range(30))


@both
@pytest.mark.parametrize("n", range(3, 9))
def test_tiny_maps_of_every_kind_get_the_optimum(net, n):
    rng = np.random.default_rng(n)
    upper = np.triu(rng.choice([1, 2, 3, 50, 1e20], (n, n)), 1)
    for cities in (
        make_map(rng.random((n, 2))),
        make_map(rng.integers(2, size=(n, 2))),
        make_map(rng.uniform(-90, 90, (n, 2)) * (1, 2), latlon=True),
        matrix_map("table", upper + upper.T, None),
    ):
        best = min(cities.tour_length(np.array((0, *rest))) for rest in permutations(range(1, n)))
        assert cities.tour_length(solve(cities, net, prove=False).tour) == pytest.approx(best)


@pytest.mark.parametrize(
    ("places", "optimum"),
    [
        (np.zeros((400, 2)), 0),
        (np.column_stack([LINE, LINE * 0]), 2 * LINE.max()),
        (np.column_stack([3 * LINE, 4 * LINE]) * 1e200, 10e200 * LINE.max()),
        (RNG.permutation(np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (100, 1))), 4),
        (RNG.permutation(np.argwhere(np.ones((10, 10)))), 100),
    ],
    ids=["one spot", "line", "huge", "four spots", "lattice"],
)
def test_degenerate_maps_get_the_optimum(places, optimum):
    result = solve(make_map(places), "chaotic-search", settings={"max_iterations": 300})
    assert result.length == pytest.approx(optimum)


@pytest.mark.parametrize("marker", [99999, 1e20, np.inf])
def test_it_finds_the_one_way_round_among_missing_roads(marker):
    rng = np.random.default_rng(1)
    roads, ring = np.where(rng.random((60, 60)) < 0.03, 30.0, marker), rng.permutation(60)
    roads[ring, np.roll(ring, 1)] = 20
    assert (
        solve(matrix_map("roads", np.minimum(roads, roads.T), None), "chaotic-search").length
        == 1200
    )


@pytest.mark.parametrize("name", ["tropics", "no-road-12", "no-road-40"])
def test_own_cities_are_within_one_percent(shared, name):
    assert solve(str(shared / "tables" / f"{name}.csv"), "chaotic-search").gap <= 0.01


@pytest.mark.parametrize(
    ("name", "optimum"), [("brg180", 1950), ("gr431", 171414), ("att532", 27686), ("si175", 21407)]
)
def test_tsplib_metrics_are_within_one_percent(shared, name, optimum):
    source = str(shared / "tsplib" / f"{name}.tsp")
    result = solve(source, "chaotic-search", settings={"max_iterations": 500}, prove=False)
    assert optimum <= result.length <= 1.01 * optimum


def test_a_sweep_in_parts_is_the_same_sweep(monkeypatch):
    whole = solve("random:100", "chaotic-search", settings={"max_iterations": 70}, prove=False)
    monkeypatch.setattr(search, "CITIES_AT_ONCE", 40)
    parts = solve("random:100", "chaotic-search", settings={"max_iterations": 210}, prove=False)
    assert np.array_equal(whole.tour, parts.tour)


@both
def test_a_shake_forgets_the_tour_and_the_search_finds_it_again(net):
    run = list(steps("circle:40", net, settings={"max_iterations": 100}, events=["90:shake:0.8"]))
    assert run[90].length > 2 * run[89].length
    assert (run[-1].iteration, edges(run[-1].tour)) == (190, edges(np.arange(40)))


@both
def test_a_moved_city_is_visited_in_its_new_place(net):
    result = solve("circle:20", net, events=["1490:move:1:0.25,0.51"])
    assert edges(result.tour) >= {frozenset((0, 10)), frozenset((1, 19))}
    assert result.gap == pytest.approx(0)


def test_a_batch_of_long_searches_is_shared_out_one_by_one():
    batch = Batch([load_map("random:1000")], ["chaotic-search"], {}, range(20), prove=False)
    assert batch.rough_seconds > 20 and stack_size(batch.cases[0].setup) == 1
