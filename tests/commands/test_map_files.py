"""What the commands make of people's files."""

import csv
import gzip
import io
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from neurotour.engine.files.load import load_map
from neurotour.engine.reference.baselines import two_opt
from neurotour.engine.reference.optimum import find_optimum

SHARED = Path(__file__).parents[3] / "shared"
BRIEF = ("--set", "max_iterations=200")
TOWNS = "Süd,55.5,-4.6\nBude,50.8,-4.5\nDeal,51.2,1.4\nEly,52.4,0.3\n"
STAR = "from,to,km\nA,B,1\nA,C,2\nA,D,3\nB,C,4\n"  # D has one road, so no tour keeps to roads


def expected(folder):
    listing = SHARED / folder / "expected.csv"
    rows = csv.DictReader(listing.read_text("utf-8").splitlines()) if listing.exists() else []
    return [pytest.param(row, id=row["file"]) for row in rows]


@pytest.mark.parametrize("row", expected("tables"))
def test_the_sample_tables(neurotour, shared, row):
    command = ("run", shared / "tables" / row["file"], *row["options"].split(), *BRIEF)
    answer = neurotour(*command)
    if answer.status:
        assert row["outcome"] != "read" and answer.refused()
        assert re.search(row["says"], answer.err.partition(row["file"])[2], re.IGNORECASE)
        for columns in re.findall(r"--columns (\S+)", answer.err):
            assert len(load_map(command[1], columns=columns)) >= 3
    elif "naming the line is right too" in row["note"]:
        assert f"skipped {row['says']}" in answer.out and row["says"] in answer.err
    else:
        result = neurotour(*command, "--json").json
        assert row["outcome"] != "refused" and result["cities"] == int(row["cities"])
        assert result["optimum"] == pytest.approx(float(row["optimum"]), rel=1e-8, abs=1e-5)
        assert row["outcome"] == "either" or row["says"] in answer.out


@pytest.mark.parametrize("row", expected("inputs"))
def test_the_sample_inputs(neurotour, shared, row):
    command = ("run", shared / "inputs" / row["file"], *BRIEF, "--json")
    if row["outcome"] == "error":
        named = {"unknown-metric.tsp": ("line 4", "GEOM", "EUC_2D", "lat,lon")}
        named["no-header.tsp"] = ("EDGE_WEIGHT_TYPE is missing", "Add the line")
        assert neurotour(*command).refused(*named.get(row["file"], ["at least 3 cities"]))
    else:
        result = neurotour(*command).json
        assert result["cities"] == int(row["cities"])
        assert result["optimum"] == pytest.approx(float(row["optimum"]), abs=1e-6)


def test_the_samples_that_need_more_than_one_command(neurotour, shared):
    tables = shared / "tables"
    length = neurotour("length", tables / "tour-from-zero.csv", tables / "tour-from-zero.sol")
    assert float(length.out) == pytest.approx(190.748659)
    for name, options, optimum in (
        ("gbk-header.csv", "--encoding gbk", 6218.691226),
        ("latlon-titles.csv", "--columns name,lon,lat", 3045.586038),
        ("pairs-with-regions.csv", "--columns from,-,to,-,distance", 968),
        ("edges-two-measures.tsv", "--columns from,to,distance", 175848),
        ("size-columns.csv", "--columns name,x,y", 2437.235841),
    ):
        result = neurotour("run", tables / name, *options.split(), *BRIEF, "--json").json
        assert result["optimum"] == pytest.approx(optimum)


@pytest.mark.parametrize("verb", ["run", "batch"])
def test_results_say_how_the_file_was_read(neurotour, verb):
    Path("a.csv").write_text("Coast\n\n" + TOWNS, "utf-8")
    line = (
        "Read 4 cities on a plane (no header: name,x,y); skipped line 1; "
        "for degrees, give --columns name,lat,lon or --columns name,lon,lat."
    )
    assert line in neurotour(verb, "a.csv", *BRIEF).prose
    assert neurotour(verb, "a.csv", *BRIEF, "--json").json["reading"] == line
    assert "Read" not in neurotour(verb, "circle:4", *BRIEF).out


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TOWNS.encode("cp850"), "--columns -,lat,lon --encoding cp850"),
        (b"0,1,2,3\n2,0,4,5\n2,4,0,6\n3,5,9,0\n", "--average"),
    ],
)
def test_every_command_takes_the_options_and_prints_them(neurotour, content, options):
    Path("a.csv").write_bytes(content)
    given = ("a.csv", *options.split())
    [row] = csv.DictReader(
        io.StringIO(
            neurotour("batch", *given, "--net", "fuzzy", "--runs", 1, *BRIEF, "--csv", "-").out
        )
    )
    assert options in row["command"]
    replay = neurotour(*shlex.split(row["command"])[1:], "--trace", "t", "--tour-out", "a.tour")
    assert replay.status == 0
    assert float(neurotour("length", *given, "a.tour").out) == float(row["length"])
    assert neurotour("check", *given, "t", *BRIEF).status == 0
    assert neurotour("report", "r", "--map", *given, "--runs", 1, *BRIEF).status == 0
    assert options in Path("r/summary.csv").read_text("utf-8")
    assert neurotour("report", "s", *options.split()).refused("--map")


def test_a_tour_that_needs_a_missing_road_says_so_and_has_no_length(neurotour):
    Path("a.csv").write_text(STAR)
    run = ("run", "a.csv", "--net", "softassign", "--polish")
    answer = neurotour(*run, "--tour-out", "a.tour")
    assert re.search(r"The tour needs 1 missing road: (D to [BC]|[BC] to D)", answer.prose)
    assert "optimum (proven) 1 missing road" in answer.prose
    result = neurotour(*run, "--json").json
    figures = [result[key] for key in ("length", "optimum", "gap", "missing_roads")]
    assert (figures, result["polished"]["length"]) == ([None, None, None, 1], None)
    length = neurotour("length", "a.csv", "a.tour")
    assert length.out == "inf\n" and "1 missing road" in length.err
    batch = neurotour("batch", "a.csv", "--net", "softassign", "--runs", 2, "--csv", "-")
    rows = csv.DictReader(io.StringIO(batch.out))
    assert [(row["length"], row["missing_roads"]) for row in rows] == [("", "1")] * 2
    assert "In 2 runs the tour needs a missing road" in batch.err
    assert neurotour("report", "r", "--map", "a.csv", "--runs", 1, *BRIEF).status == 0
    assert "missing road" in Path("r/index.html").read_text("utf-8")
    assert "no road" in Path("r/run-1-tour.csv").read_text("utf-8")


@pytest.fixture
def poor_tour_beside(neurotour):
    """A map, with a NAME.opt.tour that 2-opt cannot shorten, but which is not optimal."""

    def write(source):
        cities = load_map(source)
        tours = (np.random.default_rng(seed).permutation(len(cities)) for seed in range(9))
        poor = max((two_opt(cities, tour) for tour in tours), key=cities.tour_length)
        np.savetxt("a.txt", cities.coordinates)
        np.savetxt("a.opt.tour", poor + 1, "%d")
        return cities

    return write


def test_a_poor_tour_beside_the_map_does_not_stop_the_proof(neurotour, poor_tour_beside):
    shortest = find_optimum(poor_tour_beside("random:20")).length
    assert neurotour("run", "a.txt", *BRIEF, "--json").json["optimum"] == shortest
    [run] = neurotour("batch", "a.txt", "--runs", 1, *BRIEF, "--json").json["runs"]
    assert run["optimum"] == shortest
    assert re.search(
        r"\(proven\).*a.opt.tour.*not optimal", neurotour("run", "a.txt", *BRIEF).prose
    )


def test_with_no_proof_a_beaten_tour_file_gives_no_gap(neurotour, poor_tour_beside):
    poor_tour_beside("random:100")
    result = neurotour("run", "a.txt", "--json").json
    assert result["length"] < load_map("a.txt").known_optimum
    assert (result["optimum"], result["gap"]) == (None, None)
    assert re.search("optimum unknown.*not optimal", neurotour("run", "a.txt").prose)
    assert neurotour("batch", "a.txt", "--runs", 3, "--json").json["summary"][0]["gaps"] == 0


def test_outputs_named_gz_are_gzip_and_can_be_read_again(neurotour):
    neurotour("run", "circle:5", *BRIEF, "--trace", "t.csv.gz", "--tour-out", "a.tour.GZ")
    neurotour("batch", "circle:5", *BRIEF, "--runs", 2, "--csv", "runs.csv.gz")
    for name, start in (("t.csv.gz", b"0,"), ("a.tour.GZ", b"NAME"), ("runs.csv.gz", b"map,")):
        assert gzip.decompress(Path(name).read_bytes()).startswith(start)
    assert neurotour("length", "circle:5", "a.tour.GZ").status == 0
    Path("a.csv").write_text(TOWNS, "utf-8")
    assert neurotour("run", "a.csv", "--tour-out", "a.opt.tour.gz").refused("optimal tour")
    Path("plain.csv.gz").write_bytes(gzip.decompress(Path("t.csv.gz").read_bytes()))
    for trace in ("t.csv.gz", "plain.csv.gz"):  # Version 0.1 wrote plain text under such a name.
        assert neurotour("check", "circle:5", trace, *BRIEF).status == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
def test_an_escape_code_in_a_name_does_not_reach_the_terminal(neurotour):
    Path("\x1b]0;owned\x07.csv").write_text(TOWNS, "utf-8")
    answer = neurotour("batch", "\x1b]0;owned\x07.csv", "--runs", 1, *BRIEF, "--csv", "-")
    assert "owned" in answer.out and (answer.out + answer.err).replace("\n", "").isprintable()
