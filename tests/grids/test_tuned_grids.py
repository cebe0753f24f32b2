import numpy as np
import pytest

from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.reference.optimum import find_optimum
from neurotour.engine.runs.setup import Setup

pytestmark = pytest.mark.parametrize("net", ["fuzzy-tuned", "hopfield-tuned", "softassign"])

SCATTER = np.random.default_rng(7).random((24, 2))
AWKWARD = {
    "three": SCATTER[:3],
    "four": SCATTER[:4],
    "line": SCATTER * [1, 0],
    "twins": np.tile(SCATTER[:12], (2, 1)),
    "four spots": np.tile(SCATTER[:4], (6, 1)),
    "one spot": np.ones((6, 2)),
    "outlier": np.vstack([SCATTER, [[300, 300]]]),
    "lattice": load_map("grid:16").coordinates,
}


def gap(net, cities, optimum=None):
    last = Setup.of(cities, net).run().finish()
    assert last.outcome == "converged"
    assert (last.output[last.tour, np.arange(len(cities))] > 0.8).all()
    optimum = find_optimum(cities).length if optimum is None else optimum
    return last.length / optimum - 1 if optimum else last.length


@pytest.mark.parametrize("kind", ["random", "clusters"])
def test_tours_of_twenty_cities_are_short(net, kind):
    assert np.mean([gap(net, load_map(f"{kind}:20:{seed}")) for seed in range(8)]) < 0.02


@pytest.mark.parametrize("n", [5, 20, 100])
def test_a_circle_is_solved_exactly(net, n):
    cities = load_map(f"circle:{n}")
    assert gap(net, cities, cities.tour_length(np.arange(n))) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_maps_converge(net, name):
    assert gap(net, make_map(AWKWARD[name])) < 0.06


@pytest.mark.parametrize("name, optimum", [("gr17", 2085), ("brazil58", 25395)])
def test_bare_matrices(net, name, optimum, shared):
    assert gap(net, load_map(shared / "tsplib" / f"{name}.tsp"), optimum) < 0.06


def test_the_energy_follows_the_run_down(net):
    run = Setup.of(load_map("random:20"), net).run()
    last = run.finish()
    assert run.energies[-1] == last.energy < run.energies[0] / 3
