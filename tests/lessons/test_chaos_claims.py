"""What `chaos` claims, over many seeds and with controls."""

import numpy as np
import pytest
from lessons.experiments import changed, run, run_step, shortest, steps_of, valid

from neurotour.engine.runs.run import Stack

LONE, PLAIN, CHAOTIC, SUDDEN, CALM, COUNTED, SEARCH, RACE = steps_of("chaos")


def log_growth(setup, seed, sweeps, apart=1e-9):
    """How much a tiny difference between two runs grows in each sweep, as a logarithm."""
    twins = Stack(setup, [seed, seed])
    network, state, growth = twins.network, twins.state, []
    difference = np.random.default_rng(seed).normal(size=state.y[0].shape)
    for sweep in range(sweeps):
        state.y[1] = state.y[0] + apart * difference / np.linalg.norm(difference)
        network.respond(state, sweep)
        network.update(state, sweep)
        difference = state.y[1] - state.y[0]
        growth.append(np.log(np.linalg.norm(difference) / apart))
    return np.array(growth)


def lyapunov_exponent(setup, seed, sweeps=400):
    """The mean of that growth with z held, once the start has been forgotten."""
    return log_growth(changed(setup, beta=0), seed, sweeps)[100:].mean()


def test_lone_neurons_go_from_chaos_to_two_values_and_then_one():
    assert lyapunov_exponent(LONE.setup, 0) > 0.2
    neurons = np.array([each.output.ravel() for each in LONE.setup.run().snapshots()][:1001])

    def repeats(at, period):
        return np.abs(neurons[at] - neurons[at + period]) < 0.02

    assert repeats(800, 2).all() and not repeats(800, 1).any() and repeats(998, 1).all()


def test_with_no_self_inhibition_the_grid_sticks():
    runs = run_step(PLAIN)
    assert shortest(runs) == 0 and round(5 * valid(runs) / 100) == 1
    assert runs[PLAIN.setup.seed].verdict == "invalid"
    assert lyapunov_exponent(PLAIN.setup, 0) < 0


def test_fading_chaos_always_finds_the_shortest_tour():
    assert shortest(run_step(CHAOTIC)) == 100
    for seed in range(5):
        assert lyapunov_exponent(CHAOTIC.setup, seed) == pytest.approx(0.4, abs=0.05)


def test_chaos_without_the_slow_fade_almost_never_does():
    runs = run(SUDDEN.setup, until=600)
    assert shortest(runs) <= 5 and valid(runs) < 50
    assert runs[SUDDEN.setup.seed].tour is None


def test_the_slow_fade_without_chaos_always_does():
    assert COUNTED.setup == CALM.setup and shortest(run_step(COUNTED)) == 100
    for seed in range(3):
        assert -0.03 < lyapunov_exponent(CALM.setup, seed, sweeps=1500) < 0.001
    for seed in range(10):  # nor is there a burst of chaos at the start
        assert (
            log_growth(CALM.setup, seed, 50).mean() < 0 < log_growth(CHAOTIC.setup, seed, 50).mean()
        )


def test_the_search_and_its_baseline_both_find_the_shortest_tour():
    assert shortest(run_step(SEARCH, 20)) == shortest(run(RACE.rival, 20)) == 20
