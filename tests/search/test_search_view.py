import re

import numpy as np
import pytest
from driving import open_app

from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.theme import BOLD, Colour, Theme
from neurotour.tui.families import view_of


def painted(app, paint, size=(40, 20)):
    canvas = Canvas(*size, Theme(ascii=True))
    getattr(view_of(app.session.network), paint)(canvas, app.session.scene())
    return canvas


async def test_the_top_row_shows_who_fired():
    async with open_app("random:20", "chaotic-search", at=2) as app:
        fired = app.now.state.moves & np.uint64(1) > 0
        top = painted(app, "paint_neurons").chars[2, ::2]
        assert fired.any() and np.array_equal(top == ord("@"), fired)
        assert f"{fired.sum()} of 20 neurons fired" in app.prose(app.app.screen.notes)
        await app.finish()
        assert "shortest tour seen" in app.text and "region by region" in app.text


async def test_the_edges_of_settled_tours_brighten_on_the_map():
    brightest = []
    for at in (0, 30, 60, 150):
        async with open_app("circle:20", "chaotic-search", at=at) as app:
            canvas = painted(app, "paint_map", (60, 24))
            assert "synapse 0" in "".join(map(chr, canvas.chars.ravel()))
            colours = canvas.foreground[3:-3] % BOLD  # without the legend
            brightest.append(int(colours[canvas.chars[3:-3] != ord(" ")].max()))
    assert brightest[0] < Colour.HEAT < brightest[1] < brightest[2] < brightest[3]


async def test_the_inspector_reads_one_neuron_and_walks_the_tour():
    async with open_app("random:20", "chaotic-search", at=7) as app:
        await app.press("i")
        (city,), (cities, stops) = app.app.screen.neuron, app.now.state.working
        assert f"{app.now.state.zeta[city]:.3f}" in app.text and "last warm sweep" in app.text
        assert re.search(r"synapses +\w+ \(0.10\), \w+ \(0.10\)", app.text)
        await app.press("down")
        assert app.app.screen.neuron == (cities[(stops[city] + 1) % 20],)


@pytest.mark.parametrize("source", ["random:3", "random:500"])
async def test_u_swaps_to_the_baseline_which_speaks_of_no_neurons(source):
    async with open_app(source, "chaotic-search", at=3) as app:
        await app.press("u")
        await app.until("cities moved")
        await app.press("i", "shift+left", "up")
        assert "annealing" in app.status and "even odds" in app.text
        assert "neuron" not in app.text and "zeta" not in app.text
        assert "synapse" not in app.text
