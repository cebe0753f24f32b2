import csv
import json
import os
import pty
import re
import shlex
import signal
from contextlib import suppress
from pathlib import Path

import pytest

SWEEP = shlex.split(
    "batch random:6:4 --net hopfield,kohonen --set A=500,1000 --set max_iterations=80 "
    "--runs 3 --seed 5 --maps 2"
)
ENDLESS = shlex.split("batch random:10 --net kohonen --runs 500000 --no-proof")


def timeless(runs):
    return [run | {"seconds": 0} for run in runs]


def test_every_combination_runs_on_the_same_maps_and_seeds(neurotour):
    printed = neurotour(*SWEEP, "--json").json
    ran = [(run["net"], run["params"].get("A"), run["map"], run["seed"]) for run in printed["runs"]]
    assert ran == [
        (*combination, source, seed)
        for combination in [("hopfield", 500), ("hopfield", 1000), ("kohonen", None)]
        for source in ["random:6:4", "random:6:5"]
        for seed in [5, 6, 7]
    ]
    for place, summary in enumerate(printed["summary"]):
        runs = printed["runs"][6 * place : 6 * place + 6]
        lengths = [run["length"] for run in runs if run["tour"]]
        assert (summary["runs"], summary["params"]) == (6, runs[0]["params"])
        assert summary["converged"] == sum(run["outcome"] == "converged" for run in runs)
        assert summary["best_length"] == min(lengths, default=None)
        assert {"ambiguous", "diverged", "mean_gap", "median_iterations"} < summary.keys()


def test_jobs_change_nothing(neurotour):
    one, three = (neurotour(*SWEEP, "--json", "--jobs", jobs).json for jobs in (1, 3))
    assert timeless(one["runs"]) == timeless(three["runs"])


def test_every_csv_row_replays(neurotour):
    runs = neurotour(*SWEEP, "--json", "--csv", "runs.csv").json["runs"]
    rows = list(csv.DictReader(Path("runs.csv").read_text().splitlines()))
    replays = [neurotour(*shlex.split(row["command"])[1:], "--json").json for row in rows]
    assert timeless(replays) == timeless(runs)
    assert [float(row["energy"]) for row in rows] == [run["energy"] for run in runs]


def test_a_files_name_stays_text_in_the_csv(neurotour):
    Path("=1+1 'a'.csv").write_text("0,0\n3,0\n3,4\n")
    answer = neurotour("batch", "=1+1 'a'.csv", "--net", "kohonen", "--runs", 1, "--csv", "-")
    (row,) = csv.DictReader(answer.out.splitlines())
    assert row["map"] == "'=1+1 'a'.csv"
    assert shlex.split(row["command"])[2] == "=1+1 'a'.csv"


@pytest.mark.parametrize(
    "more",
    [
        "",
        "--set B=500,123456.789 --set n_prime=7,11 --set threshold=0.6,0.75",
        "--set dt=1e-5,10 --no-proof",
    ],
)
def test_the_table_fits_80_columns_and_says_what_it_covers(neurotour, more):
    answer = neurotour(*SWEEP, *more.split())
    lines = [line for line in answer.out.splitlines() if not line.startswith("  neurotour ")]
    assert max(map(len, lines)) <= 80
    assert "kohonen 6 100% (61-100)" in answer.prose
    assert "Lengths and gaps cover" in answer.prose
    assert "converged % by A" in answer.prose


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("random:9 --net fuzzy,hopfield --set phi=1", "no fuzzy or hopfield parameter"),
        ("random:9 --set step=1,,2", "empty item"),
        ("random:9 --set step=1,-2", "step must be"),
        ("random:9 --net fuzzy,kohonnen", "Did you mean kohonen?"),
        ("random:900 --net kohonen,fuzzy", "fuzzy runs at most"),
        ("circle:9 --maps 2", "--maps needs"),
        ("random:9 --maps 2 --optimum 3", "one map"),
        ("random:9 --runs 0", "whole number from 1"),
        ("random:9 --maps 99999999999", "1,000,000 runs"),
        ("random:9 --seed 9223372036854775807", "A seed is"),
        ("random:9 --csv no/where.csv", "no folder"),
    ],
)
def test_bad_batches_are_refused_at_once(neurotour, options, words):
    assert neurotour("batch", *options.split()).refused(words)


def start_on_a_terminal(launch, *arguments):
    """Returns once the progress bar shows that some runs have finished."""
    screen, terminal = pty.openpty()
    process, shown = launch(*arguments, stderr=terminal), b""
    os.close(terminal)
    while not re.search(rb"[1-9]\d*/500000", shown):
        shown += os.read(screen, 4096)
    return process, screen


def last_words(screen):
    """All that is written until every process has let go of the terminal."""
    shown = b""
    with suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    return shown


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_keeps_the_finished_runs(launch, tmp_path, jobs):
    process, screen = start_on_a_terminal(
        launch, *ENDLESS, "--jobs", jobs, "--json", "--csv", "runs.csv"
    )
    os.killpg(process.pid, signal.SIGINT)
    printed, shown = json.loads(process.communicate()[0]), last_words(screen)
    kept = len(printed["runs"])
    assert process.returncode == 130
    assert 0 < kept == printed["summary"][0]["runs"]
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 1 + kept
    assert f"Interrupted after {kept:,} of 500,000 runs".encode() in shown
    assert b"Traceback" not in shown
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.mark.parametrize("jobs", [1, 2])
def test_closing_the_terminal_keeps_the_finished_runs(close_terminal, tmp_path, jobs):
    arguments = (*ENDLESS, "--jobs", jobs, "--csv", "runs.csv", "--table", "rows.csv")
    assert close_terminal(*arguments, once=rb"[1-9]\d*/500000") == 130
    (row,) = csv.DictReader((tmp_path / "rows.csv").read_text().splitlines())
    assert 0 < int(row["runs"]) == len((tmp_path / "runs.csv").read_text().splitlines()) - 1


def test_a_batch_that_ignores_hang_ups_outlives_its_terminal(close_terminal, tmp_path):
    arguments = ("batch", "random:10", "--net", "kohonen", "--runs", 2000, "--jobs", 2)
    assert (
        close_terminal(*arguments, "--csv", "runs.csv", once=rb"/2000", on_hang_up="SIG_IGN") == 0
    )
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 2001


def test_workers_end_with_a_killed_parent(launch):
    process, screen = start_on_a_terminal(launch, *ENDLESS, "--jobs", 2)
    process.kill()
    assert b"Traceback" not in last_words(screen)
    assert process.stdout.read() == b""
