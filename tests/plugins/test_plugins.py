"""The guide's networks, one of them of no known family, through every interface."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from driving import open_app

from neurotour.engine import InputError, load_map, run_batch, solve, steps
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.parameters import Real
from neurotour.engine.networks.plugins import load_plugin
from neurotour.engine.networks.registry import NETWORKS

CLOCKS = ("--plugin", "clocks.py", "--net", "clocks")


def neurotour(*words, status=0):
    command = [Path(sys.executable).with_name("neurotour"), *words]
    done = subprocess.run(command, capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def test_record_animates_a_network_of_no_family():
    neurotour("record", "circle:8", "clocks.html", *CLOCKS, "--do", "5:set:rate=1")
    page = Path("clocks.html").read_text("utf-8")
    assert "At 5: set rate=1" in page and "--plugin clocks.py" in page
    assert len(set(re.findall(r"data:image/webp[^\"]+", page))) > 50


def test_run_speaks_plainly_and_finds_the_circle():
    printed = neurotour("run", "circle:12", *CLOCKS, "--state")
    assert "the network has met its rule" in printed
    assert "ring" not in printed
    assert json.loads(neurotour("run", "circle:12", *CLOCKS, "--json"))["gap"] == 0


def test_workers_run_a_plugin_and_the_printed_command_repeats_the_run():
    neurotour("batch", "random:9", *CLOCKS, "--runs", "4", "--jobs", "2", "--csv", "runs.csv")
    *figures, command = Path("runs.csv").read_text().splitlines()[-1].split(",")
    assert json.loads(neurotour(*shlex.split(command)[1:], "--json"))["length"] == float(figures[7])


def test_a_trace_of_a_flat_state_restarts_the_run():
    first = json.loads(neurotour("run", "random:9", *CLOCKS, "--trace", "t.csv", "--json"))
    Path("start.csv").write_text("\n".join(Path("t.csv").read_text().split()[0].split(",")[1:]))
    again = neurotour("run", "random:9", *CLOCKS, "--init", "start.csv", "--seed", "5", "--json")
    assert json.loads(again)["energy"] == first["energy"]


def test_the_report_lists_the_plugin_and_not_a_ring():
    neurotour("report", "out", "--map", "random:8", *CLOCKS, "--runs", "3")
    page = Path("out/index.html").read_text("utf-8")
    assert "class Clocks" in page
    assert "--plugin clocks.py" in page
    assert "ring of neurons" not in page
    assert len(Path("out/run-1-state.csv").read_text().splitlines()) == 9


@pytest.mark.parametrize("net", ["clocks", "hurried"])
async def test_the_app_inspects_explains_counts_and_exports(net):
    if net == "clocks":
        load_plugin("clocks.py")
    else:  # as a script defines it: in a module that no other process can import
        runpy.run_path("hurried.py")
    async with open_app("circle:6", net, settings={"max_iterations": 200}, at=5) as app:
        for key in ("i", "w", "question_mark", "p"):
            await app.press(key, "down")
            assert len(app.app.screen_stack) == 2
            await app.press("escape")
        await app.press("b")
        await app.until("100 of 100 seeds")
        alone = solve("circle:6", net, seed=7, settings={"max_iterations": 200}, prove=False)
        assert app.session.tally().results[7].energy == alone.energy
        await app.press("escape", "x", "enter")
        await app.until("Exported to", seconds=60)
        assert f"class {net.title()}" in next(Path().glob("*/index.html")).read_text("utf-8")


def test_a_script_that_ends_with_main_is_a_plugin_too():
    ending = "\nfrom neurotour.tui.main import main\nraise SystemExit(main())\n"
    Path("script.py").write_text(Path("clocks.py").read_text() + ending)
    assert neurotour("nets", "clocks", "--plugin", "script.py").count("Coupled oscillators") == 1


@pytest.mark.parametrize(
    "text, message",
    [
        (None, "No such file"),
        ("x = 1", "defines no network"),
        ("x = 1\n1 / 0", "line 2: ZeroDivisionError"),
        ("def f(:", "SyntaxError"),
    ],
)
def test_a_bad_plugin_gets_one_message(text, message):
    if text:
        Path("bad.py").write_text(text)
    printed = neurotour("nets", "--plugin", "bad.py", status=2)
    assert message in printed
    assert printed.count("\n") == 1


@pytest.mark.parametrize("name", ["noise", "update", "n", "seed"])
def test_a_parameter_may_not_take_a_name_in_use(name):
    with pytest.raises(InputError, match=f"parameter called {name}"):
        type("Mine", (Fuzzy,), {name: Real(1, "mine", 0, 2)})


def test_a_plugin_gets_the_events_of_its_class():
    load_plugin("clocks.py")
    load_plugin("hurried.py")
    assert solve("circle:8", "clocks", events=["9:set:rate=1", "9:move:1:0.5,0.8"]).gap == 0
    assert solve("circle:8", "hurried", events=["0:clamp:2:4", "9:shake:0.5"]).state[1, 3] == 1
    with pytest.raises(InputError, match=r"clocks cannot shake\. It can set and move"):
        solve("circle:8", "clocks", events=["9:shake:0.5"])


def test_a_plain_plugin_with_a_shake_of_its_own_takes_the_event():
    shake = "\n    def shake(self, stack, size, rngs):\n        stack.angle[:] = size\n"
    Path("clocks.py").write_text(Path("clocks.py").read_text() + shake)
    load_plugin("clocks.py")
    states = {
        now.iteration: now.output for now in steps("circle:8", "clocks", events="9:shake:0.5")
    }
    assert states[9].tolist() == [0.5] * 8


def test_a_family_whose_words_do_not_fit_is_refused():
    text = Path("clocks.py").read_text() + "\n    family = Kohonen.family\n"
    Path("clocks.py").write_text(f"from neurotour.engine.networks.kohonen import Kohonen\n{text}")
    assert "Subclass Ring" in neurotour("run", "random:8", *CLOCKS, status=2)


@pytest.mark.parametrize("net", ["boltzmann", "taut"])
def test_the_guides_grid_and_ring_are_the_same_alone_and_stacked(net):
    load_plugin(f"{net}.py")
    events = ["40:shake:0.5", "60:move:2:0.3,0.3"]
    stacked = run_batch("circle:8", net, runs=6, events=events).runs
    assert stacked[4].energy == solve("circle:8", net, seed=4, events=events).energy
    assert sum(run.outcome == "converged" for run in stacked) >= 3
    neurotour(
        "report", "out", "--map", "random:8", "--plugin", f"{net}.py", "--net", net, "--runs=2"
    )


def test_the_terms_of_the_guides_grid_add_up():
    load_plugin("boltzmann.py")
    for now in steps("random:6", "boltzmann", every=50):
        assert sum(now.network.energy_terms(now.state).values()) == pytest.approx(now.energy)
        inputs = now.network.input_terms(now.state, 2, 3)
        assert sum(inputs.values()) == pytest.approx(now.state.net[2, 3])


@pytest.mark.parametrize(
    "net, drawn, shakes",
    [("clocks", "values", False), ("boltzmann", "activations", True), ("taut", "neighbour", True)],
)
async def test_a_plugin_is_drawn_and_offered_what_its_class_can_do(net, drawn, shakes):
    load_plugin(f"{net}.py")
    async with open_app("circle:6", net, at=5) as app:
        assert drawn in app.text
        await app.press("i", "down", "escape", "k")
        assert bool(app.session.setup.events) == shakes
        await app.press("end")
        await app.until("L lessons")
        assert shakes or "k shake" not in app.text


async def test_plugins_are_a_group_of_their_own():
    assert "Your plug-ins" not in neurotour("nets")
    assert "Your plug-ins\n  clocks " in neurotour("nets", "--plugin", "clocks.py")
    load_plugin("clocks.py")
    async with open_app() as app:
        await app.press("m", "end")
        assert "Your plug-ins" in app.text
        await app.press("enter")
        assert app.session.network.name == "clocks"


@pytest.mark.parametrize("wrong", ["np.arange(7)", "np.zeros(8, int)", "np.arange(1, 9)"])
def test_a_plugins_tour_must_visit_every_city_once(wrong):
    text = Path("clocks.py").read_text().replace("np.argsort(state.angle % (2 * np.pi))", wrong)
    Path("clocks.py").write_text(text)
    assert "each city from 0 to 7 once" in neurotour("run", "random:8", *CLOCKS, status=2)


def test_inherited_equations_are_not_passed_off_as_a_subclasss_own():
    assert "an update of its own" in neurotour("nets", "hurried", "--plugin", "hurried.py")


def test_a_plain_number_is_a_new_default_and_the_parameter_can_still_be_set():
    brief = type("Brief", (Fuzzy,), {"max_iterations": 40, "step": 2})
    cities = load_map("circle:8")
    assert (brief(cities).max_iterations, brief(cities).params["step"]) == (40, 2)
    assert brief(cities, {"max_iterations": 5}).changed == {"max_iterations": 5}
    assert Fuzzy(cities).max_iterations == 10_000


def test_equations_and_their_terms_may_be_plain_text():
    more = '    equations = """a = b\n        c = d"""\n    equation_terms = {"first": "a = b"}\n'
    text = Path("clocks.py").read_text().replace("    rate = ", more + "    rate = ")
    Path("clocks.py").write_text(text)
    assert "\n  a = b\n  c = d\n" in neurotour("nets", "clocks", "--plugin", "clocks.py")
    load_plugin("clocks.py")
    assert NETWORKS["clocks"].equation_terms == {"first": ("a = b",)}
