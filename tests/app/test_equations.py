"""The equations on screen, and their terms in the chart and the inspector."""

import numpy as np
import pytest
from driving import open_app

from neurotour.engine.files.load import load_map
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.theme import BOLD, REVERSE, Theme
from neurotour.tui.families import view_of
from neurotour.tui.scene import Scene, term_switch
from neurotour.tui.text import spelt_out
from neurotour.tui.widgets.chart_panel import paint_terms
from neurotour.tui.widgets.equations import paint_equations, term_colours


def scene_of(net, at=0, term=None):
    recording = Recording(Setup.of(load_map("hopfield-tank-10"), net))
    recording.seek(at)
    return Scene(recording, recording.now, switches={term_switch(term)})


def painted(picture):
    canvas = picture.blank_canvas()
    picture._painter(canvas)
    return canvas


def words(canvas, where=...):
    return "".join(map(chr, canvas.chars[where].ravel())).replace(" ", "")


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize("net", NETWORKS)
def test_every_equation_fits_at_80_by_24_and_every_term_lights_its_pieces(net, ascii_only):
    network, spell = NETWORKS[net], spelt_out if ascii_only else str
    for term, pieces in [(None, ()), *network.equation_terms.items()]:
        canvas = Canvas(80, 10, Theme(ascii=ascii_only))
        paint_equations(canvas, scene_of(net, term=term))
        body = canvas.part(0, 1)
        assert all(spell(line).replace(" ", "") in words(body) for line in network.equations)
        lit = words(body, body.foreground >= REVERSE)
        assert all(spell(piece).replace(" ", "") in lit for piece in pieces)
        assert bool(lit) == bool(term)


@pytest.mark.parametrize("net", [name for name in NETWORKS if issubclass(NETWORKS[name], Grid)])
def test_a_grid_names_the_terms_of_its_net_input_each_in_its_own_colour(net):
    scene = scene_of(net, at=3)
    terms = scene.snapshot.network.input_terms(scene.snapshot.state, 0, 0)
    assert set(scene.snapshot.network.equation_terms) == set(terms)
    assert len(set(term_colours(scene).values())) == len(terms)


async def test_a_lit_term_has_one_colour_in_the_equations_the_chart_and_the_inspector():
    async with open_app("hopfield-tank-10", "hopfield", at=40, switches=["terms"]) as app:
        await app.press("T", "T", "T")
        page = app.app.screen
        equations, chart = painted(page.equations), painted(page.chart)
        (colour,) = set(equations.foreground[equations.foreground >= REVERSE].tolist())
        assert words(equations, equations.foreground == colour) == "global−C(ΣV−n′)C/2(ΣV−n′)²"
        assert words(chart, chart.foreground == colour).startswith("global")
        assert (chart.part(0, 3).foreground % BOLD == colour % BOLD).sum() > 30
        await app.press("i")
        details = painted(app.app.screen.notes)
        state = app.now.state
        assert words(details, details.foreground == colour) == (
            f"global{-200 * (state.a.sum() - 15):+.4g}−C(ΣV−n′)"
        )
        await app.press("escape", "T", "T")
        assert not (painted(page.equations).foreground >= REVERSE).any()
        await app.press("M")
        await app.until(lambda: "tanh" not in app.text)


@pytest.mark.parametrize(("net", "at"), [("hopfield", 60), ("fuzzy", 1500)])
def test_each_layer_of_the_chart_is_as_thick_as_its_term(net, at):
    scene, canvas = scene_of(net, at), Canvas(80, 200, Theme(depth="none"))
    paint_terms(canvas, scene, ())
    letters = canvas.part(10, 2).chars
    last = letters[:, np.flatnonzero((letters == ord("d")).any(axis=0))[-1]]
    terms = scene.snapshot.network.energy_terms(scene.snapshot.state)
    sizes = np.abs(list(terms.values()))
    cells = np.array([(last == ord(name[0])).sum() for name in terms])
    assert cells / cells.sum() == pytest.approx(sizes / sizes.sum(), abs=0.03)


@pytest.mark.parametrize(
    ("equations", "shown"), [((), "minedeclaresnoequations"), (("[b]a\x1b ← 2a",), r"[b]a\x1b←2a")]
)
def test_a_plug_ins_equations_stay_text(equations, shown, monkeypatch):
    mine = type("Mine", (Fuzzy,), {"name": "mine", "equations": equations})
    monkeypatch.setitem(NETWORKS, "mine", mine)
    canvas = Canvas(80, 2, Theme())
    paint_equations(canvas, scene_of("mine", term="row"))
    assert shown in words(canvas)


def test_the_searchs_zeta_has_the_colour_of_its_term():
    run = Recording(Setup.of(load_map("random:8"), "chaotic-search"))
    scene, canvas = Scene(run, run.now, neuron=(0,)), Canvas(40, 8, Theme())
    view_of(run.network).paint_details(canvas, scene)
    (y,) = (y for y, strip in enumerate(canvas.strips()) if strip.text.startswith("zeta"))
    assert canvas.foreground[y, 0] == term_colours(scene)["refractoriness"]
