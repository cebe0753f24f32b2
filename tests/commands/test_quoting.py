import os
import re
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurotour.engine import load_map
from neurotour.engine.runs.quoting import command_line
from neurotour.engine.runs.setup import Setup
from neurotour.tui.main import main

words = st.lists(st.text("ab é\\\"'%$&^|<>()!;,=`", max_size=8), max_size=4)


def on_windows():
    return patch.object(sys, "platform", "win32")


def split_as_windows_does(line):
    """By the rules of Microsoft's C runtime."""
    found, word, quoted, place = [], None, False, 0
    while place < len(line):
        slashes, character = re.match(r"(\\*)(.?)", line[place:]).groups()
        place += len(slashes) + 1
        if slashes:
            word = (word or "") + "\\" * (len(slashes) // (2 if character == '"' else 1))
        if character == " " and not quoted:
            found, word = [*found, word], None
        elif character != '"' or len(slashes) % 2:
            word = (word or "") + character
        elif quoted and line[place : place + 1] == '"':
            word, place = word + '"', place + 1
        else:
            word, quoted = word or "", not quoted
    return [each for each in (*found, word) if each is not None]


@given(words)
def test_on_windows_the_words_come_back_and_cmd_sees_no_operator_or_variable(given):
    with on_windows():
        line = command_line(given)
    assert split_as_windows_does(line) == given
    assert not re.search("[&^|<>()]", "".join(line.split('"')[::2]))
    assert not re.search(r"%\w+%", line)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\maps\Zürich-2.csv", r"C:\maps\Zürich-2.csv"),
        ("dt=1e-05", "dt=1e-05"),
        (r"C:\Users\Ann Lee\a.csv", r'"C:\Users\Ann Lee\a.csv"'),
        ("Bob's R&D (1).csv", '''"Bob's R&D (1).csv"'''),
        ("lat,lon", '"lat,lon"'),
        ("50%.csv", '"50%.csv"'),
        ("a%OS%.csv", 'a"%"OS"%".csv'),
        ("cost $US.csv", 'cost" $"US.csv'),
        ("a$(b).csv", 'a$"("b")".csv'),
    ],
)
def test_what_suits_both_cmd_and_powershell(word, quoted):
    with on_windows():
        assert command_line([word]) == quoted


def test_a_printed_command_is_quoted_for_the_platform(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my cities.csv").write_text("0,0\n3,0\n3,4\n")
    setup = Setup.of(load_map("my cities.csv"))
    with on_windows():
        assert setup.command("run").startswith('neurotour run "my cities.csv" --net')
    with patch.object(sys, "platform", "linux"):
        assert setup.command("run").startswith("neurotour run 'my cities.csv' --net")


@pytest.mark.parametrize(("name", "cities"), [("a[1].csv", 3), ("$HOME.csv", 3), ("a1.c?v", 4)])
def test_on_windows_only_a_wildcard_is_expanded(name, cities, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for each, count in {"a[1].csv": 3, "$HOME.csv": 3, "a1.csv": 4}.items():
        Path(each).write_text("".join(f"{x},{x * x}\n" for x in range(count)))
    monkeypatch.setattr(sys, "argv", ["neurotour", "run", name, "--no-proof"])
    with patch("click.core.os", wraps=os, environ=os.environ) as seen_by_click:
        seen_by_click.name = "nt"
        assert main() == 0
    assert f"({cities} cities)" in capfd.readouterr().out
