import subprocess
import sys

import numpy as np
import pytest
from setups import make_network, run_of

from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.reference.baselines import baselines
from neurotour.engine.runs.setup import Setup


@pytest.mark.parametrize(
    ("name", "optimum", "most"),
    [("qa194", 9352, 0.045), ("uy734", 79114, 0.06), ("fi10639", 520527, 0.075)],
)
def test_gap_on_national_maps(shared, name, optimum, most):
    network = make_network(load_map(shared / "tsplib" / f"{name}.tsp"))
    assert run_of(network).finish().length / optimum - 1 < most


@pytest.mark.parametrize("kind", ["random", "clusters"])
def test_the_shortlist_almost_always_holds_the_nearest_neuron(kind):
    network = make_network(load_map(f"{kind}:1200"), "kohonen-tuned", {"max_iterations": 400})
    for now in run_of(network).snapshots(every=50):
        distances = np.abs(network.places[:, None] - now.state.w)
        found = distances[np.arange(1200), network.nearest_neurons(now.state)]
        assert np.mean(found == distances.min(axis=1)) > 0.9
        assert now.energy == pytest.approx(distances.min(axis=1).mean(), rel=0.03)


def test_a_stray_city_does_not_spoil_the_tour_of_the_rest():
    town = load_map("random:800")
    network = make_network(make_map([[-1e4, -1e4], *town.coordinates]), "kohonen-tuned")
    tour = run_of(network).finish().tour
    assert town.tour_length(tour[tour > 0] - 1) < town.tour_length(baselines(town)["2-opt"]) * 1.03


def test_a_large_circle_is_toured_in_order():
    tour = Setup.of(load_map("circle:1500"), "kohonen-tuned").run().finish().tour
    assert set((tour - np.roll(tour, 1)) % 1500) in ({1}, {1499})


def test_the_rings_run_without_scipy():
    script = """
import sys
from neurotour.engine.files.load import load_map
from neurotour.engine.runs.setup import Setup
for net in ("kohonen", "kohonen-tuned", "elastic"):
    assert Setup.of(load_map("random:900"), net, {"max_iterations": 5}).run().finish().length
print("scipy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
