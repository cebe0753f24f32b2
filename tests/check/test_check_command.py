"""`neurotour check` on the traces that `neurotour run` writes."""

import io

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
