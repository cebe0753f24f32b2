"""The player and the report in Chromium, at the sizes that people use."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from neurotour.engine.animation.slide import INCHES, PIXELS
from neurotour.engine.animation.writing import write_animation
from neurotour.engine.files.load import load_map
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.report.pack import write_pack
from neurotour.engine.runs.setup import Setup

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
CONTROLS = "#play, #back, #on, #slider, #speed"
WORDS = "#standing, #length, #event"
IN_VIEW = """all => all.map(each => {
  const {left, right, top, bottom} = each.getBoundingClientRect();
  const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
  return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight && onTop === each;
})"""
SCALES = "all => all.map(each => each.clientWidth / each.dataset.width)"
USUAL_TYPE = 8 / 72 * PIXELS[0] / INCHES[0]
SMALLEST_TYPE = 6 / 72 * PIXELS[0] / INCHES[0]  # in a picture's own pixels


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    path = tmp_path_factory.mktemp("player") / "run.html"
    events = ["3:move:A:0.9,0.9", "4:move:B:0.1,0.2"]
    setup = Setup.of(load_map("random:8"), "kohonen", {"max_iterations": 8}, events=events)
    for each in (path, path.with_suffix(".gif")):
        write_animation(setup, each, find_optimum(setup.final_cities))
    return path


@pytest.fixture
def visit(browser):
    """Opens a file in a window of that size, and fails on any error in its script."""
    pages, errors = [], []

    def open_page(path, width=1366, height=680, phone=False):
        size = {"width": width, "height": height}
        pages.append(page := browser.new_page(viewport=size, is_mobile=phone, has_touch=phone))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not errors


def frame_shown(page):
    return int(page.input_value("#slider"))


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= visualViewport.width")


@pytest.mark.parametrize("size", [(390, 844), (360, 640)])
def test_a_phone_keeps_the_words_and_controls_in_view_and_large_enough(visit, player, size):
    page = visit(player, *size, phone=True)
    page.tap("text=At 4: move B")
    assert fits_its_width(page)
    for top in (0, 300, 9999):
        page.evaluate(f"scrollTo(0, {top})")
        assert page.eval_on_selector_all(f"{CONTROLS}, {WORDS}", IN_VIEW) == [True] * 8
    sizes = page.eval_on_selector_all(WORDS, "all => all.map(e => getComputedStyle(e).fontSize)")
    assert min(float(each.removesuffix("px")) for each in sizes) >= 14
    assert SMALLEST_TYPE * min(page.eval_on_selector_all("canvas", SCALES)) >= 9


@pytest.mark.parametrize("size", [(560, 315), (844, 390), (1340, 650)])
def test_a_frame_shows_the_pictures_words_and_controls_at_once(visit, player, tmp_path, size):
    course = tmp_path / "course.html"
    course.write_text(f'<iframe src="{player.as_uri()}" width={size[0]} height={size[1]}></iframe>')
    frame = visit(course).frames[1]
    frame.press("body", "End")
    assert frame.eval_on_selector_all(f"canvas, {CONTROLS}, {WORDS}", IN_VIEW) == [True] * 11
    assert frame.locator("#panels").bounding_box()["height"] > 0.6 * size[1]
    assert fits_its_width(frame)
    assert USUAL_TYPE * min(frame.eval_on_selector_all("canvas", SCALES)) >= 10


@pytest.mark.parametrize("focus", ["body", "#speed", "#slider", "#back"])
def test_the_keys_step_wherever_the_focus_is(visit, player, focus):
    page, seen = visit(player), []
    for key in ["ArrowLeft", "ArrowRight", "PageDown", "PageUp", "End", "Home"]:
        page.press(focus, key)
        seen.append(frame_shown(page))
    assert seen == [0, 1, 2, 1, int(page.get_attribute("#slider", "max")), 0]
    assert page.input_value("#speed") == "1"


def test_space_presses_a_button_and_otherwise_plays(visit, player):
    page = visit(player)
    page.click("text=At 4: move B")
    page.press("#back", "Space")
    assert (frame_shown(page), page.inner_text("#play")) == (3, "Play")
    page.press("#speed", "ArrowDown")
    page.press("#speed", "Space")
    assert frame_shown(page) > 3 and page.input_value("#speed") == "2"
    page.wait_for_selector("#standing:has-text('converged')")
    assert page.inner_text("#play") == "Play"


def test_a_step_is_announced_and_play_is_not(visit, player):
    page = visit(player)
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    status = page.get_by_role("status")
    assert page.locator(".event").all_inner_texts() == [
        "At 3: move A to 0.9,0.9",
        "At 4: move B to 0.1,0.2",
    ]
    page.click("text=At 3: move A")
    page.keyboard.press("Space")
    assert status.get_attribute("aria-live") == "off"
    page.keyboard.press("ArrowRight")
    assert status.get_attribute("aria-live") == "polite"
    words = " ".join(status.inner_text().split())
    assert words.startswith("iteration 5 length ") and words.endswith("% At 4: move B to 0.1,0.2")


def test_the_pictures_are_the_gifs_panels(visit, player):
    page = visit(player, 1920, 1400)
    page.evaluate("show(5)")
    drawn = "all => all.map(each => [+each.dataset.left, each.toDataURL()])"
    page.add_style_tag(content="figure { flex: none; width: 600px }")  # so that none is reduced
    page.evaluate("onresize()")
    with Image.open(player.with_suffix(".gif")) as gif:
        gif.seek(5)
        whole = np.array(gif.convert("RGB"))
    for left, address in page.eval_on_selector_all("canvas", drawn):
        panel = Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB")
        strip, wanted = whole[:, left : left + panel.width], np.array(panel)
        assert any((strip[top : top + panel.height] == wanted).all() for top in range(120, 180))


def test_a_report_published_alone_fits_a_phone_and_gives_its_tables(visit, tmp_path):
    made = write_pack(tmp_path / "pack", load_map("random:6"), "kohonen", runs=1)
    page = visit(made.rename(tmp_path / "alone.html"), 360, 640, phone=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#better img").bounding_box()["width"] > 500
    with page.expect_download() as download:
        page.click("text=run-2-tour.csv")
    assert download.value.suggested_filename == "run-2-tour.csv"
    assert download.value.path().read_bytes() == made.with_name("run-2-tour.csv").read_bytes()
