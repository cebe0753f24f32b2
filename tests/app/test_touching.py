"""Events, by the app's keys and mouse."""

import asyncio
from pathlib import Path

import numpy as np
import pytest
from driving import open_app
from textual import events

from neurotour.engine import solve
from neurotour.tui.stepper import Stepper

HOPFIELD = {"source": "hopfield-tank-10", "net": "hopfield", "seed": 7}


def spelt(app):
    return list(map(str, app.session.setup.events))


async def test_a_finished_run_goes_on_after_a_shake_and_z_takes_it_back():
    async with open_app(**HOPFIELD, at=9999) as app:
        before = app.now
        await app.press("k")
        await app.until(lambda: app.now.outcome and app.now.iteration > before.iteration)
        assert spelt(app) == ["173:shake:0.5"] and app.now.length == before.length
        await app.press("y")
        assert "--do 173:shake:0.5" in app.app.screen.command
        await app.press("escape", "z")
        await app.until(lambda: app.now.outcome)
        assert spelt(app) == [] and np.array_equal(app.now.output, before.output)


async def test_an_event_after_rewinding_forks_the_run():
    async with open_app(**HOPFIELD, at=100) as app:
        await app.press("k")
        await app.finish()
        old = app.now
        await app.press("home", ".", ".", "K", "k")
        assert spelt(app) == ["2:shake:0.7"] and "paused" in app.status
        assert app.session.earlier.last.energy == old.energy
        assert "was with shake" in app.text


async def test_hold_and_release_by_key_and_by_click():
    async with open_app(**HOPFIELD, at=30) as app:
        await app.press("i")
        city, stop = app.app.screen.neuron
        await app.press("h")
        assert app.now.output[city, stop] == pytest.approx(1) and "◆" in app.text
        assert "− C (ΣV − n′)" in app.text
        await app.press(".", "h")
        assert spelt(app) == [f"30:clamp:{city + 1}:{stop + 1}", f"31:release:{city + 1}"]
        for _ in range(2):
            await app.pilot.click("#neurons", offset=(3, 2))
        assert spelt(app)[2:] == ["31:clamp:1:1"]


async def test_a_parameter_changes_from_here_on_or_says_why_not():
    async with open_app("circle:10", "fuzzy", at=500) as app:
        await app.press("p", "ctrl+u", "4", "ctrl+n")
        assert spelt(app) == ["500:set:step=4"] and "step=4" in app.status
        await app.finish()
        assert app.now.energy == solve("circle:10", "fuzzy", events=spelt(app)).energy
        await app.press("p", "enter")
        assert (spelt(app), app.session.setup.settings) == ([], {"step": 4})
    async with open_app("circle:10", "kohonen", at=50) as app:
        await app.press("p", "ctrl+u", "3", "0", "ctrl+n")
        assert "cannot change in the middle of a run" in app.text and spelt(app) == []


async def test_a_city_moved_by_keys_gets_its_optimum_proved_again():
    async with open_app("circle:8", "kohonen", at=100, prove=True) as app:
        await app.until(lambda: app.session.proof.optimum)
        round_trip = app.session.proof.optimum.length
        await app.press("d", *["left"] * 6, "escape")
        assert len(spelt(app)) == 1 and spelt(app)[0].startswith("100:move:1:")
        await app.until(
            lambda: app.session.proof.optimum and app.session.proof.optimum.length != round_trip
        )
        assert (
            app.session.proof.optimum.length
            == solve("circle:8", "kohonen", events=spelt(app)).optimum
        )
        await app.press(",")
        assert app.session.proof.optimum.length == round_trip
        await app.press("u")
        assert spelt(app)[0].startswith("0:move:1:")


async def test_dragging_a_city_neither_stops_the_run_nor_takes_many_undos():
    async with open_app("circle:8", "kohonen", at=100) as app:
        page = app.app.screen
        x, y = page.cells()[0] + (0, 1) + page.tour.region.offset
        await app.pilot.mouse_down(offset=(int(x), int(y)))
        for step in (3, 6, 9):
            page.post_message(events.MouseMove(page, x - step, y, -3, 0, 1, False, False, False))
            await app.until(lambda step=step: page.cells()[0, 0] + page.tour.region.x == x - step)
            await app.press(".")
        await app.pilot.mouse_up(offset=(int(x) - 9, int(y)))
        assert len(spelt(app)) == 3 and app.now.iteration == 103
        await app.press("z")
        assert spelt(app) == [] and app.now.iteration == 100


async def test_count_and_export_carry_the_events():
    async with open_app(**HOPFIELD, at=60) as app:
        await app.press("k", "b")
        await app.until("100 of 100")
        alone = solve("hopfield-tank-10", "hopfield", seed=20, events=["60:shake:0.5"])
        assert app.session.tally().results[20].energy == alone.energy
        await app.press("escape", "x", "enter")
        await app.until("Exported to", seconds=60)
    assert "--do 60:shake:0.5" in next(Path().glob("*/index.html")).read_text("utf-8")


async def test_the_terms_and_the_optimal_line_fit_a_small_screen():
    async with open_app(**HOPFIELD, at=9999, prove=True) as app:
        await app.until("optimal tour")
        await app.press("w")
        assert "local minimum" in app.text and "1 Shake it" in app.text
        await app.press("1")
        assert spelt(app) == ["173:shake:0.8"]
        await app.press("E")
        assert all(term in app.text for term in ("row", "column", "global", "distance"))


async def test_the_energy_axis_does_not_follow_the_first_faint_changes():
    axes = set()
    for at in (300, 559, 1000, 1275):
        async with open_app("random:20", "fuzzy", at=at) as app:
            lines = app.prose(app.app.screen.chart).split()
            axes.add(tuple(word.split("┤")[0] for word in lines if "┤" in word))
    assert len(axes) == 1 and len(axes.pop()) == 3


async def test_undo_brings_back_the_events_that_a_fork_dropped():
    async with open_app(**HOPFIELD, at=100) as app:
        await app.press("k", ">", "k")
        await app.finish()
        prepared, end = spelt(app), app.now
        await app.press(
            "home", ".", "k", "p", "ctrl+u", *"900", "down", "ctrl+u", *"900", "ctrl+n", "space"
        )
        assert len(spelt(app)) == 3
        await app.press("z")
        assert spelt(app) == ["1:shake:0.5"]
        await app.press("z")
        await app.finish()
        assert spelt(app) == prepared and np.array_equal(app.now.output, end.output)


async def test_a_lone_length_is_charted_and_a_minimum_is_that_of_the_tour_itself():
    async with open_app(**HOPFIELD, at=9999, prove=True) as app:
        await app.until("w why")
        await app.press("c")
        assert "drawn while" not in app.text
        await app.press("w")
        assert f"{2500 + 500 * app.now.length:.0f}" in app.prose(app.app.screen.notes)


@pytest.fixture
def slow_replays(monkeypatch):
    """A replay starts from iteration 0 and is still under way when the next key comes."""
    monkeypatch.setattr("neurotour.engine.runs.recording.CHECKPOINT_SECONDS", np.inf)
    monkeypatch.setattr("neurotour.tui.stepper.JUMP_SECONDS", 0)
    monkeypatch.setattr(Stepper, "drive", lambda *_: asyncio.Event().wait())


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("i h down right h", ["60:clamp", "60:clamp"]),
        ("i h h", ["60:clamp", "60:release"]),
        ("i h . k", ["60:clamp", "61:shake"]),
        ("i h space space k", ["60:clamp", "60:shake"]),
        ("k end k", ["60:shake", "shake"]),
        (", k", ["59:shake"]),
        ("k k z k", ["60:shake", "60:shake"]),
        ("k p ctrl+u 9 0 0 ctrl+n", ["60:shake", "60:set"]),
        ("k d left", ["60:shake", "60:move"]),
    ],
)
async def test_a_key_that_comes_during_a_replay_drops_no_event(slow_replays, keys, expected):
    async with open_app(**HOPFIELD, at=60) as app:
        await app.press(*keys.split())
        assert all(part in event for part, event in zip(expected, spelt(app), strict=True))
