"""fuzzy and hopfield against their definitions, written out neuron by neuron."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from setups import make_network, run_of

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.networks.grid.grid import is_permutation
from neurotour.engine.networks.grid.readout import centres_of_mass, fuzzy_tour
from neurotour.engine.runs.run import Stack
from neurotour.engine.runs.setup import Setup


def fuzzy_weight(network, x, i, y, j):
    n, d = network.n, network.cities.unit_distances
    if (x, i) == (y, j):
        return 1 / n**2 - 2 / n
    if x == y or i == j:
        return 1 / n**2 - 1 / n
    if (i - j) % n in (1, n - 1):
        return 1 / n**2 - d[x, y] / n
    return 1 / n**2


def hopfield_weight(network, x, i, y, j):
    n, d = network.n, network.cities.unit_distances
    beside = (j == (i + 1) % n) + (j == (i - 1) % n)
    lines = network.A * (x == y and i != j) + network.B * (i == j and x != y)
    return -lines - network.C - network.D * d[x, y] * beside


def literal_table(network):
    weight = fuzzy_weight if network.name == "fuzzy" else hopfield_weight
    cells = list(itertools.product(range(network.n), repeat=2))
    return np.array([[weight(network, *into, *source) for source in cells] for into in cells])


def assert_close(found, expected):
    np.testing.assert_allclose(
        np.ravel(found), expected, atol=1e-9 * np.abs(expected).max(), rtol=0
    )


def endings(source, net, runs, **settings):
    stack, finished = Stack(Setup.of(load_map(source), net, settings), range(runs)), []
    while stack.seeds:
        stack.advance()
        finished += stack.take_finished()
    return finished


@pytest.mark.parametrize("n", [3, 4, 7, 25])
@pytest.mark.parametrize("net, settings", [("fuzzy", {}), ("hopfield", {"A": 300, "D": 70})])
def test_weighted_sums_match_the_literal_table(net, settings, n):
    network = make_network(load_map(f"random:{n}:5"), net, settings)
    table = literal_table(network)
    for seeds in (1, 2, 400):  # each size takes another route through the product
        a = np.random.default_rng(n).uniform(-1, 1, (seeds, n, n))
        assert_close(network.weights @ a, (a.reshape(seeds, -1) @ table.T).ravel())
    assert_close(network.weights_into(run_of(network).snapshot().state, 1, 2), table[n + 2])


def test_fuzzy_run_follows_the_literal_table():
    network = make_network(load_map("random:8"), "fuzzy")
    table, run = literal_table(network), run_of(network, 3)
    a = run.state.a.ravel().copy()
    assert 0 <= a.min() < a.max() < 1e-10
    for _ in range(1500):
        a += (a + 1 / 7) * (1 - a) * (table @ a)
        run.advance(1)
        assert_close(run.state.a, a)
        assert run.energies[-1] == pytest.approx(-a @ table @ a / 2, rel=1e-9, abs=0)
    assert a.max() > 0.4


def test_hopfield_run_follows_the_literal_table():
    network = make_network(load_map("hopfield-tank-10"), "hopfield")
    table, run, d = literal_table(network), run_of(network, 0), network.cities.unit_distances
    u = run.state.u.ravel().copy()
    assert np.abs(u + 0.01 * np.log(9)).max() <= 0.002
    for _ in range(60):
        u += 3e-6 * (-u + table @ (0.5 * (1 + np.tanh(u / 0.02))) + 200 * 15)
        run.advance(1)
        assert_close(run.state.u, u)
    V = run.state.a[0]
    lines = (V * (V.sum(axis=0) + V.sum(axis=1, keepdims=True) - 2 * V)).sum()
    legs = (V * (d @ (np.roll(V, 1, axis=1) + np.roll(V, -1, axis=1)))).sum()
    assert run.energies[-1] == pytest.approx(250 * lines + 100 * (V.sum() - 15) ** 2 + 250 * legs)


@pytest.mark.parametrize("source", ["circle:20", "random:20", "clusters:12:1", "grid:9"])
def test_fuzzy_energy_never_rises(source):
    run = Setup.of(load_map(source), "fuzzy", {"max_iterations": 5000}, seed=1).run()
    run.finish()
    energies = np.array(run.energies)
    assert len(energies) == run.iteration + 1
    assert (np.diff(energies) <= 1e-12 * np.abs(energies[1:])).all()
    assert energies[-1] < -0.01


@pytest.mark.parametrize(
    "source, net, settings, runs, expected",
    [
        ("circle:20", "fuzzy", {}, 60, 0.51),
        ("circle:20", "fuzzy", {"threshold": 0.6}, 60, 0.92),
        ("random:20", "fuzzy", {"threshold": 0.6}, 20, 0),
        ("hopfield-tank-10", "hopfield", {}, 200, 0.21),
        ("hopfield-tank-10", "hopfield", {"A": 1000, "B": 1000}, 200, 0.94),
        ("hopfield-tank-10", "hopfield", {"n_prime": 10}, 50, 0),
    ],
)
def test_convergence_rates(source, net, settings, runs, expected):
    """The expected shares come from 100 runs of a separate implementation."""
    share = np.mean([end.outcome == "converged" for end in endings(source, net, runs, **settings)])
    standard_error = np.sqrt(expected * (1 - expected) * (1 / runs + 1 / 100))
    assert abs(share - expected) <= 2.5 * standard_error


def test_only_fuzzy_has_a_tour_when_ambiguous():
    (fuzzy,) = endings("random:10", "fuzzy", 1, max_iterations=5)
    (hopfield,) = endings("random:10", "hopfield", 1, max_iterations=5)
    assert fuzzy.outcome == hopfield.outcome == "ambiguous"
    assert sorted(fuzzy.tour) == list(range(10))
    assert hopfield.tour is None


@pytest.mark.parametrize("net, settings", [("fuzzy", {"step": 500}), ("hopfield", {"dt": 10})])
def test_a_run_that_blows_up_ends_diverged(net, settings):
    for end in endings("random:12", net, 3, **settings):
        assert (end.outcome, end.tour, end.energy) == ("diverged", None, None)
        assert end.iteration < 100


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"stepp": 1}, "Did you mean step"),
        ({"step": 0}, "step must be a number from"),
        ({"step": "nan"}, "step must be a number from"),
        ({"base": 1.5}, "base must be a whole number"),
        ({"threshold": "high"}, "threshold must be a number"),
    ],
)
def test_bad_parameters_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        make_network(load_map("random:5"), "fuzzy", settings)


def test_permutation_check_on_every_three_by_three_grid():
    for bits in itertools.product([False, True], repeat=9):
        grid = np.reshape(bits, (3, 3))
        assert is_permutation(grid) == ({*grid.sum(axis=0), *grid.sum(axis=1)} == {1})


@given(st.integers(3, 12), st.integers(0, 9), st.integers(0, 10_000))
def test_read_out_matches_its_definition(n, base, seed):
    a = np.random.default_rng(seed).normal(-0.5, 1, (n, n))
    reach, centres = min(base, (n - 1) // 2), []
    for row in a:
        peak = row.argmax()
        mass = {k: row[k % n] for k in range(peak - reach, peak + reach + 1) if row[k % n] > 0}
        centres.append(sum(k * m for k, m in mass.items()) / sum(mass.values()) if mass else peak)
    np.testing.assert_allclose(centres_of_mass(a, base), centres, atol=1e-12)


def test_read_out_centres_are_not_wrapped():
    a = np.eye(5)
    a[1] = [0.6, 0, 0, 0, 0.4]
    assert centres_of_mass(a, 2)[1] == pytest.approx(-0.4)
    assert fuzzy_tour(a, 2).tolist() == [1, 0, 2, 3, 4]


def test_read_out_ties_go_by_city_number():
    a = np.full((30, 30), -0.1)
    a[::2, 7] = -0.05
    assert fuzzy_tour(a, 2).tolist() == [*range(1, 30, 2), *range(0, 30, 2)]


@pytest.mark.parametrize("source", ["hopfield-tank-10", "random:4", "clusters:20", "circle:40"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"A": 5000, "B": 5000}, {"C": 2000}, {"D": 4000}, {"n_prime": 60}, {"u0": 0.005}],
)
def test_hopfield_energy_falls_at_the_default_step(source, settings):
    run = Setup.of(load_map(source), "hopfield", settings, seed=7).run()
    run.advance(800)
    assert np.diff(run.energies).max() <= 1e-7 * np.ptp(run.energies)
    assert run.caution() == ""


@pytest.mark.parametrize(
    "net, settings, rises",
    [
        ("hopfield", {"dt": 1e-5}, True),
        ("hopfield", {"dt": 3.5e-6}, False),
        ("fuzzy", {"step": 30}, True),
        ("fuzzy", {"step": 2}, False),
    ],
)
def test_a_step_that_makes_the_energy_rise_is_named(net, settings, rises):
    run = Setup.of(load_map("hopfield-tank-10"), net, settings, seed=7).run()
    run.finish()
    assert (np.diff(run.energies).max() > 1e-6 * np.ptp(run.energies)) == rises
    assert (f"{next(iter(settings))}=" in run.caution()) == rises
