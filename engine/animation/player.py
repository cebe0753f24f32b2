"""Frames as one web page that needs nothing else."""

import io
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from neurotour.engine.animation.captions import Captions
from neurotour.engine.animation.frames import Frames
from neurotour.engine.animation.moments import chief_events
from neurotour.engine.runs.snapshot import Snapshot


def page(frames: Frames) -> Iterator[bytes]:
    """Each frame is laid over the one backdrop, so that the slider can go straight to any."""
    record, captions = frames.record, Captions(frames.record)
    setup, chief = record.last.setup, chief_events(record)
    shown = [
        {
            "iteration": frame.now.iteration,
            "milliseconds": frame.milliseconds,
            "standing": f"{captions.iteration(frame.now)}, {captions.length(frame.now)}",
            "story": captions.ending(frame.now) or _progress(frame.now),
            "picture": _embedded(frames.palette.image(frame.pixels, over=frames.backdrop)),
        }
        for frame in frames
    ]
    places = {frame["iteration"]: place for place, frame in enumerate(shown)}
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    text = environment.get_template("player.html").render(
        setup=setup,
        frames=shown,
        backdrop=_embedded(frames.palette.image(frames.backdrop)),
        size=frames.backdrop.shape[::-1],
        events=[(places[when], captions.events_at(when)) for when in chief],
        command=record.command if setup.cities.source else "",
    )
    yield text.encode(errors="replace")


def _progress(now: Snapshot) -> str:
    return now.network.family.progress(now.network, now.state, now.clock)


def _embedded(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "webp", lossless=True, quality=25, method=1)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"
