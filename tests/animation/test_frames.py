"""Which iterations get a frame, and what the frames show."""

import base64
import io
import json
import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from PIL import Image, ImageSequence

from neurotour.engine.animation.keyframes import EVENT_MS, MAX_FRAMES, keyframes, separate_events
from neurotour.engine.animation.slide import INCHES, Slide, describe_frame
from neurotour.engine.animation.writing import write_animation
from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.report.canvas import BLUE, GOLD, ORANGE, Drawing, canvas
from neurotour.engine.report.drawings.maps import draw_tour
from neurotour.engine.report.drawings.states import draw_state
from neurotour.engine.runs.recording import record_run
from neurotour.engine.runs.setup import Setup

STATE, TOUR, CURVES = np.s_[130:720, :570], np.s_[130:720, 590:1130], np.s_[130:, 1150:]
FOOT, TOP_OF_PANELS = np.s_[830:], 128


def setup_for(source="circle:8", net="kohonen", *events, **settings):
    return Setup.of(load_map(source), net, settings, events=events)


def at(setup, iteration):
    run = setup.run()
    run.advance(iteration)
    return run.snapshot()


def gif_frames(path):
    with Image.open(path) as image:
        return [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


def page_value(text, name):
    return json.loads(re.search(rf"^const {name} = (.*);$", text, re.MULTILINE)[1])


def decoded(address):
    return Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGBA")


def has(pixels, colour):
    return (pixels[..., :3] == np.round(255 * np.array(to_rgb(colour)))).all(axis=-1).any()


@pytest.fixture
def few_frames(monkeypatch):
    monkeypatch.setattr("neurotour.engine.animation.keyframes.MAX_FRAMES", 3)
    monkeypatch.setattr("neurotour.engine.animation.keyframes.MIN_SPREAD", 2)


def test_frames_go_where_the_energy_falls():
    record = record_run(setup_for("random:20", "fuzzy"), None)
    iterations = np.array(list(keyframes(record)))
    fallen = record.energy.values / record.energy.values[-1]
    falling = (fallen > 0.02) & (fallen < 0.98)
    assert falling.mean() < 0.2
    assert falling[iterations].mean() > 0.3
    assert (iterations > 5000).mean() < 0.15


@settings(max_examples=15)
@given(st.integers(1, 300), st.lists(st.integers(0, 400), max_size=4))
def test_the_ends_and_both_sides_of_each_event_have_a_frame(length, shakes):
    events = [f"{when}:shake:0.5" for when in shakes]
    record = record_run(setup_for("circle:5", "kohonen", *events, max_iterations=length), None)
    chosen, end = keyframes(record), record.last.iteration
    assert list(chosen) == sorted(chosen)
    assert (min(chosen), max(chosen)) == (0, end)
    assert min(end + 1, 0.8 * MAX_FRAMES) <= len(chosen) <= MAX_FRAMES
    assert all(chosen[when] == EVENT_MS and max(0, when - 1) in chosen for when in shakes)


def test_a_drag_neither_floods_the_frames_nor_hides_another_event():
    drag = [f"{100 + step}:move:1:{step / 300},0.1" for step in range(300)]
    chosen = keyframes(record_run(setup_for("circle:8", "kohonen", *drag, "900:shake:1"), None))
    assert len(chosen) <= MAX_FRAMES
    assert [when for when, ms in chosen.items() if ms == EVENT_MS] == [100, 900]


@pytest.mark.parametrize("net", NETWORKS)
def test_every_network_moves_in_all_three_panels(net, tmp_path, few_frames):
    write_animation(setup_for("random:9", net, "20:move:2:0.1,0.9"), tmp_path / "a.gif", None)
    frames = gif_frames(tmp_path / "a.gif")
    assert frames[0].shape == (900, 1600, 3)
    assert (frames[0][0, 0] == 255).all()
    for panel in (STATE, TOUR, CURVES):
        assert (frames[0][panel] != frames[-1][panel]).any()
    assert [has(frame[FOOT], ORANGE) for frame in (frames[0], frames[-2])] == [False, True]


def test_both_forms_decode_to_the_slide_drawn_afresh(tmp_path, few_frames):
    """Only changes are kept, so a slip would leave ghosts of earlier frames."""
    setup = setup_for("random:8", "hopfield", "40:shake:0.9", "50:clamp:2:3")
    optimum = find_optimum(setup.cities)
    for name in ("a.gif", "a.html"):
        write_animation(setup, tmp_path / name, optimum)
    text = (tmp_path / "a.html").read_text("utf-8")
    backdrop, record = decoded(page_value(text, "backdrop")), record_run(setup, optimum)
    pairs = zip(gif_frames(tmp_path / "a.gif"), page_value(text, "frames"), strict=True)
    for from_gif, frame in pairs:
        from_page = Image.alpha_composite(backdrop, decoded(frame["picture"]))
        band = from_gif[TOP_OF_PANELS : TOP_OF_PANELS + backdrop.height]
        assert (np.array(from_page.convert("RGB")) == band).all()
        with canvas(*INCHES) as figure:
            fresh = Slide(figure, record).at(at(setup, frame["iteration"]))[..., :3].astype(int)
        assert np.abs(fresh - from_gif).max() < 50
        assert has(from_gif[TOUR], GOLD)
    assert has(from_gif[TOUR], BLUE)


def test_an_earlier_frame_has_its_own_map_and_tour_and_no_optimum():
    setup = setup_for("random:8", "kohonen", "500:move:3:2,2")
    record, early = record_run(setup, find_optimum(setup.final_cities)), at(setup, 499)
    with canvas(3, 3) as figure:
        draw_tour(drawing := Drawing(record.last), axes := figure.subplots(), record.optimum)
        drawing.show(early)
        lines = {line.get_color(): line for line in axes.lines if line.get_visible()}
        assert axes.dataLim.contains(2, 2)
    assert GOLD not in lines
    assert (lines[BLUE].get_xydata()[:-1] == setup.cities.points[early.tour]).all()
    assert "gap" not in describe_frame(record, early, setup.cities)["length"]
    assert "gap" in describe_frame(record, record.last, setup.cities)["length"]


def test_a_reduced_grid_keeps_every_winner_and_says_so():
    last = at(setup_for("random:200", "softassign"), 0)
    last.state.a[:] = np.eye(200)
    with canvas(3, 3) as figure:
        draw_state(last.network, Drawing(last), axes := figure.subplots())
    cells = axes.images[0].get_array()
    assert len(cells) < 200 and "reduced" in axes.get_xlabel()
    assert (cells.max(axis=0) == 1).all() and (cells.max(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("net", "changes"), [("fuzzy", {"step": 1000}), ("kohonen", {"max_iterations": 1})]
)
def test_a_run_that_blows_up_or_ends_at_once_has_every_iteration(net, changes, tmp_path):
    last = write_animation(setup_for("random:6", net, **changes), tmp_path / "a.gif", None)
    frames = gif_frames(tmp_path / "a.gif")
    assert len(frames) == last.iteration + 1
    assert all((a != b).any() for a, b in pairwise(frames))


def slide_of(setup, figure, optimum=None):
    slide = Slide(figure, record_run(setup, optimum))
    slide.at(slide.record.last)
    return slide


def test_moves_of_two_cities_are_two_events_even_if_their_drags_alternate():
    drags = [f"{100 + step}:move:{1 + step % 2}:{step / 50},0.1" for step in range(40)]
    record = record_run(setup_for("circle:8", "kohonen", *drags, "101:move:3:1,1"), None)
    found = [(event.iteration, event.city) for event in separate_events(record)]
    assert found == [(100, 0), (101, 1), (101, 2)]


@pytest.mark.parametrize(
    ("events", "since"), [(["50:shake:1"], 0), (["200:move:3:2,2", "500:move:4:0,2"], 500)]
)
def test_the_optimum_is_charted_from_the_last_move(events, since):
    setup = setup_for("random:8", "kohonen", *events)
    optimum = find_optimum(setup.final_cities)
    with canvas(*INCHES) as figure:
        slide = slide_of(setup, figure, optimum)
    (gold,) = slide.panels[2].axes[1].collections
    ends = [[since, optimum.length], [slide.record.last.iteration, optimum.length]]
    assert gold.get_segments()[0].tolist() == ends


def test_a_chaotic_run_charts_all_its_energy_and_one_neuron():
    setup = setup_for("random:12", "chaotic", beta=0.01)
    with canvas(*INCHES) as figure:
        energy, neuron = slide_of(setup, figure).panels[2].axes
    steps = list(setup.run().snapshots())
    low, high = energy.get_ylim()
    assert all(low < step.energy < high for step in steps)
    city, stop = re.fullmatch(r"Neuron: (\w) at stop (\d+)", neuron.get_title("left")).groups()
    truth = [step.output[setup.cities.find(city), int(stop) - 1] for step in steps]
    assert neuron.lines[1].get_linestyle() == "None" and np.ptp(truth) > 0.9
    assert neuron.lines[1].get_ydata() == pytest.approx(truth, abs=1e-3)


def test_a_slide_has_room_for_every_changed_parameter():
    changes = {"A": 512.125, "B": 513.125, "C": 201.125, "D": 499.125, "n_prime": 9.125}
    changes |= {"u0": 0.021125, "dt": 1.125e-06, "threshold": 0.71125, "max_iterations": 12}
    with canvas(*INCHES) as figure:
        slide_of(setup_for("circle:6", "hopfield", **changes), figure)
        (line,) = (each for each in figure.texts if "A=" in each.get_text())
        assert line.get_window_extent().x1 < figure.bbox.x1
    assert set(line.get_text().split()) == {f"{name}={value}" for name, value in changes.items()}


def test_a_caption_names_a_city_as_the_map_does():
    cities = make_map([[0, 0], [3, 0], [3, 4]], ["Ash", "\U0002fff0", "Elm"], name="\U0002fff0")
    setup = Setup.of(cities, "kohonen", {"max_iterations": 9}, events=["2:move:2:4,0"])
    with canvas(*INCHES) as figure:
        slide_of(setup, figure).at(at(setup, 2))
    written = {each.get_text() for each in figure.findobj(Text)}
    assert {"#2", "At 2: move #2 to 4,0", "#2 is city 2 in the map’s list"} < written
    assert "kohonen, seed 0, on 3 cities" in written


def test_long_names_leave_room_for_the_colour_bars_two_numbers():
    cities = make_map(load_map("random:12").points, [f"Market town {k}" for k in range(12)])
    with canvas(*INCHES) as figure:
        _, bar = slide_of(Setup.of(cities, "fuzzy-tuned"), figure).panels[0].axes
        low, high = (each.get_window_extent() for each in bar.texts)
    assert low.height > 50 and low.y1 + 20 < high.y0
