import os
from pathlib import Path

from driving import open_app

from neurotour.engine import load_map
from neurotour.tui.main import main


async def saved_after(*keys, source="circle:8", folder=Path()):
    """The sizes of the maps on disk after these keys and quitting."""
    async with open_app(source) as app:
        await app.press(*keys)
    words = list(app.session.unsaved.save_on_exit())
    assert len(words) == len(list(folder.glob("*.csv")))
    return sorted(len(load_map(path)) for path in folder.glob("*.csv"))


async def test_an_accepted_edit_is_saved_and_a_cancelled_one_is_not():
    assert await saved_after(*"eaa", "enter", *"ed", "escape") == [10]


async def test_editing_a_second_map_keeps_the_first():
    assert await saved_after(*"ea", "enter", *"neaa", "enter") == [9, 11]


async def test_quitting_with_the_editor_open_keeps_the_draft():
    assert await saved_after(*"ed") == [7]


async def test_with_no_working_folder_edits_and_exports_go_home(tmp_path, monkeypatch):
    for folder in ("home", "gone"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "gone")
    os.rmdir(tmp_path / "gone")
    assert await saved_after(*"ea", "enter", "l", "escape", folder=tmp_path / "home") == [9]
    async with open_app("circle:5", at=3) as app:
        await app.press("x", "x")
        await app.until("Exported to", seconds=60)
    assert len(list(tmp_path.glob("home/*/index.html"))) == 1


async def test_with_no_folder_at_all_the_map_is_printed(monkeypatch):
    async with open_app("circle:8") as app:
        await app.press(*"ea", "enter")
    monkeypatch.setattr(Path, "touch", lambda *_, **__: open("/"))  # noqa: SIM115
    warning, text = app.session.unsaved.save_on_exit()
    assert "could not be saved" in warning
    assert len(text.splitlines()) == 10


def test_a_report_never_overwrites_its_own_map(capsys):
    Path("p").mkdir()
    Path("p/summary.csv").write_text(text := "x,y\n0,0\n1,0\n1,1\n0,2\n")
    assert main(["report", "p", "--map", "p/summary.csv", "--force"]) == 2
    assert "overwrite the input" in capsys.readouterr().err
    assert Path("p/summary.csv").read_text() == text
