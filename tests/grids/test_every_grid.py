"""What holds for all six grids."""

import pickle

import numpy as np
import pytest
from setups import make_network, run_of, setup_of

from neurotour.engine.files.load import load_map
from neurotour.engine.runs.run import Stack
from neurotour.engine.runs.setup import Setup

pytestmark = pytest.mark.parametrize(
    "net", ["fuzzy", "hopfield", "fuzzy-tuned", "hopfield-tuned", "softassign", "chaotic"]
)


def assert_same_bits(one, other):
    for name, array in vars(one).items():
        assert array.tobytes() == getattr(other, name).tobytes(), name


@pytest.mark.parametrize("n", [3, 9, 20, 33, 58])
def test_a_seed_is_the_same_alone_and_in_a_stack(net, n):
    network = make_network(load_map(f"random:{n}"), net, {"max_iterations": 200})
    stack = Stack(setup_of(network), range(9))
    while stack.seeds:
        stack.advance()
        for stacked in stack.take_finished():
            if stacked.seed % 4 == 0:
                alone = run_of(network, stacked.seed).finish()
                assert (alone.iteration, alone.outcome) == (stacked.iteration, stacked.outcome)
                assert alone.energy == stacked.energy
                assert_same_bits(alone.state, stacked.state)


def test_a_copy_of_the_state_is_all_that_rewinding_needs(net):
    run = Setup.of(load_map("random:15"), net).run()
    run.advance(13)
    saved = run.state[:]
    run.advance(25)
    later = run.state[:]
    run.state, run.iteration, run.endings = saved, 13, {}
    run.network = pickle.loads(pickle.dumps(run.network))
    run.advance(25)
    assert_same_bits(run.state, later)
    assert len(run.energies) == 39


def test_input_terms_add_up_to_the_net_input(net):
    network = make_network(load_map("clusters:9"), net, {"max_iterations": 600})
    for snapshot in list(run_of(network, 2).snapshots(every=70)):
        for city, stop in np.ndindex(9, 9):
            terms = network.input_terms(snapshot.state, city, stop).values()
            error = abs(sum(terms) - snapshot.state.net[city, stop])
            assert error <= 1e-12 * sum(map(abs, terms))


def test_a_weight_is_how_the_input_changes_with_an_activation(net):
    network = make_network(load_map("random:7"), net, {"max_iterations": 100})
    run = run_of(network)
    run.advance(10)
    state = run.snapshot().state

    def net_input(a):
        changed = run.snapshot().state
        changed.a = a
        if hasattr(changed, "row_excess"):
            V = network.levels(a)
            changed.row_excess = V.sum(axis=1, keepdims=True) - 1
            changed.column_excess = V.sum(axis=0, keepdims=True) - 1
        return sum(network.input_terms(changed, 2, 0).values())

    nudges = np.eye(49).reshape(49, 7, 7)
    slopes = [net_input(state.a + nudge) - net_input(state.a) for nudge in nudges]
    np.testing.assert_allclose(network.weights_into(state, 2, 0).ravel(), slopes, atol=1e-5)


def test_a_run_restarts_from_its_own_first_variables(net):
    network = make_network(load_map("random:8"), net, {"max_iterations": 100})
    first = network.variables(run_of(network, 4).snapshot().state)
    assert_same_bits(run_of(network, 4, first).finish().state, run_of(network, 4).finish().state)
    assert (network.variables(run_of(network, 4, first.T).snapshot().state) == first.T).all()


def test_extreme_settings_end_without_an_error(net):
    cities = load_map("random:6")
    for name, parameter in make_network(cities, net).parameters().items():
        for value in (parameter.low, parameter.high)[: 1 if name == "max_iterations" else 2]:
            network = make_network(cities, net, {"max_iterations": 60, name: value})
            last = run_of(network).finish()
            assert last.tour is None or sorted(last.tour) == list(range(6))
            assert last.outcome == "diverged" or np.isfinite(last.output).all()
