"""Every command and program in the manual, run as its reader would run it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from manual.pages import BLOCKS, PAGES, ROOT, prose, quoted, save_files

from benchmarks.pty_terminal import NEUROTOUR, Terminal
from neurotour.tui.main import COMMANDS

IS_COMMAND = re.compile(r"(neurotour|uvx?|pipx?|python3?|pytest) |\.ci/run")
PLACEHOLDERS = {"NAME": "fuzzy", "COMMAND": "batch"}
# These take minutes or need the network, so each is left to the line of .ci/run that does it.
LEFT_TO_CI = {
    "uv tool install .": 'install_and_open "git+file://$checkout"',
    "uv tool install --python 3.13 .": "for python in 3.11 3.12 3.13",
    "pip install .": 'install_and_open "$scratch"/dist/*.whl',
    "uv run pytest -n auto": "uv run pytest -n auto",
    "uv run python -m benchmarks": "uv run python -m benchmarks --quick",
}
ONE_SCREENSHOT = """
import pathlib, screenshots.__main__ as screenshots
screenshots.HERE = pathlib.Path()
screenshots.still("first-start")
"""
TRAIN = "uv run --group train python -m benchmarks.train"
# How a developer's command begins, then what Python is given before and after the rest of it.
QUICK_FORMS = {
    "uv run python -m benchmarks ": (["-m", "benchmarks"], ["--quick"]),
    "uv run --group lkh python -m benchmarks ": (["-m", "benchmarks"], ["--quick"]),
    "uv run python -m benchmarks.tune ": (
        ["-m", "benchmarks.tune"],
        ["--generations=0", "--draws=1"],
    ),
    "uv run python -m benchmarks.soak": (["-m", "benchmarks.soak"], ["0.001"]),
    "uv run python -m screenshots": (["-c", ONE_SCREENSHOT], []),
    TRAIN: (["-m", "benchmarks.train"], ["--help"]),
}
# Workers then inherit nothing, as on macOS and Windows.
SPAWN = "import multiprocessing; multiprocessing.set_start_method('spawn', force=True)\n"


@pytest.fixture(autouse=True)
def the_readers_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(NEUROTOUR).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    save_files(tmp_path)
    Path("tsplib").mkdir()
    Path("tsplib/optima.csv").write_text("name,optimum\nsmall,14\nlarge,140\n")
    for name, scale in {"small": 1, "large": 10}.items():
        cities = [f"{k + 1} {4 * scale * (k % 2)} {3 * scale * (k // 2)}" for k in range(4)]
        header = ["TYPE: TSP", "DIMENSION: 4", "EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION"]
        Path(f"tsplib/{name}.tsp").write_text("\n".join([*header, *cities]))


def call(words, status=0, **options):
    done = subprocess.run(words, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == status, f"{words}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def opens_the_app(arguments):
    other_commands = set(COMMANDS) - {"watch", "lesson"}
    only_prints = {"--help", "--version", "--list", "--print"}
    return not (other_commands.intersection(arguments[:1]) or only_prints.intersection(arguments))


def open_and_quit(arguments):
    with Terminal([NEUROTOUR, *arguments]) as terminal:
        terminal.wait_for(lambda: re.search(r"iter \d|─ Lessons ─", terminal.text))
        terminal.send("q")
        terminal.wait_for(lambda: terminal.process.poll() is not None)
        assert terminal.process.returncode == 0, terminal.text


def run(line):
    """Run one line of shell. It must succeed, unless its comment says "exits with N"."""
    words = shlex.split(line, comments=True)
    command = " ".join(words)
    quick = next((start for start in QUICK_FORMS if command.startswith(start)), None)
    if words[0] == "neurotour" and opens_the_app(words[1:]):
        open_and_quit(words[1:])
    elif words[0] == "neurotour":
        promised = re.search(r"#.*exits with (\d+)", line)
        call(line, int(promised[1]) if promised else 0, shell=True)
    elif command in LEFT_TO_CI:
        assert LEFT_TO_CI[command] in (ROOT / ".ci/run").read_text()
    elif command == ".ci/run":  # it is what runs this test
        assert os.access(ROOT / command, os.X_OK)
        call(["bash", "-n", ROOT / command])
    elif command.startswith("uv run pytest "):
        # On a copy, because --snapshot-update deletes the snapshots of tests that do not run.
        shutil.copytree(ROOT / "tests", "tests", ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", ".")
        call([sys.executable, "-m", *words[2:], "--collect-only"])
    elif quick == TRAIN and not find_spec("torch"):  # only the train group installs it
        source = (ROOT / "benchmarks/train.py").read_text("utf-8")
        options = command.removeprefix(TRAIN).split()[::2]
        assert all(f'"{option}"' in source for option in options)
    elif quick:
        before, after = QUICK_FORMS[quick]
        call([sys.executable, *before, *command.removeprefix(quick).split(), *after])
    else:
        raise LookupError(f"Teach this test how to run: {line}")


def blocks(*languages):
    chosen = [block for block in BLOCKS if block.language in languages]
    assert chosen
    return pytest.mark.parametrize("block", chosen, ids=str)


@blocks("sh")
def test_commands(block):
    for line in filter(str.strip, block.code.splitlines()):
        run(line)


@pytest.mark.parametrize(
    "command", sorted({each for p in PAGES for each in quoted(prose(p)) if IS_COMMAND.match(each)})
)
def test_commands_within_sentences(command):
    run(" ".join(PLACEHOLDERS.get(word, word) for word in command.split()))


@blocks("python")
def test_programs_print_what_their_comments_promise(block):
    Path("example.py").write_text(SPAWN + block.code, "utf-8")
    printed = call([sys.executable, "example.py"])
    assert printed.splitlines() == re.findall(r"print\(.*\)  # (.*)", block.code)


@blocks("c")
def test_the_students_print_loop_makes_a_trace_that_agrees(block):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    cities = np.random.default_rng(3).random((6, 2))
    np.savetxt("cities.txt", cities)
    distances = np.linalg.norm(cities[:, None] - cities, axis=-1)
    Path("fuzzy.c").write_text(
        (Path(__file__).parent / "fuzzy.c")
        .read_text()
        .replace("DISTANCES", str(distances.tolist()).replace("[", "{").replace("]", "}"))
        .replace("PRINT_LOOP", block.code)
    )
    call("cc fuzzy.c -o fuzzy && ./fuzzy > trace.txt", shell=True)
    assert "The trace agrees" in call([NEUROTOUR, "check", "cities.txt", "trace.txt"])


@blocks("csv", "toml")
def test_each_file_that_is_shown_is_used_by_a_command(block):
    assert block.file in "".join(each.code for each in BLOCKS if each.language == "sh").split()


def test_no_block_escapes_these_tests():
    for block in BLOCKS:
        assert block.language in ("sh", "python", "c", "csv", "toml", "text"), block
        if block.language == "text":
            assert not any(map(IS_COMMAND.match, block.code.splitlines())), block


def test_an_unknown_or_failing_command_fails():
    with pytest.raises(LookupError):
        run("make docs")
    with pytest.raises(AssertionError, match="No such option"):
        run("neurotour run circle:8 --colour")
