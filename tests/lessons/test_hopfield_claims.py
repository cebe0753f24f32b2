"""What `encoding`, `valid-or-short` and `attractors` claim, over many seeds and with controls."""

import math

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
    same_tour,
    shortest,
    steps_of,
    valid,
    words,
)

ALPHABET, _, BEST, PENALTIES, TOTAL, LENGTH, TERMS, WEIGHTS, _ = steps_of("encoding")
PICKED, FAILED, PUBLISHED, DOUBLED, EXACT = steps_of("valid-or-short")
SETTLED, SMALL_SHAKE, LARGE_SHAKE, FRAGMENT, RELEASED = steps_of("attractors")
FREE = LENGTH.setup
CITIES = FREE.cities
RANDOM_TOURS = [np.random.default_rng(seed).permutation(10) for seed in range(1000)]


def test_the_two_tours_on_show_and_the_number_of_tours():
    assert run_step(ALPHABET, 1)[0].tour.tolist() == list(range(10))
    assert gap(run_step(BEST, 1)[0]) == 0
    assert f"{math.factorial(9) // 2:,} tours" in words(ALPHABET)
    assert round(math.factorial(19) / 2, -16) == 60 * 10**6 * 10**9


def test_with_only_the_two_penalties_every_neuron_turns_off():
    assert (PENALTIES.setup.network.C, PENALTIES.setup.network.D) == (0, 0)
    assert max(each.output.max() for each in run_step(PENALTIES)) < 0.01


def test_the_third_term_gives_a_tour_no_better_than_a_random_one():
    runs = run_step(TOTAL)
    chance = np.mean([optimum_of(CITIES).gap(CITIES.tour_length(tour)) for tour in RANDOM_TOURS])
    assert round(valid(runs) / 10) == 9 and gaps(runs).mean() == pytest.approx(chance, abs=0.05)
    assert f"{mean_gap(runs)} on average" in words(TOTAL) and is_typical(TOTAL, runs)


def test_the_distance_term_gives_a_shorter_tour_but_not_the_shortest():
    runs = run_step(LENGTH)
    assert shortest(runs) == 0 and is_typical(LENGTH, runs)
    assert f"{mean_gap(runs)} on average" in words(LENGTH)


def test_the_global_term_is_the_largest_and_only_distance_tells_tours_apart():
    for end in run_step(TERMS):
        terms = end.network.energy_terms(end.state)
        if end.outcome == "converged":
            assert terms["row"] + terms["column"] < 0.25 * end.energy
    shown = run_step(TERMS)[TERMS.setup.seed]
    terms = shown.network.energy_terms(shown.state)
    assert max(terms, key=terms.get) == "global"
    for tour in RANDOM_TOURS[:20]:
        (held,) = run(FREE.with_events(clamps(tour)), 1, until=0)
        expected = {"row": 0, "column": 0, "global": 200 / 2 * (15 - 10) ** 2}
        expected["distance"] = 500 * CITIES.tour_length(tour)
        assert held.network.energy_terms(held.state) == pytest.approx(expected, abs=1)


def test_the_row_and_column_inhibit_most_and_then_far_cities_at_the_next_stops():
    (end,) = run_step(WEIGHTS, 1)
    weights = end.network.weights_into(end.state, *WEIGHTS.neuron)
    city, stop = WEIGHTS.neuron
    lines = np.r_[np.delete(weights[city], stop), np.delete(weights[:, stop], city)]
    others = np.delete(weights, city, axis=0)
    beside, rest = others[:, [3, 5]], np.delete(others, [3, 4, 5], axis=1)
    assert lines.max() < beside.min() and beside.max() < rest.min() and weights.max() < 0
    farthest_first = np.argsort(-np.delete(CITIES.unit_distances[city], city))
    assert np.argsort(beside[:, 0]).tolist() == farthest_first.tolist()


def test_the_published_constants_mostly_give_no_tour():
    runs = run_step(PUBLISHED)
    assert f"Only {valid(runs)}, on average {mean_gap(runs)} too long" in words(PUBLISHED)
    assert is_typical(PICKED, runs) and "we picked this seed" in words(PICKED)
    failed = run_step(FAILED, 1)[0]
    stops = failed.network.winners(failed.state).sum(axis=1)
    assert sum(stops == 0) > 1 and sum(stops == 2) > 1 and runs[0].verdict == "invalid"


def test_doubled_penalties_buy_valid_tours_with_length():
    weak, strong = run_step(PUBLISHED), run_step(DOUBLED)
    assert f"from {valid(weak)} to {valid(strong)}" in words(DOUBLED)
    assert f"from {mean_gap(weak)} to {mean_gap(strong)}" in words(DOUBLED)
    assert f"with D = 0 it is {mean_gap(run(changed(DOUBLED.setup, D=0)))}" in words(DOUBLED)


def test_aiming_for_ten_leaves_cities_out_because_of_the_distance_term():
    for end in run(EXACT.setup):
        assert not end.network.winners(end.state).any(axis=1).all()
    assert valid(run(changed(EXACT.setup, D=0))) == 100


def test_the_energy_only_falls_and_has_levelled_out_where_the_lesson_pauses():
    for seed in range(30):
        energies = energies_until_the_pause(seed)
        assert np.diff(energies).max() < 1e-6
    energies = energies_until_the_pause(SETTLED.setup.seed)
    assert energies[-30] - energies[-1] < 0.001 * np.ptp(energies)
    assert is_typical(SETTLED, run_step(SETTLED))


def energies_until_the_pause(seed):
    one = SETTLED.setup.but(seed=seed).run()
    one.advance(SETTLED.until)
    return np.array(one.energies)


def test_a_tour_survives_a_small_shake_and_not_a_large_one():
    before, small, large = run_step(SETTLED), run_step(SMALL_SHAKE), run_step(LARGE_SHAKE)
    had_a_tour = [seed for seed in range(100) if before[seed].tour is not None]
    kept = [seed for seed in had_a_tour if same_tour(before[seed], small[seed])]
    assert kept == had_a_tour and len(kept) > 80
    assert not any(map(same_tour, before, large))
    longer = [seed for seed in kept if (large[seed].length or 0) > before[seed].length]
    assert round(5 * len(longer) / len(kept)) == 4
    assert SETTLED.setup.seed in longer and is_typical(LARGE_SHAKE, large)


def test_half_of_the_shortest_tour_recalls_the_rest():
    runs = run_step(FRAGMENT)
    assert f"{shortest(runs)} seeds of 100" in words(FRAGMENT) and is_typical(FRAGMENT, runs)
    assert shortest(run(FREE)) == 0
    assert shortest(run(changed(FRAGMENT.setup, D=0))) <= 5  # by chance, 1 in 5!
    assert all(map(same_tour, runs, run_step(RELEASED)))


def test_half_of_a_long_tour_recalls_nothing_because_only_distances_are_stored():
    long = run_step(SETTLED)[SETTLED.setup.seed]
    runs = run(FREE.with_events(clamps(long.tour, every=2)))
    assert not any(same_tour(long, each) for each in runs) and gaps(runs).mean() < gap(long)


def test_every_tour_is_an_attractor():
    net = FREE.network
    drive = net.C * (net.n_prime - net.n)
    longest_two_legs = 2 * CITIES.unit_distances.max()
    assert drive - net.D * longest_two_legs > 0  # so a neuron that is on stays on
    assert drive - net.A - net.B < 0  # and one that is off stays off
    releases = [f"1:release:{city + 1}" for city in range(10)]
    for tour in RANDOM_TOURS[:20]:
        (end,) = run(FREE.with_events([*clamps(tour), *releases, "100:shake:0.2"]), 1)
        assert end.tour.tolist() == tour.tolist()
