"""The trained network: its equations written out in loops, its window, and its events."""

import json
import math
import tracemalloc

import numpy as np
import pytest

from neurotour.engine import InputError, load_map, make_map, run_batch, solve, steps
from neurotour.engine.networks import attention
from neurotour.engine.networks.attention import Attention
from neurotour.engine.reference.baselines import nearest_neighbour
from neurotour.engine.runs.setup import Setup
from neurotour.tui.main import main

LAST = Attention.training.default


def run(cities, **options):
    return solve(cities, "attention", prove=False, **options)


def literal_scores(w, features):
    """The network one token and one head at a time, in double precision."""

    def normalised(x):
        return (x - x.mean()) / math.sqrt(x.var() + 1e-5)

    w = {name: array.astype(float) for name, array in w.items()}
    x = [row @ w["embed"] + w["embed_bias"] for row in features.astype(float)]
    for layer, slopes in enumerate(w["slopes"]):
        parts = [(normalised(each) @ w["query_key_value"][layer]) for each in x]
        query, key, value = np.reshape(parts, (len(x), 3, len(slopes), -1)).transpose(1, 2, 0, 3)
        for c in range(len(x)):
            read = []
            for head, slope in enumerate(slopes):
                a = [
                    math.exp(
                        query[head, c] @ key[head, b] / math.sqrt(key.shape[-1])
                        - slope * math.log(math.dist(features[c, :2], features[b, :2]) + 0.05)
                    )
                    for b in range(len(x))
                ]
                read += list(np.array(a) @ value[head] / sum(a))
            x[c] = x[c] + np.array(read) @ w["mix"][layer]
            hidden = normalised(x[c]) @ w["expand"][layer] + w["expand_bias"][layer]
            x[c] = x[c] + np.maximum(hidden, 0) ** 2 @ w["contract"][layer]
    return np.array([normalised(each) @ w["score"] for each in x[2:]])


def test_the_probabilities_are_those_of_the_equations_in_loops():
    now = next(each for each in steps("random:14:2", "attention") if each.iteration == 3)
    network, path = now.network, now.state.path
    free = network.free_cities(now.state, 4)
    window = attention.make_window(network.places, free[None], path[[3]], path[[0]])
    powers = np.exp(literal_scores(network.weights, window.features[0]))
    expected = dict(zip(window.cities[0, 2:].tolist(), powers / powers.sum(), strict=True))
    assert now.state.choices(4) == pytest.approx(expected, abs=1e-4)
    assert now.energy == pytest.approx(-sum(p * math.log2(p) for p in expected.values()), abs=1e-3)


@pytest.mark.parametrize("source", ["circle:3", "random:4", "grid:25", "clusters:70"])
def test_each_iteration_adds_the_likeliest_unvisited_city(source):
    seen = list(steps(source, "attention", seed=1))
    n = seen[0].network.n
    assert [each.state.filled for each in seen] == list(range(1, n + 1))
    assert seen[-1].outcome == "converged" and sorted(seen[-1].tour) == list(range(n))
    for stop, now in enumerate(seen[:-1], 1):
        choices = now.state.choices(stop)
        assert now.tour is None and sum(choices.values()) == pytest.approx(1, abs=1e-5)
        assert not choices.keys() & set(now.state.path)
        assert choices[seen[-1].tour[stop]] == max(choices.values())


def test_the_seed_picks_the_first_city_and_nothing_else():
    tours = [tuple(run("random:9", seed=seed).tour) for seed in range(40)]
    assert len({tour[0] for tour in tours}) == len(set(tours)) == 9


def test_a_temperature_samples_in_proportion():
    settings, first = {"temperature": 5, "max_iterations": 1}, "0:clamp:1:1"
    choices = next(steps("random:6", "attention", settings=settings, events=first)).state.choices(1)
    setup = Setup.of(load_map("random:6"), "attention", settings, events=first)
    taken = [setup.but(seed=seed).run().finish().state.path[1] for seed in range(400)]
    for city, p in choices.items():
        assert abs(taken.count(city) / 400 - p) < 4 * math.sqrt(p * (1 - p) / 400) + 0.005


def test_the_untrained_network_prefers_no_city_in_its_window():
    for now in steps("random:60", "attention", settings={"training": 0}, every=20):
        assert now.outcome or len(set(now.state.choices(now.state.filled).values())) == 1
    ranks = []
    for seed in range(200):
        first, second = run("circle:9", seed=seed, settings={"training": 0}).tour[:2]
        ranks.append(min((first - second) % 9, (second - first) % 9))
    assert np.mean(ranks) == pytest.approx(2.5, abs=0.25)


def test_training_shortens_tours_and_beats_the_nearest_neighbour():
    maps = [load_map(f"random:40:{k}") for k in range(500, 512)]
    means = [
        np.mean([run(each, settings={"training": stage}).length for each in maps])
        for stage in range(LAST + 1)
    ]
    shortest = np.mean([solve(each, "chaotic-search", prove=False).length for each in maps])
    assert means[-1] < 1.04 * shortest < 0.6 * means[0]
    assert means == sorted(means, reverse=True)
    assert means[-1] < 0.9 * np.mean([each.tour_length(nearest_neighbour(each)) for each in maps])


def test_turning_and_scaling_a_map_changes_no_tour():
    places = load_map("random:30:4").coordinates
    turned = 300 * places @ [[0.6, 0.8], [-0.8, 0.6]] + 1000
    begun = ["0:clamp:1:1", "0:clamp:2:2"]  # at the first step there is no direction to turn to
    tours = [run(make_map(each), events=begun).tour.tolist() for each in (places, turned)]
    assert tours[0] == tours[1]


def test_a_state_grows_with_the_cities_and_not_with_their_square():
    setup = Setup.of(load_map("random:20000"), "attention", {"max_iterations": 5})
    tracemalloc.start()
    assert setup.run().finish().state.filled == 6
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000_000


def test_a_clamp_keeps_a_city_for_its_stop():
    second = run("random:15").tour[1]
    assert run("random:15", events=f"0:clamp:{second + 1}:12").tour[11] == second
    first = run("random:15").tour[0]
    assert run("random:15", events=f"0:clamp:{first + 1}:15").tour[14] == first


def test_a_clamp_in_the_past_takes_the_path_back_to_there():
    before = run("random:15").tour
    after = run("random:15", events=f"14:clamp:{before[10] + 1}:6")
    assert after.outcome == "converged"
    assert after.tour[:6].tolist() == [*before[:5], before[10]]


def test_a_released_city_is_free_again():
    plain = run("random:15").tour
    events = [f"0:clamp:{plain[3] + 1}:15", f"0:release:{plain[3] + 1}"]
    assert run("random:15", events=events).tour.tolist() == plain.tolist()


def test_a_moved_city_is_chosen_again_from_its_old_stop():
    before = run("random:15").tour
    moved = steps("random:15", "attention", events=f"14:move:{before[8] + 1}:0.5,0.5")
    at_the_move, *_, last = (now for now in moved if now.iteration >= 14)
    assert at_the_move.state.filled == 8 and last.tour[:8].tolist() == before[:8].tolist()


def test_the_inspector_reads_the_attention_that_made_the_choice():
    last = Setup.of(load_map("random:12"), "attention").run().finish()
    path = last.state.path
    top = last.network.top_attention(last.state, path[5], 5)
    assert top.query == path[5] and top.cities.shape == top.weights.shape
    assert set(top.cities.ravel()) <= {path[0], *path[4:]}
    assert last.network.top_attention(last.state, path[1], 5).query == path[4]


def test_the_inspector_shows_no_attention_that_did_not_happen():
    path = run("random:12").tour
    clamped = Setup.of(load_map("random:12"), "attention", events=f"5:clamp:{path[9] + 1}:12")
    last = clamped.run().finish()
    shown = [bool(last.network.top_attention(last.state, 0, stop)) for stop in range(12)]
    assert shown == [False] * 6 + [True] * 5 + [False]


def test_a_line_of_a_trace_restarts_the_run(tmp_path, capsys):
    words = ["run", "random:9", "--net", "attention", "--json", "--state"]
    assert main([*words, "--trace", str(tmp_path / "t.csv")]) == 0
    first = json.loads(capsys.readouterr().out)
    assert [row[0] for row in first["state"]] == first["tour"]
    assert all(0 < row[1] <= 1 for row in first["state"])
    iteration, *path = (tmp_path / "t.csv").read_text().split()[3].split(",")
    assert (iteration, [float(each) for each in path]) == ("3", [*first["tour"][:4], *[0] * 5])
    (tmp_path / "start.csv").write_text("\n".join(path))
    assert main([*words, "--seed", "5", "--init", str(tmp_path / "start.csv")]) == 0
    assert json.loads(capsys.readouterr().out)["tour"] == first["tour"]


@pytest.mark.parametrize("path", [[1, 1, 0, 0], [1, 0, 2, 0], [5, 0, 0, 0], [1.5, 0, 0, 0]])
def test_a_start_that_is_no_path_is_refused(path):
    with pytest.raises(InputError, match="is a path"):
        run("random:4", initial=np.array(path)[:, None])


def test_what_it_cannot_do_is_refused_with_the_cause():
    with pytest.raises(InputError, match=r"no coordinates\. chaotic-search suits"):
        run(make_map(distances=1 - np.eye(4)))
    with pytest.raises(InputError, match="attention cannot shake"):
        run("random:5", events="1:shake:0.5")


def test_a_plugin_names_other_weights(tmp_path):
    with np.load(Attention.weights_file) as ours:
        np.savez(tmp_path / "mine.npz", **{name: ours[name][::-1] for name in ours.files})
    cities = load_map("random:20")

    def tour_with(path):
        mine = type("Mine", (Attention,), {"name": "mine", "weights_file": path})
        return Setup(cities, mine, {"training": 0}).run().finish().tour.tolist()

    assert tour_with(tmp_path / "mine.npz") == run(cities).tour.tolist()
    with pytest.raises(InputError, match=r"Cannot load .*absent\.npz"):
        tour_with(tmp_path / "absent.npz")


def test_seeds_in_a_stack_may_be_at_different_stops():
    events = ["5:clamp:3:9", "12:move:4:0.1,0.1"]
    stacked = run_batch("random:12", "attention", runs=6, events=events, prove=False).runs
    for each in stacked:
        assert each.tour.tolist() == run("random:12", seed=each.seed, events=events).tour.tolist()
