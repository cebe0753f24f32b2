import pytest


@pytest.fixture(autouse=True)
def colour_terminal_in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("STY", raising=False)
    monkeypatch.chdir(tmp_path)
