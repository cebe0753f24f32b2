"""From a set-up to an animation's file."""

from collections.abc import Callable, Iterator
from pathlib import Path

from neurotour.engine.animation.frames import Frames
from neurotour.engine.animation.gif import gif
from neurotour.engine.animation.player import page
from neurotour.engine.animation.slide import slide_of
from neurotour.engine.errors import InputError
from neurotour.engine.files.writing import whole_file
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot

FORMS = {".gif": gif, ".html": page, ".htm": page}
RUNNING_SHARE = 0.3  # of the progress bar; drawing has the rest
STRIDE_SECONDS = 0.1


def form_of(path: Path) -> Callable[[Frames], Iterator[bytes]]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in FORMS:
        raise InputError(f"An animation's name ends in .gif or .html, and {path} does not.")
    return FORMS[suffix]


def write_animation(
    setup: Setup,
    path: Path,
    optimum: Optimum | None,
    progress: Callable[[float], None] = lambda share: None,
) -> Snapshot:
    """Returns the run's last snapshot. `optimum` is that of the map after every move."""
    form, recording = form_of(path), Recording(setup)
    while not recording.seek(seconds=STRIDE_SECONDS):
        recording.network.get_ready()  # a seek with a time limit would not wait for that
        progress(RUNNING_SHARE * recording.iteration / recording.last_iteration)
    # A run that blows up early never reaches the map that the optimum belongs to.
    reached = recording.phase.moves == setup.phases[-1].moves
    record = recording.history(optimum if reached else None)

    def drawn(share: float) -> None:
        progress(RUNNING_SHARE + (1 - RUNNING_SHARE) * share)

    with slide_of(record) as slide, whole_file(path) as file:
        for piece in form(Frames(recording, slide, drawn)):
            file.write(piece)
    return record.last
