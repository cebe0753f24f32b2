"""Names in pictures, with and without a font that has their letters."""

from itertools import combinations

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given
from hypothesis import strategies as st

from neurotour.engine import load_map, make_map
from neurotour.engine.report import labels
from neurotour.engine.report.canvas import canvas, png
from neurotour.engine.report.drawings.maps import draw_map
from neurotour.engine.report.labels import drawn_labels, key_to_labels


def named(*names):
    return make_map([[index, index**2] for index in range(len(names))], names)


def font_of_squares(path, letters, family="Squares"):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 900), (900, 900), (900, 0)):
        pen.lineTo(corner)
    pen.closePath()
    font, glyphs = FontBuilder(1000), [".notdef", "square"]
    font.setupGlyphOrder(glyphs)
    font.setupCharacterMap(dict.fromkeys(map(ord, letters), "square"))
    font.setupGlyf(dict.fromkeys(glyphs, pen.glyph()))
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": family, "styleName": "Regular"})
    font.setupPost()
    font.save(path)


@pytest.fixture
def system_fonts(tmp_path, monkeypatch):
    """A folder that stands for the system's fonts. It begins with two that are of no use."""
    (tmp_path / "damaged.ttf").write_text("no font")
    font_of_squares(tmp_path / "boxes.ttf", "重庆北京", "Last Resort")
    monkeypatch.setattr(labels, "findSystemFonts", lambda: list(map(str, tmp_path.iterdir())))
    labels._fallbacks.cache_clear()
    yield tmp_path
    labels._fallbacks.cache_clear()


@pytest.mark.filterwarnings("error")  # matplotlib warns of a letter that it cannot draw
def test_a_font_that_matplotlib_has_not_listed_draws_the_names(system_fonts, caplog):
    font_of_squares(system_fonts / "some.ttf", "重庆")
    font_of_squares(system_fonts / "more.ttf", "北京")
    cities = named("重庆", "北京", "القاهرة")
    assert drawn_labels(cities) == cities.labels and not key_to_labels(cities)
    with canvas(2, 1, *cities.labels) as figure:
        for weight in ("normal", "bold"):
            figure.text(0, 0, " ".join(cities.labels), weight=weight)
        png(figure)
    assert not caplog.records


def test_with_no_font_a_name_is_its_number_and_is_in_the_key(system_fonts):
    cities = named("Ash", "重庆", "New 北京")
    assert drawn_labels(cities) == ["Ash", "#2", "#3"]
    assert key_to_labels(cities) == {"#2": "重庆", "#3": "New 北京"}


def test_long_names_keep_the_part_that_differs():
    names = ["Distribution Centre North", "Distribution Centre South", "Newcastle upon Tyne"]
    assert drawn_labels(named(*names)) == ["Distribu…North", "Distribu…South", "Newcastl…Tyne"]


@given(st.lists(st.tuples(*[st.sampled_from(["", "a", "b"])] * 3), min_size=3, unique=True))
def test_two_names_never_share_a_label(parts):
    names = [f"{first}Warehouse no. {middle} by the river{last}" for first, middle, last in parts]
    found = drawn_labels(named(*names))
    assert len(set(found)) == len(names) and max(map(len, found)) <= 14


@pytest.mark.parametrize(("count", "size"), [(8, 8), (60, 6)])
def test_names_are_as_large_as_fits_and_neither_overlap_nor_leave_the_picture(count, size):
    points = load_map(f"random:{count}").points
    cities = make_map(points, [f"Market town {city}" for city in range(count)])
    with canvas(3.7, 3.4) as figure:
        draw_map(axes := figure.subplots(), cities, np.arange(count), None)
        png(figure)
        shown = [name for name in axes.texts if name.get_visible()]
        boxes = [name.get_window_extent().padded(0, -3) for name in shown]
    assert {name.get_size() for name in shown} == {size} and len(shown) >= min(count, 40)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)


@pytest.mark.parametrize("seed", range(4))
def test_no_name_covers_a_city_and_few_are_nearer_to_another(seed):
    points = load_map(f"random:25:{seed}").points * (0.5, 1)
    cities = make_map(points, [f"Townsville {city}" for city in range(25)])
    with canvas(3.7, 3.4) as figure:
        draw_map(axes := figure.subplots(), cities, None, None)
        png(figure)
        shown = {city: name for city, name in enumerate(axes.texts) if name.get_visible()}
        boxes = {city: name.get_window_extent().padded(0, -3) for city, name in shown.items()}
    dots = axes.transData.transform(cities.points)
    assert len(shown) >= 23 and not any(box.count_contains(dots) for box in boxes.values())
    away = {city: dots - dots.clip(box.min, box.max) for city, box in boxes.items()}
    assert sum(np.hypot(*offsets.T).argmin() != city for city, offsets in away.items()) <= 3
