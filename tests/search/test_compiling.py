import os
import subprocess
import sys
import threading

from driving import open_app

from neurotour.engine.networks import compiling
from neurotour.engine.networks.chaotic_search import ChaoticSearch

RUN = """
import sys
from neurotour.tui.main import main
assert main(sys.argv[1:]) == 0
print("numba" in sys.modules)
"""
COMPILES = """
from numba.core.event import install_recorder
from neurotour.engine import solve
with install_recorder("numba:compile") as recorder:
    for net in ("chaotic-search", "annealing"):
        solve("random:400", net, settings={"max_iterations": 3}, events=["1:shake:1"])
print(len(recorder.buffer))
"""


def python(code, *arguments, **variables):
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()[-1], done.stderr


def test_only_a_search_that_runs_imports_numba():
    assert (
        python(RUN, "nets")[0] == python(RUN, "run", "circle:8", "--net", "kohonen")[0] == "False"
    )


def test_it_compiles_once_with_a_word_and_outside_the_install_folder(tmp_path):
    home = {"XDG_CACHE_HOME": str(tmp_path)}
    first = python(
        RUN, "batch", "circle:8", "--net", "annealing", "--runs", "2", "--jobs", "2", **home
    )
    assert first[1].count(compiling.COMPILING) == 1
    assert list(tmp_path.glob("neurotour/*/*/*.nbi"))
    assert python(COMPILES, **home) == ("0", "")


async def test_the_app_answers_keys_while_the_search_gets_ready(monkeypatch):
    go, get_ready = threading.Event(), ChaoticSearch.get_ready
    async with open_app("random:20", "kohonen") as app:
        monkeypatch.setattr(ChaoticSearch, "get_ready", lambda it: go.wait(30) and get_ready(it))
        app.session.choose("chaotic-search")
        await app.press("end", "i")
        assert "preparing" in app.status and "being chosen" in app.text
        go.set()
        await app.until("converged")
