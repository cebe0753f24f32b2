"""Running a set-up, and writing its frames as a looping GIF or as one web page."""

import io
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image
from PIL.GifImagePlugin import getdata, getheader

from neurotour.engine.animation.keyframes import chief_events, keyframes
from neurotour.engine.animation.palette import CLEAR, Palette, Pixels
from neurotour.engine.animation.slide import INCHES, Captions, Slide
from neurotour.engine.errors import InputError
from neurotour.engine.files.writing import whole_file
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.report.canvas import canvas
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot

RUNNING_SHARE = 0.3  # of the progress bar; drawing has the rest
STRIDE_SECONDS = 0.1
LEAVE_IN_PLACE, TRAILER = 1, b";"  # codes of the GIF format


class Frame(NamedTuple):
    now: Snapshot
    milliseconds: int
    pixels: Pixels


def write_animation(
    setup: Setup,
    path: Path,
    optimum: Optimum | None,
    progress: Callable[[float], None] = lambda share: None,
) -> Snapshot:
    """Write the file, and return the run's last snapshot. `optimum` is that of the final map."""
    form, recording = form_of(path), Recording(setup)
    while not recording.seek(seconds=STRIDE_SECONDS):
        recording.network.get_ready()  # a seek with a time limit would not wait for that
        progress(RUNNING_SHARE * recording.iteration / recording.last_iteration)
    # A run that blows up early never reaches the map that the optimum belongs to.
    reached = recording.phase.moves == setup.phases[-1].moves
    record = recording.history(optimum if reached else None)

    def frames(slide: Slide, palette: Palette) -> Iterator[Frame]:
        chosen = keyframes(record)
        for done, (iteration, milliseconds) in enumerate(chosen.items()):
            progress(RUNNING_SHARE + (1 - RUNNING_SHARE) * done / len(chosen))
            recording.seek(iteration)
            now = recording.now
            yield Frame(now, milliseconds, palette.indexed(slide.at(now)))

    with canvas(*INCHES) as figure, whole_file(path) as file:
        slide = Slide(figure, record)
        palette = Palette(slide.colour_scales)
        for piece in form(slide, palette, frames(slide, palette)):
            file.write(piece)
    return record.last


def form_of(path: Path) -> Callable[[Slide, Palette, Iterable[Frame]], Iterator[bytes]]:
    """The encoder for a file of this name."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (".gif", ".html", ".htm"):
        raise InputError(f"An animation's name ends in .gif or .html, and {path} does not.")
    return _gif if suffix == ".gif" else _page


def _gif(slide: Slide, palette: Palette, frames: Iterable[Frame]) -> Iterator[bytes]:
    """Encode a GIF piece by piece. Pillow's own `save` would hold every frame in memory, twice."""
    yield from getheader(palette.image(palette.indexed(slide.backdrop)), info={"loop": 0})[0]
    shown = None
    for _, duration, pixels in frames:
        changes, shown = palette.image(pixels, over=shown), pixels
        yield from getdata(changes, duration=duration, transparency=CLEAR, disposal=LEAVE_IN_PLACE)
    yield TRAILER


def _page(slide: Slide, palette: Palette, frames: Iterable[Frame]) -> Iterator[bytes]:
    """Encode a page. Each frame lies over one backdrop, so the slider can go straight to any."""
    record, captions = slide.record, Captions(slide.record)
    setup, backdrop = record.last.setup, palette.indexed(slide.backdrop)
    shown = [
        {
            "iteration": now.iteration,
            "milliseconds": milliseconds,
            "standing": f"{captions.iteration(now)}, {captions.length(now)}",
            "story": captions.ending(now)
            or now.network.family.progress(now.network, now.state, now.clock),
            "picture": _data_url(palette.image(pixels, over=backdrop)),
        }
        for now, milliseconds, pixels in frames
    ]
    indices = {frame["iteration"]: index for index, frame in enumerate(shown)}
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    text = environment.get_template("player.html").render(
        setup=setup,
        frames=shown,
        backdrop=_data_url(palette.image(backdrop)),
        size=backdrop.shape[::-1],
        events=[(indices[when], captions.events_at(when)) for when in chief_events(record)],
        command=record.command if setup.cities.source else "",
    )
    yield text.encode(errors="replace")


def _data_url(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "webp", lossless=True, quality=25, method=1)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"
