import math
import re
from pathlib import Path

from driving import open_app

from neurotour.tui import screens


def test_no_screen_assigns_to_the_session():
    assignment = re.compile(r"\bsession\.[\w.]+(\[.*\])? *[-+|&^]?= ")
    files = list(Path(screens.__file__).parent.glob("*.py"))
    assert len(files) > 10
    assert [file.name for file in files if assignment.search(file.read_text("utf-8"))] == []


async def test_drawing_starts_no_proof_and_makes_no_event():
    async with open_app("circle:8", "kohonen", at=100) as app:
        page, session = app.app.screen, app.session
        page.move_to(10, 10)
        page._moved_at = math.inf  # so that the next move has to wait
        page.move_to(15, 12)
        events, workers = session.setup.events, set(app.app.workers)
        page.draw()
        assert (session.setup.events, set(app.app.workers)) == (events, workers)
        assert len(events) == 1 and session.proof.proving
        await app.until(lambda: session.setup.events != events and session.proof.optimum)
