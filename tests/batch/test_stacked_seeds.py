import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from setups import make_network, run_of, setup_of

from neurotour.engine import load_map, solve
from neurotour.engine.batch import seeds as batch
from neurotour.engine.batch.seeds import run_seeds, stack_size
from neurotour.engine.batch.summary import summarise, wilson_interval
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.run import Stack


def timeless(results):
    return {result.seed: result.to_json() | {"seconds": 0} for result in results}


@pytest.mark.parametrize("net", NETWORKS)
def test_a_stacked_seed_equals_the_seed_alone(net, monkeypatch):
    network = make_network(
        load_map("circle:9"), net, {"step": 4, "max_iterations": 900} if net == "fuzzy" else {}
    )
    alone = timeless(Result.of(run_of(network, seed).finish()) for seed in range(5))
    assert timeless(run_seeds(setup_of(network), range(5))) == alone
    monkeypatch.setattr(batch, "stack_size", lambda _: 2)
    assert timeless(run_seeds(setup_of(network), range(5))) == alone


@pytest.mark.parametrize("n", [3, 20, 300])
def test_stacks_are_bounded(n):
    network = make_network(load_map(f"random:{n}"), "fuzzy")
    size = stack_size(setup_of(network))
    assert size == 1 or Stack(setup_of(network), range(size)).state.nbytes <= batch.STACK_BYTES


def test_seeds_are_taken_a_stack_at_a_time():
    network = make_network(load_map("circle:20"), "fuzzy", {"max_iterations": 2})
    assert next(run_seeds(setup_of(network), range(10**15))).seed == 0


@given(st.integers(1, 10_000).flatmap(lambda runs: st.tuples(st.integers(0, runs), st.just(runs))))
def test_the_interval_is_wilsons(share):
    expected = binomtest(*share).proportion_ci(method="wilson")
    assert wilson_interval(*share) == pytest.approx((expected.low, expected.high), abs=1e-12)


def test_lengths_cover_the_runs_with_a_tour():
    run = replace(solve("circle:4", "kohonen", prove=False), reference=Optimum(10, None, "given"))
    summary = summarise(
        [
            replace(run, length=10, iterations=1),
            replace(run, length=14, iterations=2, outcome="ambiguous"),
            replace(run, length=18, iterations=4, reference=None),
            replace(run, length=None, iterations=9, outcome="diverged"),
        ]
    )
    assert (summary.converged, summary.ambiguous, summary.diverged) == (2, 1, 1)
    assert (summary.tours, summary.mean_length, summary.best_length) == (3, 14, 10)
    assert (summary.gaps, summary.mean_gap, summary.best_gap) == (2, pytest.approx(0.2), 0)
    assert (summary.median_iterations, summary.share("converged")) == (3, 0.5)


def test_a_state_that_blew_up_has_nulls_in_json():
    run = replace(solve("circle:4", "kohonen"), state=np.array([[1, math.nan], [math.inf, 2]]))
    assert run.to_json()["state"] == [[1, None], [None, 2]]
