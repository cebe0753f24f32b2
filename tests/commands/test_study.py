import csv
import shlex
import statistics
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_rel

from neurotour.engine import InputError, load_map, make_map, run_batch
from neurotour.engine.files.optima import read_optima
from neurotour.engine.networks.registry import network_class

QUICK = ("--runs", 3, "--set", "max_iterations=30")
BOTH = ("--net", "kohonen,softassign", *QUICK)
LONG = "the towns round the lake where we went last summer"


@pytest.fixture
def folder(neurotour):
    files = {
        "box.csv": "name,x,y\na,0,0\nb,4,3\nc,4,0\nd,0,3\n",
        "box.opt.tour": "TOUR_SECTION\n1\n3\n2\n4\n-1\n",
        "roads.txt": "0 3 5\n3 0 4\n5 4 0\n",
        f"{LONG}.csv": "\n".join(f"{x * 1e4},{y * 1e4}" for x, y in load_map("random:9").points),
        "optima.csv": "name,cities,optimum\nBOX,4,14\nroads.txt,3,12\nelsewhere,9,100\n",
        "broken.csv": "x,y\n1,2\n3,4\n5,oops\n6,1\n",
        "README.md": "1 2\n3 4\n5 9\n",
        ".hidden": "1 2\n3 4\n5 9\n",
    }
    Path("set/inner").mkdir(parents=True)
    for name, text in files.items():
        Path("set", name).write_text(text)


def test_a_folder_gives_a_row_for_each_map_and_network(neurotour, folder):
    printed = neurotour("batch", "set", "--optima", "set/optima.csv", *BOTH, "--json").json
    assert [(row["map"], row["net"]) for row in printed["study"]] == [
        ("roads", "softassign"),
        *((name, net) for name in ("box", LONG) for net in ("kohonen", "softassign")),
    ]
    skipped = [(Path(each["map"]).name, each["net"]) for each in printed["skipped"]]
    assert skipped == [("broken.csv", None), ("roads", "kohonen")]
    assert [each["runs"] for each in printed["summary"]] == [6, 9]
    assert [row["optimum"] for row in printed["study"][:2]] == [12, 14]
    assert printed["readings"]["box"].startswith("Read 4 cities")


def test_a_rows_figures_are_those_of_its_runs_and_of_plain_baselines():
    batch = run_batch(
        ["random:12", "clusters:15"], "kohonen", runs=4, settings={"max_iterations": 9}
    )
    for row in batch.study:
        lengths = [run.length for run in batch.runs if run.map == row.map]
        assert row.mean_length == pytest.approx(np.mean(lengths))
        assert 0 < row.sd_length == pytest.approx(np.std(lengths, ddof=1))
        assert row.sd_gap == pytest.approx(row.sd_length / row.optimum)
        here, *left = places = [complex(*each) for each in load_map(row.map).coordinates]
        walked = 0
        while left:
            left.sort(key=lambda place, here=here: abs(place - here))
            walked, here = walked + abs(left[0] - here), left.pop(0)
        assert row.nearest_length == pytest.approx(walked + abs(here - places[0]))
        assert row.nearest_gap == pytest.approx(row.nearest_length / row.optimum - 1)
        assert 0 <= row.two_opt_gap <= row.nearest_gap


@pytest.mark.parametrize("more", ["", "--no-proof", "--set theta=0.25,0.5"])
def test_the_text_fits_80_columns_and_never_pools_lengths(neurotour, folder, more):
    arguments = ("batch", "set", *BOTH, *more.split())
    answer = neurotour(*arguments)
    assert max(map(len, answer.out.splitlines())) <= 80
    assert answer.out.count("ms/run") == 1 and " box kohonen " in answer.prose
    assert "Skipped kohonen on roads" in answer.prose
    assert "optima.csv: this lists optima" in answer.prose
    pooled = neurotour(*arguments, "--json").json["summary"][0]["mean_length"]
    assert f"{pooled:.6g}" not in answer.out


def test_networks_are_paired_on_the_maps_that_they_share(neurotour, folder):
    printed = neurotour("batch", "set", *BOTH, "--json", "--table", "rows.csv").json
    gaps = {(row["net"], row["map"]): row["mean_gap"] for row in printed["study"]}
    pairs = [[gaps[net, name] for name in ("box", LONG)] for net in ("softassign", "kohonen")]
    centre = statistics.mean(pairs[0]) - statistics.mean(pairs[1])
    expected = [centre, *ttest_rel(*pairs).confidence_interval()]
    (found,) = printed["differences"]
    assert (found["name"], found["against"]) == ("softassign", "kohonen")
    assert [found["mean"], found["low"], found["high"]] == pytest.approx(expected)
    for row in csv.DictReader(Path("rows.csv").read_text().splitlines()):
        paired = [value for title, value in row.items() if title.startswith("paired_")]
        if row["net"] == "kohonen":
            assert paired == [""] * 5
        else:
            assert paired[:2] == ["kohonen", "2"]
            assert list(map(float, paired[2:])) == pytest.approx(expected)
    line = "softassign 2 {:+.2f} {:+.2f} to {:+.2f}".format(*(100 * each for each in expected))
    assert line in neurotour("batch", "set", *BOTH).prose


def test_a_shells_star_is_as_good_as_the_folder(neurotour, folder):
    files = [each for each in Path("set").iterdir() if each.is_file()]
    rows = neurotour("batch", *files, "set", *BOTH, "--json").json["study"]
    assert len(rows) == 5 and {row["map"] for row in rows} == {"roads", "box", LONG}


def test_a_folder_with_one_map_is_a_study(neurotour):
    Path("one").mkdir()
    Path("one/roads.txt").write_text("0 3 5\n3 0 4\n5 4 0\n")
    printed = neurotour("batch", "one", *BOTH, "--json").json
    assert [(row["net"], row["mean_length"]) for row in printed["study"]] == [("softassign", 12)]
    assert [each["net"] for each in printed["skipped"]] == ["kohonen"]
    assert neurotour("batch", "one", *BOTH).prose.count(" roads softassign ") == 1
    assert run_batch("one", ["kohonen", "softassign"], runs=1).skipped[0].net == "kohonen"
    assert neurotour("batch", "one/roads.txt", *BOTH).refused("no coordinates")


def test_each_map_gets_its_own_default():
    names = ["random:5", "random:70"]
    batch = run_batch(names, runs=1, settings={"max_iterations": 2})
    defaults = [network_class(None, load_map(name)).name for name in names]
    assert [run.net for run in batch.runs] == defaults and len(set(defaults)) == 2


def test_an_event_that_does_not_suit_a_map_skips_it():
    order = {"runs": 1, "settings": {"max_iterations": 5}, "events": "2:clamp:7:1"}
    batch = run_batch(["random:5", "random:8"], "fuzzy", **order)
    assert [each.map for each in batch.skipped] == ["random:5"]
    assert [run.map for run in batch.runs] == ["random:8"] and "1 skipped" in repr(batch)


def test_a_listed_optimum_is_not_that_of_a_moved_map():
    order = {"runs": 1, "optima": {"circle:5": 1}, "prove": False}
    assert run_batch("circle:5", "kohonen", **order).runs[0].optimum == 1
    assert run_batch("circle:5", "kohonen", **order, events="2:move:1:0,0").runs[0].optimum is None


def test_maps_of_one_name_stay_apart():
    maps = [make_map([[0, 0], [3 * k, 0], [0, 4 * k]]) for k in (1, 2)]
    rows = run_batch(maps, "kohonen", runs=1).study
    assert [(row.map, row.mean_length) for row in rows] == [("cities #1", 12), ("cities #2", 24)]
    with pytest.raises(InputError, match="fits both"):
        run_batch(maps, runs=1, optima={"cities": 12})


def test_sets_of_like_maps_share_a_row(neurotour):
    rows = neurotour("batch", "random:5", "random:7", "--maps", 2, *QUICK, "--json").json["study"]
    found = [(row["map"], row["maps"], row["runs"]) for row in rows]
    assert found == [("random:5", 2, 6), ("random:7", 2, 6)]


def test_the_files_agree_replay_and_are_no_maps_next_time(neurotour, folder):
    Path("set/optima.csv").write_text("name,optimum\nbox,15\n")
    arguments = ["batch", "set", "--optima", "set/optima.csv", *BOTH, "--json"]
    arguments += ["--csv", "set/runs.csv", "--table", "set/rows.csv", "--plot", "set/gaps.svg"]
    first, again = neurotour(*arguments), neurotour(*arguments, "--jobs", 2).json
    assert first.err.count("Warning") == 1 and "on box a tour of 14 beats" in first.err
    runs, rows = (
        list(csv.DictReader(Path(name).read_text().splitlines()))
        for name in ("set/runs.csv", "set/rows.csv")
    )
    for key in ("mean_length", "two_opt_length"):
        assert [float(row[key]) for row in rows] == [row[key] for row in first.json["study"]]
    replay = neurotour(*shlex.split(runs[0]["command"])[1:], "--json").json
    assert (replay["optimum"], replay["gap"]) == (15, again["runs"][0]["gap"])
    drawn = Path("set/gaps.svg").read_text()
    assert all(words in drawn for words in ("Gap against size", "Gap against time", "softassign"))


@pytest.mark.parametrize("order", ["--net kohonen --no-proof", "--net fuzzy --set step=100"])
def test_a_plot_needs_neither_optima_nor_tours(neurotour, order):
    answer = neurotour("batch", "random:6", "random:8", *order.split(), *QUICK, "--plot", "a.svg")
    assert answer.status == 0
    assert ("hollow" if "kohonen" in order else "no tours") in Path("a.svg").read_text()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("set/inner", "Found no map"),
        ("set/broken.csv", "line 4"),
        ("set nothing.tsp", "Cannot read nothing.tsp"),
        ("set --csv runs.xlsx", "--csv writes CSV"),
        ("set --table rows.json", "--table writes CSV"),
        ("set --plot gaps.doc", ".png, .svg or .pdf"),
        ("set --table set/roads.txt", "overwrite the input"),
        ("set --optima set/optima.csv --csv set/optima.csv", "overwrite the input"),
        ("set --optima set/box.csv", "needs a header"),
        ("set --optimum 3", "--optima"),
        ("set --net kohonen --set theta=-1", "theta must be"),
        ("set --net fuzzy --do 3:clamp:99:1", "No city"),
        ("random:400 random:500 --net fuzzy", "at most"),
        ("- -", "Only one input"),
    ],
)
def test_bad_studies_are_refused_at_once(neurotour, folder, options, words):
    assert neurotour("batch", *options.split()).refused(words)


@pytest.mark.parametrize(
    "text",
    [
        "name,optimum\nmy map,7.5\nb,10\nc,\n",
        "\ufeffOptimum;n;Name\r\n7,5;4;my map\r\n10;5;b\r\n",
        "# best known\ninstance\toptimum\nmy map\t7.5\n# c\t3\nb\t10\n",
        "Best, 2024\nname,optimum,by\nmy map,7.5,a run of 2 days\nb,10,a run of 3 days\n",
        'name optimum\n"my map" 7.5\nb 10\n',
    ],
)
def test_optima_as_people_save_them(tmp_path, text):
    (tmp_path / "o").write_bytes(text.encode())
    assert read_optima(tmp_path / "o") == {"my map": 7.5, "b": 10}


def test_optima_need_their_header(tmp_path):
    (tmp_path / "o").write_text("my map,7.5\nb,10\n")
    with pytest.raises(InputError, match="needs a header such as name,optimum"):
        read_optima(tmp_path / "o")


@pytest.mark.parametrize("rows", ["a,1\nb,-2", "a,1\na,2", "a,1\nb,long", "a,1\nb,7,542"])
def test_bad_optima_name_their_line(tmp_path, rows):
    (tmp_path / "o").write_text(f"name,optimum\n{rows}\n")
    with pytest.raises(InputError, match="line 3"):
        read_optima(tmp_path / "o")


def test_tsplibs_folder_holds_its_published_instances(shared):
    folder, order = shared / "tsplib", {"runs": 1, "settings": {"max_iterations": 1}}
    batch = run_batch(folder, "fuzzy", optima=folder / "optima.csv", **order)
    assert len(batch.maps) == 113 and all(run.optimum for run in batch.runs)
    unread = {Path(each.map).name for each in batch.skipped if not each.net}
    assert {name for name in unread if not name.endswith(".csv")} == {"linhp318.tsp"}
    assert {run.optimum for run in batch.runs if run.map.endswith("berlin52.tsp")} == {7542}


def test_optima_that_match_no_map_get_a_note(neurotour, folder):
    arguments = ("batch", "set", "--net", "softassign", *QUICK, "--optima")
    Path("o.csv").write_text("name,optimum\nboxes,14\n")
    assert "no name in o.csv matches a map" in neurotour(*arguments, "o.csv").err
    assert "no name" not in neurotour(*arguments, "set/optima.csv").err


def test_tours_and_a_batchs_own_results_are_passed_over(neurotour, folder):
    arguments = ("batch", "set", "--net", "softassign", *QUICK, "--json")
    Path("set/box.sol").write_text("4\n0 2 1 3\n")
    for _ in range(2):
        printed = neurotour(*arguments, "--table", "set/res.csv", "--csv", "set/runs.csv").json
        skipped = [Path(each["map"]).name for each in printed["skipped"]]
        assert skipped == ["broken.csv", "optima.csv"] and len(printed["study"]) == 3


def test_maps_that_break_one_limit_share_a_paragraph(neurotour, folder):
    maps = ("random:5", "random:400", "random:500", "set/roads.txt")
    prose = neurotour("batch", *maps, "--net", "fuzzy,kohonen", *QUICK).prose
    assert "Skipped fuzzy on random:400, random:500: fuzzy runs at most 300 cities. Skip" in prose
    assert "on roads: kohonen works on a map, and roads has no coordinates. " in prose


def test_a_study_says_how_it_read_a_file_unless_that_is_certain(neurotour, folder):
    head = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
    Path("plain.tsp").write_text(f"{head}EDGE_WEIGHT_SECTION\n3 4 5\n")
    arguments = ("batch", "plain.tsp", "set/roads.txt", "--net", "softassign", *QUICK)
    prose = neurotour(*arguments).prose
    assert "roads: Read 3 cities" in prose and "plain: Read" not in prose
    assert "plain: Read" in neurotour(*arguments, "--average").prose
