import pytest
from manual.pages import save_files

from neurotour.engine.networks.registry import NETWORKS


@pytest.fixture(autouse=True)
def the_guides_networks_in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    save_files(tmp_path)
    before = dict(NETWORKS)
    yield
    NETWORKS.clear()
    NETWORKS.update(before)
