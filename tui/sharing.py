"""Taking a run out of the app: as a command, a saved map or an exported page."""

import re
import shlex
from itertools import count
from pathlib import Path

from neurotour.engine.errors import InputError
from neurotour.engine.files.saving import format_map
from neurotour.engine.files.writing import write_whole
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.runs.setup import replay_command
from neurotour.tui import jobs
from neurotour.tui.background import in_background
from neurotour.tui.scene import VIEWS
from neurotour.tui.session import Session

EXPORT_PATIENCE = 600  # seconds for which the app says that it is exporting


def unused_path(stem: str, suffix: str = "") -> Path:
    """In the working folder."""
    stem = re.sub(r"[^\w.]+", "-", stem).strip("-.")[:80] or "map"
    paths = (Path(f"{stem}{f'-{number}' * (number > 1)}{suffix}") for number in count(1))
    return next(path for path in paths if not path.exists() and not path.is_symlink())


def saved_source(session: Session, cities: CityMap) -> str:
    """The MAP argument for a map, which is saved first if no file or recipe gives it."""
    if cities.source:
        return cities.source
    suffix, text = format_map(cities)
    path = session.saved.get(cities)
    if path is None or not path.is_file() or path.read_bytes() != text.encode():
        path = unused_path(cities.name, suffix)
        write_whole(path, text)
        session.saved[cities] = path
    return str(path)


def keep_unsaved_edits(session: Session) -> None:
    if session.edited and session.edited not in session.saved:
        try:
            words = f"Your edited map is saved as {saved_source(session, session.edited)}"
        except InputError as error:
            words = f"Your edited map could not be saved. {error}"
        session.parting_words["edits"] = words


def share_command(session: Session) -> str:
    """Opens the app on what is on screen now."""
    recording = session.recording
    source = saved_source(session, session.cities)
    extras = [word for view in VIEWS if view in session.view for word in ("--show", view)]
    if session.given_optimum is not None:
        extras += ["--optimum", format_value(session.given_optimum)]
    if not session.stepper.running:
        extras += ["--at", str(recording.iteration)]
    command = replay_command(recording.network, recording.seed, source)
    return f"{command} {shlex.join(extras)}".rstrip()


async def export(session: Session) -> None:
    """A run that is playing is exported whole; a paused one, as it stands."""
    recording, app = session.recording, session.app
    network, seed = recording.network, recording.seed
    iteration = recording.iteration if session.stepper.status == "paused" else None
    folder = unused_path(f"neurotour-{network.name}-{network.cities.name}-seed-{seed}").absolute()

    def done(page: Path) -> None:
        session.parting_words[str(folder)] = f"Exported to {page}"
        app.clear_notifications()
        app.notify(f"Exported to {page}", timeout=10, markup=False)

    app.notify(f"Exporting to {folder.name} ...", timeout=EXPORT_PATIENCE, markup=False)
    session.parting_words[str(folder)] = f"The export to {folder} did not finish."
    try:
        await in_background(
            jobs.export, network, seed, iteration, folder, session.optimum, each=done
        )
    except InputError as error:
        app.clear_notifications()
        app.notify(str(error), severity="error", markup=False)
