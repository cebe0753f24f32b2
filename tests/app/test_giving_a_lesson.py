"""What a lecturer sees at 80 × 24, on small lessons written here."""

import re
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from driving import open_app

from neurotour.engine import solve
from neurotour.engine.errors import InputError
from neurotour.tui.lessons.lesson import BUILT_IN, load_lesson
from neurotour.tui.main import main
from neurotour.tui.scene import term_switch
from neurotour.tui.screens.lesson import LessonPage

RING = 'map = "circle:8"\nnet = "kohonen"\nset = { max_iterations = 200 }\n'
GRID = 'map = "hopfield-tank-10"\nnet = "hopfield"\n'
LAST = 'until = 0\ncaption = "The last slide."'


def lesson_of(*steps):
    text = "version = 2\ntitle = 'Mine'\n" + "".join(f"[[step]]\n{step}\n" for step in steps)
    Path("mine.toml").write_text(text, "utf-8")
    return load_lesson("mine.toml")


@asynccontextmanager
async def giving(*steps):
    async with open_app() as app:
        await app.app.push_screen(LessonPage(app.session, lesson_of(*steps)))
        await app.until("Mine")
        yield app


def notes(app):
    return app.prose(app.app.screen.notes)


@pytest.mark.parametrize("key", ["enter", "pagedown"])
async def test_a_count_ends_with_its_result_and_the_next_key_goes_on(key):
    failed = GRID + "until = 400"
    count = 'count = true\nuntil = 400\ncaption = "Count them."\nresult = "Ours took $iteration."'
    async with giving(failed, count, LAST) as app:
        await app.press(key)
        await app.until("enter: next")
        await app.press(key, key)
        assert "runs by seed" in app.text and "Count them." in notes(app)
        await app.until("enter: next")
        took = solve("hopfield-tank-10", "hopfield").iterations
        assert f"Count them. Ours took {took:,}." in notes(app)
        assert "100 of 100" in app.status and "diverged" in app.text
        await app.press(key)
        await app.until("The last slide.")


async def test_a_race_shows_its_result_only_beside_the_finished_race():
    race = RING + 'race = "fuzzy"\nuntil = 0\nask = "Who wins?"\nresult = "Ours is $length."'
    async with giving(race, LAST) as app:
        await app.press("enter")
        assert "Who wins?" in notes(app) and "Ours" not in app.text
        await app.press("enter")
        await app.until("enter: next")
        length = solve("circle:8", "kohonen", settings={"max_iterations": 200}).length
        assert f"Ours is {length:.4g}." in notes(app) and "outcome" in app.text
        await app.press("r", "end")
        await app.until("enter: next")
        assert "seed 1" in app.status and "Ours" not in app.text
        await app.press("escape")
        assert "Predict" in app.text and "Ours" not in app.text


async def test_a_slow_count_can_be_passed_over_and_can_end_the_lesson():
    async with giving('map = "random:40"\nnet = "fuzzy"\ncount = true\nresult = "Verdict"') as app:
        await app.press("enter", "enter")
        assert "go on anyway" in app.text and "Verdict" not in app.text
        await app.press("enter")
        assert "Lessons" in app.text and "Return to" not in app.text


async def test_the_races_seconds_are_not_those_of_the_playback(monkeypatch):
    hours = iter(range(0, 10**12, 3600))
    clock = SimpleNamespace(perf_counter=hours.__next__)  # only in the app's own process
    monkeypatch.setattr("neurotour.engine.runs.run.time", clock)
    async with open_app("hopfield-tank-10", "hopfield", seed=7) as app:
        await app.press("v", "enter", "end")
        row = re.compile(r"converged +\d+ +([\d.]+)$", re.MULTILINE)
        await app.until(lambda: len(row.findall(app.text)) == 2)
        seconds = row.findall(app.text)
        assert all(0 < float(each) < 3600 for each in seconds)
        await app.press("space", "end")
        await app.until(lambda: row.findall(app.text) == seconds)


async def test_the_caption_stays_above_the_result_and_gives_way_if_it_must():
    short = RING + 'until = 0\ncaption = "Because."\nresult = "Therefore."'
    long = f'until = 0\ncaption = "{"why " * 80}"\nresult = "{"so " * 90}done."'
    async with giving(short, long) as app:
        assert "Because. Therefore." in notes(app)
        await app.press("enter")
        assert "why why" in notes(app) and "… " + "so " * 90 + "done. enter: next" in notes(app)


async def test_a_step_plays_from_its_start_on_the_whole_map_whatever_was_done_meanwhile():
    async with giving(RING + 'ask = "Well?"\npace = 1') as app:
        await app.press("Z", "+", "+", "escape", "end")
        await app.until("converged")
        assert "×4" in app.text and "Well?" in app.text
        await app.press("enter")
        assert "×4" not in app.text and "running" in app.status


async def test_a_lesson_that_was_left_is_taken_up_at_the_same_place():
    step = 'until = 50\nshow = ["chart"]\nask = "Well?"\nresult = "At $iteration."'
    async with giving(RING + "until = 0", step, LAST) as app:
        await app.press("enter", "enter", "enter")
        await app.until("At 50.")
        before = app.text
        await app.press("escape", "escape", "L", "escape", "L")
        assert "Return to step 2 of Mine" in app.text
        await app.press("enter")
        await app.until(lambda: app.text == before)
        await app.press("escape", "n", "L", "enter")
        assert "2/3" in app.text and "Well?" in app.text and "circle:8" in app.status


async def test_the_header_names_what_changed():
    many = "A = 1000, B = 1000, C = 250, u0 = 0.025"
    steps = [f"until = 0\nset = {{ {many}{more} }}" for more in ("", ", n_prime = 12", "")]
    async with giving(GRID + steps[0], *steps[1:]) as app:
        assert "hopfield A=1000 B=1000 C=250" in app.status
        await app.press("enter")
        assert "hopfield n_prime=12 A=1000" in app.status
        await app.press("enter")
        assert "hopfield n_prime=15 A=1000" in app.status
        await app.press("p", "down", "down", "down", "ctrl+u", "7", "ctrl+n")
        assert "hopfield D=7 " in app.status


async def test_the_energy_is_a_figure_and_a_term_is_lit_for_one_step():
    step = GRID + 'seed = 7\nshow = ["equations"]\nterm = "row"\nresult = "E is $energy."'
    async with giving(step, LAST) as app:
        assert app.session.switches == {"equations", term_switch("row")}
        await app.press("enter")
        await app.until(f"E is {solve('hopfield-tank-10', 'hopfield', seed=7).energy:.0f}.")
        await app.press("enter")
        assert not app.session.switches
    with pytest.raises(InputError, match=r"step 1: .*Did you mean column"):
        lesson_of(GRID + 'term = "colum"')


async def test_what_will_have_no_effect_is_named_and_the_lesson_still_plays():
    steps = [
        GRID + 'until = 0\nshow = ["sorted", "terms"]\ncaption = "$5, $$x, ${gap} and $lenght"',
        RING + 'show = ["sorted", "terms", "numbers", "no-labels", "shares"]',
        'map = "random:101"\nnet = "kohonen"\nshow = ["optimal"]',
        GRID + 'show = ["shares", "optimal"]',
    ]
    first, *others = lesson_of(*steps).warnings()
    assert first.startswith("Step 1: $lenght is shown as written")
    assert others == [
        "Step 2: kohonen has no sorted view.",
        "Step 2: kohonen has no terms view.",
        "Step 2: only one of no-labels and numbers can be shown.",
        "Step 3: No optimal tour is known for this map.",
        "Step 4: hopfield has no shares view.",
    ]
    async with giving(*steps) as app:
        await app.until("kohonen has no sorted view")
        assert "$5, $x," in notes(app)


async def test_with_no_numba_the_lessons_are_listed_and_only_chaos_is_refused(monkeypatch, capsys):
    monkeypatch.setattr("neurotour.engine.networks.compiling.HAS_NUMBA", False)
    assert main(["lesson", "--list"]) == 0
    assert "chaos" in capsys.readouterr().out
    async with open_app() as app:
        await app.press("L", *["down"] * BUILT_IN.index("chaos"), "enter")
        assert "numba" in app.text
        await app.press("down", "enter")
        assert isinstance(app.app.screen, LessonPage)


async def test_a_key_says_when_the_network_lacks_its_view():
    async with open_app(net="kohonen") as app:
        await app.press("s")
        await app.until("kohonen has no sorted view")


async def test_the_inspector_can_turn_off_the_weights_that_a_step_shows():
    async with giving(GRID + 'until = 0\ninspect = "A:1"\nshow = ["weights"]') as app:
        await app.press("i")
        assert app.text.splitlines()[1].startswith("weights")
        await app.press("w")
        assert app.text.splitlines()[1].startswith("activations")
        await app.press("w", "escape", "n")  # no neuron of the new map is inspected
        assert app.text.splitlines()[1].startswith("activations")


async def test_a_clicker_chooses_a_lesson():
    async with open_app() as app:
        await app.press("L", "down", "down", "pageup", "pagedown")
        assert app.app.screen.lesson.title == load_lesson(BUILT_IN[1]).title
