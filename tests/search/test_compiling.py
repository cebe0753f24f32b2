import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from driving import open_app

from neurotour.engine import InputError, load_map, make_map, solve
from neurotour.engine.networks import compiling
from neurotour.engine.networks.chaotic_search import ChaoticSearch
from neurotour.engine.networks.registry import network_class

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
CHAOTIC = """
import json
from numba.core.event import install_recorder
from neurotour.engine import solve
with install_recorder("numba:compile") as recorder:
    energy = solve("circle:5", "chaotic", settings={"max_iterations": 9}, prove=False).energy
print(json.dumps([bool(recorder.buffer), energy], separators=",:"))
"""
# Sends ctrl+c from a finaliser, where Python would print the KeyboardInterrupt and carry on.
CTRL_C_IN_THE_COMPILER = """
import os, signal, sys, time
from numba.core import event
from neurotour.tui.main import main

class CtrlC:
    def __del__(self):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.05)

class Once(event.TimingListener):
    def on_start(self, _):
        event.unregister("numba:compile", self)
        CtrlC()

signal.signal(signal.SIGINT, signal.default_int_handler)
event.register("numba:compile", Once())
print(main(["run", "circle:5", "--net", "chaotic"]))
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
    for net in ("annealing", "chaotic-search"):
        first = python(RUN, "batch", "circle:8", "--net", net, "--runs", "2", "--jobs", "2", **home)
        assert first[1].count(compiling.COMPILING) == 1
    assert list(tmp_path.glob("neurotour/*/*.gz"))
    assert python(COMPILES, **home) == ("0", "")


@pytest.fixture
def chaotic(tmp_path):
    """Runs `chaotic` with a cache of its own, checks the result, and says whether it compiled."""
    wanted = solve("circle:5", "chaotic", settings={"max_iterations": 9}, prove=False).energy

    def run(before="", home=tmp_path):
        compiled, energy = json.loads(python(before + CHAOTIC, XDG_CACHE_HOME=str(home))[0])
        assert energy == wanted
        return compiled

    return run


def test_a_damaged_cache_is_compiled_again_and_mended(chaotic, tmp_path):
    assert chaotic()
    (file,) = tmp_path.glob("neurotour/*/*.gz")
    whole = file.read_bytes()
    for damaged in (b"", whole[:9000], whole[:9000] + bytes(8) + whole[9008:]):
        file.write_bytes(damaged)
        assert chaotic()
    assert not chaotic()


def test_a_cache_that_cannot_be_written_stops_nothing_and_leaves_nothing(chaotic, tmp_path):
    in_the_source = lambda: set(Path(compiling.__file__).parent.rglob("*.nb?"))  # noqa: E731
    before = in_the_source()
    assert chaotic("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))")
    assert not list(tmp_path.glob("neurotour/*/*"))
    (tmp_path / "file").touch()
    assert chaotic(home=tmp_path / "file")
    assert in_the_source() == before


def test_ctrl_c_while_compiling_interrupts(tmp_path):
    status, said = python(CTRL_C_IN_THE_COMPILER, XDG_CACHE_HOME=str(tmp_path))
    assert (status, said.replace(compiling.COMPILING, "").strip()) == ("130", "Interrupted.")


@pytest.mark.parametrize("net", ["chaotic-search", "annealing", "chaotic"])
def test_with_the_compiler_off_the_loops_run_as_python(tmp_path, net):
    call = f"solve('random:12', {net!r}, settings={{'max_iterations': 5}}, prove=False).energy"
    code = f"from neurotour.engine import solve; print({call})"
    energy, said = python(code, NUMBA_DISABLE_JIT="1", XDG_CACHE_HOME=str(tmp_path))
    compiled = solve("random:12", net, settings={"max_iterations": 5}, prove=False)
    assert float(energy) == pytest.approx(compiled.energy)
    assert not said and not list(tmp_path.iterdir())


def test_with_no_numba_those_networks_refuse_and_the_default_is_one_that_runs(monkeypatch):
    monkeypatch.setattr(compiling, "HAS_NUMBA", False)
    plane = make_map(load_map("random:40").coordinates)
    matrix = make_map(distances=plane.unit_distances)
    for cities, default in ((plane, "kohonen-tuned"), (matrix, "softassign")):
        assert network_class(None, cities).name == default
        for net in ("chaotic-search", "annealing", "chaotic"):
            with pytest.raises(InputError, match=f"^{net} needs numba.* {default} suits"):
                solve(cities, net)
    with pytest.raises(InputError, match=r"needs numba.* or older.$"):
        solve(make_map(distances=load_map("random:1150").unit_distances))


def test_with_no_numba_the_commands_run():
    without = "import sys; sys.modules['numba'] = None" + RUN
    for line in ("nets", "run circle:8 --net kohonen", "report --help"):
        assert python(without, *line.split())[1] == ""


async def test_the_app_answers_keys_while_the_search_gets_ready(monkeypatch):
    go, get_ready = threading.Event(), ChaoticSearch.get_ready
    async with open_app("random:20", "kohonen") as app:
        monkeypatch.setattr(ChaoticSearch, "get_ready", lambda it: go.wait(30) and get_ready(it))
        app.session.choose("chaotic-search")
        await app.press("end", "i")
        assert "preparing" in app.status and "being chosen" in app.text
        go.set()
        await app.until("converged")
