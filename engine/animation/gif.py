"""Frames as a looping GIF."""

from collections.abc import Iterator

from PIL.GifImagePlugin import getdata, getheader

from neurotour.engine.animation.frames import Frames
from neurotour.engine.animation.palette import CLEAR

LEAVE_IN_PLACE, TRAILER = 1, b";"


def gif(frames: Frames) -> Iterator[bytes]:
    """Piece by piece: Pillow's own `save` would hold every frame in memory, twice."""
    yield from getheader(frames.palette.image(frames.backdrop), info={"loop": 0})[0]
    shown = None
    for frame in frames:
        yield from getdata(
            frames.palette.image(frame.pixels, over=shown),
            duration=frame.milliseconds,
            transparency=CLEAR,
            disposal=LEAVE_IN_PLACE,
        )
        shown = frame.pixels
    yield TRAILER
