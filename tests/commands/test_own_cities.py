"""What someone who brings their own map gets: the network, the optimal tour and the route."""

import csv
import math
from pathlib import Path

import numpy as np
import pytest
from driving import open_app

from neurotour.engine import InputError, load_map, make_map, run_batch, solve, steps
from neurotour.engine.maps.editing import add_city
from neurotour.engine.networks.registry import coursework_default
from neurotour.tui.lessons.lesson import load_lesson

TOWNS = {"Ayr": (0, 0), "=2+2": (4, 3), "Köln": (4, 0), "Deal, Kent": (0, 3), "Ely": (2, 5)}
BRIEF = ("--no-proof", "--set", "max_iterations=2", "--json")
POOR = ("--net", "fuzzy", "--set", "max_iterations=1")


def points(n):
    return np.random.default_rng(n).random((n, 2))


def save(n, kind="plane"):
    rows, header = points(n), "x,y"
    if kind != "plane":
        rows, header = np.ceil(100 * np.linalg.norm(rows[:, None] - rows, axis=2)), ""
        rows[0, 1] = rows[1, 0] = {"matrix": rows[0, 1], "marker": 99999, "inf": np.inf}[kind]
    np.savetxt(f"{kind}{n}.csv", rows, "%g", ",", header=header, comments="")
    return f"{kind}{n}.csv"


@pytest.fixture
def towns(neurotour):
    rows = "".join(f'"{name}",{x},{y}\n' for name, (x, y) in TOWNS.items())
    Path("towns.csv").write_text("name,x,y\n" + rows, encoding="utf-8")
    return "towns.csv"


def read_route():
    with open("route.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("n", "kind", "own", "coursework"),
    [
        (30, "plane", "fuzzy-tuned", "fuzzy"),
        (31, "plane", "chaotic-search", "kohonen-tuned"),
        (5, "matrix", "chaotic-search", "fuzzy"),
        (31, "matrix", "chaotic-search", "softassign"),
        (8, "marker", "chaotic-search", "fuzzy"),
        (8, "inf", "chaotic-search", "fuzzy"),
    ],
)
def test_the_default_network_of_a_file(neurotour, n, kind, own, coursework):
    file = save(n, kind)
    assert neurotour("run", file, *BRIEF).json["net"] == own
    assert neurotour("batch", file, "--runs", 1, *BRIEF).json["runs"][0]["net"] == own
    assert neurotour("run", file, "--trace", "trace.csv", *BRIEF).json["net"] == coursework
    for version in (1, 2):
        Path("mine.toml").write_text(f"version = {version}\n[[step]]\nmap = '{file}'\n[[step]]")
        assert {step.setup.net.name for step in load_lesson("mine.toml").steps} == {coursework}


def test_coursework_keeps_its_networks(neurotour):
    file, start = save(6), np.full((6, 6), 0.01)
    np.savetxt("start.csv", start, delimiter=",")
    assert neurotour("run", file, "--init", "start.csv", *BRIEF).json["net"] == "fuzzy"
    assert (
        solve(file, initial=start).net == next(steps(file, initial=start)).network.name == "fuzzy"
    )
    assert neurotour("run", file, "--trace", "trace.csv", *BRIEF).status == 0
    assert neurotour("check", file, "trace.csv").status == 0
    assert neurotour("report", "pack", "--map", file, "--runs", 1).status == 0
    assert "--net fuzzy " in Path("pack/summary.csv").read_text().splitlines()[1]
    nets = [
        next(steps(each)).network.name for each in ("random:30", "circle:31", "hopfield-tank-10")
    ]
    assert nets == ["fuzzy", "kohonen-tuned", "fuzzy"]


def test_arrays_are_own_maps_and_an_edit_is_whose_its_map_was(neurotour):
    net = lambda cities: next(steps(cities)).network.name  # noqa: E731
    assert [net(make_map(points(n))) for n in (30, 31)] == ["fuzzy-tuned", "chaotic-search"]
    edits = [add_city(each, (0.5, 0.5)) for each in (load_map("circle:6"), make_map(points(6)))]
    assert list(map(net, edits)) == ["fuzzy", "fuzzy-tuned"]
    mixed = run_batch([save(9), save(6, "marker")], runs=1, prove=False)
    assert {run.net for run in mixed.runs} == {"fuzzy-tuned", "chaotic-search"}


@pytest.mark.parametrize(("chosen", "wanted"), [(None, "fuzzy-tuned"), ("kohonen", "kohonen")])
async def test_the_load_dialog_gives_a_file_its_default_unless_one_was_chosen(
    towns, chosen, wanted
):
    async with open_app(net=chosen) as app:
        await app.press("l")
        await app.type(towns)
        await app.until("Read 5 cities")
        assert app.session.network.name == wanted
        assert ("suits this map" in app.text) == (chosen is None)
        await app.press("n")
        assert app.session.network.name == (chosen or "fuzzy")


def test_a_ring_says_when_the_map_is_too_wide_for_it(neurotour):
    for name, east in (("wide.csv", 170), ("narrow.csv", 40)):
        Path(name).write_text(
            f"lat,lon\n0,0\n10,{east}\n-10,{-east}\n20,{east / 2}\n5,{-east / 2}\n"
        )
    for command in (["run"], ["run", "--json"], ["batch", "--runs", 2]):
        assert neurotour(*command, "wide.csv", "--net", "elastic").err.count("too wide") == 1
        assert not neurotour(*command, "narrow.csv", "--net", "elastic").err
    assert not neurotour("run", "wide.csv").err
    defaults = [neurotour("run", name, *BRIEF).json["net"] for name in ("wide.csv", "narrow.csv")]
    assert defaults == ["chaotic-search", "fuzzy-tuned"]


def test_a_matrix_too_large_for_any_grid_gets_a_search_by_default_and_in_advice(neurotour):
    rows = points(1150)
    cities = make_map(distances=np.linalg.norm(rows[:, None] - rows, axis=2))
    assert coursework_default(cities) == "chaotic-search"
    for net in ("kohonen", "fuzzy", "softassign"):
        for call in (solve, run_batch):
            with pytest.raises(InputError, match=rf"^{net} .*\. chaotic-search suits this map.$"):
                call(cities, net)


def test_the_optimal_tour_is_listed_only_when_it_is_shorter(neurotour):
    listed = neurotour("run", "circle:8", *POOR, "--start", "C").prose
    assert "Tour: C " in listed
    assert "Optimal: C D E F G H A B" in listed or "Optimal: C B A H G F E D" in listed
    assert "Optimal:" not in neurotour("run", "circle:8", "--net", "elastic").out
    no_tour = neurotour("run", "circle:8", "--net", "hopfield", "--set", "max_iterations=1")
    assert "Optimal: A " in no_tour.out


def test_start_turns_every_tour_and_changes_nothing_else(neurotour, towns):
    plain = neurotour("run", towns, *POOR, "--json").json
    for city in ("köln", 3):
        turned = neurotour(
            "run", towns, *POOR, "--start", city, "--polish", "--tour-out", "a.tour", "--json"
        ).json
        at = plain["tour"].index(3)
        assert turned["tour"] == plain["tour"][at:] + plain["tour"][:at]
        assert turned["length"] == plain["length"] and turned["polished"]["tour"][0] == 3
        assert "TOUR_SECTION\n3\n" in Path("a.tour").read_text()
    assert neurotour("run", towns, "--start", "Rye").refused("No city is called 'Rye'")


def test_the_route_adds_up_and_is_safe_in_a_spreadsheet(neurotour, towns):
    answer = neurotour("run", towns, "--start", "Ely", "--route", "route.csv")
    rows = read_route()
    assert Path("route.csv").read_bytes().startswith(b"\xef\xbb\xbf") and rows[0]["name"] == "Ely"
    assert {row["name"] for row in rows} == {"'=2+2", *TOWNS} - {"=2+2"}
    places = [(float(row["x"]), float(row["y"])) for row in rows]
    assert places == [TOWNS[row["name"].lstrip("'")] for row in rows]
    legs = list(map(math.dist, places, places[1:] + places[:1]))
    assert [float(row["leg to next"]) for row in rows] == pytest.approx(legs)
    assert [float(row["running total"]) for row in rows] == pytest.approx(np.cumsum(legs))
    assert sum(legs) == pytest.approx(10 + 2 * math.sqrt(8))
    assert {row["tour by"] for row in rows} == {"fuzzy-tuned"}
    assert "route.csv: fuzzy-tuned" in answer.prose
    assert neurotour("run", towns, "--route", towns).refused("overwrite the input")


@pytest.mark.parametrize(("more", "whose"), [((), "optimum (proven)"), (("--no-proof",), "2-opt")])
def test_the_route_is_the_shortest_tour_at_hand(neurotour, more, whose):
    run = neurotour("run", "random:40:1", *POOR, *more, "--route", "route.csv", "--json").json
    last = read_route()[-1]
    assert run["route_by"] == last["tour by"] == whose
    assert float(last["running total"]) < run["length"]
    assert more or float(last["running total"]) == pytest.approx(run["optimum"])


def test_a_route_names_its_missing_roads(neurotour):
    Path("star.csv").write_text("0,1,2,3\n1,0,inf,inf\n2,inf,0,inf\n3,inf,inf,0\n")
    answer = neurotour("run", "star.csv", "--route", "route.csv")
    rows = read_route()
    assert [row["leg to next"] for row in rows].count("no road") == 2
    assert rows[-1]["running total"] == "" and "2 missing roads" in answer.err


@pytest.mark.parametrize(
    ("file", "most"),
    [
        ("tables/tropics.csv", 0.01),
        ("tables/no-road-12.csv", 0.015),
        ("tables/no-road-40.csv", 0.01),
    ],
)
def test_hard_files_get_short_tours(shared, file, most):
    assert run_batch(shared / file, runs=5).summary[0].mean_gap <= most


def test_brg180(shared):
    assert solve(shared / "tsplib/brg180.tsp", optimum=1950).gap <= 0.05
