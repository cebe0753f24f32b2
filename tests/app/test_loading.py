import sys

import numpy as np
import pytest
from driving import open_app

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.reference.baselines import two_opt
from neurotour.engine.reference.optimum import find_optimum
from neurotour.tui.lessons.lesson import load_lesson
from neurotour.tui.screens.share import share_command

TOWNS = "town,north,east\nAyr,55.5,-4.6\nBude,50.8,-4.5\nDeal,51.2,1.4\n"


async def test_a_refusal_is_settled_by_typing_its_option(tmp_path):
    (tmp_path / "my towns.csv").write_text(TOWNS)
    async with open_app() as app:
        await app.press("l", "up", "enter")
        await app.until("not known titles")
        await app.press(*" --columns name,lat,lon", "enter")
        await app.until("Read 3 cities on the globe")
        assert "'my towns.csv' --columns name,lat,lon" in share_command(app.session)
        await app.press("l")
        assert "my towns.csv --columns name,lat,lon" in app.text


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
async def test_an_escape_code_in_a_name_is_shown_as_text_and_the_file_loads(tmp_path):
    (tmp_path / "a\x1b[2Jb.csv").write_text("0,0\n3,0\n3,4\n")
    async with open_app() as app:
        await app.press("l", "up")
        assert "\x1b" not in app.text and app.text.count("a\\x1b[2Jb.csv") == 2
        await app.press("enter")
        await app.until("Read 3 cities")
        assert "\x1b" not in app.text


async def test_every_screen_copes_with_missing_roads(tmp_path):
    (tmp_path / "a.csv").write_text("from,to,km\nA,B,1\nA,C,2\nA,D,3\nB,C,4\n")
    async with open_app("a.csv", "softassign", prove=True) as app:
        await app.finish()
        await app.until(lambda: app.session.proof.optimum)
        app.app.clear_notifications()
        await app.until("The tour needs 1 missing")
        await app.press("w")
        await app.until("The tour needs 1 missing road: ")
        await app.press("escape", "b")
        await app.until("needs 1")


@pytest.mark.parametrize("prove", [True, False])
async def test_a_poor_tour_beside_the_map_gives_way(tmp_path, prove):
    cities = load_map("random:20")
    tours = (np.random.default_rng(seed).permutation(20) for seed in range(30))
    poor = max((two_opt(cities, tour) for tour in tours), key=cities.tour_length)
    np.savetxt("a.txt", cities.coordinates)
    np.savetxt("a.opt.tour", poor + 1, "%d")
    async with open_app("a.txt", "kohonen-tuned", prove=prove) as app:
        if prove:
            await app.until(lambda: app.session.proof.optimum.origin == "proven")
            assert app.session.proof.optimum.length == find_optimum(cities).length
        else:
            await app.finish()
            await app.until(lambda: app.session.proof.optimum is None)
            assert "beats" not in app.text


def test_a_lesson_says_how_to_read_its_map(tmp_path):
    (tmp_path / "towns.csv").write_text(TOWNS)
    keys = "columns = 'name,lat,lon'\nencoding = 'utf-8'\naverage = true\n"
    (tmp_path / "a.toml").write_text(f"version = 1\n[[step]]\nmap = 'towns.csv'\n{keys}")
    [step] = load_lesson("a.toml").steps
    assert "--columns name,lat,lon --encoding utf-8 --average" in step.setup.command()
    (tmp_path / "a.toml").write_text(f"version = 1\n[[step]]\n{keys}")
    with pytest.raises(InputError, match="give map beside it"):
        load_lesson("a.toml")


@pytest.mark.parametrize(("key", "count"), [("m", 18), ("v", 17)])
async def test_the_chooser_shows_every_network_under_its_idea_at_80_by_24(key, count):
    async with open_app() as app:
        await app.press(key)
        lines = [line.strip("│ ") for line in app.text.splitlines()]
        first = lines.index("Grids: a neuron for each city and stop")
        words = [line.split()[0] for line in lines[first : first + count]]
        assert set(NETWORKS) <= set(words) and words[-2:] == ["A", "annealing"]
        assert words[words.index("Chaos:") + 1 :][:2] == ["chaotic", "chaotic-search"]
        await app.press("home", "up", "enter")
        assert "annealing" in app.text and "A baseline, not a network" not in app.text


async def test_workbooks_are_listed_and_a_long_refusal_is_whole_among_many_files(tmp_path):
    for name in ["a.ods", "b.xls", "c.xlsx", *(f"map{number}.csv" for number in range(30))]:
        (tmp_path / name).write_text(TOWNS)
    with pytest.raises(InputError) as refusal:
        load_map("map0.csv")
    async with open_app() as app:
        await app.press("l")
        assert all(word in app.text for word in ("a.ods", "b.xls", "c.xlsx", "workbook"))
        await app.type("map0.csv")
        await app.until("Error")
        shown = " ".join(app.text.replace("│", " ").split())
        assert " ".join(str(refusal.value).split()) in shown


async def test_a_map_is_not_saved_under_the_ending_of_another_format(tmp_path):
    (tmp_path / "a.xlsx").write_text("precious")
    async with open_app("circle:6") as app:
        await app.press("e", "s")
        await app.type("a.xlsx")
        await app.press("enter")
        assert "writes CSV, not .xlsx" in app.text
    assert (tmp_path / "a.xlsx").read_text() == "precious"
