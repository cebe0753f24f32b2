"""What `order`, `read-out` and `mending` claim, over many seeds and with controls."""

from dataclasses import replace

import numpy as np
import pytest
from lessons.experiments import (
    changed,
    clamps,
    gap,
    gaps,
    is_typical,
    mean_gap,
    optimum_of,
    run,
    run_step,
    shortest,
    steps_of,
    valid,
    words,
)

from neurotour.engine import load_map
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.fuzzy_tuned import FuzzyTuned
from neurotour.engine.networks.parameters import Real
from neurotour.engine.runs.setup import Setup

NOISE, FAINT, BLOBS, BAND, END = steps_of("order")
_, STRICT, LENIENT, READ_OUT = steps_of("read-out")
FUZZY, FUZZY_TUNED, HOPFIELD, HOPFIELD_TUNED, NO_OUTLINE = steps_of("mending")


class Choosing(Fuzzy):
    """The control for an ambiguous end: fuzzy, with a penalty for a city at two stops."""

    penalty = Real(0, "Hopfield's A", 0, 1)

    def respond(self, stack, iteration):
        on = stack.a - self.m
        stack.net = self.weights @ stack.a - self.penalty * (on.sum(axis=-1, keepdims=True) - on)


class NoReward(FuzzyTuned):
    """fuzzy-tuned without the self-excitation that ends its schedule."""

    schedule = replace(FuzzyTuned.schedule, tie_break=0)


def waves(snapshot):
    """The sizes of the waves that go once round the circle, one way and the other."""
    spectrum = np.abs(np.fft.fft2(snapshot.output))
    return np.array([spectrum[1, 1], spectrum[1, -1]])


def spread(runs):
    """The share of cities that are well on at more than one stop."""
    return np.mean([(each.output > 0.2).sum(axis=1) > 1 for each in runs])


def tour_energy(setup):
    return setup.network.tour_energy(optimum_of(setup.cities).tour)


@pytest.fixture(scope="module")
def ambiguous():
    return run_step(STRICT, 20)


def test_the_read_out_is_right_before_any_neuron_is_visibly_on():
    start, faint = run_step(NOISE), run_step(FAINT)
    assert max(each.output.max() for each in start) < 1e-10 and gaps(start).min() > 1
    assert max(each.output.max() for each in faint) < 0.01
    assert round(shortest(faint) / 10) == 9 and is_typical(FAINT, faint)


def test_the_fastest_patterns_are_one_wave_for_each_way_round():
    weights = NOISE.setup.network.weights
    table = np.array([weights.into(city, stop).ravel() for city, stop in np.ndindex(20, 20)])
    rates = np.linalg.eigvalsh(table)[::-1]
    assert rates[:4] == pytest.approx([rates[0]] * 4) and rates[4] < 0.9 * rates[0]
    city, stop = np.indices((20, 20)) * 2 * np.pi / 20
    for wave in (np.cos(city - stop), np.cos(city + stop)):
        assert table @ wave.ravel() == pytest.approx(rates[0] * wave.ravel())


def test_both_waves_grow_and_then_the_stronger_wins():
    start, blobs, band = (
        np.array([waves(each) for each in run_step(step)]) for step in (NOISE, BLOBS, BAND)
    )
    balance = blobs.min(axis=1) / blobs.max(axis=1)
    assert balance == pytest.approx(start.min(axis=1) / start.max(axis=1), rel=0.01)
    assert balance[BLOBS.setup.seed] == pytest.approx(np.median(balance), abs=0.1)
    assert np.count_nonzero(band.argmax(axis=1) == start.argmax(axis=1)) >= 98
    assert np.count_nonzero(band.min(axis=1) < 0.1 * band.max(axis=1)) >= 90


def test_on_the_circle_half_converge_and_all_end_spread_below_the_optimal_tours_energy():
    runs = run_step(END, 40)
    assert 16 <= valid(runs) <= 24 and runs[END.setup.seed].outcome == "converged"
    assert max(each.energy for each in runs) < tour_energy(END.setup)
    assert spread(runs) == 1  # though no two of these cities are close


def test_on_random_cities_no_seed_converges_at_either_threshold(ambiguous):
    lenient = run_step(LENIENT, 20)
    assert valid(ambiguous) == valid(lenient) == 0
    for strict, other in zip(ambiguous, lenient, strict=True):
        assert np.array_equal(strict.output, other.output)
        assert other.network.winners(other.state).sum(axis=1).max() >= 2


def test_the_energy_is_lower_with_cities_spread_than_at_the_optimal_tour(ambiguous):
    assert spread(ambiguous) > 0.8
    assert max(each.energy for each in ambiguous) < tour_energy(STRICT.setup)
    releases = [f"1:release:{city + 1}" for city in range(20)]
    events = [*clamps(optimum_of(STRICT.setup.cities).tour), *releases]
    (slid,) = run(changed(STRICT.setup, threshold=0.99).with_events(events), 1)
    assert spread([slid]) > 0.5 and slid.energy < tour_energy(STRICT.setup)


def test_a_term_that_makes_cities_choose_ends_the_spreading():
    setup = Setup(STRICT.setup.cities, Choosing, {"max_iterations": 5000})
    assert spread(run(setup, 10)) > 0.8
    assert spread(run(setup.with_events(["3000:set:penalty=0.1"]), 10)) == 0


def test_the_read_out_on_show_is_typical_of_seeds_and_of_maps(ambiguous):
    assert is_typical(READ_OUT, ambiguous) and is_typical(FUZZY, ambiguous)
    maps = [load_map(f"random:20:{number}") for number in range(1, 11)]
    others = [run(Setup.of(cities, "fuzzy"), 1)[0] for cities in maps]
    low, high = np.quantile(gaps(others), [0.25, 0.75])
    assert low < gap(ambiguous[0]) < high and valid(others) == 0


def test_fuzzy_tuned_needs_both_its_totals_and_its_reward():
    runs = run_step(FUZZY_TUNED, 20)
    assert valid(runs) == shortest(runs) == 20
    assert valid(run(changed(FUZZY_TUNED.setup, integration=0), 10)) == 0
    assert valid(run(Setup(FUZZY_TUNED.setup.cities, NoReward), 10)) == 0


def test_hopfield_tuned_is_valid_and_short_and_the_outline_is_a_small_part_of_why():
    textbook, control = run_step(HOPFIELD), run_step(NO_OUTLINE)
    tuned = run_step(HOPFIELD_TUNED, 20)
    assert f"mean is {mean_gap(textbook)}" in words(HOPFIELD) and is_typical(HOPFIELD, textbook)
    assert valid(tuned) == shortest(tuned) == 20
    assert f"{mean_gap(control)} on average" in words(NO_OUTLINE)
    assert f"gain from {mean_gap(textbook)}" in words(NO_OUTLINE)
    assert is_typical(NO_OUTLINE, control)
