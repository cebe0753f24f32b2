"""The first screen and its keys."""

import json
import math
import re

import numpy as np
import pytest
from driving import open_app

from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup
from neurotour.tui.main import main
from neurotour.tui.scene import FIRST_MAP
from neurotour.tui.stepper import Stepper


@pytest.mark.parametrize("net", NETWORKS)
async def test_the_app_and_run_agree_on_a_seed(net, capsys):
    main(["run", "random:12:4", "--net", net, "--seed", "3", "--json", "--optimum", "1"])
    expected = json.loads(capsys.readouterr().out)
    async with open_app("random:12:4", net, seed=3) as app:
        await app.press("+", "+", "+", "space")
        await app.until(lambda: app.now.outcome and app.now.verdict in app.status)
        assert f"seed 3 iter {expected['iterations']} " in app.status
        assert app.now.outcome == expected["outcome"]
        assert (app.now.length, app.now.energy) == (expected["length"], expected["energy"])


async def test_space_runs_and_pauses_and_a_key_steps_once():
    async with open_app() as app:
        assert "seed 0 iter 0 paused" in app.status
        await app.press(".", "right")
        assert "iter 2 paused" in app.status
        await app.press("space")
        await app.until(lambda: int(re.search(r"iter (\d+) running", app.status)[1]) > 20)
        await app.press("space")
        assert f"iter {app.now.iteration} paused" in app.status


async def test_next_seed_and_new_map_leave_a_paused_app_paused():
    async with open_app("clusters:12:5", "hopfield", settings={"A": 700}, at=5) as app:
        await app.press("r")
        assert "clusters:12:5 seed 1 iter 0 paused" in app.status
        await app.press("n")
        assert "hopfield A=700 clusters:12:6 seed 1 iter 0 paused" in app.status


async def test_speeds_go_from_one_a_second_to_flat_out():
    async with open_app() as app:
        await app.press(*"-" * 9)
        assert app.status.endswith(" 1/s")
        await app.press("+")
        assert app.session.stepper.rate > 1
        await app.press(*"+" * 9)
        assert app.status.endswith("flat out")


@pytest.mark.parametrize("net", NETWORKS)
def test_each_default_run_is_paced_to_last_ten_to_twenty_seconds(net):
    recording = Recording(Setup.of(load_map("random:20"), net))
    stepper, seconds = Stepper(recording), 0
    while not recording.outcome:
        rate, began = stepper.rate, recording.iteration
        recording.seek(began + math.ceil(rate / 20))
        seconds += (recording.iteration - began) / rate
    assert 10 <= seconds <= 20


async def test_choosing_a_network_and_the_papers_map():
    async with open_app() as app:
        await app.press("m", *["down"] * 6, "enter")
        assert "kohonen random:20" in app.status
        assert "share of wins" in app.text and "-0%" not in app.text
        await app.press("%")
        assert re.search(r"\b7-0%", app.text) and "40-0%" in app.text and "G-0%" in app.text
        await app.press("m", *["up"] * 4, "enter")
        assert "hopfield hopfield-tank-10" in app.status
        await app.press("u")
        assert "hopfield-tuned hopfield-tank-10" in app.status


async def test_sorting_the_rows_and_fixing_the_scale():
    async with open_app(at=600) as app:
        assert re.search(r"e-\d+ ■", app.text)
        await app.press("s", "f")
        rows = [line[0] for line in app.text.splitlines()[2:22]]
        assert rows == [app.session.cities.label(city) for city in app.now.tour]
        assert "-0.053 ■■■■■■ 1" in app.text


async def test_a_click_on_the_map_stops_the_ring_and_another_restarts_it():
    async with open_app(net="kohonen", at=900) as app:
        await app.press(*"-" * 6, "space")
        await app.pilot.click("#tour")
        assert "paused" in app.status and app.now.iteration >= 900
        await app.pilot.click("#tour")
        assert "running" in app.status and app.now.iteration < 100


async def test_the_proven_optimum_gives_a_gap_and_an_overlay():
    async with open_app("hopfield-tank-10", "fuzzy", at=5, prove=True) as app:
        await app.until(f"gap {app.now.length / 2.690671 - 1:.1%}")
        await app.press("o")
        assert "optimal" in app.prose(app.app.screen.tour)


async def test_a_diverged_run_says_so_on_every_screen():
    async with open_app(settings={"step": 1000}) as app:
        await app.finish()
        assert "Diverged at iteration" in app.text
        for key in "iwv":
            await app.press(key, "enter")
            assert "diverged" in app.text or "running" in app.text
            await app.press("escape")


async def test_names_stay_text_and_wide_ones_keep_lines_straight():
    names = ["[bold]x[/]", "東京", "=1+1", "Zürich", "$gap"]
    cities = make_map(np.random.default_rng(0).random((5, 2)), names, name="[red]map")
    async with open_app(cities, size=(120, 40), at=50) as app:
        assert "[red]map" in app.status
        assert all(name in app.text for name in names)
        assert {strip.cell_length for strip in app.app.screen._compositor.render_strips()} == {120}


async def test_a_grid_larger_than_its_panel_is_reduced_not_cut_off():
    async with open_app("random:120", "fuzzy") as app:
        app.now.state.a[-1, -1] = 1
        await app.press("f")
        grid = [line[:42] for line in app.text.splitlines() if "▀" in line[:42]]
        assert len(grid) == 1 and grid[0].rstrip().endswith("▀") and "120" in app.text


async def test_a_window_that_is_too_small_says_so_and_recovers():
    async with open_app() as app:
        await app.pilot.resize_terminal(30, 8)
        await app.until("Window too small")
        await app.pilot.resize_terminal(100, 30)
        await app.until("activations")
        assert "too small" not in app.text


async def test_help_and_the_palette_list_the_keys():
    async with open_app(size=(100, 50)) as app:
        await app.press("?")
        assert "Show the equations" in app.text and "Race two networks" not in app.text
        assert sum(bool(re.match(r".*│ \S", line)) for line in app.text.splitlines()) == 12
        await app.press("down")
        assert "Race two networks" in app.text and "A row for each city" in app.text
        await app.press("escape", "ctrl+p", *"sort rows")
        await app.until("(key: s)")
        await app.press("enter")
        await app.until(lambda: "sorted" in app.session.switches)


async def test_export_writes_a_page_and_says_where(tmp_path):
    async with open_app("circle:6", at=40) as app:
        await app.press("x", "x")
        await app.until("Exported to")
    (page,) = tmp_path.glob("neurotour-fuzzy-circle-6-seed-0/*.html")
    assert list(app.session.unsaved.save_on_exit()) == [f"Exported to {page}"]


@pytest.mark.parametrize("size", [(80, 24), (200, 50)], ids=str)
@pytest.mark.parametrize("ascii_only", [False, True], ids=["unicode", "ascii"])
@pytest.mark.parametrize(("net", "at"), [("fuzzy", 1900), ("hopfield", 12), ("kohonen", 900)])
async def test_snapshot(net, at, ascii_only, size, snapshot):
    async with open_app(
        "random:20", net, size, at=at, ascii_only=ascii_only, optimum=4.36442
    ) as app:
        await app.until("help")
        assert app.text == snapshot


async def test_the_first_run_ends_by_saying_that_it_was_picked():
    async with open_app(FIRST_MAP, prove=True) as app:
        assert "picked" not in app.text
        await app.finish()
        await app.until("It found the shortest tour.")
        assert "This map and seed were picked" in app.prose(app.app.screen.notes)
        await app.press("r")
        await app.finish()
        assert "picked" not in app.text and "too long" in app.text
