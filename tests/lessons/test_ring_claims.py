"""What `one-update`, `ring` and `chase` claim, over many seeds and with controls."""

import numpy as np
import pytest
from lessons.experiments import (
    gaps,
    is_typical,
    mean_gap,
    run,
    run_step,
    shortest,
    steps_of,
    valid,
    words,
)

_, BEFORE, UPDATE, _, _, LEARNT = steps_of("one-update")
TANGLE, COLLAPSED, WIDE, NARROW = steps_of("ring")
CIRCLE, NUDGE, JUMP, COUNTED, RACE = steps_of("chase")


def perimeter(snapshot):
    return np.abs(snapshot.state.w - np.roll(snapshot.state.w, 1)).sum()


def pulls(before, after):
    """The share of the way to the presented city that each neuron moved, the nearest first."""
    away = np.abs(before.network.places[after.state.city] - before.state.w)
    assert after.state.winner == away.argmin()
    return np.roll(np.abs(after.state.w - before.state.w) / away, -away.argmin())


def test_the_nearest_neuron_moves_most_and_its_neighbours_less():
    for before, after in zip(run_step(BEFORE), run_step(UPDATE), strict=True):
        shares = pulls(before, after)
        assert len(shares) == 16 and shares[0] > shares[1] > shares[2] > shares[3] > 0.01
        assert shares[1:4] == pytest.approx(shares[:-4:-1])


def test_at_the_end_the_winner_moves_almost_alone_and_the_tour_is_mostly_the_shortest():
    runs = run_step(LEARNT)
    last = runs[0]
    neighbourhood = np.sort(last.network.neighbourhood(last.state, last.iteration))
    assert neighbourhood[-2] < 0.1 * neighbourhood[-1]
    assert round(shortest(runs) / 10) == 7 and gaps(runs)[LEARNT.setup.seed] == 0


def test_a_wide_neighbourhood_collapses_the_tangle():
    start, collapsed = run_step(TANGLE), run_step(COLLAPSED)
    assert len(start[0].output) == 40
    assert min(map(perimeter, start)) > 15 and max(map(perimeter, collapsed)) < 2
    assert collapsed[0].network.neighbourhood(collapsed[0].state, COLLAPSED.until).min() > 0.25
    assert min(map(perimeter, run(NARROW.setup, until=COLLAPSED.until))) > 15


def test_the_order_comes_from_the_neighbourhood():
    wide, narrow = run_step(WIDE), run_step(NARROW)
    assert f"100 seeds is {mean_gap(wide)}" in words(WIDE) and is_typical(WIDE, wide)
    assert f"{mean_gap(narrow)} on average" in words(NARROW) and is_typical(NARROW, narrow)
    assert np.mean([each.energy for each in narrow]) < 0.02  # the neurons do reach the cities
    assert gaps(narrow).mean() > 0.9 * gaps(run_step(TANGLE)).mean()  # as long as untrained


def test_after_a_nudge_the_ring_keeps_its_size_and_follows_the_city():
    before = run_step(CIRCLE)
    for until in range(CIRCLE.until + 10, NUDGE.until, 20):
        for old, new in zip(before, run(NUDGE.setup, until=until), strict=True):
            assert perimeter(new) > 0.9 * perimeter(old)
    after = run_step(NUDGE)
    city = after[0].network.places[0]
    was, now = ([np.abs(each.state.w - city).min() for each in runs] for runs in (before, after))
    assert np.mean(now) < 0.2 * np.mean(was) and now[NUDGE.setup.seed] < 0.2 * np.mean(was)


def test_after_a_jump_the_ring_shrinks_and_grows_back_to_the_shortest_tour():
    before, soon = run_step(NUDGE), run(JUMP.setup, until=NUDGE.until + 50)
    assert all(perimeter(new) < 0.8 * perimeter(old) for old, new in zip(before, soon, strict=True))
    runs = run_step(JUMP)
    assert f"{shortest(runs)} seeds of 100" in words(JUMP) and is_typical(JUMP, runs)


def test_a_ring_always_holds_a_tour_even_before_it_learns():
    assert valid(run_step(COUNTED)) == len(gaps(run(COUNTED.setup, until=0))) == 100


def test_the_ring_beats_the_textbook_grid_but_not_the_tuned_one():
    ring, grid = run_step(RACE), run(RACE.rival)
    assert (len(ring[0].output), grid[0].output.size) == (40, 400)
    assert f"{mean_gap(ring)} too long on average, against {mean_gap(grid)}" in words(RACE)
    assert is_typical(RACE, ring) and is_typical(RACE, grid)
    tuned = run(RACE.setup.for_network("hopfield-tuned"), 20)
    assert valid(tuned) == 20 and gaps(tuned).mean() <= gaps(ring).mean()
