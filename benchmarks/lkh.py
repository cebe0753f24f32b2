"""Helsgaun's LKH-3, from the elkai package. It is for research use, so only this file calls it."""

import re
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

INSTALLED = find_spec("elkai") is not None
PARAMETERS = """RUNS = 1
CANDIDATE_SET_TYPE = POPMUSIC
INITIAL_PERIOD = 100
MAX_TRIALS = 1000000
TRACE_LEVEL = 1
PROBLEM_FILE = :stdin:
"""
SOLVE = "import sys, elkai; elkai._elkai.solve_problem(sys.argv[1], sys.stdin.read())"


@dataclass(frozen=True)
class Progress:
    """One run of LKH. Times are the CPU seconds that it reports."""

    set_up: float
    improvements: list[tuple[float, float]]
    """For each new best tour, the time since the start, set-up included, and its length."""

    def length_after(self, seconds: float) -> float:
        """That of the best tour by then. The first tour counts even if it came later."""
        in_time = [length for when, length in self.improvements if when <= seconds]
        return min(in_time, default=self.improvements[0][1])


def run_lkh(path: Path, seed: int, seconds: float) -> Progress:
    """Let LKH set itself up on a TSPLIB file, and then search for this long."""
    parameters = f"SEED = {seed + 1}\nTIME_LIMIT = {seconds}\n{PARAMETERS}"  # its 0 is the clock
    command = [sys.executable, "-c", SOLVE, parameters]
    done = subprocess.run(
        command, input=path.read_text(), capture_output=True, text=True, check=True
    )
    (set_up,) = map(float, re.findall(r"Preprocessing time = ([\d.]+)", done.stdout))
    found = re.findall(r"^\* \d+: Cost = (\d+), Time = ([\d.]+)", done.stdout, re.MULTILINE)
    if not found:  # its lower bound was a tour, so it had nothing to search for
        found = [(re.findall(r"Lower bound = ([\d.]+)", done.stdout)[0], 0)]
    return Progress(set_up, [(set_up + float(when), float(length)) for length, when in found])
