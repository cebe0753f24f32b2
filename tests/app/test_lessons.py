"""Lesson files, and moving between lessons. tests/lessons has what the built-in ones say."""

import pytest
from driving import open_app

from neurotour.engine.errors import InputError
from neurotour.tui.lessons.lesson import BUILT_IN, load_lesson
from neurotour.tui.main import main
from neurotour.tui.screens.lesson import LessonPage


async def test_a_step_stages_the_screen_and_a_clicker_goes_back(tmp_path):
    text = """
[[step]]
map = "circle:6"
until = 0
caption = "one\\ntwo"
[[step]]
until = 5
pace = 2
inspect = "C:4"
show = ["weights"]
"""
    (tmp_path / "new.toml").write_text("version = 2" + text)
    (tmp_path / "old.toml").write_text("version = 1" + text)
    assert load_lesson("old.toml").steps[0].caption == "one two"
    async with open_app() as app:
        await app.app.push_screen(LessonPage(app.session, load_lesson("new.toml")))
        await app.until("enter: next")
        assert [line[-3:] for line in app.text.splitlines()].count("two") == 1
        assert "one two" not in app.text
        await app.press("pagedown")
        assert "2/s" in app.status and "city C at stop 4" in app.text and "weights" in app.text
        await app.press("pageup")
        assert "1/2" in app.text and "weights" not in app.text


async def test_a_what_if_leaves_the_script_and_enter_returns_to_it():
    async with open_app() as app:
        await app.press("L", *["down"] * BUILT_IN.index("order"), "enter", "r")
        assert "seed 2" in app.status and "back to the lesson" in app.text
        await app.press("enter")
        assert "seed 1" in app.status and "Wolfe's fuzzy network" in app.text


@pytest.mark.parametrize("detour", [["i"], ["w"], ["v", "enter"]])
async def test_enter_comes_back_from_a_detour_and_changes_nothing(detour):
    async with open_app() as app:
        await app.press("L", *["down"] * BUILT_IN.index("order"), "enter")
        page = app.app.screen
        await app.press(*detour)
        assert app.app.screen is not page
        await app.press("enter")
        assert app.app.screen is page and page.index == 0 and not app.session.setup.events


def test_a_printed_lesson_is_a_file_to_edit(capsys, tmp_path):
    assert main(["lesson", "ring", "--print"]) == 0
    (tmp_path / "talk").mkdir()
    (tmp_path / "talk/towns.txt").write_text("0 0\n1 0\n1 1\n0 1\n")
    text = capsys.readouterr().out.replace("random:20:3", "towns.txt")
    (tmp_path / "talk/mine.toml").write_text(text)
    assert [step.setup.network.n for step in load_lesson("talk/mine.toml").steps] == [4] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 3\n[[step]]", "version = 1"),
        ("version = 1", "at least one"),
        ("version = 1\n[[step]\n", "line 2"),
        ("version = 1\nstep = [1]", r"step 1: Write each step"),
        ("version = 1\n[[step]]\n[[step]]\ncaptoin = ''", "step 2: .*Did you mean caption"),
        ("version = 1\n[[step]]\nset = { step = -1 }", "step 1: step must be"),
        ("version = 1\n[[step]]\nuntil = 'soon'", "until must be"),
        ("version = 1\n[[step]]\nseed = 'one'", "wrong kind of value for seed"),
        ("version = 1\n[[step]]\nshow = ['sorte']", "Did you mean sorted"),
    ],
)
def test_a_faulty_lesson_is_refused_with_the_cause(text, message, tmp_path):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=f"bad.toml.*{message}"):
        load_lesson("bad.toml")


def test_a_version_1_lesson_keeps_the_step_that_hopfield_had(tmp_path):
    text = """
[[step]]
map = "hopfield-tank-10"
net = "hopfield"
seed = 7
[[step]]
until = 10
[[step]]
set = { dt = 2e-6, A = 900 }
[[step]]
net = "fuzzy"
"""
    (tmp_path / "old.toml").write_text("version = 1" + text)
    (tmp_path / "new.toml").write_text("version = 2" + text)
    first, carried_on, own, fuzzy = (step.setup for step in load_lesson("old.toml").steps)
    assert first.run().finish().iteration == 61  # as the first release played it
    assert first.settings == carried_on.settings == {"dt": 1e-5}
    assert (own.network.dt, own.network.max_iterations, fuzzy.settings) == (2e-6, 1000, {})
    assert load_lesson("new.toml").steps[0].setup.settings == {}


async def test_a_clicker_alone_goes_from_one_lesson_to_the_next():
    async with open_app() as app:
        await app.press("L", "pagedown", "Z", "+", "escape", "pagedown")
        assert "The encoding" in app.text and "×2" not in app.text
        for _ in range(40):
            if "1/5" not in app.text:
                await app.press("pagedown")
        assert "Valid against short" in app.text and "1/5" in app.text
