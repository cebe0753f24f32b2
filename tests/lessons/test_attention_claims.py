"""What `attention` claims, over many seeds and with controls."""

import numpy as np
import pytest
from lessons.experiments import (
    changed,
    gap,
    gaps,
    is_typical,
    optimum_of,
    run,
    run_step,
    steps_of,
    words,
)

from neurotour.engine import load_map, solve
from neurotour.engine.reference.baselines import nearest_neighbour
from neurotour.engine.runs.setup import Setup

STEPS = steps_of("attention")
GRID, UNTRAINED, EARLY, UNSURE, CHOICE, HEADS, TRAINED, WHAT_IF = STEPS[:8]
PASSED, FETCHED, WINDOW, COUNTED, RACE = STEPS[8:]


def legs(cities, tour):
    return cities.between(tour, np.roll(tour, -1))


def long_endings(runs, shortest, last):
    """The runs with one of their `last` legs half as long again as any leg of the shortest tour."""
    cities = runs[0].network.cities
    limit = 1.5 * legs(cities, shortest).max()
    return [each.seed for each in runs if legs(cities, each.tour)[-last:].max() > limit]


def test_softassign_scales_every_row_and_column_at_once():
    (now,) = run_step(GRID, 1)
    for axis in (0, 1):
        assert now.output.sum(axis=axis) == pytest.approx(1, abs=0.1)
    assert now.output.max() < 0.9


def test_untrained_it_is_no_better_than_a_shuffle():
    runs, cities = run_step(UNTRAINED), UNTRAINED.setup.cities
    rng = np.random.default_rng(0)
    shuffled = [cities.tour_length(rng.permutation(len(cities))) for _ in range(1000)]
    assert np.mean([each.length for each in runs]) == pytest.approx(np.mean(shuffled), rel=0.03)
    assert f"{gaps(runs).mean():.0%}" in words(UNTRAINED) and is_typical(UNTRAINED, runs)


@pytest.mark.parametrize("step, digits", [(EARLY, 0), (TRAINED, 1)])
def test_training_shortens_the_tours(step, digits):
    runs = run_step(step)
    assert f"{gaps(runs).mean():.{digits}%}" in words(step) and is_typical(step, runs)


def test_early_in_training_it_is_unsure_but_leans_to_near_cities():
    ranks = []
    for now in run(EARLY.setup, 40, until=5):
        choices, here = now.state.choices(6), now.state.path[5]
        assert max(choices.values()) < 2 / len(choices)
        distances = now.network.cities.unit_distances[here, list(choices)]
        ranks.append(np.count_nonzero(distances < distances[0]))
    assert np.mean(ranks) < 1.5  # by chance it would be 6.5


def test_the_nearest_city_rule_is_the_control():
    cities = EARLY.setup.cities
    nearest = optimum_of(cities).gap(cities.tour_length(nearest_neighbour(cities)))
    assert f"{nearest:.0%}" in words(EARLY)


def test_it_pauses_where_it_is_least_sure_and_then_takes_its_second_choice():
    entropies = [now.energy for now in UNSURE.setup.run().snapshots()]
    assert np.argmax(entropies[1:]) + 1 == UNSURE.until
    paused = run_step(UNSURE, UNSURE.setup.seed + 1)[-1]
    stop = paused.state.filled
    first, second, *_ = paused.state.choices(stop)
    assert all(
        f"{paused.state.choices(stop)[each]:.0%}" in words(CHOICE) for each in (first, second)
    )
    assert HEADS.neuron == (first, stop)
    other, usual = (each.setup.run().finish() for each in (WHAT_IF, TRAINED))
    assert other.tour[: stop + 1].tolist() == [*usual.tour[:stop], second]
    assert f"{gap(usual):.1%}" in words(WHAT_IF) and gap(usual) < gap(other) < 0.01


def test_it_passes_a_city_by_and_fetches_it_at_the_end():
    cities, runs = FETCHED.setup.cities, run_step(FETCHED)
    tour, shortest = runs[FETCHED.setup.seed].tour, optimum_of(cities).tour
    assert f"left {cities.label(tour[-1])} behind" in words(PASSED)
    assert set(cities.unit_distances[tour[-1]].argsort()[1:3]) <= set(tour[: PASSED.until + 1])
    early = long_endings(runs, shortest, 2)
    late = long_endings(run(changed(FETCHED.setup, training=3)), shortest, 2)
    assert FETCHED.setup.seed in early and f"{len(early)} seeds of 100" in words(FETCHED)
    assert f"full training {len(late)} of 100" in words(FETCHED)


def test_the_window_hides_some_cities_and_large_maps_bring_long_trips():
    (now,) = run_step(WINDOW, 1)
    assert len(now.state.choices(now.state.filled)) == 16 + 22 < 60 - now.state.filled
    count = 0
    for cities in (load_map(f"random:1000:{k}") for k in range(10)):
        shortest = solve(cities, "chaotic-search", prove=False).tour
        count += len(long_endings(run(Setup.of(cities, "attention"), 1), shortest, len(cities)))
    assert f"{count} of 10 runs" in words(WINDOW)


def test_the_best_of_a_hundred_first_cities():
    found = gaps(run_step(COUNTED))
    assert found.min() == 0 and f"{found.mean():.1%}" in words(COUNTED)


def test_the_race_against_the_ring_is_close():
    maps = [load_map(f"random:60:{k}") for k in range(60)]
    ours, rings = (
        np.array([solve(each, net, prove=False).length for each in maps]).round(9)
        for net in ("attention", "kohonen-tuned")
    )
    wins, losses = np.count_nonzero(ours < rings), np.count_nonzero(rings < ours)
    assert f"wins {wins}, and the untrained ring {losses}" in words(RACE)
    assert abs(wins - losses) < 2 * (wins + losses) ** 0.5  # as tosses of a fair coin might
