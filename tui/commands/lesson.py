"""neurotour lesson [NAME or FILE]: a guided demo."""

import click

from neurotour.engine.files.text import read_text
from neurotour.engine.networks.registry import coursework_default
from neurotour.engine.runs.setup import Setup
from neurotour.tui.commands import output
from neurotour.tui.commands.options import plugin_option, screen_options
from neurotour.tui.commands.watch import launch, prepare_for_app
from neurotour.tui.lessons.lesson import BUILT_IN, CLASSES, lesson_path, load_lesson, load_summary


@click.command(epilog=f"The lessons are {', '.join(BUILT_IN)}.")
@click.argument("name", metavar="[NAME | FILE]", required=False)
@click.option("--list", "listing", is_flag=True, help="List the lessons.")
@click.option(
    "--print", "printing", is_flag=True, help="Print the lesson's file, to copy and edit."
)
@plugin_option
@screen_options
def command(name: str | None, listing: bool, printing: bool, ascii_only: bool, light: bool) -> None:
    """Open a guided demo, or with no name choose one."""
    if name and printing:
        output.say(read_text(lesson_path(name)).rstrip())
        return
    if listing or printing:
        for heading, names in CLASSES.items():
            rows = ([f"  {name:<15}", load_summary(name)[0]] for name in names)
            output.say(f"{heading}\n{output.table(rows, '<<')}")
        return
    lesson = load_lesson(name or BUILT_IN[0])
    prepare_for_app("Use neurotour lesson --list to see the lessons.")
    from neurotour.tui.screens.lesson import LessonDialog, LessonPage
    from neurotour.tui.session import Session

    cities = lesson.steps[0].setup.cities
    session = Session(Setup.of(cities, coursework_default(cities)), paused=True)
    page = LessonPage(session, lesson) if name else LessonDialog(session)
    launch(session, page, ascii_only=ascii_only, light=light)
