"""Every screen on which a built-in lesson rests, at 80 × 24, reached with a clicker's one key.

A changed snapshot is a changed slide. Check that its words still fit its picture before accepting.
"""

import re

import pytest
from driving import open_app

from neurotour.tui.lessons.lesson import BUILT_IN, load_lesson

RACE_SECONDS = re.compile(r"(?<=\d) +\d+\.\d{4}$", re.MULTILINE)
FIGURE = re.compile(r"\$\w+")


async def resting_screens(app, name):
    """Give the lesson, and yield a label and the texts that should be on each screen."""
    await app.press("L", *["down"] * BUILT_IN.index(name), "enter")
    page = app.app.screen
    for number, step in enumerate(page.lesson.steps, 1):
        assert page.step is step
        if page.asking:
            await come_to_rest(app, lambda step=step: app.now.iteration == step.begins)
            yield f"{number} question", [step.ask]
            await app.press("pagedown")
        for stepper in app.app.screen.steppers():
            stepper.jump(10**6 if step.rival or step.count else step.until)
        app.app.screen.update()
        await come_to_rest(app, lambda: "enter: next" in app.text)
        if step.rival:
            await app.until(lambda: len(RACE_SECONDS.findall(app.text)) == 2)
        yield f"{number} result", [step.caption or step.ask, step.result]
        await app.press("pagedown")
    assert "Lessons" in app.text


async def come_to_rest(app, arrived):
    await app.until(lambda: arrived() and not app.session.proof.proving, seconds=60)
    await app.until(lambda: not any(stepper.running for stepper in app.app.screen.steppers()))
    app.app.screen.update()
    await app.pilot.pause(0)


def pattern(text):
    """A regular expression for a step's text, with any figure in place of $gap and its like."""
    return r"\S+".join(map(re.escape, FIGURE.split(" ".join(text.split()))))


@pytest.mark.parametrize("name", BUILT_IN)
async def test_each_resting_screen(name, snapshot):
    async with open_app() as app:
        async for label, texts in resting_screens(app, name):
            for text in texts:
                assert re.search(pattern(text), app.prose(app.app.screen.notes)), app.text
            assert RACE_SECONDS.sub("  (seconds)", app.text) == snapshot(name=label)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_lesson_gets_no_warning(name):
    assert not list(load_lesson(name).warnings())
