import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurotour import engine
from neurotour.engine import Batch, InputError, add_network, load_map, run_batch, solve, steps
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.reference import proof

SHORT = {"max_iterations": 40}


def timeless(batch):
    return [run.to_json() | {"seconds": 0} for run in batch.runs]


def test_every_public_name_loads():
    assert all(getattr(engine, name).__name__ == name for name in engine.__all__)


def test_steps_end_where_solve_does():
    seen = list(steps("random:6", seed=2, settings=SHORT, every=15))
    assert [each.iteration for each in seen] == [0, 15, 30, 40]
    assert np.array_equal(seen[-1].output, solve("random:6", seed=2, settings=SHORT).state)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ThreadPoolExecutor(3),
        lambda: ProcessPoolExecutor(2, multiprocessing.get_context("spawn")),
    ],
)
def test_an_executor_changes_nothing(make):
    maps = ["random:6", engine.make_map([[0, 0], [9, 1], [3, 40], [50, 7]], latlon=True)]
    order = {"nets": ["fuzzy", "kohonen"], "runs": 3, "settings": SHORT, "prove": False}
    with make() as executor:
        shared_out = run_batch(maps, **order, executor=executor)
    assert timeless(shared_out) == timeless(run_batch(maps, **order))


def test_each_maps_optimum_is_proved_once(monkeypatch):
    proved, real = [], proof.shortest_tour
    monkeypatch.setattr(proof, "shortest_tour", lambda c, s: proved.append(c.name) or real(c, s))
    batch = run_batch(["random:30", "random:30:1"], runs=2, settings=SHORT | {"step": [1, 2]})
    assert proved == ["random:30", "random:30:1"]
    assert all(run.gap > 0 for run in batch.runs)


@given(st.integers(1, 300), st.integers(1, 9), st.integers(1, 3))
def test_every_seed_runs_once_however_they_are_shared(runs, workers, maps):
    cities = [load_map("random:40")] * maps
    batch = Batch(cities, ["fuzzy"], {"max_iterations": [1]}, range(7, 7 + runs), prove=False)
    tasks = list(batch._tasks(workers))
    assert [seed for task in tasks for seed in task.work.args[-1]] == [*batch.seeds] * maps
    assert len(tasks) >= min(workers, runs * maps)


def test_repeated_values_run_once():
    batch = run_batch("circle:4", ["fuzzy", "FUZZY"], runs=1, settings=SHORT | {"step": [1, 1.0]})
    assert len(batch.runs) == 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: solve(np.zeros((4, 2))), "make_map"),
        (lambda: run_batch(np.zeros((4, 2))), "make_map"),
        (lambda: run_batch([]), "at least one map"),
        (lambda: run_batch("circle:4", runs=0), "from 1 to"),
        (lambda: run_batch("circle:4", settings={"step": []}), "at least one value"),
        (lambda: steps("circle:4", seed=-1), "seed"),
        (lambda: add_network(type("Copy", (Fuzzy,), {})), "name of its own"),
    ],
)
def test_bad_input_raises_input_error(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_a_batch_stopped_part_way_has_runs_of_every_combination():
    settings = {"max_iterations": [1], "step": [1, 2, 3]}
    batch = Batch([load_map("random:40")], ["fuzzy"], settings, range(500), prove=False)

    def interrupt(finished, total):
        if (finished, total) == (150, 1500):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        batch.run(progress=interrupt)
    assert [40 <= each.runs <= 60 for each in batch.summary] == [True] * 3


def test_the_runs_are_built_once_and_have_their_gaps():
    batch = Batch([load_map("circle:5")], ["kohonen"], {}, range(3), optimum=1)
    assert batch.run() is batch.runs and len(batch.runs) == 3
    assert [run.gap for run in batch.runs] == [run.length - 1 for run in batch.runs]
