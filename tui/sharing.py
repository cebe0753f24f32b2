"""Taking a run out of the app: as a command, a saved map, a report page or an animation."""

import signal
import sys
from pathlib import Path

from neurotour.engine.errors import InputError
from neurotour.engine.networks.network import MOST_ITERATIONS
from neurotour.engine.reference.optimum import find_optimum
from neurotour.tui.background import computed
from neurotour.tui.keepsakes import unused_path
from neurotour.tui.scene import VIEWS
from neurotour.tui.session import Session

NOTICE_SECONDS = 600  # the longest that the app says that it is exporting


def share_command(session: Session) -> str:
    """The command that opens the app on what is on screen. A map with no file is saved first."""
    setup, optimum = session.setup, session.optima.final.optimum
    if not setup.cities.source:
        path = session.keepsakes.save(setup.cities)
        setup = setup.but(cities=setup.cities.saved_as(str(path)))
    extras = [word for view in VIEWS if view in session.view for word in ("--show", view)]
    if not session.stepper.running:
        extras += ["--at", str(session.recording.iteration)]
    given = optimum if optimum and optimum.origin == "given" else None
    return setup.command("", *extras, optimum=given)


async def export(session: Session, suffix: str) -> None:
    """Write an animation with this suffix or, with none, a report's folder, and say so."""
    try:
        words, failed = await _export(session, suffix), False
    except InputError as error:
        words, failed = str(error), True
    session.app.clear_notifications()
    session.app.notify(
        words, severity="error" if failed else "information", timeout=10, markup=False
    )


async def _export(session: Session, suffix: str) -> str:
    """A paused run's report stops where the run does. Any other export covers the whole run."""
    setup, app, say_later = session.setup, session.app, session.keepsakes.say_later
    as_it_stands = session.stepper.status == "paused" and not suffix
    until = session.recording.iteration if as_it_stands else MOST_ITERATIONS
    path = unused_path(f"neurotour-{setup.net.name}-{setup.cities.name}-seed-{setup.seed}", suffix)
    phase = setup.until(until).phases[-1]
    path, known = path.absolute(), session.optima.at(phase).optimum

    def job() -> Path:
        from neurotour.engine.animation.writing import write_animation
        from neurotour.engine.report.pack import export_run

        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwind, leaving no half-written file
        optimum = known or find_optimum(phase.map_from(setup.cities))
        if not suffix:
            return export_run(setup, until, path, optimum)
        write_animation(setup, path, optimum)
        return path

    app.notify(f"Exporting to {path.name} ...", timeout=NOTICE_SECONDS, markup=False)
    say_later(str(path), f"The export to {path} did not finish.")
    words = f"Exported to {await computed(job)}"
    say_later(str(path), words)
    return words
