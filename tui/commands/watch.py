"""neurotour [MAP]: the app."""

import click

from neurotour.engine.runs.quoting import command_line
from neurotour.tui.commands import options
from neurotour.tui.commands.launch import launch, prepare_for_app, screen_options
from neurotour.tui.scene import FIRST_MAP, SWITCHES


@click.command()
@click.argument("source", metavar="[MAP]", default=FIRST_MAP)
@options.reading_options
@options.setup_options
@click.option("--paused", is_flag=True, help="Wait for a key before running.")
@click.option("--at", type=options.whole_number(0), metavar="N", help="Pause at iteration N.")
@click.option("--show", type=click.Choice(SWITCHES), multiple=True, help="Turn on a view switch.")
@screen_options
def command(
    source: str,
    net: str | None,
    seed: int,
    settings: dict[str, str],
    events: tuple[str, ...],
    optimum: float | None,
    paused: bool,
    at: int | None,
    show: tuple[str, ...],
    ascii_only: bool,
    light: bool,
) -> None:
    """Watch a network find a tour of MAP, by default random:20:36. Press ? there for help."""
    prepare_for_app(f"Use {command_line(['neurotour', 'run', source])} for a run with no screen.")
    from neurotour.engine.files.load import load_map
    from neurotour.engine.runs.setup import Setup
    from neurotour.tui.session import Session

    setup = Setup.of(
        load_map(source, **options.given_for_map()), net, settings, seed, events=events
    )
    session = Session(setup, chosen=net is not None, paused=paused, optimum=optimum, switches=show)
    if at is not None:
        session.stepper.jump(at)
    launch(session, None, ascii_only=ascii_only, light=light)
