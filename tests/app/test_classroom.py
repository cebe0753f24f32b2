"""The lecture, one capability at a time, by its keys."""

import random
import re
import shlex

import numpy as np
import pytest
from driving import open_app
from textual import events

from neurotour.engine.files.load import load_map
from neurotour.engine.runs.setup import Setup
from neurotour.tui.commands import watch
from neurotour.tui.main import main


@pytest.mark.parametrize("net", ["fuzzy", "kohonen"])
async def test_rewind(net):
    async with open_app(net=net, at=1200) as app:
        there = app.now.output
        await app.press(",", "left", "<")
        assert app.now.iteration < 1198 and f"iter {app.now.iteration} paused" in app.status
        assert app.prose(app.app.screen.chart).count("│") > 4  # the cursor, beside the axis
        await app.press(">", ".", ".")
        assert np.array_equal(app.now.output, there)
        await app.finish()
        end = app.now
        await app.press("home")
        assert "iter 0 paused" in app.status
        await app.finish()
        assert np.array_equal(app.now.output, end.output)


@pytest.mark.parametrize(("net", "at"), [("fuzzy", 1700), ("hopfield", 20), ("softassign", 30)])
async def test_inspect_a_grid(net, at):
    async with open_app(net=net, at=at) as app:
        await app.press("i")
        await app.pilot.click("#neurons", (2, 1))
        assert "city A at stop 1" in app.text
        await app.press("down", "left")
        assert "city B at stop 20" in app.text and app.now.iteration == at
        details = app.prose(app.app.screen.notes).split("activation")[1].split(maxsplit=1)[1]
        figures = [float(each) for each in re.findall(r" ([+-]\d[\d.e+-]*) ", details)]
        *terms, total = figures
        assert len(terms) >= 2
        assert sum(terms) == pytest.approx(total, abs=2e-3 * max(map(abs, figures)))
        assert total == pytest.approx(app.now.state.net[1, 19], rel=5e-4)  # four digits
        await app.press("w")
        assert app.text.splitlines()[1].startswith("weights")


async def test_inspect_a_ring():
    async with open_app(net="kohonen", at=500) as app:
        await app.press("i", "right")
        neuron = (int(app.now.state.winner) + 1) % 40
        assert f"neuron {neuron + 1} of 40" in app.text
        assert re.search(rf"wins +{app.now.state.wins[neuron]} ", app.text)
        assert f"x {app.now.output[neuron, 0]:.4g}" in app.text


async def test_explain_and_try_the_advice():
    async with open_app("hopfield-tank-10", "hopfield") as app:
        await app.finish()
        assert "Invalid at iteration 1,667" in app.text and "›" in app.text
        await app.press("w")
        assert "› I is spread over stops 5 and 6" in app.text
        await app.press("up")
        assert "› D and E have no stop" in app.text and "1 Double A and B" in app.text
        assert re.findall(r"^ *([A-J])›", app.text, re.MULTILINE) == ["D", "E"]
        await app.press("1")
        await app.finish()
        assert "A=1000 B=1000" in app.status and "converged" in app.status


async def test_fuzzy_is_charted_against_wolfes_reference_tours():
    async with open_app(at=2000) as app:
        await app.press("c")
        assert all(name in app.text for name in ("angle", "axis", "nearest"))


async def test_change_one_thing():
    async with open_app("circle:10", seed=2) as app:
        await app.finish()
        first = app.now
        await app.press("p")
        await app.type("0")
        assert "step must be a number" in app.text and app.now is first
        await app.type("3")
        await app.finish()
        expected = Setup.of(first.network.cities, "fuzzy", {"step": 3}, seed=2).run().finish()
        assert app.now.iteration == expected.iteration < first.iteration
        assert f"was step=1: {first.length:.4g}" in app.text
        assert "xx" in app.prose(app.app.screen.chart)
        await app.press("p", "up")
        await app.type("77")
        assert "step=3 circle:10 seed 77" in app.status


async def test_change_the_map_and_survive_a_bad_file(tmp_path):
    (tmp_path / "bad.csv").write_text("x,y\n1,2\n3,oops\n5,6\n7,8\n")
    (tmp_path / "towns.csv").write_text("name,x,y\nAsh,0,0\nElm,4,0\nOak,4,3\n")
    async with open_app(at=7) as app:
        await app.press("l")
        await app.type("bad.csv")
        await app.until("line 3")
        await app.press("escape")
        assert "random:20 seed 0 iter 7" in app.status
        await app.press("l")
        await app.type("clusters:60")
        await app.until("kohonen-tuned")
        await app.press("l", "up", "enter")
        await app.until("Elm")
        assert app.now.length == 12


async def test_edit_the_map_by_keyboard_and_save_it(tmp_path):
    async with open_app("circle:6") as app:
        before = app.session.cities.coordinates
        await app.press("e", "tab", "space", "shift+left", "space")  # carry B to the left
        await app.press("shift+down", "a")
        assert "7 cities" in app.status
        await app.press("d", "tab", "d")
        assert "5 cities" in app.status
        await app.press("u", "u", "s")
        await app.type("mine")
        await app.press("enter")
        after = app.session.cities.coordinates
    assert len(after) == 7 and after[1, 0] < before[1, 0] and np.array_equal(after[2:6], before[2:])
    assert np.array_equal(load_map("mine.csv").coordinates, after)


async def test_share_does_not_name_a_file_that_was_saved_over(tmp_path):
    (tmp_path / "mine.csv").write_text("0,0\n1,0\n1,1\n0,1\n")
    async with open_app("mine.csv") as app:
        await app.press("e", "d", "s")
        await app.type("mine.csv")
        await app.press("enter", "u", "enter", "y")
        assert len(load_map(shlex.split(app.app.clipboard)[1])) == 4


async def test_the_network_and_its_settings_survive_an_edit_and_a_swap():
    async with open_app("random:30", settings={"step": 4}) as app:
        await app.press("u", "u")
        assert "fuzzy step=4" in app.status
    async with open_app("random:30") as app:
        await app.press("e", "shift+up", "a", "enter")
        assert (app.session.network.name, app.session.network.n) == ("fuzzy", 31)


async def test_saving_asks_before_it_replaces_a_file(tmp_path):
    (tmp_path / "old.csv").write_text("precious")
    async with open_app("circle:6") as app:
        await app.press("e", "s")
        await app.type("old.csv")
        assert "exists" in app.text and (tmp_path / "old.csv").read_text() == "precious"
        await app.press("enter")
    assert len(load_map("old.csv")) == 6


async def test_count_and_open_a_failed_run():
    async with open_app("hopfield-tank-10", "hopfield", seed=1) as app:
        await app.press("b")
        await app.until("100 of 100")
        results = app.session.tally().results
        converged = sum(result.outcome == "converged" for result in results.values())
        assert re.search(rf"converged +{converged} ", app.text) and "█" in app.text
        await app.press("f", "enter")
        await app.finish()
        assert "seed 2 iter 1667 invalid" in app.status
        assert app.now.energy == results[2].energy
        await app.press("b")
        assert "100 of 100" in app.status


async def test_a_network_with_no_relative_is_not_first_raced_against_itself():
    async with open_app("circle:8", "attention") as app:
        await app.press("v", "enter")
        assert "kohonen-tuned" in app.text


async def test_race():
    async with open_app("hopfield-tank-10", "hopfield", seed=1, prove=True) as app:
        await app.press("v", "enter", "end")
        await app.until(lambda: "2-opt" in app.text and "proven" in app.text)
        for net in ("hopfield", "hopfield-tuned"):
            length = Setup.of(app.session.cities, net, seed=1).run().finish().length
            await app.until(lambda: re.search(rf"{net} +{length:.4g} .* converged", app.text))  # noqa: B023
        assert re.search(r"optimum +2.691 +0.0%", app.text) and "nearest neighbour" in app.text


async def test_share_saves_an_edited_map_and_reproduces_the_screen(monkeypatch):
    async with open_app("circle:6", settings={"step": 2.5}, seed=4) as app:
        await app.press("e", "shift+left", "a", "enter", ">", "s", "y")
        command, shown = app.app.clipboard, app.now
        assert "circle-6-edited.csv" in command and "--show sorted" in command
    opened = []
    monkeypatch.setattr(watch, "prepare_for_app", lambda instead: None)
    monkeypatch.setattr(watch, "launch", lambda session, *_, **__: opened.append(session))
    assert main(shlex.split(command)[1:]) == 0
    opened[0].recording.seek(opened[0].stepper.position)
    assert np.array_equal(opened[0].recording.now.output, shown.output)


KEYS = [
    *" .,<>+-gGrnmuplesfcotiwbvyL?ad123kKzEhFZ0", "ctrl+n",
    "left", "right", "up", "down", "shift+left", "tab",
    "backspace", "delete", "home", "end", "ctrl+p", *["enter"] * 4, *["escape"] * 6,
]  # fmt: skip
SIZES = [(80, 24), (60, 16), (200, 50), (61, 40), (150, 17), (20, 5), (2, 2), (97, 29)]


TOUCHES = [*"kkKzzEhhddiiw1 .,<>Ggu", "left", "up", "shift+right", "tab", *["escape"] * 3]


@pytest.mark.parametrize(
    ("seed", "source", "net", "keys"),
    [
        (0, "random:20", None, KEYS),
        (1, "circle:3", "kohonen", KEYS),
        (2, "grid:49", "hopfield", KEYS),
        (3, "random:8", "hopfield", TOUCHES),
        (4, "random:8", "kohonen", TOUCHES),
    ],
)
async def test_a_random_walk_over_keys_clicks_and_resizes(seed, source, net, keys):
    rng, screens = random.Random(seed), set()
    async with open_app(source, net, ascii_only=seed == 1) as app:
        for _ in range(120):
            chance = rng.random()
            if chance < 0.08:
                size = rng.choice(SIZES)
                await app.pilot.resize_terminal(*size)
                await app.until(lambda size=size: app.app.screen._compositor.size == size)
            elif chance < 0.14 and app.app.size.height > 2:
                width, height = app.app.size  # not the footer, where a click may quit
                await app.pilot.click(offset=(rng.randrange(width), rng.randrange(height - 1)))
            else:
                await app.press(rng.choice(keys).replace(" ", "space"))
            if app.app.return_code == 0:  # the palette's Quit
                break
            screens.add(type(app.app.screen))
            assert app.text.isascii() or seed != 1
    assert len(screens) >= 3 + (keys is KEYS) and not app.app.return_code


async def test_the_step_follows_a_change_of_penalty_and_a_large_one_is_named():
    async with open_app("hopfield-tank-10", "hopfield") as app:
        await app.press("p")
        await app.type("5000")
        assert app.session.setup.settings == {"A": 5000}
        assert app.session.network.dt < 2e-6
    async with open_app("hopfield-tank-10", "hopfield", settings={"dt": 1e-5}, at=20) as app:
        assert "energy rose at iteration 1: dt=1e-05" in app.prose(app.app.screen.notes)


async def test_the_editors_mouse_adds_drags_and_deletes_and_a_drag_is_undone_at_once():
    async with open_app("circle:3") as app:
        await app.press("e")
        page = app.app.screen
        await app.pilot.click(offset=(10, 5))
        added = page.cities
        await app.pilot.mouse_down(offset=(10, 5))
        for x in (12, 14):
            page.post_message(events.MouseMove(page, x, 5, 2, 0, 1, False, False, False))
        await app.pilot.mouse_up(offset=(14, 5))
        assert len(page.cities) == 4 and page.cities.coordinates[3, 0] > added.coordinates[3, 0]
        await app.press("u")
        assert page.cities is added
        await app.pilot.click(offset=(10, 5), button=3)
        assert "3 cities" in app.status
        await app.press("tab", "d")
        await app.until("at least 3")
        assert len(page.cities) == 3
