"""Events in the engine: against the literal weights, and the same by every route."""

import json
import shlex

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from neurotour.engine import InputError, load_map, make_map, run_batch, solve, steps
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.events import EVENTS, checked_event
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup
from neurotour.tui.main import main

STRONG = {"A": 1000, "B": 1000}


def hopfield_table(d, A, B, C, D):
    n = len(d)
    cells = [(x, i) for x in range(n) for i in range(n)]
    return np.array(
        [
            [
                -A * (x == y and i != j)
                - B * (i == j and x != y)
                - C
                - D * d[x, y] * ((i - j) % n in (1, n - 1))
                for y, j in cells
            ]
            for x, i in cells
        ]
    )


def distances(places):
    return np.linalg.norm(places[:, None] - places, axis=2)


def edges(tour):
    return {frozenset(pair) for pair in zip(tour, np.roll(tour, 1), strict=True)}


def test_set_and_move_equal_the_literal_table_stepped_by_hand():
    places = load_map("hopfield-tank-10").coordinates.copy()
    events = ["20:set:A=900", "20:set:n_prime=12", "45:set:D=250", "60:move:C:0.9,0.1"]
    run = steps("hopfield-tank-10", "hopfield", settings={"max_iterations": 90}, events=events)
    u = next(run).state.u.ravel()
    for k, now in enumerate(run):
        if k == 60:
            places[2] = 0.9, 0.1
        table = hopfield_table(
            distances(places), 500 if k < 20 else 900, 500, 200, 500 if k < 45 else 250
        )
        u = u + 3e-6 * (table @ (0.5 + 0.5 * np.tanh(u / 0.02)) + 200 * (15 if k < 20 else 12) - u)
        np.testing.assert_allclose(now.state.u.ravel(), u, rtol=1e-9, atol=1e-12)
    assert now.iteration == 90


def test_fuzzy_takes_a_new_step_from_that_iteration_on():
    plain = list(steps("circle:8", "fuzzy", settings={"max_iterations": 51}))
    touched = list(
        steps("circle:8", "fuzzy", settings={"max_iterations": 51}, events=["50:set:step=4"])
    )
    assert np.array_equal(plain[50].output, touched[50].output)
    np.testing.assert_allclose(
        touched[51].output - plain[50].output, 4 * (plain[51].output - plain[50].output), rtol=1e-9
    )


@pytest.mark.parametrize(
    "net", ["fuzzy", "hopfield", "fuzzy-tuned", "hopfield-tuned", "softassign", "chaotic"]
)
def test_the_terms_add_up_to_the_energy(net):
    for now in steps("clusters:9", net, every=97, events=["100:shake:0.6", "150:clamp:2:5"]):
        terms = now.network.energy_terms(now.state).values()
        assert abs(sum(terms) - now.energy) <= 1e-9 * sum(map(abs, terms))


def test_a_tours_own_energy_is_its_length_and_a_constant():
    network = Setup.of(load_map("hopfield-tank-10"), "hopfield").network
    tour = np.random.default_rng(0).permutation(10)
    expected = 200 / 2 * (10 - 15) ** 2 + 500 * network.cities.tour_length(tour)
    assert network.tour_energy(tour) == pytest.approx(expected, rel=1e-8)


def random_events(net):
    city, place = st.integers(1, 7), st.floats(0, 1)
    setting = {"threshold": 0.7, "max_iterations": 55, "phi": 0.3, "beta": 0.01}
    actions = {
        "shake": st.sampled_from(["shake:0.1", "shake:0.5", "shake:1"]),
        "clamp": st.builds("clamp:{}:{}".format, st.integers(1, 2), city),
        "release": st.builds("release:{}".format, st.integers(1, 2)),
        "set": st.sampled_from(
            [f"set:{k}={v}" for k, v in setting.items() if k in net.parameters()]
        ),
        "move": st.builds("move:{}:{},{}".format, city, place, place),
    }
    action = st.one_of([actions[name] for name, kind in EVENTS.items() if kind.suits(net)])
    return st.lists(st.builds("{}:{}".format, st.integers(0, 70), action), min_size=1, max_size=4)


def bits(snapshot):
    arrays = [array.tobytes() for array in vars(snapshot.state).values()]
    return snapshot.iteration, snapshot.outcome, snapshot.energy, snapshot.length, arrays


@pytest.mark.parametrize("name", NETWORKS)
def test_every_route_gives_the_same_bits(name, capsys):
    cities, short = load_map("random:7"), {"max_iterations": 40}

    @settings(max_examples=15)
    @given(random_events(NETWORKS[name]), st.lists(st.integers(0, 120), max_size=4))
    def check(events, visits):
        try:
            setup = Setup.of(cities, name, short, 2, events=events)
        except InputError as error:
            assume(not ("not clamped" in str(error) or "held at" in str(error)))
            raise
        stepped = list(setup.run().snapshots())
        last = stepped[-1]
        assert last.outcome == "diverged" or last.iteration > setup.events[-1].iteration

        # As the app makes it: event by event, with one more made and undone.
        recording = Recording(setup.but(events=()))
        for count in range(1, len(events) + 1):
            recording.seek()
            recording = recording.fork(setup.but(events=setup.events[:count]))
        recording = recording.fork(setup.with_events(["200:move:1:0.5,0.5"]))
        recording.seek()
        recording = recording.fork(setup)
        for iteration in [10_000, *visits]:
            recording.seek(iteration)
            assert bits(recording.now) == bits(stepped[min(iteration, last.iteration)])
        if recording.energies is not None and last.energy is not None:
            assert list(recording.energies) == [each.energy for each in stepped]

        batched = run_batch(cities, name, runs=4, settings=short, events=events, prove=False).runs[
            2
        ]
        main([*shlex.split(setup.command("run"))[1:], "--json", "--no-proof"])
        for record in (batched.to_json(), json.loads(capsys.readouterr().out)):
            figures = [record[key] for key in ("iterations", "outcome", "energy", "length")]
            assert figures == list(bits(last)[:4])
            assert record["events"] == list(map(str, setup.events))

    check()


def test_a_small_shake_falls_back_and_a_large_one_does_not():
    def tours(*events):
        runs = run_batch(
            "hopfield-tank-10", "hopfield", runs=20, settings=STRONG, events=events
        ).runs
        return [None if run.tour is None else edges(run.tour) for run in runs]

    before, small, large = tours(), tours("900:shake:0.3"), tours("900:shake:0.9")
    assert sum(a is not None and a == b for a, b in zip(before, small, strict=True)) >= 17
    assert sum(a is not None and a == b for a, b in zip(before, large, strict=True)) <= 2


@pytest.mark.parametrize(
    "net", ["fuzzy-tuned", "hopfield-tuned", "softassign", "kohonen", "elastic", "kohonen-tuned"]
)
def test_a_finished_schedule_warms_up_as_far_as_the_shake_needs(net):
    first = solve("random:15:1", net)
    small, large = (
        solve("random:15:1", net, events=[f"{first.iterations}:shake:{size}"]) for size in (0.02, 1)
    )
    assert edges(small.tour) == edges(first.tour)
    assert large.outcome == "converged" and large.gap < 0.08
    assert first.iterations < small.iterations < large.iterations


def test_fuzzy_survives_the_largest_shake_at_its_end():
    result = solve("random:20", "fuzzy", events=["10000:shake:1"])
    assert (result.outcome, result.iterations) == ("ambiguous", 20_000) and result.gap < 0.3


@pytest.mark.parametrize(
    "net", ["fuzzy", "hopfield", "fuzzy-tuned", "hopfield-tuned", "softassign", "chaotic"]
)
def test_a_clamped_city_is_at_its_stop_throughout(net):
    more = {"fuzzy": {"threshold": 0.6}, "hopfield": STRONG}.get(net)
    for now in steps("circle:10", net, settings=more, every=50, events=["0:clamp:3:7"]):
        assert np.flatnonzero(now.output[2] > 0.01).tolist() == [6]
    assert now.outcome == "converged" and now.tour[6] == 2


@pytest.mark.parametrize("net", ["kohonen", "elastic", "kohonen-tuned", "hopfield-tuned"])
def test_a_moved_city_is_followed_and_measured_where_it_ends_up(net):
    corners = [(0, 0), (100, 0), (200, 0), (200, 100), (100, 100), (0, 100)]
    result = solve(make_map(corners), net, events=["9000:move:2:50,130"])
    corners[1] = 50, 130
    assert result.length == pytest.approx(make_map(corners).tour_length(result.tour))
    assert result.optimum == pytest.approx(find_optimum(make_map(corners)).length)
    assert result.gap < 1e-9


@pytest.mark.parametrize("net", ["kohonen", "elastic", "kohonen-tuned", "fuzzy-tuned"])
def test_a_move_warms_a_network_as_far_as_the_city_goes(net):
    cities = load_map("random:15:1")
    first, (x, y) = solve(cities, net, prove=False), cities.coordinates[0]
    end = first.iterations

    def after(*distances):
        events = [f"{end + k}:move:1:{x + far},{y}" for k, far in enumerate(distances)]
        return solve(cities, net, events=events, prove=False)

    nudged, dragged, thrown = after(0.005), after(0.1, 0.2, 0.3), after(0.3)
    assert edges(nudged.tour) == edges(first.tour)
    assert nudged.iterations < min(dragged.iterations, thrown.iterations)


def test_a_nudge_leaves_the_rest_of_a_ring_where_it_is():
    cities = load_map("random:20:3")
    x, y = cities.coordinates[0]
    for seed in range(5):
        run = steps(cities, "kohonen", seed=seed, events=[f"2000:move:1:{x + 0.04},{y}"], every=10)
        after = [now.energy for now in run if now.iteration >= 2000]
        assert max(after) < 0.03  # a ring that has collapsed is about 0.2 from its cities


def test_a_move_keeps_the_scale_and_the_projection():
    globe = make_map([(50, 0), (52, 5), (48, 9), (45, 2)], ["a", "b", "c:d", "e"], latlon=True)
    moved = Setup.of(globe, events=["5:move:C:D:10,-60"]).final_cities
    assert np.array_equal(moved.points[[0, 1, 3]], globe.points[[0, 1, 3]])
    assert moved.coordinates[2].tolist() == [10, -60]
    assert moved.unit_distances[0, 1] == globe.unit_distances[0, 1]


def test_a_local_minimum_is_named_and_offered_a_shake():
    cities = load_map("hopfield-tank-10")
    why = explain(Setup.of(cities, "hopfield", seed=7).run().finish(), find_optimum(cities))
    assert "local minimum" in why.landscape
    assert [event.action for event in why.advice[0].setup.events] == ["shake"]
    swinging = Setup.of(cities, "hopfield", {"dt": 1e-4, "C": 2000}).run().finish()
    assert swinging.outcome == "ambiguous" and not explain(swinging, find_optimum(cities)).landscape
    circle = load_map("circle:12")
    optimal = Setup.of(circle, "fuzzy", {"threshold": 0.6}).run().finish()
    assert explain(optimal, find_optimum(circle)).landscape == ""


@pytest.mark.parametrize(
    "net, event, cause",
    [
        ("fuzzy", "shake", "ITERATION:ACTION"),
        ("fuzzy", "-5:shake:0.5", "ITERATION:ACTION"),
        ("fuzzy", "5:shak:0.5", "Did you mean shake"),
        ("fuzzy", "5:shake", "500:shake:0.5"),
        ("fuzzy", "5:shake:0", "above 0"),
        ("fuzzy", "5:shake:nan", "above 0"),
        ("fuzzy", "5:clamp:9:1", "No city is called '9'"),
        ("fuzzy", "5:clamp:1:9", "from 1 to 8"),
        ("fuzzy", "5:release:B", "B is not clamped"),
        ("fuzzy", "5:set:stpe=1", "Did you mean step"),
        ("fuzzy", "5:set:step=-1", "step must be"),
        ("fuzzy", "5:move:1:0.5", "two numbers"),
        ("fuzzy", "5:move:1:1e308,0", "width away"),
        ("fuzzy", "9999999:shake:1", "before iteration"),
        ("kohonen", "5:clamp:1:1", "kohonen cannot clamp"),
        ("kohonen", "5:set:neurons=30", "middle of a run"),
    ],
)
def test_a_bad_event_is_refused_with_its_cause(net, event, cause, capsys):
    for command in ("run", "batch"):
        assert main([command, "circle:8", "--net", net, "--do", event]) == 2
        printed = capsys.readouterr()
        assert cause in printed.err and event.split(":")[0] in printed.err and not printed.out


@pytest.mark.parametrize(
    "given, spelt",
    [
        (" 5 : Shake : .50", "5:shake:0.5"),
        ("5:clamp:c:7.0", "5:clamp:3:7"),
        ("5:release:C", "5:release:3"),
        ("5:set: step = 4", "5:set:step=4"),
        ("5:move:C:0.1, 1e-3", "5:move:3:0.1,0.001"),
    ],
)
def test_an_event_is_spelt_as_it_is_read(given, spelt):
    network = Setup.of(load_map("circle:8")).network
    event = checked_event(given, network)
    assert str(event) == spelt and checked_event(spelt, network) == event


@pytest.mark.parametrize("command", ["run", "batch"])
def test_an_event_says_which_city_it_took_when_a_name_clashes(command, tmp_path, capsys):
    path = tmp_path / "zero.csv"
    path.write_text("name,x,y\n0,0,0\n1,4,0\n2,4,3\n3,0,3\n")
    words = [command, str(path), "--set", "max_iterations=20", "--json", "--do"]
    assert main([*words, "0:clamp:2:1"]) == 0
    assert "city number 2, called 1, not the city called 2" in " ".join(
        capsys.readouterr().err.split()
    )
    assert main([*words, "0:clamp:4:1"]) == 0
    assert not capsys.readouterr().err


def test_a_bare_matrix_refuses_a_move(tmp_path):
    (tmp_path / "d.csv").write_text("0,1,2,3\n1,0,4,5\n2,4,0,6\n3,5,6,0\n")
    with pytest.raises(InputError, match="table of distances"):
        solve(tmp_path / "d.csv", "fuzzy", events=["5:move:1:0,0"])
