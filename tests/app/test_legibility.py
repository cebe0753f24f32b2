"""What can be read from the back of the room."""

import re

import numpy as np
import pytest
from driving import open_app
from hypothesis import given
from hypothesis import strategies as st

from neurotour.engine import load_map, make_map
from neurotour.engine.networks.ring.ring import Ring
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup
from neurotour.tui.commands.watch import command
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.heat import EIGHTHS
from neurotour.tui.drawing.lines import draw_lines
from neurotour.tui.drawing.theme import Colour, Theme

NAMED = make_map(
    np.random.default_rng(3).random((30, 2)), [f"Town{chr(97 + k % 26)}" for k in range(30)]
)


def painted(app, panel="tour"):
    picture = getattr(app.app.screen, panel)
    canvas = picture.blank_canvas()
    picture._painter(canvas)
    return canvas


def text_of(canvas):
    return [strip.text for strip in canvas.strips()]


def braille(canvas):
    return canvas.chars >> 8 == 0x28


async def test_the_first_run_says_what_it_is_and_ends_on_the_shortest_tour():
    source = next(each.default for each in command.params if each.name == "source")
    async with open_app(source, prove=True) as app:
        assert "shortest round trip" in app.text and "this city at this stop" in app.text
        for iteration, words in [
            (0, "almost even"),
            (700, "A faint wave"),
            (1500, "wave has grown"),
            (4000, "have won a stop"),
        ]:
            await app.app.screen.run_action(f"jump({iteration})")
            await app.until(lambda words=words: words in app.prose(app.app.screen.notes))
        await app.finish()
        await app.until("It found the shortest tour.")
        assert "ambiguous" in app.status and "u tuned network, L lessons" in app.text


async def test_a_step_of_the_ring_shows_its_city_its_winner_and_where_it_was():
    async with open_app("random:20:3", "kohonen", at=29) as app:
        before = app.now
        await app.press(".")
        state, canvas = app.now.state, painted(app)
        assert (
            f"{app.session.cities.label(state.city)} pulled neuron {state.winner + 1}" in app.text
        )
        assert np.array_equal(app.session.recording.just_before(app.now).output, before.output)
        colours = set(canvas.foreground[braille(canvas)].tolist())
        assert {Colour.PATH, Colour.FAINT, Colour.TOUR} < colours and len(colours) > 5


@pytest.mark.parametrize("net", ["fuzzy-tuned", "kohonen"])
async def test_no_label_covers_the_path_and_a_key_cycles_them(net):
    async with open_app(NAMED, net, at=9999) as app:
        named = painted(app)
        assert "Tow" in app.prose(app.app.screen.tour)
        await app.press("a")
        assert "Tow" not in app.prose(app.app.screen.tour)
        numbered = painted(app)
        await app.press("a")
        bare = painted(app)
        assert (bare.chars != numbered.chars).any()
        assert np.array_equal(braille(named), braille(bare)) and braille(bare).sum() > 15
        await app.press("a")
        assert np.array_equal(painted(app).chars, named.chars)


@given(st.lists(st.floats(-1e5, 1e5), min_size=2, max_size=2), st.floats(0, 1e3))
def test_a_line_from_far_outside_keeps_its_direction(far, beyond):
    inside, start = np.array([20.0, 20.0]), np.array(far)
    canvas = Canvas(20, 10, Theme())
    draw_lines(canvas, start[None], (inside + beyond * (inside - start))[None], Colour.TOUR)
    rows, columns = np.nonzero(braille(canvas))
    away, along = np.column_stack([2 * columns + 1, 4 * rows + 2]) - inside, inside - start
    assert len(rows) > 0
    assert np.abs(away @ [along[1], -along[0]]).max() <= 4 * np.hypot(*along)


async def test_zoom_pan_and_a_panel_that_fills_the_screen():
    async with open_app("random:400", "kohonen-tuned", at=9999) as app:
        await app.press("Z")
        whole = app.prose(app.app.screen.tour)
        await app.press("+", "+", "+")
        close = app.prose(app.app.screen.tour)
        assert "×8" in close and "●" in close and "●" not in whole
        await app.press("left")
        assert app.prose(app.app.screen.tour) != close
        await app.press("escape")
        assert "×8" in app.text
        page = app.app.screen
        for panel in (page.tour, page.neurons, page.chart):
            await app.press("F")
            await app.until(lambda panel=panel: panel.size == (80, 22))
        await app.press("F", "Z", "0")
        assert app.prose(app.app.screen.tour) == whole


async def test_the_rings_bars_are_its_pull_and_its_wins():
    async with open_app("random:8:5", "kohonen", at=302) as app:
        await app.press("F", "F")
        await app.until(lambda: app.app.screen.neurons.size == (80, 22))
        state, lines = app.now.state, text_of(painted(app, "neurons"))
        eighths = np.array([[max(0, EIGHTHS.find(char)) for char in line[::5]] for line in lines])
        second = next(y for y, line in enumerate(lines) if line.startswith("share of wins"))
        pull, wins = eighths[:second].sum(axis=0), eighths[second:].sum(axis=0)
        theta = app.now.network.schedule(301)["theta"]
        bell = np.exp(-(np.sin(np.pi * (np.arange(16) - 8) / 16) ** 2) / (2 * theta))
        assert pull / pull.max() == pytest.approx(bell, abs=1 / pull.max())
        assert wins / wins.max() == pytest.approx(state.wins / state.wins.max(), abs=1 / wins.max())


@pytest.mark.parametrize("net", ["kohonen", "kohonen-tuned", "elastic"])
def test_no_two_samples_of_a_young_ring_are_far_apart_on_its_chart(net):
    recording = Recording(Setup.of(load_map("random:20"), net))
    for iteration in (5, 30, 300):
        recording.seek(iteration)
        sampled = np.r_[recording.energy_curve().iterations, iteration]
        assert np.diff(sampled).max() <= max(1, iteration / 10)


async def test_a_frame_of_the_ring_works_out_its_neighbourhood_once(monkeypatch):
    async with open_app("random:20", "kohonen", at=30) as app:
        await app.press("i")
        calls, neighbourhood = [], Ring.neighbourhood
        monkeypatch.setattr(
            Ring, "neighbourhood", lambda *given: calls.append(given) or neighbourhood(*given)
        )
        await app.press(".")
        await app.until("iter 31")
        monkeypatch.delattr(Recording, "just_before")
        for panel in ("tour", "neurons", "notes"):
            painted(app, panel)
        assert len(calls) == 1


@pytest.mark.parametrize(
    ("net", "words"),
    [("chaotic-search", "@ fired .* refractory .*rested"), ("annealing", "@ moved")],
)
async def test_the_searchs_raster_has_a_legend(net, words):
    async with open_app("random:20", net, at=9, ascii_only=True) as app:
        assert re.search(words, app.prose(app.app.screen.neurons))


async def test_a_reduced_grid_says_so_and_names_both_cities_of_a_line():
    async with open_app("random:30", "fuzzy-tuned", at=9999) as app:
        grid = app.prose(app.app.screen.neurons)
        assert "reduced: 2 a line" in grid and "29/30" in grid and "●" not in grid


async def test_a_larger_step_plays_at_the_same_pace():
    async with open_app("circle:20", "fuzzy") as app:
        assert "250/s" in app.status
        await app.press("p")
        await app.type("4")
        assert "step=4" in app.status and "250/s" in app.status


async def test_rarely_used_parameters_unfold_below_the_seed():
    async with open_app("hopfield-tank-10", "hopfield") as app:
        await app.press("p")
        assert "3 more" in app.text and "width of the sigmoid" not in app.text
        await app.press(*["down"] * 8)
        await app.type("0.03")
        assert app.session.setup.settings == {"u0": 0.03}
        await app.press("p")
        assert "width of the sigmoid" in app.text
