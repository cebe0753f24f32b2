import errno
import subprocess
import sys
from importlib.metadata import version
from types import SimpleNamespace

import click
import pytest

from neurotour.engine.networks.parameters import format_value
from neurotour.engine.networks.registry import NETWORKS
from neurotour.tui.commands.output import matrix, table
from neurotour.tui.main import COMMANDS
from neurotour.tui.text import safe

SHOW_MODULES = (
    "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.__stderr__))"
)


def test_help_lists_every_command_and_the_bare_form(neurotour):
    answer = neurotour("--help")
    assert answer.status == 0
    assert all(f"\n  {name} " in answer.out for name in COMMANDS)
    assert "With no command, the app opens" in answer.out
    assert neurotour("help", "run").out == neurotour("run", "-h").out


def test_version(neurotour):
    assert neurotour("--version").out == f"neurotour {version('neurotour')}\n"


@pytest.mark.parametrize(
    "arguments", [[], ["random:9"], ["--paused"], ["-"], ["towns"], ["a.csv", "--seed", "3"]]
)
def test_with_no_command_the_app_gets_the_arguments(neurotour, monkeypatch, tmp_path, arguments):
    @click.command(context_settings={"ignore_unknown_options": True})
    @click.argument("words", nargs=-1)
    def command(words):
        print(list(words))

    (tmp_path / "towns").touch()
    monkeypatch.setitem(
        sys.modules, "neurotour.tui.commands.watch", SimpleNamespace(command=command)
    )
    assert neurotour(*arguments).out == f"{arguments}\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("bacth random:9", "Did you mean batch?"),
        ("run", "MAP"),
        ("--net fuzzy run random:9", "Put the command before"),
        ("run missing.tsp", "missing.tsp"),
        ("run random:9 --jsno", "--json"),
        ("run random:9 --net fuzy", "Did you mean fuzzy?"),
        ("run random:9 --set stpe=2", "Did you mean step?"),
        ("run random:9 --set step", "KEY=VALUE"),
        ("run random:9 --set step=nan", "step must be a number"),
        ("run random:9 --seed -1", "whole number from 0"),
        ("run random:9 --seed 1.5", "whole number from 0"),
        ("run random:9 --seed 99999999999999999999", "A seed is"),
        ("run random:9 --optimum nan", "finite"),
        ("run random:9 --trace-every 3", "needs --trace"),
        ("run - --init -", "Only one input"),
        ("run random:5000 --net fuzzy", "at most"),
        ("nets elastik", "Did you mean elastic?"),
    ],
)
def test_bad_usage_gets_one_plain_line(neurotour, line, words):
    assert neurotour(*line.split()).refused(words)


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", {"numpy", "rich"}),
        ("nets", {"scipy"}),
        (
            "run circle:5 --no-proof --set max_iterations=5 --json",
            {"scipy", "rich", "multiprocessing"},
        ),
        ("batch circle:5 --no-proof --runs 2 --set max_iterations=5", {"multiprocessing"}),
        ("length --help", {"scipy", "rich"}),
        ("check --help", set()),
        ("record --help", set()),
        ("report --help", set()),
    ],
)
def test_commands_load_only_what_they_need(launch, line, unwanted):
    process = launch(*line.split(), before=SHOW_MODULES)
    modules = set(process.communicate()[1].decode().split())
    assert process.returncode == 0
    assert "click" in modules
    assert not modules & {"textual", "matplotlib", "plotext", *unwanted}


def test_a_closed_pipe_ends_quietly(launch):
    process = launch("run", "random:20", "--trace", "-")
    assert process.stdout.readline().startswith(b"0,")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


def failing_command(monkeypatch, error):
    @click.command()
    def command():
        raise error

    monkeypatch.setitem(
        sys.modules, "neurotour.tui.commands.nets", SimpleNamespace(command=command)
    )


def test_a_file_that_ends_early_is_no_interruption(neurotour, monkeypatch):
    failing_command(monkeypatch, EOFError("Ran out of input"))
    with pytest.raises(EOFError, match="Ran out"):
        neurotour("nets")


@pytest.mark.parametrize(
    ("platform", "name", "status"), [("win32", "-", 141), ("win32", "a?", 2), ("linux", "-", 2)]
)
def test_on_windows_a_closed_pipe_is_an_invalid_argument(launch, platform, name, status):
    fail = f"""
import sys, neurotour.tui.commands.run, neurotour.engine.files.writing as writing
def refuse(*_, **__):
    sys.platform = {platform!r}
    raise OSError({errno.EINVAL}, "Invalid argument", *{[] if name == "-" else [name]})
writing.os.fdopen = writing.Path.touch = refuse
"""
    process = launch("run", "circle:5", "--no-proof", "--trace", name, before=fail)
    assert (b"Cannot write" in process.communicate()[1]) == (status == 2)
    assert process.returncode == status


def test_ascii_output_stays_legible(launch):
    process = launch(
        *["run", "-", "--optimum", "12", "--set", "max_iterations=5"],
        stdin=subprocess.PIPE,
        env={"PYTHONIOENCODING": "ascii"},
    )
    out, _ = process.communicate("name,x,y\nMühle,0,0\nŁódź,3,0\nTurm,3,4\n".encode())
    assert process.returncode == 0
    assert all(word in out.decode("ascii") for word in ("Muhle", "Lodz", " -> "))


def test_tables_line_up_with_wide_characters_and_keep_markup_as_text(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    assert table([("東京", "1"), ("[b]:x:", "22")], "<>") == "東京     1\n[b]:x:  22"
    assert matrix([("東京", [1, 0.5]), ("Ayr", [22, 3])]) == "東京    1  0.5\nAyr    22    3"


def test_a_table_wraps_its_text_but_never_cuts_a_figure(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    lines = table([("x" * 50, "1" * 20)], "~>").splitlines()
    assert lines == ["x" * 18 + "  " + "1" * 20, "x" * 18, "x" * 14]
    assert table([("x" * 12, "1" * 50)], "~>") == "x" * 12 + "  " + "1" * 50


def test_control_characters_never_reach_the_terminal(neurotour):
    assert safe("a\x1b[2J\x9b\u202eb\n") == r"a\x1b[2J\x9b\u202eb\n"
    answer = neurotour("run", "circle:5", "--tour-out", "no\x1b[2J\nwhere/tour")
    assert answer.refused("Cannot write")
    assert "\x1b" not in answer.err


@pytest.mark.parametrize("name", NETWORKS)
def test_nets_shows_each_declaration_within_80_columns(neurotour, name):
    network, every, one = NETWORKS[name], neurotour("nets"), neurotour("nets", name)
    for answer in (every, one):
        assert max(map(len, answer.out.splitlines())) <= 80
        assert f"at most {network.most_cities:,} cities" in answer.prose
        for key, each in network.parameters().items():
            assert f"{key} {format_value(each.default)} {each.range} {each.meaning}" in answer.prose
    assert " ".join(network.equations[0].split()) in one.prose
