from pathlib import Path

from driving import open_app
from PIL import Image

STEM = "neurotour-kohonen-circle-6-seed-0"


async def test_a_paused_run_is_animated_whole_with_its_events():
    async with open_app("circle:6", "kohonen", at=2, settings={"max_iterations": 5}) as app:
        await app.press("k", "home", "x", "down", "down", "enter")
        await app.until("Exported to", seconds=60)
    text = Path(f"{STEM}.html").read_text("utf-8")
    assert "At 2: shake 0.5" in text and "Converged at iteration" in text


async def test_a_gif_takes_a_new_name_and_a_second_export_must_wait():
    Path(f"{STEM}.gif").write_text("mine")
    async with open_app("circle:6", "kohonen", settings={"max_iterations": 20}) as app:
        await app.press("x", "g", "x", "h")
        assert "still being written" in app.text
        await app.press("escape")
        await app.until("Exported to", seconds=60)
    assert sorted(path.name for path in Path().iterdir()) == [f"{STEM}-2.gif", f"{STEM}.gif"]
    assert Path(f"{STEM}.gif").read_text() == "mine"
    with Image.open(f"{STEM}-2.gif") as image:
        assert image.n_frames == 21
