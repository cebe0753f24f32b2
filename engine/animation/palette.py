"""One set of at most 255 colours for all the frames, so that only their changes need keeping."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from matplotlib.colors import Colormap, to_rgb
from numpy.typing import NDArray
from PIL import Image

from neurotour.engine.report.canvas import BLUE, FAINT, GOLD, INK, ORANGE, RULE

Pixels = NDArray[np.uint8]
CLEAR = 255  # the last entry is transparent
TINTS, BLENDS, SHADES = 7, 5, 128


class Palette:
    """Maps pixels to the nearest colour. Pillow's own matching can turn white to cream."""

    def __init__(self, scales: Sequence[Colormap]) -> None:
        colours = [to_rgb(each) for each in (INK, BLUE, ORANGE, GOLD, FAINT, RULE)]
        ramps = [np.linspace((1, 1, 1), each, TINTS) for each in colours]
        ramps += [np.linspace(*pair, BLENDS) for pair in combinations(colours[:4], 2)]
        ramps += [scale(np.linspace(0, 1, SHADES // len(scales)))[:, :3] for scale in scales]
        self._colours = np.unique((255 * np.vstack(ramps)).round(), axis=0).astype(np.int32)
        self._nearest = np.full(2**24, CLEAR, np.uint8)  # filled in as colours turn up

    def indexed(self, rgba: Pixels) -> Pixels:
        codes = rgba.view("<u4")[..., 0] & 0xFFFFFF
        pixels = self._nearest[codes]
        unmet = pixels == CLEAR
        new = np.unique(codes[unmet])
        for part in np.array_split(new, 1 + len(new) // 2000):
            rgb = part.astype("<u4").view(np.uint8).reshape(-1, 1, 4)[..., :3]
            self._nearest[part] = np.square(rgb - self._colours).sum(axis=2).argmin(axis=1)
        pixels[unmet] = self._nearest[codes[unmet]]
        return pixels

    def image(self, pixels: Pixels, over: Pixels | None = None) -> Image.Image:
        """An image of the pixels, transparent wherever those that it goes `over` are the same."""
        image = Image.fromarray(pixels if over is None else np.where(pixels == over, CLEAR, pixels))
        image.putpalette(self._colours.astype(np.uint8).tobytes().ljust(3 * 256, b"\xff"))
        image.info["transparency"] = CLEAR
        return image
