"""What `run` hands to someone who will travel the tour."""

import csv
import itertools
import re
from pathlib import Path

import numpy as np
import pytest

from neurotour.engine import load_map
from neurotour.engine.reference.optimum import tour_hidden_by_rounding

TOURS = np.array([(0, *rest) for rest in itertools.permutations(range(1, 6))])
SEARCH = ("--net", "chaotic-search")


def length(distances, tours):
    return distances[tours, np.roll(tours, -1, axis=-1)].sum(axis=-1)


def read_route():
    with Path("r.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return rows, np.array(["ABCDEF".index(row["name"]) for row in rows])


def test_the_route_keeps_off_a_marked_road(neurotour, shared):
    answer = neurotour("run", shared / "tables/marker.csv", "--route", "r.csv")
    assert "optimum (proven) 1290" in answer.prose and "marked 999" in answer.prose
    assert float(read_route()[0][-1]["running total"]) == 1290


def test_a_tour_over_a_marked_road_has_no_length(neurotour):
    Path("a.csv").write_text("0,1,2,3\n1,0,4,999\n2,4,0,999\n3,999,999,0\n")
    result = neurotour("run", "a.csv", "--json", "--tour-out", "a.tour").json
    assert (result["length"], result["gap"], result["missing_roads"]) == (None, None, 1)
    assert neurotour("length", "a.csv", "a.tour").out == "inf\n"


@pytest.mark.parametrize("seed", range(8))
def test_an_averaged_route_goes_the_shorter_way_with_the_users_own_legs(neurotour, seed):
    own = np.random.default_rng(seed).integers(100, 500, (6, 6)) * (1 - np.eye(6))
    np.savetxt("a.csv", own, "%d", ",")
    given = ("a.csv", "--average")
    line = ("run", *given, *SEARCH, "--route", "r.csv", "--start", "C", "--tour-out", "a.tour")
    text, result = neurotour(*line).prose, neurotour(*line, "--polish", "--json").json
    rows, route = read_route()
    averaged = length((own + own.T) / 2, TOURS)
    assert route[0] == 2 and length(own, route) <= length(own, TOURS[averaged.argmin()])
    assert [float(row["leg to next"]) for row in rows] == own[route, np.roll(route, -1)].tolist()
    assert float(rows[-1]["running total"]) == length(own, route)
    assert result["optimum"] == averaged.min() and "optimum are the averaged map's" in text
    assert text.endswith(f"{length(own, route):.0f}.")
    for tour in (route, np.array(result["tour"]) - 1, np.array(result["polished"]["tour"]) - 1):
        assert length(own, tour) <= length(own, tour[::-1])
    listed = length(own, np.array(result["tour"]) - 1)
    assert f"distances give {listed:.0f}," in neurotour("length", *given, "a.tour").err


@pytest.mark.parametrize("none", ["inf", "9999"])
def test_an_averaged_route_takes_a_one_way_road_the_right_way(neurotour, none):
    Path("a.csv").write_text(f"0,{none},1\n50,0,2\n90,70,0\n")
    answer = neurotour("run", "a.csv", "--average", "--route", "r.csv", "--start", "A")
    rows, route = read_route()
    assert (route.tolist(), rows[-1]["running total"], answer.err) == ([0, 2, 1], "121.0", "")


def test_start_takes_a_name_before_a_number(neurotour):
    Path("a.csv").write_text("name,x,y\n0,0,0\n1,10,0\n2,10,10\n3,0,10\n4,5,15\n")
    for typed, number in (("0", 1), ("2", 3), ("5", 5)):
        assert neurotour("run", "a.csv", "--start", typed, "--json").json["tour"][0] == number
    assert load_map("a.csv").find("2") == 1  # events are stored by number


@pytest.mark.parametrize(
    ("option", "name", "written"),
    [
        ("--route", "r.gpx", "CSV"),
        ("--route", "r.XLSX", "CSV"),
        ("--route", "r.tsv.gz", "CSV"),
        ("--trace", "t.npy", "CSV"),
        ("--tour-out", "t.csv", "TSPLIB"),
        ("--polished-out", "t.json", "TSPLIB"),
    ],
)
def test_the_ending_of_another_format_is_refused_before_any_work(neurotour, option, name, written):
    answer = neurotour("run", "random:200000", option, name)
    assert answer.refused(option, name, f"writes {written}") and not list(Path().iterdir())


@pytest.mark.parametrize("name", ["r", "r.CSV", "r.txt", "r.csv.gz", "r.gz", "r.monday", "r.0.5"])
def test_an_ending_that_names_no_other_format_is_written(neurotour, name):
    assert neurotour("run", "circle:4", "--net", "kohonen", "--route", name).status == 0
    assert Path(name).stat().st_size


def test_run_says_when_the_rounding_decides_the_shortest_tour(neurotour):
    said = []
    for seed in range(16):
        places = np.random.default_rng(seed).random((6, 2)) * 3
        nodes = "".join(f"{city} {x} {y}\n" for city, (x, y) in enumerate(places.tolist(), 1))
        header = "TYPE : TSP\nDIMENSION : 6\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n"
        Path("a.tsp").write_text(header + nodes)
        text = neurotour("run", "a.tsp", *SEARCH, "--route", "r.csv").prose
        exact = np.linalg.norm(places[:, None] - places, axis=-1)
        routed, shortest = length(exact, read_route()[1]), length(exact, TOURS).min()
        note = re.search(
            r"rounding decides .* measures ([\d.]+), and another only ([\d.]+)\.", text
        )
        assert bool(note) == (shortest < 0.995 * routed)
        if note:
            assert list(map(float, note.groups())) == pytest.approx([routed, shortest], rel=1e-4)
        said.append(bool(note))
    assert set(said) == {True, False}


@pytest.mark.parametrize("name", ["eil51", "st70", "eil101", "a280", "ulysses22"])
def test_the_rounding_of_published_maps_draws_no_note(shared, name):
    cities = load_map(shared / "tsplib" / f"{name}.tsp")
    assert tour_hidden_by_rounding(cities, cities.optimal_tour, prove=True) is None
