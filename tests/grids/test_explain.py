import numpy as np
import pytest
from setups import make_network, setup_of

from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.networks.grid.grid import GridState
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.reference.baselines import reference_tours
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot


def explain_grid(changes, n=8):
    """City k at stop k, but for the rows in `changes`, given as {stop: activation}."""
    network, a = make_network(load_map(f"random:{n}"), "fuzzy"), np.eye(n)
    for city, row in changes.items():
        a[city] = 0
        a[city, list(row)] = list(row.values())
    state = GridState(a, network.weights @ a)
    return explain(Snapshot(setup_of(network), network.max_iterations, state, "ambiguous"))


def finish(source, net, seed=0, **settings):
    return Setup.of(load_map(source), net, settings, seed=seed).run().finish()


@pytest.mark.parametrize(
    "changes, reasons",
    [
        ({2: {2: 0.5, 3: 0.5}, 3: {2: 0.5, 3: 0.5}}, ["C and D are spread over stops 3 and 4"]),
        ({0: {0: 0.5, 7: 0.5}, 7: {0: 0.5, 7: 0.5}}, ["A and H are spread over stops 8 and 1"]),
        ({2: {}}, ["C has no stop", "No city is at stop 3"]),
        ({1: {1: 0.7999}}, ["B is at stop 2 but reaches only 0.79"]),
        ({1: {2: 0.9}, 2: {2: 0.9}}, ["B and C share stop 3", "No city is at stop 2"]),
        ({1: {1: 0.9, 4: 0.9}, 4: {}}, ["B is spread over stops 2 and 5", "E has no stop"]),
        (
            {city: dict.fromkeys(range(1, 7), 1 / 6) for city in range(1, 7)},
            ["B, C, D and 3 more cities are spread over stops 2 to 7"],
        ),
    ],
)
def test_reasons_describe_the_grid(changes, reasons):
    explanation = explain_grid(changes)
    assert explanation.reasons == reasons
    assert sorted(city for each in explanation.faults.values() for city in each) == sorted(changes)


def test_a_faint_claim_on_a_settled_stop_does_not_accuse_its_holder():
    explanation = explain_grid({1: {1: 0.3, 2: 0.3}})
    assert explanation.faults == {"B is at stop 2 but reaches only 0.30": [1]}


def test_a_threshold_is_offered_only_if_it_settles_the_state():
    def thresholds(changes):
        offered = [
            advice.setup.settings.get("threshold") for advice in explain_grid(changes).advice
        ]
        return [each for each in offered if each]

    assert thresholds({1: {1: 0.7}}) == [0.6]
    assert thresholds({1: {1: 0.4}}) == []


def test_the_offered_threshold_makes_the_rerun_converge():
    ends = (finish("circle:20", "fuzzy", seed, step=5, max_iterations=2000) for seed in range(8))
    offers = [(end, each) for end in ends for each in explain(end).advice]
    offers = [(end, each) for end, each in offers if "threshold" in each.setup.settings]
    assert offers
    for end, advice in offers:
        assert advice.setup.settings["step"] == 5
        assert (
            finish("circle:20", advice.setup.net.name, end.seed, **advice.setup.settings).outcome
            == "converged"
        )


@pytest.mark.parametrize("net", NETWORKS)
@pytest.mark.parametrize("settings", [{}, {"max_iterations": 20}])
def test_every_ending_is_explained(net, settings):
    last = finish("random:12", net, **settings)
    explanation = explain(last)
    assert explanation.headline.startswith(last.verdict.capitalize())
    assert len(explanation.headline) <= 75
    assert bool(explanation.reasons) == (last.outcome != "converged")
    for advice in explanation.advice:
        other = make_network(last.network.cities, advice.setup.net.name, advice.setup.settings)
        assert (other.name, other.params) != (net, last.network.params)


def test_a_diverged_run_is_sent_back_to_the_defaults():
    explanation = explain(finish("random:12", "fuzzy", step=500))
    assert "blew up" in explanation.headline
    assert (explanation.advice[0].text, explanation.advice[0].setup.settings) == (
        "Go back to step=1",
        {},
    )


def test_a_run_cut_short_is_offered_more_iterations():
    explanation = explain(finish("random:12", "fuzzy", max_iterations=50))
    assert explanation.reasons[0].startswith("No neuron stands out")
    assert explanation.advice[0].setup.settings == {"max_iterations": 10_000}


def test_activations_that_are_dying_away_are_not_offered_more_time():
    last = Setup.of(make_map([(0, 0), (4, 0), (4, 3)]), "fuzzy").run().finish()
    assert last.output.max() < 1e-20
    assert all("max_iterations" not in advice.setup.settings for advice in explain(last).advice)


def test_wolfes_reference_tours():
    tours = reference_tours(make_map([(0, 0), (10, 0.5), (4, 1), (6, -1), (1, 0.4)]))
    assert tours["angle"].tolist() == [0, 3, 1, 2, 4]
    assert tours["axis"].tolist() in ([0, 4, 2, 3, 1], [1, 3, 2, 4, 0])
    assert tours["nearest"].tolist() == [0, 4, 2, 3, 1]


@pytest.mark.parametrize(
    "n, settings, remedy", [(10, {}, {"A", "B"}), (30, {"max_iterations": 200}, {"max_iterations"})]
)
def test_hopfield_is_offered_the_remedy_that_suits_its_run(n, settings, remedy):
    ends = (finish(f"random:{n}", "hopfield", seed, **settings) for seed in range(10))
    failed = next(end for end in ends if end.outcome == "ambiguous")
    advice = explain(failed).advice[0]
    assert set(advice.setup.settings) == remedy
    assert (
        finish(f"random:{n}", "hopfield", failed.seed, **advice.setup.settings).outcome
        == "converged"
    )


def test_a_full_fuzzy_run_is_offered_only_the_tuned_network():
    assert [advice.setup.net.name for advice in explain(finish("random:20", "fuzzy")).advice] == [
        "fuzzy-tuned"
    ]


@pytest.mark.parametrize("seed", range(4))
def test_every_reason_names_a_row_or_a_column_that_breaks_the_rule(seed):
    last = finish(f"random:20:{seed}", "fuzzy")
    winners, faults = last.output > 0.8, list(explain(last).faults.values())
    assert (winners[faults[0]].sum(axis=1) != 1).any()
    alone = (winners & (winners.sum(axis=0) == 1)).any(axis=1) & (winners.sum(axis=1) == 1)
    assert not any(alone[cities].all() for cities in faults if cities)


def test_a_decided_grid_that_is_no_tour_is_invalid_in_words_alone():
    decided = finish("hopfield-tank-10", "hopfield", n_prime=10)
    assert decided.outcome == "ambiguous"
    assert explain(decided).headline.startswith("Invalid at iteration")
    assert finish("hopfield-tank-10", "hopfield", max_iterations=30).verdict == "ambiguous"


def test_an_optimal_read_out_is_not_offered_a_shorter_tour():
    last = finish("random:20:36", "fuzzy")
    assert explain(last).advice and not explain(last, find_optimum(last.network.cities)).advice
