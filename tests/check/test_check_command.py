"""`neurotour check` on the traces that `neurotour run` writes."""

import io
import json

import pytest

from neurotour.tui.main import main


@pytest.fixture
def trace(tmp_path, capsys):
    def write(*options):
        path = str(tmp_path / "trace.csv")
        assert (
            main(["run", "circle:8", "--trace", path, "--set", "max_iterations=60", *options]) == 0
        )
        capsys.readouterr()
        return path

    return write


@pytest.mark.parametrize("options", [[], ["--net", "hopfield"], ["--set", "step=2"]])
def test_our_own_trace_agrees(trace, capsys, options):
    assert main(["check", "circle:8", trace(*options), *options]) == 0
    assert "agrees" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("net", "setting"), [("fuzzy", "step=2"), ("hopfield", "D=420"), ("hopfield", "n_prime=8")]
)
def test_another_setting_exits_1_and_is_named(trace, capsys, net, setting):
    assert main(["check", "circle:8", trace("--net", net, "--set", setting), "--net", net]) == 1
    assert f"--set {setting}." in " ".join(capsys.readouterr().out.split())


def test_a_hopfield_trace_checked_as_fuzzy_gets_a_hint(trace, capsys):
    assert main(["check", "circle:8", trace("--net", "hopfield")]) == 1
    assert "--net hopfield" in " ".join(capsys.readouterr().out.split())


def test_a_trace_from_standard_input(trace, monkeypatch):
    with open(trace(), "rb") as file:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(file))
        assert main(["check", "circle:8", "-"]) == 0


def test_a_missing_trace_or_another_size_exits_2(trace, capsys):
    assert main(["check", "circle:9", trace()]) == 2
    assert main(["check", "circle:8", trace() + ".gone"]) == 2
    assert "Cannot read" in capsys.readouterr().err


@pytest.mark.parametrize("limit", [60, 10_000])
def test_the_last_grid_is_read_out_as_run_reads_it(tmp_path, capsys, limit):
    path, options = str(tmp_path / "trace.csv"), ["--set", "step=5", "--set", "threshold=0.6"]
    main(
        ["run", "circle:8", "--json", "--trace", path, "--set", f"max_iterations={limit}", *options]
    )
    run = json.loads(capsys.readouterr().out)
    assert (run["outcome"] == "converged") == (limit > 60)
    assert main(["check", "circle:8", path, *options]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert f"converged {'yes' if limit > 60 else 'no'}," in text
    assert " ".join(chr(64 + city) for city in run["tour"]) in text
    assert f"length {run['length']:.6g} energy {run['energy']:.6g}" in text
