import copy
from itertools import pairwise

import numpy as np
import pytest
from setups import make_network, run_of, setup_of

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.run import Stack
from neurotour.engine.runs.setup import Setup

RINGS = ["kohonen", "kohonen-tuned", "elastic"]
every_ring = pytest.mark.parametrize("net", RINGS)
LINE = np.random.default_rng(0).permutation(np.arange(12.0))
SQUARE = [[0, 0], [1, 1], [0, 1], [1, 0]]


def assert_same(state, other):
    for name, array in vars(state).items():
        assert np.array_equal(array, getattr(other, name)), name


@pytest.mark.parametrize("net", RINGS)
@pytest.mark.parametrize("n", [7, 33, 401])  # the last is searched by shortlist
def test_a_seed_is_the_same_alone_and_in_any_stack(net, n):
    network = make_network(load_map(f"random:{n}"), net, {"max_iterations": 40})
    stack = Stack(setup_of(network), [5, 0, 2**63 - 1])
    stack.advance()
    for place, seed in enumerate(stack.seeds):
        alone = run_of(network, seed).finish()
        assert_same(alone.state, stack.snapshot(place).state)
        assert alone.energy == stack.snapshot(place).energy
    assert not np.array_equal(*stack.state.w[:2])


@every_ring
def test_a_copy_of_the_state_replays_the_run(net):
    run = Setup.of(load_map("random:400"), net, {"max_iterations": 60}).run()
    run.advance(7)
    rewound = copy.copy(run)
    rewound.state = run.state[:]
    assert_same(run.finish().state, rewound.finish().state)


@every_ring
def test_every_iteration_has_a_tour_and_counts_to_show(net):
    network = make_network(load_map("clusters:40"), net, {"max_iterations": 50})
    first, *later = run_of(network).snapshots()
    assert not network.neighbourhood(first.state, 0).any()
    for previous, now in pairwise([first, *later]):
        state = now.state
        pull = network.neighbourhood(state, now.iteration)
        assert sorted(now.tour) == list(range(40))
        assert pull.shape == state.wins.shape == state.w.shape
        assert pull[state.winner] == pytest.approx(pull.max()) == 1
        assert state.presented[state.city] > previous.state.presented[state.city]
        assert state.wins.sum() == state.presented.sum()
    assert (now.iteration, now.outcome, len(state.w)) == (50, "converged", network.neurons)


def test_cities_that_share_a_winner_follow_the_ring():
    cities = [[0.6, 0.1], [0.45, 0.9], [0.4, 0.12], [0.55, 0.88], [0.5, 0.08]]
    ring = np.array([[0, 0], [0.5, 0.1], [1, 0], [1, 1], [0.5, 0.9], [0, 1]])
    network = make_network(make_map(cities), "kohonen", {"neurons": 6})
    forwards, backwards = (run_of(network, 0, w).snapshot() for w in (ring, ring[::-1]))
    assert list(forwards.tour) == [2, 4, 0, 3, 1]
    assert list(backwards.tour) == [1, 3, 0, 4, 2]
    distances = [0.1, 0.05, np.hypot(0.1, 0.02), np.hypot(0.05, 0.02), 0.02]
    assert forwards.energy == pytest.approx(np.mean(distances))


@every_ring
def test_a_run_starts_from_the_ring_it_is_given(net):
    network = make_network(load_map("random:9"), net, {"max_iterations": 30})
    ring = np.random.default_rng(1).random(run_of(network).snapshot().output.shape)
    run = run_of(network, 0, ring)
    assert np.array_equal(run.snapshot().output, ring)
    assert not np.array_equal(run.finish().output, run_of(network).finish().output)


@every_ring
@pytest.mark.parametrize(
    ("coordinates", "shortest"),
    [
        ([[0, 0], [3, 0], [0, 4]], 12),
        ([[2, 2]] * 5, 0),
        (SQUARE * 3, 4),
        (np.outer(LINE, [3, 4]), 110),
        (np.multiply(SQUARE, 1e-30), 4e-30),
        (load_map("circle:30").coordinates, 15 * np.sin(np.pi / 30)),
    ],
    ids=["triangle", "one spot", "repeats", "line", "tiny", "circle"],
)
def test_degenerate_maps_get_their_shortest_tour(net, coordinates, shortest):
    last = Setup.of(make_map(coordinates), net).run().finish()
    assert last.outcome == "converged"
    assert last.length == pytest.approx(shortest, rel=1e-9, abs=0)


@pytest.mark.parametrize("net", RINGS[1:])
def test_a_lattice_gets_a_near_shortest_tour(net):
    assert Setup.of(load_map("grid:36"), net).run().finish().length < 6 * 1.05


@pytest.mark.parametrize("net", RINGS[1:])
def test_two_towns_far_apart_are_each_toured_well(net):
    town = load_map("random:15").coordinates
    cities = make_map(np.vstack([town, town[:, ::-1] + 30]))
    excess = Setup.of(cities, net).run().finish().length - find_optimum(cities).length
    assert excess < 0.7  # of about 7 within the towns


@every_ring
def test_settings_at_the_ends_of_their_ranges_end_cleanly(net):
    cities = load_map("random:5")
    for name, parameter in make_network(cities, net).parameters().items():
        for end in (parameter.low, parameter.high)[: 1 if name == "max_iterations" else 2]:
            value = end.of(cities) if hasattr(end, "of") else end
            last = Setup.of(cities, net, {"max_iterations": 20, name: value}).run().finish()
            assert last.outcome == "diverged" or sorted(last.tour) == list(range(5))


@pytest.mark.parametrize(
    ("net", "n", "settings"),
    [
        ("kohonen", 20, {"phi": 10}),
        ("kohonen-tuned", 20, {"phi": 10}),
        ("kohonen-tuned", 2000, {"phi": 10, "theta": 1e-5}),
        ("elastic", 20, {"momentum": 2}),
    ],
)
def test_overshooting_ends_as_diverged(net, n, settings):
    last = Setup.of(load_map(f"random:{n}"), net, settings).run().finish()
    assert (last.outcome, last.tour, last.energy) == ("diverged", None, None)


@every_ring
def test_a_bare_matrix_is_refused_with_a_network_that_runs_it(net):
    with pytest.raises(InputError, match=r"no coordinates.*chaotic-search"):
        make_network(CityMap("table", None, matrix=1 - np.eye(4)), net)


@pytest.mark.parametrize(
    ("net", "n", "most"),
    [("kohonen", 20, 0.03), ("kohonen", 50, 0.06), ("elastic", 20, 0.01), ("elastic", 50, 0.025)],
)
def test_mean_gap_on_random_maps(net, n, most):
    maps = [load_map(f"random:{n}:{seed}") for seed in range(300 // n)]
    gaps = [find_optimum(each).gap(Setup.of(each, net).run().finish().length) for each in maps]
    assert np.mean(gaps) < most
