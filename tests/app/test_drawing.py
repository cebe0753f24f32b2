import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.color import Color

from neurotour.engine.runs.recording import Curve
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.chart import Level, Series, draw_chart, reduce_curve
from neurotour.tui.drawing.cities import Viewport
from neurotour.tui.drawing.heat import levels_of, paint_levels
from neurotour.tui.drawing.lines import draw_loop
from neurotour.tui.drawing.theme import Colour, Theme


def text_of(canvas):
    return [strip.text for strip in canvas.strips()]


def test_a_square_is_drawn_square():
    canvas, corners = (
        Canvas(60, 11, Theme(ascii=True)),
        np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]]),
    )
    draw_loop(canvas, Viewport.around(corners, canvas).dots(corners), Colour.TOUR)
    lines = text_of(canvas)
    assert all(line.strip() for line in lines)
    assert len(lines[5].strip()) == 21 and lines[5].count("|") == 2  # 10 lines by 20 columns


def test_north_is_up():
    canvas, points = Canvas(20, 10, Theme()), np.array([[0, 0], [0.5, 1], [1, 0]])
    cells = Viewport.around(points, canvas).cells(points)
    assert cells[1, 1] == 0 and cells[0, 1] == 9 and cells[0, 0] < cells[2, 0]


@pytest.mark.parametrize("light", [False, True])
@pytest.mark.parametrize(("depth", "thrifty"), [("true", False), ("256", False), ("true", True)])
def test_lightness_runs_one_way_along_the_heat_scale(depth, thrifty, light):
    colours = np.array([each.get_truecolor() for each in Theme(depth, False, light, thrifty).heat])
    luminance = (colours / 255) ** 2.2 @ (0.2126, 0.7152, 0.0722)
    assert (np.diff(luminance[::-1] if light else luminance)[1:] > 0).all()


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize("depth", ["true", "256", "16", "none"])
def test_every_look_tells_levels_apart_at_any_magnitude(depth, ascii_only):
    canvas = Canvas(40, 1, Theme(depth, ascii_only))
    values = np.tile(np.linspace(0, 1e-10, 40), (2, 1))
    paint_levels(canvas, levels_of(values, 0, 1e-10, canvas.theme))
    cells = {(char, each.style.bgcolor) for each in canvas.strips()[0] for char in each.text}
    assert len(cells) >= 6
    assert depth != "16" or all(isinstance(c, Color) and c.number < 8 for c in canvas.theme.heat)


@given(
    st.lists(st.floats(), max_size=30), st.floats(0, 1e15), st.integers(0, 50), st.integers(0, 12)
)
def test_any_series_can_be_charted_twice(values, level, width, height):
    curve = Curve(np.arange(len(values), dtype=float), np.array(values, float))
    pictures = []
    for _ in range(2):
        canvas = Canvas(width, height, Theme())
        levels = [Level("far", level, Colour.GOOD)]
        draw_chart(
            canvas,
            [Series(curve, Colour.TOUR)],
            anchors=[0] * (width % 2),
            last_iteration=5,
            levels=levels,
            cursor=99,
            headroom=1.2,
        )
        pictures.append(text_of(canvas))
    assert pictures[0] == pictures[1] and len(pictures[0]) == height


def test_a_reduced_curve_keeps_its_extremes():
    values = np.random.default_rng(0).random(10_000)
    values[[1234, 7777]] = 5, -5
    x, y = reduce_curve(Curve(np.arange(10_000.0), values), 40)
    assert len(x) <= 82 and {0, 1234, 7777, 9999} <= set(x) and (y.max(), y.min()) == (5, -5)
