"""The answers to the lab sheet, from the commands that the sheet prints."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from lessons.experiments import run, same_tour, valid

from neurotour.engine import load_map, steps
from neurotour.engine.runs.setup import Setup
from neurotour.tui.main import main

DOCS = Path(__file__).parents[2] / "docs"
SHEET = (DOCS / "lab.md").read_text("utf-8")
EXERCISES = re.findall(r"```sh\n(.*?)```", SHEET, re.DOTALL)
ANSWERS = re.split(r"\n\d\. ", (DOCS / "lab-answers.md").read_text("utf-8"))[1:]


def answer(number):
    return " ".join(ANSWERS[number - 1].split())


def mean_gap(row):
    return f"{row['mean_gap']:.0%}"


@pytest.fixture
def exercise(capsys):
    def results(number):
        for command in EXERCISES[number - 1].strip().splitlines():
            assert main([*shlex.split(command)[1:], "--json"]) == 0
            printed = capsys.readouterr()
            record = json.loads(printed.out) | {"notes": printed.err}
            yield from record.get("summary", [record])

    return results


def test_the_sheet_does_not_lead_to_its_answers():
    assert len(EXERCISES) == len(ANSWERS) == 7 and "answer" not in SHEET.lower()


def test_valid_or_short(exercise):
    weak, only_b, only_a, strong, blind = exercise(1)
    assert f"from {weak['converged']} to {strong['converged']} of 100" in answer(1)
    assert f"from {mean_gap(weak)} to {mean_gap(strong)}" in answer(1)
    assert f"runs: {only_a['converged']} and {only_b['converged']}." in answer(1)
    assert f"D = 0 the mean gap is {mean_gap(blind)}" in answer(1)


def test_aim_high(exercise):
    exact, blind, published, _ = exercise(2)
    assert (exact["converged"], blind["converged"]) == (0, 100) and published["converged"] > 0


def test_the_energy_must_fall(exercise):
    short, long = exercise(3)
    assert "rose" not in short["notes"] and "rose at iteration 1:" in long["notes"]
    assert short["outcome"] == long["outcome"] == "converged"
    for seed in range(20):
        settings = {"dt": 1e-5, "max_iterations": 2}
        start, first, second = steps("hopfield-tank-10", "hopfield", seed=seed, settings=settings)
        assert first.energy > start.energy
        assert np.all(first.output < start.output) and np.all(second.output > first.output)


def test_how_wide_is_a_valley(exercise):
    settled, small, large = exercise(4)
    assert settled["length"] == small["length"] != large["length"]
    setup = Setup.of(load_map("hopfield-tank-10"), "hopfield", {"A": 1000, "B": 1000})
    before = run(setup)
    kept = [
        sum(map(same_tour, before, run(setup.with_events([f"600:shake:{size}"]))))
        for size in (0.5, 0.9)
    ]
    assert kept == [valid(before), 0] and f"all {valid(before)} keep it" in answer(4)


def test_ambiguous_is_not_useless(exercise):
    strict, lenient, hopfield, _ = exercise(5)
    assert strict["converged"] == lenient["converged"] == 0
    assert f"of {mean_gap(strict)}, and `hopfield`'s valid tours {mean_gap(hopfield)}" in answer(5)


def test_is_it_the_chaos(exercise):
    neither, fade, both, chaos = exercise(6)
    assert fade["converged"] == both["converged"] == 20
    assert fade["mean_gap"] == both["mean_gap"] == pytest.approx(0)
    for control in (neither, chaos):
        assert control["converged"] < 10 and control["mean_gap"] > 0.1


def test_why_start_wide(exercise):
    wide, narrow = exercise(7)
    assert wide["tours"] == narrow["tours"] == 20
    assert f"{mean_gap(narrow)}, against {mean_gap(wide)}" in answer(7)
