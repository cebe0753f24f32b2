"""Running a set-up, and writing its frames as a looping GIF or as one web page."""

import io
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgb
from PIL import Image
from PIL.GifImagePlugin import getdata, getheader

from neurotour.engine.animation.keyframes import keyframes, separate_events
from neurotour.engine.animation.slide import INCHES, PIXELS, Pixels, Slide, describe_frame
from neurotour.engine.files.writing import ending_of, whole_file
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.report.canvas import BLUE, FAINT, GOLD, ORANGE, RULE, TEXT, canvas
from neurotour.engine.report.labels import names_in
from neurotour.engine.report.page import render
from neurotour.engine.runs.explanation import explain
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import Snapshot

RUNNING_SHARE = 0.3  # of the progress bar; drawing has the rest
STRIDE_SECONDS = 0.1
LEAVE_IN_PLACE, TRAILER = 1, b";"  # codes of the GIF format
CLEAR = 255  # the palette's last entry is transparent
TINTS, BLENDS, SHADES = 7, 5, 128
Frames = Iterable[tuple[Snapshot, int, Pixels]]  # each with its milliseconds and palette indices


class Palette:
    """At most 255 colours for all of a slide's frames, so that only their changes need keeping."""

    def __init__(self, slide: Slide) -> None:
        scales = [each.cmap for each in slide.drawing.moving if isinstance(each, ScalarMappable)]
        colours = [to_rgb(each) for each in (TEXT, BLUE, ORANGE, GOLD, FAINT, RULE)]
        ramps = [np.linspace((1, 1, 1), each, TINTS) for each in colours]
        ramps += [np.linspace(*pair, BLENDS) for pair in combinations(colours[:4], 2)]
        ramps += [scale(np.linspace(0, 1, SHADES // len(scales)))[:, :3] for scale in scales]
        self._colours = (255 * np.vstack(ramps)).round().astype(np.uint8)
        # Pillow rounds pixels down to a multiple of 4. Unless we do too, white can turn to cream.
        self._rounded = Image.new("P", (1, 1))
        self._rounded.putpalette((self._colours // 4 * 4).tobytes())

    def indexed(self, rgba: Pixels) -> Pixels:
        """The index of the nearest colour to each pixel."""
        image = Image.fromarray(rgba).convert("RGB")
        return np.asarray(image.quantize(palette=self._rounded, dither=Image.Dither.NONE))

    def image(self, pixels: Pixels, over: Pixels | None = None) -> Image.Image:
        """An image of the pixels, transparent wherever those that it goes `over` are the same."""
        image = Image.fromarray(pixels if over is None else np.where(pixels == over, CLEAR, pixels))
        image.putpalette(self._colours.tobytes().ljust(3 * 256, b"\xff"))
        image.info["transparency"] = CLEAR
        return image


def write_animation(
    setup: Setup,
    path: Path,
    optimum: Optimum | None,
    progress: Callable[[float], None] = lambda share: None,
) -> Snapshot:
    """Write a GIF or a page, and return the run's last snapshot. `optimum` is the final map's."""
    recording = Recording(setup)
    while not recording.seek(seconds=STRIDE_SECONDS):
        recording.network.get_ready()  # a seek with a time limit would not wait for that
        progress(RUNNING_SHARE * recording.iteration / recording.last_iteration)
    # A run that blows up early never reaches the map that the optimum belongs to.
    reached = recording.phase.moves == setup.phases[-1].moves
    record = recording.history(optimum if reached else None)

    def frames(slide: Slide, palette: Palette) -> Frames:
        chosen = keyframes(record)
        for done, (iteration, milliseconds) in enumerate(chosen.items()):
            progress(RUNNING_SHARE + (1 - RUNNING_SHARE) * done / len(chosen))
            recording.seek(iteration)
            yield recording.now, milliseconds, palette.indexed(slide.at(recording.now))

    with canvas(*INCHES, *names_in(setup)) as figure, whole_file(path) as file:
        slide = Slide(figure, record)
        palette = Palette(slide)
        encode = _gif if ending_of(path) == "gif" else _page
        file.writelines(encode(slide, palette, frames(slide, palette)))
    return record.last


def _gif(slide: Slide, palette: Palette, frames: Frames) -> Iterator[bytes]:
    """Encode a GIF piece by piece. Pillow's own `save` would hold every frame in memory, twice."""
    yield from getheader(palette.image(palette.indexed(slide.backdrop)), info={"loop": 0})[0]
    shown = None
    for _, duration, pixels in frames:
        changes, shown = palette.image(pixels, over=shown), pixels
        yield from getdata(changes, duration=duration, transparency=CLEAR, disposal=LEAVE_IN_PLACE)
    yield TRAILER


def _page(slide: Slide, palette: Palette, frames: Frames) -> Iterator[bytes]:
    """Encode a page. Only the slide's panels are pictures, so that its words can be of any size.

    Each frame lies over one backdrop, so the slider can go straight to any.
    """
    record, setup = slide.record, slide.record.last.setup
    band = slide.panels[0].bbox
    rows = slice(round(PIXELS[1] - band.y1), round(PIXELS[1] - band.y0))
    backdrop = palette.indexed(slide.backdrop)[rows]
    shown: list[dict[str, Any]] = [
        {
            "iteration": now.iteration,
            "milliseconds": milliseconds,
            **describe_frame(record, now, setup.cities),
            "story": _story(now),
            "picture": _data_url(palette.image(pixels[rows], over=backdrop)),
        }
        for now, milliseconds, pixels in frames
    ]
    iterations = [each["iteration"] for each in shown]
    yield render(
        Path(__file__).with_name("player.html"),
        setup,
        frames=shown,
        backdrop=_data_url(palette.image(backdrop)),
        height=len(backdrop),
        panels=[(round(each.bbox.x0), round(each.bbox.width)) for each in slide.panels],
        captions=slide.captions,
        events=[
            (bisect_left(iterations, each.iteration), each) for each in separate_events(record)
        ],
        command=record.command if setup.cities.source else "",
    )


def _story(now: Snapshot) -> str:
    if now.outcome:
        return explain(now).headline
    return now.network.family.progress(now.network, now.state, now.clock)


def _data_url(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "webp", lossless=True, quality=25, method=1)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"
