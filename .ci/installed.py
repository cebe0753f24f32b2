"""Run an installed neurotour from outside the checkout. The argument is its bin folder."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from benchmarks.pty_terminal import Terminal
from tests.maps.workbooks import workbook

neurotour, python = (str(Path(sys.argv[1]) / name) for name in ("neurotour", "python"))

for net in ("fuzzy", "hopfield", "kohonen", "chaotic-search", "attention"):
    printed = subprocess.check_output([neurotour, "run", "circle:8", "--net", net, "--json"])
    assert json.loads(printed)["net"] == net
    with Terminal([neurotour, "--net", net]) as terminal:
        terminal.wait_for("running")
        terminal.send("q")
        assert terminal.process.wait(20) == 0

# These need the package's data files.
assert b"Order out of noise" in subprocess.check_output([neurotour, "lesson", "--list"])
with tempfile.TemporaryDirectory() as folder:
    small = ["--net", "hopfield", "--map", "circle:5", "--runs", "2"]
    subprocess.check_output([neurotour, "report", f"{folder}/pack", *small])
    subprocess.check_output([neurotour, "record", "circle:5", f"{folder}/run.html", *small[:2]])

    towns = Path(folder, "towns.xlsx")
    rows = [["Town", "x", "y"], ["Ash", 0, 0], ["Elm", 4, 3], ["Oak", 4, 0], ["Yew", 0, 3]]
    towns.write_bytes(workbook({"Towns": rows}))
    assert json.loads(subprocess.check_output([neurotour, "run", towns, "--json"]))["length"] == 14
    with Terminal([neurotour, str(towns)]) as terminal:
        terminal.wait_for("Oak")

for name in ("engine", "tui"):
    assert subprocess.run([python, "-I", "-c", f"import {name}"], capture_output=True).returncode
print("The installed app runs.")
