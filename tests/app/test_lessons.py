"""Each lesson runs by its keys, and what its captions claim really happens."""

import math

import numpy as np
import pytest
from driving import open_app

from neurotour.engine.batch.seeds import run_seeds
from neurotour.engine.batch.summary import summarise
from neurotour.engine.errors import InputError
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.explanation import explain
from neurotour.tui.lessons.lesson import BUILT_IN, load_lesson
from neurotour.tui.main import main
from neurotour.tui.screens.lesson import LessonPage, fill_in
from neurotour.tui.stepper import FLAT_OUT


async def play(name):
    """The snapshot at the end of each step. Every text must fit whole at 80 × 24."""
    ends = []
    async with open_app() as app:
        await app.press(*"---L", *["down"] * BUILT_IN.index(name), "enter")
        page = app.app.screen

        def shows(text):
            page.draw()  # a proof may have ended since the last frame
            filled = fill_in(text, page.scene(), app.session.optima.now.proving)
            return " ".join(filled.split()) in app.prose(page.notes)

        for step in page.lesson.steps:
            assert page.step is step
            elsewhere = step.rival or step.count
            if step.ask or elsewhere:
                await app.until(lambda: "running" not in app.status)  # it may jump to its start
                assert shows(step.ask or step.caption) and app.now.iteration <= step.begins
                await app.press("pagedown")
            if elsewhere:
                await app.press("end")
                await app.until("100 of 100" if step.count else "2-opt")
                lanes = getattr(app.app.screen, "lanes", [])
                await app.until(lambda lanes=lanes: all(lane.recording.outcome for lane in lanes))
                ends.append([lane.recording.now for lane in lanes] or app.session.tally().results)
                await app.press("pagedown")
                assert shows(step.result)
                await app.press("enter")
                continue
            assert shows(step.caption) or (page.arrived(app.now) and shows(step.result))
            app.session.stepper.change_speed(2 * FLAT_OUT)
            await app.until("enter: next")
            app.session.stepper.change_speed(-2 * FLAT_OUT)  # slow enough to read the next caption
            assert shows(step.result or step.caption)
            ends.append(app.now)
            await app.press("enter")
        assert "Lessons" in app.text
    return ends


def gap(snapshot):
    return find_optimum(snapshot.network.cities).gap(snapshot.length)


async def test_order_out_of_noise():
    start, early, band, visible, end = await play("order")
    assert start.output.max() < 1e-10 and gap(start) > 1
    assert early.iteration == 600 and early.output.max() < 1e-8 and gap(early) == 0
    assert np.corrcoef(early.output.ravel(), band.output.ravel())[0, 1] > 0.9
    assert band.output.max() < 0.01 and visible.output.max() > 0.3
    assert visible.energy < band.energy - 0.1
    assert end.outcome == "converged" and gap(end) == 0


async def test_why_the_read_out_exists():
    _, strict, lenient, last = await play("read-out")
    assert (strict.outcome, strict.iteration, lenient.outcome) == ("ambiguous", 10_000, "ambiguous")
    assert "share stops" in " ".join(explain(strict).reasons)
    assert np.array_equal(strict.output, lenient.output)
    assert gap(last) < 0.02


async def test_valid_against_short():
    valid, failed, counted, strong, sparse = await play("valid-or-short")
    assert valid.outcome == "converged" and round(gap(valid), 2) == 0.17
    stops = failed.network.winners(failed.state).sum(axis=1)
    assert failed.tour is None and stops.min() == 0 and stops.max() == 2
    assert strong.outcome == "converged" and round(gap(strong), 2) == 0.77
    published, doubled = (summarise(list(run_seeds(s.setup, range(100)))) for s in (failed, strong))
    assert summarise(list(counted.values())).ambiguous == published.ambiguous
    assert 70 <= published.ambiguous <= 90 and doubled.converged >= 85
    assert doubled.mean_length > published.mean_length
    assert sparse.network.winners(sparse.state).sum() < 10


async def test_the_encoding():
    alphabet, _, best, loose, blind, both, *_ = await play("encoding")
    assert alphabet.tour.tolist() == list(range(10)) and math.factorial(9) // 2 == 181_440
    assert round(math.factorial(19) / 2, -16) == 6e16
    assert gap(best) == 0
    stops = (loose.output > 0.8).sum(axis=1)
    assert loose.tour is None and stops.max() >= 3 and (stops == 0).sum() >= 3
    assert blind.outcome == both.outcome == "converged" and gap(both) < gap(blind) - 0.2
    terms = both.network.energy_terms(both.state)
    assert terms["row"] + terms["column"] < 0.25 * both.energy


async def test_one_update():
    start, before, after, _, _, end = await play("one-update")
    assert len(start.output) == 16 and after.iteration == before.iteration + 1
    city = before.network.places[after.state.city]
    winner = np.abs(before.state.w - city).argmin()
    shares = np.abs(after.state.w - before.state.w) / np.abs(city - before.state.w)
    assert after.state.winner == winner == shares.argmax()
    assert shares[winner] > shares[winner - 1] > shares[winner - 2] > 0.01
    assert end.outcome == "converged" and gap(end) < 0.05


async def test_the_chase():
    _, moved, counted, (ring, grid) = await play("chase")
    assert moved.energy < 0.02 and gap(moved) == 0
    assert [run.outcome for run in counted.values()] == ["converged"] * 100
    assert (len(ring.output), grid.output.size) == (40, 400) and gap(grid) > gap(ring) + 0.3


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


async def test_attractors():
    settled, small, large, held, released = await play("attractors")
    assert all(each.outcome == "converged" for each in (settled, small, large, held, released))
    assert np.array_equal(small.tour, settled.tour) and small.iteration > 300
    assert gap(large) < gap(settled) - 0.1 and large.energy < settled.energy
    assert held.tour[0] == 0 and np.array_equal(released.tour, held.tour)
    assert not released.phase.held


async def test_the_ring():
    start, collapsed, end, narrow = await play("ring")
    perimeter = lambda each: np.abs(each.state.w - np.roll(each.state.w, 1)).sum()  # noqa: E731
    assert len(start.output) == 40 and perimeter(start) > 15 and perimeter(collapsed) < 2
    assert collapsed.network.neighbourhood(collapsed.state, 30).mean() > 0.5
    assert end.outcome == "converged" and gap(end) < 0.05
    assert narrow.energy < 0.02 and gap(narrow) > 0.5


async def test_mending_a_network():
    fuzzy, fuzzy_tuned, hopfield, hopfield_tuned = await play("mending")
    assert fuzzy.outcome == "ambiguous" and round(gap(fuzzy), 2) == 0.19
    assert hopfield.length is None or gap(hopfield) > 0.3
    for tuned in (fuzzy_tuned, hopfield_tuned):
        assert tuned.outcome == "converged" and gap(tuned) < 0.05


async def test_chaos_as_a_search():
    lone, plain, chaotic, counted, search, raced = await play("chaos")
    trace = [each.output[0, 0] for each in lone.setup.run().snapshots()]
    cycle = lambda at, period: abs(trace[at] - trace[at + period]) < 0.02  # noqa: E731
    assert len(np.unique(np.round(trace[50:400], 2))) > 30
    assert cycle(481, 4) and not cycle(481, 2)
    assert cycle(800, 2) and not cycle(800, 1) and cycle(998, 1)
    assert plain.verdict == "invalid" and plain.iteration <= 200
    assert chaotic.outcome == "converged" and gap(chaotic) == 0
    assert sum(each.length == pytest.approx(chaotic.length) for each in counted.values()) >= 95
    assert [each.network.name for each in raced] == ["chaotic-search", "annealing"]
    assert all(gap(each) < 0.01 for each in (search, *raced))


async def test_a_what_if_leaves_the_script_and_enter_returns_to_it():
    async with open_app() as app:
        await app.press("L", *["down"] * BUILT_IN.index("order"), "enter", "r")
        assert "seed 1" in app.status and "back to the lesson" in app.text
        await app.press("enter")
        assert "seed 0" in app.status and "Each cell is a neuron" in app.text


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
