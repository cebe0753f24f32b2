import asyncio

import pytest


@pytest.fixture(autouse=True)
def colour_terminal_in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def keys_without_waiting_for_an_idle_cpu(monkeypatch):
    """The pilot would wait a second after each key while a network is running."""
    for module in ("app", "pilot"):
        monkeypatch.setattr(f"textual.{module}.wait_for_idle", lambda *_: asyncio.sleep(0.005))
