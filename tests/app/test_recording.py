import random
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from setups import make_network, run_of, setup_of

from neurotour.engine.files.load import load_map
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.runs import recording as module
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup


@pytest.mark.parametrize("net", NETWORKS)
def test_any_order_of_seeks_gives_the_states_of_a_straight_run(net, monkeypatch):
    monkeypatch.setattr(module, "MAX_CHECKPOINTS", 6)
    monkeypatch.setattr(module, "CHECKPOINT_SECONDS", 0)
    network, rng = make_network(load_map("circle:9"), net), random.Random(0)
    straight = list(run_of(network, 5).snapshots())
    recording, last = Recording(setup_of(network, 5)), len(straight) - 1
    for target in [*(rng.randrange(last) for _ in range(8)), last + 9, 0, last - 1, last]:
        assert recording.seek(target)
        now, expected = recording.now, straight[min(target, last)]
        assert (now.iteration, now.outcome) == (expected.iteration, expected.outcome)
        for name, array in vars(expected.state).items():
            assert np.array_equal(getattr(now.state, name), array), name
    for curve, figure in [
        (recording.energy_curve(), "energy"),
        (recording.length_curve(), "length"),
    ]:
        truth = [getattr(straight[int(each)], figure) for each in curve.iterations]
        assert np.allclose(curve.values, np.array(truth, float), rtol=1e-12, equal_nan=True)
        assert (np.diff(curve.iterations) > 0).all() and curve.iterations[-1] == last
    assert len(recording.energy_curve().values) == last + 1 or not network.energy_is_cheap


def test_checkpoints_keep_within_their_memory(monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 100_000)
    monkeypatch.setattr(module, "CHECKPOINT_SECONDS", 0)
    recording = Recording(Setup.of(load_map("random:20")))
    for iteration in range(0, 3000, 50):
        recording.seek(iteration)
        assert sum(each.state.nbytes for each in recording._checkpoints) <= 100_000


def test_a_replay_does_not_add_to_the_seconds(monkeypatch):
    ticks = count()
    monkeypatch.setattr(
        "neurotour.engine.runs.run.time", SimpleNamespace(perf_counter=ticks.__next__)
    )
    recording = Recording(Setup.of(load_map("circle:6"), "kohonen"))
    recording.seek()
    once = recording.seconds
    recording.seek(0)
    assert recording.seconds == 0
    recording.seek()
    assert recording.seconds == once > 0
