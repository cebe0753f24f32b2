import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.saving import format_map
from neurotour.engine.maps.checks import tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.editing import add_city, delete_city, locate, move_city
from neurotour.engine.maps.metrics import EXPLICIT, GREAT_CIRCLE, PLAIN, TSPLIB_METRICS

METRICS = [PLAIN, GREAT_CIRCLE, *(each for each in TSPLIB_METRICS.values() if each != EXPLICIT)]
PLACES = np.array([(-12.2, 5.1), (30.4, -8.3), (41.15, 33.0), (-3.0, 27.45)])
AWKWARD = ["=1+1", "'=x", "-5", "# 2", 'a,"b";c', "EOF", "TOUR_SECTION", "1 2", "Łódź", "y", "(a)"]


def labels(cities):
    return [cities.label(city) for city in range(len(cities))]


@pytest.mark.parametrize("metric", METRICS, ids=lambda metric: metric.name)
@pytest.mark.parametrize("point", [(0.3, 0.6), (1.2, -0.1)])
def test_a_city_lands_where_it_was_put(metric, point):
    frame = CityMap("map", PLACES, metric, source="map.tsp", known_optimum=1.0)
    place = locate(frame, np.array(point))
    edited = move_city(add_city(frame, place), 0, place)
    assert abs(frame.placement.place(edited.coordinates[[0, 4]]) - point).max() < 1e-3
    assert np.array_equal(edited.coordinates[1:4], PLACES[1:])
    assert np.array_equal(edited.coordinates, edited.coordinates.round(2))
    assert (edited.source, edited.known_optimum, edited.name) == (None, None, "map (edited)")


def test_cities_keep_their_labels():
    fewer = delete_city(load_map("random:5"), 1)
    assert labels(fewer) == list("ACDE")
    assert labels(add_city(fewer, (0, 0))) == list("ACDEB")
    assert labels(add_city(load_map("random:26"), (0, 0)))[-2:] == ["Z", "27"]
    assert labels(add_city(delete_city(load_map("random:30"), 0), (0, 0)))[-2:] == ["30", "31"]


def test_refused_edits():
    with pytest.raises(InputError, match="at least 3"):
        delete_city(load_map("random:3"), 0)
    with pytest.raises(InputError, match="table of distances"):
        add_city(CityMap("table", None, EXPLICIT, matrix=1 - np.eye(3)), (0, 0))


names = st.none() | st.lists(st.sampled_from(AWKWARD) | st.text(), min_size=4, max_size=4)
numbers = st.lists(st.floats(-90, 90), min_size=8, max_size=8)


@given(st.sampled_from(METRICS), numbers, names)
@example(PLAIN, [1.234] * 8, AWKWARD[:4])
@example(PLAIN, [1e300, 5e-324] * 4, AWKWARD[4:8])
@example(PLAIN, [1.0] * 8, ["1", "2", "3", "4"])
@example(PLAIN, [1.0] * 8, ["1 2 3"] * 4)
@example(GREAT_CIRCLE, [1.0] * 8, ["East", "West", "W", "Quay"])
def test_a_saved_map_loads_back_exactly(load, metric, numbers, names):
    cities = CityMap("map", np.reshape(numbers, (4, 2)), metric, tidy_names(names or ()))
    suffix, text = format_map(cities)
    loaded = load(text, "map" + suffix)
    assert (loaded.metric, loaded.names) == (metric, cities.names)
    assert np.array_equal(loaded.coordinates, cities.coordinates)


@given(numbers, names, st.sampled_from([None, PLACES]))
def test_a_saved_matrix_loads_back_exactly(load, numbers, names, display):
    matrix = np.zeros((4, 4))
    matrix[np.triu_indices(4, 1)] = np.abs(numbers[:6])
    names = tidy_names(names or ())
    cities = CityMap("map", None, EXPLICIT, names, matrix=matrix + matrix.T, display=display)
    loaded = load(format_map(cities)[1], "map.tsp")
    assert loaded.names == names
    assert np.array_equal(loaded.matrix, cities.matrix)
    assert np.array_equal(loaded.display, display)
