import pickle

import numpy as np
import pytest

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map, make_map
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EXPLICIT, TSPLIB_METRICS, euclidean

TRIANGLE = np.array([(0, 0), (4, 0), (4, 3)], dtype=float)


def distances_between(points):
    return euclidean(points[:, None], points[None, :])


def test_a_map_that_fills_the_unit_square_is_used_as_it_is():
    places = 0.3 + TRIANGLE / 10
    assert np.array_equal(make_map(places).points, places)


@pytest.mark.parametrize("scale", [1e-300, 0.01, 7, 1e299])
def test_any_other_is_shifted_and_scaled_by_one_factor(scale):
    cities = make_map((TRIANGLE + 1) * scale)
    assert cities.points == pytest.approx(TRIANGLE / 4)
    assert cities.tour_length(np.arange(3)) / scale == pytest.approx(12)


@pytest.mark.parametrize("latlon", [False, True])
def test_cities_at_one_spot(latlon):
    cities = make_map([(5, 5)] * 4, latlon=latlon)
    assert not cities.unit_distances.any()
    assert not cities.points.any()


@pytest.mark.parametrize("longitude", [10, 180])
def test_the_globe_is_drawn_north_up_and_in_proportion(longitude):
    offsets = np.array([(0, 0), (1, 0), (0, 2), (-1, 0), (0, -2)])
    places = offsets + np.array([60, longitude])
    places[:, 1] = (places[:, 1] + 180) % 360 - 180
    cities = make_map(places, latlon=True)
    assert (cities.points[:, 1].argmax(), cities.points[:, 0].argmax()) == (1, 2)
    assert cities.unit_distances == pytest.approx(distances_between(cities.points), abs=1e-3)


def test_a_quarter_of_the_globe():
    cities = make_map([(0, 0), (90, 0), (0, 90)], latlon=True)
    assert cities.tour_length(np.arange(3)) == pytest.approx(3 * 6371 * np.pi / 2)
    assert cities.format_length(1234.5678) == "1234.57 km"


def test_the_embedding_of_plane_distances_keeps_them():
    true = distances_between(np.random.default_rng(0).random((12, 2)))
    cities = CityMap("table", None, EXPLICIT, matrix=true * 50)
    drawn = distances_between(cities.points)
    assert drawn / drawn.max() == pytest.approx(true / true.max())
    assert cities.unit_distances == pytest.approx(true / true.max())


def test_only_a_rounded_metric_has_an_unrounded_length():
    rounded, tour = CityMap("small", TRIANGLE / 20, TSPLIB_METRICS["EUC_2D"]), np.arange(3)
    assert (rounded.tour_length(tour), rounded.unrounded.tour_length(tour)) == (
        0,
        pytest.approx(0.6),
    )
    assert make_map(TRIANGLE).unrounded is None


@pytest.mark.parametrize(
    ("length", "text"),
    [(7542.0, "7542"), (2.69067063, "2.69067"), (142382641.0, "142382641"), (3e-9, "3e-09")],
)
def test_lengths_are_short(length, text):
    assert make_map(TRIANGLE).format_length(length) == text


@pytest.mark.parametrize("metric", ["EUC_2D", "CEIL_2D", "ATT", "GEO"])
def test_maps_pickle(metric):
    cities = CityMap("map", TRIANGLE, TSPLIB_METRICS[metric])
    points, copy = cities.points, pickle.loads(pickle.dumps(cities))
    assert copy.metric == cities.metric
    assert np.array_equal(copy.points, points)


def test_names_are_safe_to_show():
    cities = make_map(TRIANGLE, ["a\x1b]0;b\x07", "", "c\r\n\u2028d"], name="two\nlines")
    assert (cities.names, cities.name) == (("a ]0;b", "2", "c d"), "two lines")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"coordinates": [1, 2, 3]}, "shape"),
        ({"coordinates": [(1, 2), (3,)]}, "rows of numbers"),
        ({"coordinates": TRIANGLE[:2]}, "at least 3"),
        ({"coordinates": [(0, 0), (1, np.nan), (2, 2)]}, "city 2 needs finite"),
        ({"coordinates": TRIANGLE * 30, "latlon": True}, "latitude 120"),
        ({"coordinates": TRIANGLE, "names": ["A"]}, "1 names for 3"),
    ],
)
def test_bad_arrays(arguments, message):
    with pytest.raises(InputError, match=message):
        make_map(**arguments)


def nearest_distances(cities):
    return (cities.unit_distances + 9 * np.eye(len(cities))).min(axis=1)


def test_generated_maps():
    assert np.array_equal(load_map("random:9:4").points, np.random.default_rng(4).random((9, 2)))
    assert euclidean(load_map("circle:7").points, np.array([0.5, 0.5])) == pytest.approx(0.25)
    assert nearest_distances(load_map("grid:23")) == pytest.approx(1 / 5)


@pytest.mark.parametrize("n", [20, 200])
def test_clusters_are_much_closer_than_random_cities(n):
    def spacing(kind):
        return np.mean([nearest_distances(load_map(f"{kind}:{n}:{k}")) for k in range(10)])

    assert spacing("clusters") < 0.6 * spacing("random")


@pytest.mark.parametrize("source", ["random:2", "random:200001", "grid:9:1", "circle:x"])
def test_bad_recipes(source):
    with pytest.raises(InputError, match="Cannot make"):
        load_map(source)
