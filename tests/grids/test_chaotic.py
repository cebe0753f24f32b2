"""Chen and Aihara's grid, against its equations and its promises."""

import math
from itertools import pairwise

import numpy as np
import pytest
from driving import open_app

from neurotour.engine import load_map, make_map, run_batch, solve, steps
from neurotour.engine.report.study import Study
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup

PAPER = "hopfield-tank-10"


def literal_sweep(y, d, z, W1, W2, alpha=0.015, k=0.9, I0=0.65, eps=1 / 250):
    n, y = len(y), y.copy()
    x = lambda c, i: 1 / (1 + math.exp(-y[c, i % n] / eps))  # noqa: E731
    for c, i in np.ndindex(n, n):
        others = sum(x(c, j) for j in range(n) if j != i) + sum(x(b, i) for b in range(n) if b != c)
        N = sum(d[c, b] * (x(b, i - 1) + x(b, i + 1)) for b in range(n))
        y[c, i] = k * y[c, i] - z * (x(c, i) - I0) + alpha * (W1 * (1 - others) - W2 * N)
    return y


@pytest.mark.parametrize("n", [3, 4, 7])
def test_each_sweep_is_the_equations_one_neuron_at_a_time(n):
    cities, settings = load_map(f"random:{n}"), {"W1": 1.2, "W2": 0.7, "beta": 0.02}
    run = list(steps(cities, "chaotic", settings=settings, seed=n))
    assert -1 <= run[0].state.y.min() < 0 < run[0].state.y.max() <= 1
    for before, after in pairwise(run[:80]):
        z = 0.08 * 0.98**before.iteration
        wanted = literal_sweep(before.state.y, cities.unit_distances, z, 1.2, 0.7)
        np.testing.assert_allclose(after.state.y, wanted, atol=1e-11)


@pytest.mark.parametrize(("cities", "W2"), [(PAPER, 1), (make_map(load_map(PAPER).points), 0.71)])
def test_it_finds_the_optimum_of_the_ten_cities_in_95_runs_of_100(cities, W2):
    runs = run_batch(cities, "chaotic").runs
    assert runs[0].params["W2"] == W2
    assert sum(run.outcome == "converged" and run.gap == 0 for run in runs) >= 95


def awkward_maps():
    spots = np.random.default_rng(0).random((24, 2))
    yield make_map([*spots[:12], (10, 10)], name="a remote city")
    yield make_map([*spots[:12], *spots[12:] + 10], name="two islands")
    yield make_map(np.repeat(spots[:7], 2, axis=0), name="twins")
    yield make_map([(x, 0) for x in range(12)], name="a line")
    yield from map(load_map, ["circle:3", "circle:4", "grid:25", "clusters:50", "random:50"])


@pytest.mark.parametrize("cities", list(awkward_maps()), ids=lambda cities: cities.name)
def test_it_ends_on_a_tour_and_at_rest(cities):
    last = Setup.of(cities, "chaotic").run().finish()
    assert last.outcome == "converged" and sorted(last.tour) == list(range(len(cities)))
    stack = last.state[np.newaxis]
    for later in range(20):
        last.network.update(stack, last.iteration + later)
    assert np.abs(stack.a[0] - last.output).max() < 0.05
    assert np.array_equal(last.network.tour(stack[0]), last.tour)


def test_small_random_maps_all_get_a_tour():
    maps = [f"random:10:{each}" for each in range(50)]
    assert run_batch(maps, "chaotic", runs=1, prove=False).summary[0].converged == 50


def test_a_tour_that_is_only_passing_does_not_end_the_run():
    last = Setup.of(load_map(PAPER), "chaotic").run().finish()
    run = steps(PAPER, "chaotic", initial=np.where(np.eye(10), 1.0, -1.0))
    start, second = next(run), next(run)
    assert start.tour is not None and np.array_equal(start.output, second.output)
    assert list(run)[-1].iteration > 0.8 * last.iteration


def test_a_run_cut_short_says_that_it_is_not_at_rest_and_how_long_it_needs():
    last = Setup.of(load_map(PAPER), "chaotic", {"max_iterations": 100}).run().finish()
    why = explain(last)
    assert last.verdict == "ambiguous" and "not at rest" in why.reasons[0]
    assert why.advice[0].setup.run().finish().outcome == "converged"


def test_a_lone_neuron_goes_from_chaos_through_period_halving_to_rest():
    def values_visited(z):
        settings = {"alpha": 0, "beta": 0, "z": z}
        late = list(steps("circle:3", "chaotic", settings=settings))[-200:]
        return len({round(each.output[0, 0], 6) for each in late})

    assert values_visited(0.062) > 50
    assert [values_visited(z) for z in (0.058, 0.056, 0.036, 0.02)] == [8, 4, 2, 1]


def test_the_energy_of_a_tour_is_its_weighted_length_and_the_terms_add_up():
    for each in steps("random:8", "chaotic", settings={"W1": 1.3, "W2": 0.6}, every=50):
        assert sum(each.network.energy_terms(each.state).values()) == pytest.approx(each.energy)
    energy = each.network.tour_energy(each.tour)
    assert energy == pytest.approx(0.6 * each.length)


def test_a_new_beta_goes_on_from_the_present_self_inhibition():
    run = Setup.of(load_map(PAPER), "chaotic", events=["300:set:beta=0"]).run()
    run.advance(500)
    assert run.state.unfaded[0] == pytest.approx((1 - run.setup.network.beta) ** 300)


def test_a_shake_brings_the_chaos_back_and_a_clamp_is_obeyed():
    run = Setup.of(load_map(PAPER), "chaotic", events=["1000:shake:1"]).run()
    run.advance(1000)
    assert run.state.unfaded[0] == 1 and run.finish().outcome == "converged"
    for when in (0, 1000):
        held = solve(PAPER, "chaotic", events=[f"{when}:clamp:A:4"])
        assert held.outcome == "converged" and held.tour[3] == 0


@pytest.mark.parametrize("source", [PAPER, "random:50"])
def test_a_neuron_is_recorded_at_every_iteration(source):
    recording = Recording(Setup.of(load_map(source), "chaotic"))
    recording.seek(400)
    neuron = recording.liveliest_neuron()
    run = steps(source, "chaotic")
    truth = np.array([next(run).output for _ in range(401)])
    np.testing.assert_allclose(
        recording.activation_curve(neuron).values, truth[:, *neuron], atol=1e-3
    )
    moved = np.abs(np.diff(truth, axis=0)).sum(axis=0)
    assert moved[neuron] >= np.quantile(moved, 0.9)


async def test_the_first_screen_shows_two_branches_with_nothing_between():
    settings = {"alpha": 0, "beta": 0, "z": 0.036}
    async with open_app(PAPER, "chaotic", settings=settings, at=1000) as app:
        lines = app.text.splitlines()
        top = next(y for y, line in enumerate(lines) if line.startswith("neuron: "))
        marks = "".join(" x"[bool(line[25:35].strip())] for line in lines[top + 1 : -2])
        assert marks.split() == ["x", "x"] and "  " in marks.strip()
        assert "Self-inhibition is 0.036" in app.text


async def test_the_start_does_not_flatten_the_energy_chart():
    async with open_app(PAPER, "chaotic", at=500) as app:
        await app.press("E")
        assert app.session.recording.energies[0] > 100 and ">10.0" in app.text


def test_a_report_varies_how_fast_the_chaos_fades():
    study = Study("ten", [cities := load_map(PAPER)], Setup.of(cities, "chaotic"), 2)
    assert [trial.network.beta for trial in study.paces] == [0.00048, 0.0016, 0.0048, 0.016]
