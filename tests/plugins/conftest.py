import re
from pathlib import Path

import pytest

from neurotour.engine.networks.registry import NETWORKS

GUIDE = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def the_guides_networks_in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("Clocks", "Hurried", "Boltzmann", "Taut"):
        examples = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
        source = next(each for each in examples if f"class {name}" in each)
        Path(f"{name.lower()}.py").write_text(source, "utf-8")
    before = dict(NETWORKS)
    yield
    NETWORKS.clear()
    NETWORKS.update(before)
