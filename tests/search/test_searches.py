import math
from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy.special import expit

from neurotour.engine import load_map, make_map, solve, steps
from neurotour.engine.batch.runner import Batch
from neurotour.engine.batch.seeds import stack_size
from neurotour.engine.maps.checks import matrix_map
from neurotour.engine.networks.search import schedule
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.setup import Setup, Start

both = pytest.mark.parametrize("net", ["chaotic-search", "annealing"])
RNG = np.random.default_rng(0)
LINE = RNG.permutation(400.0 * np.arange(400))


def edges(tour):
    return {frozenset(pair) for pair in zip(tour.tolist(), np.roll(tour, 1).tolist(), strict=True)}


@both
@pytest.mark.parametrize("looks", [1, 2])
def test_a_warm_sweep_is_its_equations_in_plain_python(net, looks):
    settings = {"max_iterations": 90, "wave": 4, "looks": looks}
    run = list(steps("random:25:1", net, seed=3, settings=settings))
    network, word, uphill, graded = run[0].network, int(run[0].state.rng_state[0]), 0, 0
    distance = network.cities.between

    def uniform():
        nonlocal word
        word = (word * 6364136223846793005 + 1442695040888963407) % 2**64
        return (word >> 11) / 2**53

    for before, now in pairwise(run):
        stage, zeta = network.stage_of(now.state), before.state.zeta.copy()
        if stage.chains:
            assert now.energy <= before.energy + 1e-12 and np.array_equal(now.state.zeta, zeta)
            continue
        tour, fired = before.state.working[0].tolist(), np.zeros(25, bool)
        for i in network.first_tour.tolist():
            x, choices = 0, network.candidates_of(i)
            for look in range(looks):
                rank, way = divmod(i + int(now.state.clock[0]) * looks + look, 2)
                j, side = choices[rank % len(choices)], 2 * way - 1
                a, b = (tour[(tour.index(city) + side) % 25] for city in (i, j))
                saving = distance(i, a) + distance(j, b) - distance(i, j) - distance(a, b)
                gain = -math.inf if {i, j} in edges(np.array(tour)) else saving / distance(i, a)
                if net == "annealing":
                    temperature = network.temperature * stage.relative_temperature
                    x = float(1 - uniform() < math.exp(min(0, gain / temperature)))
                else:
                    y = network.beta / stage.relative_temperature * gain
                    x = max(x, expit((y + zeta[i] + zeta[j] + network.theta) / network.eps))
                if x > 0.5:
                    tour = two_opt(tour, *((a, j) if side > 0 else (j, a)))
                    fired[i], uphill = True, uphill + (saving < 0)
                    break
            if net == "chaotic-search":
                zeta[i] = network.k * zeta[i] - network.alpha * x
                graded += 0.01 < x < 0.99
        assert now.state.working[0].tolist() == tour
        assert np.array_equal(network.recent_moves(now.state)[0], fired)
        np.testing.assert_allclose(now.state.zeta, zeta, atol=1e-9)
    assert uphill > 10 and (graded > 10 or net == "annealing")


def two_opt(tour, first, last):
    """The tour with the cities from `first` to `last` reversed, or the others if they are fewer."""
    n, start = len(tour), tour.index(first)
    size = (tour.index(last) - start) % n + 1
    stops = (np.arange(size) + start if 2 * size <= n else np.arange(size, n) + start) % n
    tour = np.array(tour)
    tour[stops] = tour[stops[::-1]]
    return tour.tolist()


def twins(source, seed, settings):
    """Two runs of 200 iterations from states that differ by 1e-9 in every zeta."""
    setup = Setup.of(load_map(source), "chaotic-search", settings | {"max_iterations": 200}, seed)
    start = setup.network.variables(setup.run().state)[0]
    starts = Start(start), Start(start + np.array([0, 1e-9]))
    return list(zip(*(setup.but(start=each).run().snapshots() for each in starts), strict=True))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["random", "clusters"])
def test_a_tiny_difference_parts_the_tours_and_only_by_refractoriness(kind, seed):
    def parted(pairs):
        return any(edges(a.state.working[0]) != edges(b.state.working[0]) for a, b in pairs)

    chaotic, calm = (twins(f"{kind}:100:{seed}", seed, each) for each in ({}, {"alpha": 0}))
    assert not parted(chaotic[:10]) and parted(chaotic)
    assert not parted(calm)
    assert np.abs(calm[-1][0].state.zeta - calm[-1][1].state.zeta).max() < 1e-11


def test_the_seed_decides_only_the_starting_state():
    setup = Setup.of(load_map("random:60"), "chaotic-search", {"max_iterations": 100})
    first, second = setup.run(), setup.but(seed=1).run()
    start = Start(setup.network.variables(first.state)[0])
    end, other = first.finish().state, second.finish().state
    again = setup.but(seed=1, start=start).run().finish().state
    assert np.array_equal(again.zeta, end.zeta) and np.array_equal(again.working, end.working)
    assert not np.array_equal(other.zeta, end.zeta)


@pytest.mark.parametrize("seed", range(3))
def test_the_synapses_learn_the_optimal_tour_among_few_other_edges(seed):
    cities = load_map(f"random:80:{seed}")
    last = Setup.of(cities, "chaotic-search").run().finish()
    ends, weights = last.network.learned_edges(last.state)
    learned = set(map(frozenset, ends.T.tolist()))
    assert edges(find_optimum(cities, most_cities=80).tour) <= learned
    assert len(learned) < 2 * 80 and 0.9 < weights.max() <= 1


@pytest.mark.parametrize(
    ("net", "settings"), [("chaotic-search", {"learning": 0}), ("annealing", {})]
)
def test_without_learning_there_are_no_synapses(net, settings):
    last = Setup.of(load_map("random:40"), net, settings).run().finish()
    assert not last.state.weights.any()
    assert last.length == pytest.approx(find_optimum(last.network.cities).length)


def test_a_synapse_grows_on_an_optimal_edge_that_is_no_candidate():
    cities = load_map("clusters:60:2")
    last = Setup.of(cities, "chaotic-search").run().finish()
    optimal = edges(find_optimum(cities, most_cities=60).tour)
    outside = {frozenset((i, j)) for i, j in optimal if j not in last.network.candidates_of(i)}
    ends, _ = last.network.learned_edges(last.state)
    assert outside and outside <= set(map(frozenset, ends.T.tolist()))
    assert edges(last.tour) == optimal


@both
def test_the_result_never_lengthens_and_holds_only_edges_that_moves_made(net):
    run = list(steps("random:400", net, settings={"max_iterations": 200}))
    seen = edges(run[0].tour)
    for before, now in pairwise(run):
        seen |= edges(now.state.working[0])
        assert edges(now.tour) <= seen
        assert now.length <= min(before.length, now.energy) + 1e-12
    longer = solve("random:400", net, settings={"max_iterations": 400}, prove=False)
    assert longer.length <= now.length


def test_with_no_firing_a_warm_sweep_changes_nothing():
    refractory = Start(np.column_stack([np.arange(30), np.full(30, -1e6)]))
    settings = {"k": 1, "wave": 20, "max_iterations": 20}
    last = (
        Setup.of(load_map("random:30"), "chaotic-search", settings, start=refractory).run().finish()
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


def test_settling_in_parts_is_the_same_settling(monkeypatch):
    def after_20_waves():
        run = steps("random:100", "chaotic-search", settings={"max_iterations": 5000})
        return next(now for now in run if now.state.clock[0] > 100)

    whole = after_20_waves()
    monkeypatch.setattr(schedule, "max_steps", lambda n: 100)
    parts = after_20_waves()
    assert parts.iteration > 2 * whole.iteration
    assert edges(whole.state.working[0]) == edges(parts.state.working[0])
    assert np.array_equal(whole.state.weights, parts.state.weights)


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
