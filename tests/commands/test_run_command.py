import csv
import json
import math
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from neurotour.engine import load_map, solve, steps
from neurotour.engine.networks.registry import NETWORKS

QUICK = ("--net", "kohonen")
KEYS = "map cities net seed params events outcome iterations energy tour length optimum gap seconds"


def shortest_ring(n):
    return n * 0.5 * math.sin(math.pi / n)


@pytest.mark.parametrize("net", NETWORKS)
def test_json_holds_the_same_run_as_python(neurotour, net):
    printed = neurotour("run", "circle:7", "--net", net, "--seed", 3, "--json", "--state").json
    assert list(printed) == [*KEYS.split(), "state"]
    assert printed | {"seconds": 0} == solve("circle:7", net, seed=3).to_json() | {"seconds": 0}
    assert printed["optimum"] == pytest.approx(shortest_ring(7))
    if printed["tour"]:
        stops = load_map("circle:7").coordinates[np.array(printed["tour"]) - 1]
        length = sum(map(math.dist, stops, np.roll(stops, 1, axis=0)))
        assert sorted(printed["tour"]) == list(range(1, 8))
        assert printed["length"] == pytest.approx(length)
        assert printed["gap"] == pytest.approx(length / shortest_ring(7) - 1, abs=1e-9)


def test_a_diverged_run_is_strict_json_and_readable(neurotour):
    Path("huge.csv").write_text("1e308,1e308,1e308\n" * 3)
    line = ("run", "circle:3", "--init", "huge.csv", "--state", "--polish")
    printed = neurotour(*line, "--json").json
    assert printed["outcome"] == "diverged"
    assert [printed[key] for key in ("tour", "length", "gap", "energy", "polished")] == [None] * 5
    assert "no tour" in neurotour(*line).out


def test_text_names_the_network_the_cities_and_whose_tour_it_is(neurotour):
    Path("a.csv").write_text("name,x,y\n[red]Ayr,0,0\nBude,3,0\nCrewe,3,4\nDeal,0,4\n")
    answer = neurotour("run", "a.csv", "--net", "fuzzy", "--set", "max_iterations=3", "--polish")
    assert answer.status == 0
    for words in ("fuzzy on a (4 cities)", "Ambiguous", "fuzzy read-out", "[red]Ayr", "Crewe"):
        assert words in answer.prose
    assert "polished (2-opt, Or-opt) 14 0.00%" in answer.prose
    assert "optimum (proven) 14" in answer.prose


def test_a_long_tour_is_abbreviated(neurotour):
    answer = neurotour("run", "random:400", *QUICK, "--set", "max_iterations=50")
    assert "gives all 400" in answer.prose
    assert "optimum unknown" in answer.prose
    assert len(answer.out.splitlines()) < 20
    assert max(map(len, answer.out.splitlines())) <= 80


def test_polishing_leaves_the_networks_own_figures(neurotour):
    line = ("run", "random:12", "--set", "max_iterations=5", "--json")
    plain = neurotour(*line).json
    both = neurotour(*line, "--tour-out", "own", "--polished-out", "better").json
    polished = both.pop("polished")
    assert both | {"seconds": 0} == plain | {"seconds": 0}
    assert float(neurotour("length", "random:12", "own").out) == plain["length"]
    assert float(neurotour("length", "random:12", "better").out) == polished["length"]
    assert polished["length"] < plain["length"]


@pytest.mark.parametrize(("given", "warned"), [(2, True), (1.53074, False), (1, False)])
def test_a_beaten_optimum_is_pointed_out(neurotour, given, warned):
    for line in (["run"], ["run", "--json"], ["batch", "--runs", 2]):
        answer = neurotour(*line, "circle:8", *QUICK, "--optimum", given)
        assert (answer.status, "beats the given optimum" in answer.err) == (0, warned)


@pytest.mark.parametrize(
    ("options", "kept"), [((), range(26)), (("--trace-every", 10), [0, 10, 20, 25])]
)
def test_a_trace_holds_every_digit(neurotour, options, kept):
    neurotour("run", "random:5", "--set", "max_iterations=25", "--trace", "t.csv", *options)
    states = [each.output for each in steps("random:5", settings={"max_iterations": 25})]
    expected = [[iteration, *states[iteration].ravel()] for iteration in kept]
    assert np.loadtxt("t.csv", delimiter=",").tolist() == expected


def test_a_large_trace_thins_out_unless_told_not_to(neurotour, monkeypatch):
    monkeypatch.setattr("neurotour.engine.runs.trace.BYTES_BEFORE_THINNING", 10_000)
    line = ("run", "random:5", "--set", "max_iterations=777", "--trace", "t.csv")
    assert "skips iterations" in neurotour(*line).err
    kept = np.loadtxt("t.csv", delimiter=",")[:, 0].tolist()
    assert (kept[:10], kept[-2:]) == (list(range(10)), [700, 777])
    assert neurotour(*line, "--trace-every", 1).err == ""
    assert len(Path("t.csv").read_text().splitlines()) == 778


@pytest.mark.parametrize("net", ["fuzzy", "hopfield"])
def test_a_traces_line_restarts_the_run(neurotour, net):
    line = ("run", "random:6", "--net", net, "--json", "--state", "--set")
    whole = neurotour(*line, "max_iterations=8", "--trace", "t.csv").json
    np.savetxt("init.csv", np.loadtxt("t.csv", delimiter=",")[3, 1:].reshape(6, 6), delimiter=",")
    rest = neurotour(*line, "max_iterations=5", "--init", "init.csv", "--seed", 9).json
    assert rest["state"] == whole["state"]
    assert neurotour("run", "random:7", "--init", "init.csv").refused("7 rows of 7")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--route a.csv", "overwrite the input"),
        ("--trace link", "overwrite the input"),
        ("--trace hard", "overwrite the input"),
        ("--init init.csv --trace ./init.csv", "overwrite the input"),
        ("--tour-out a.opt.tour", "optimal tour"),
        ("--trace new --tour-out ./new", "cannot both write"),
        ("--trace - --json", "standard output"),
        ("--tour-out /dev/stdout --json", "standard output"),
        ("--trace new --tour-out no/where", "no folder"),
        ("--tour-out .", "is a folder"),
        ("--tour-out a.csv/b", "Cannot write"),
    ],
)
def test_harmful_outputs_are_refused_before_any_work(neurotour, tmp_path, options, words):
    Path("a.csv").write_text("0,0\n3,0\n3,4\n")
    Path("init.csv").write_text("0,0,0\n" * 3)
    Path("link").symlink_to("a.csv")
    Path("hard").hardlink_to("a.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert neurotour("run", "a.csv", *options.split()).refused(words)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_map_on_standard_input_is_not_overwritten(launch, tmp_path):
    (tmp_path / "a.csv").write_text("0,0\n3,0\n3,4\n")
    with (tmp_path / "a.csv").open() as source:
        process = launch("run", "-", "--route", "a.csv", stdin=source)
    assert b"overwrite the input" in process.communicate()[1]


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_file_on_standard_output_has_it_to_itself(neurotour, name):
    answer = neurotour("run", "circle:5", *QUICK, "--tour-out", name)
    assert (answer.out[:4], answer.out[-4:]) == ("NAME", "EOF\n")
    assert "Converged" in answer.err


def test_no_tour_leaves_the_old_file_and_says_so(neurotour):
    Path("old").write_text("kept")
    line = "run circle:9 --net hopfield --set max_iterations=1 --tour-out old"
    answer = neurotour(*line.split())
    assert (answer.status, Path("old").read_text()) == (0, "kept")
    assert "no tour" in answer.err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_trace_leaves_the_old_file(launch, tmp_path, stop):
    (tmp_path / "t.csv").write_text("kept")
    process = launch("run", "random:30", "--trace", "t.csv", stdin=subprocess.DEVNULL)
    while process.poll() is None and not any(map(_has_content, tmp_path.glob(".*.part"))):
        time.sleep(0.02)
    os.killpg(process.pid, stop)
    assert (process.communicate()[1].strip(), process.returncode) == (b"Interrupted.", 130)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"t.csv": "kept"}


def _has_content(path):
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:  # the draft that only tested the folder
        return False


def test_every_sample_input(neurotour, shared):
    folder = shared / "inputs"
    with (folder / "expected.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) >= 12
    for row in rows:
        line = (folder / row["file"], "--set", "max_iterations=20", "--json")
        single, batch = neurotour("run", *line), neurotour("batch", *line, "--runs", 1)
        if row["outcome"] == "error":
            assert single.refused(row["file"])
            assert batch.err == single.err
            continue
        for printed in (single.json, batch.json["runs"][0]):
            assert printed["cities"] == int(row["cities"])
            assert printed["optimum"] == pytest.approx(float(row["optimum"]), abs=1e-6)


def test_the_notes_on_the_sample_inputs(neurotour, shared):
    folder = shared / "inputs"
    assert neurotour("run", folder / "unknown-metric.tsp").refused("line 4", "GEOM", "EUC_2D")
    assert neurotour("run", folder / "two-cities.txt").refused("at least 3")
    assert neurotour("run", folder / "no-header.tsp").refused("EDGE_WEIGHT_TYPE : EUC_2D")
    matrix = folder / "matrix-numbering.tsp"
    assert neurotour("length", matrix, matrix.with_suffix(".opt.tour")).out == "47\n"
    rounded = neurotour("run", folder / "unit-square.tsp", "--tour-out", "tour")
    assert "1.173092" in rounded.out
    measured = neurotour("length", folder / "unit-square.tsp", "tour")
    assert measured.out == "0\n"
    assert "1.173092" in measured.err


def test_length_prints_the_number_alone(neurotour):
    Path("a.csv").write_text("0,0\n3,0\n3,4\n0,4\n")
    Path("good").write_text("TOUR_SECTION\n1\n3\n2\n4\n-1\n")
    Path("bad").write_text("TOUR_SECTION\n1\n3\n3\n4\n-1\n")
    answer = neurotour("length", "a.csv", "good")
    assert (answer.status, answer.out, answer.err) == (0, "18\n", "")
    assert neurotour("length", "a.csv", "bad").refused("city 3")


def test_ctrl_c_while_a_compiled_module_loads(neurotour, monkeypatch):
    def load(*_, **__):
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt as error:
            raise ImportError("initialization failed") from error

    monkeypatch.setattr("neurotour.tui.commands.run.find_optimum", load)
    assert neurotour("run", "circle:5", *QUICK).status == 130


NOISY_SOLVER = """
import ctypes
from neurotour.engine.reference import proof
quiet = proof.shortest_tour
proof.shortest_tour = lambda *args: ctypes.CDLL(None).puts(b"HighsMipSolverData") and quiet(*args)
"""


@pytest.mark.parametrize("command", [["run"], ["batch", "--runs", 2, "--jobs", 1]])
def test_what_the_solver_prints_from_c_stays_out_of_the_json(launch, command):
    process = launch(*command, "grid:4", "--net", "kohonen", "--json", before=NOISY_SOLVER)
    printed = json.loads(process.communicate(timeout=60)[0])
    assert printed.get("runs", [printed])[0]["optimum"] > 0


def test_a_starting_state_of_the_wrong_shape_names_its_file(neurotour):
    Path("start.csv").write_text("1,2\n3,4\n")
    assert neurotour("run", "circle:5", "--init", "start.csv").refused("start.csv", "5 rows")
