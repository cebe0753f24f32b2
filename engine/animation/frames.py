"""A run's frames, drawn one at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from neurotour.engine.animation.moments import moments_of
from neurotour.engine.animation.palette import Palette, Pixels
from neurotour.engine.animation.slide import Slide
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.snapshot import Snapshot


class Frame(NamedTuple):
    now: Snapshot
    milliseconds: int
    pixels: Pixels


class Frames:
    def __init__(
        self, recording: Recording, slide: Slide, progress: Callable[[float], None]
    ) -> None:
        self._recording, self._slide, self._progress = recording, slide, progress
        self.record, self.palette = slide.record, Palette(slide.colour_scales)
        self.backdrop = self.palette.indexed(slide.backdrop)

    def __iter__(self) -> Iterator[Frame]:
        moments = moments_of(self.record)
        for done, (iteration, milliseconds) in enumerate(moments):
            self._progress(done / len(moments))
            self._recording.seek(iteration)
            now = self._recording.now
            yield Frame(now, milliseconds, self.palette.indexed(self._slide.at(now)))
