"""The answers on the lab sheet, from the commands that it prints."""

import json
import re
import shlex
from pathlib import Path

import pytest

from neurotour.engine import solve
from neurotour.tui.main import main

SHEET = (Path(__file__).parents[2] / "docs" / "lab.md").read_text("utf-8")
EXERCISES = re.findall(r"```\n(.*?)```", SHEET, re.DOTALL)


@pytest.fixture
def exercise(capsys):
    def run(number):
        for command in EXERCISES[number - 1].strip().splitlines():
            assert main([*shlex.split(command)[1:], "--json"]) == 0
            printed = capsys.readouterr()
            record = json.loads(printed.out) | {"notes": printed.err}
            yield from record.get("summary", [record])

    return run


def test_valid_or_short(exercise):
    weak, *_, strong = exercise(1)
    assert weak["converged"] < 25 and strong["converged"] > 90
    assert weak["mean_gap"] < 0.3 and strong["mean_gap"] > 0.4


def test_aim_high(exercise):
    exact, high = exercise(2)
    assert exact["converged"] == 0 < high["converged"]


def test_the_energy_must_fall(exercise):
    (run,) = exercise(3)
    assert "rose at iteration 1:" in run["notes"]


def test_how_wide_is_a_valley(exercise):
    small, large = exercise(4)
    assert (
        small["length"] == solve("hopfield-tank-10", "hopfield", seed=7).length != large["length"]
    )


def test_ambiguous_is_not_useless(exercise):
    strict, lenient, hopfield, _ = exercise(5)
    assert strict["converged"] == lenient["converged"] == 0
    assert strict["mean_gap"] < 0.15 and hopfield["mean_gap"] > 0.5


def test_why_start_wide(exercise):
    wide, narrow = exercise(6)
    assert wide["tours"] == narrow["tours"] == 20
    assert wide["mean_gap"] < 0.05 and narrow["mean_gap"] > 0.3
