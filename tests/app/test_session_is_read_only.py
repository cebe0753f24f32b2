import re
from pathlib import Path

from neurotour.tui import screens


def test_no_screen_assigns_to_the_session():
    assignment = re.compile(r"\bsession\.[\w.]+(\[.*\])? *[-+|&^]?= ")
    files = list(Path(screens.__file__).parent.glob("*.py"))
    assert len(files) > 10
    assert [file.name for file in files if assignment.search(file.read_text("utf-8"))] == []
