"""python -m screenshots: remake every picture here from the real app on a pseudo-terminal."""

import shlex
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from benchmarks.pty_terminal import NEUROTOUR, Terminal
from screenshots.render import render

HERE = Path(__file__).parent
SMALL, MEDIUM, LARGE = (80, 24), (120, 34), (200, 50)
DOWN, RIGHT = "\x1b[B", "\x1b[C"
# The size, the arguments, and in turn text to wait for and keys to press.
SHOTS = {
    "fuzzy-80x24": (SMALL, "random:20:3 --at 1650 --show sorted", ["gap"]),
    "fuzzy-200x50": (LARGE, "random:20:3 --at 1750 --show sorted", ["gap"]),
    "hopfield": (SMALL, "hopfield-tank-10 --net hopfield --seed 7 --at 99", ["gap"]),
    "kohonen": (MEDIUM, "random:20:3 --net kohonen --at 1000", ["gap"]),
    "kohonen-tuned": (LARGE, "clusters:3000 --at 450", ["iter 450"]),
    "light": (MEDIUM, "random:20:3 --at 1650 --show sorted --show optimal --light", ["gap"]),
    "ascii": (SMALL, "random:20:3 --at 1650 --show sorted --ascii", ["gap"]),
    "help": (SMALL, "--paused", ["iter 0", "?"]),
    "1-rewind": (MEDIUM, "circle:20 --at 9999 --show sorted", ["gap", "<<<"]),
    "2-inspect": (SMALL, "random:20:3 --at 1750", ["gap", "i", "net input", "w"]),
    "3-explain": (SMALL, "random:20:3 --at 10000 --show sorted", ["ambiguous", "", "gap", "w"]),
    "4-change": (MEDIUM, "circle:20 --at 9999", ["converged", "p", "step: ", "3\r", "was", "G"]),
    "5-edit": (SMALL, "circle:12", ["iter", "e", "Arrows", "\t " + RIGHT * 9]),
    "6-count": (
        MEDIUM,
        "hopfield-tank-10 --net hopfield --at 1000",
        ["ambiguous", "b", "100 of", RIGHT],
    ),
    "7-race": (MEDIUM, "random:30 --net hopfield", ["iter", "v", "Race", "\r", "proven", "G"]),
    "8-share": (SMALL, "random:20:3 --set step=2 --at 800", ["gap", "y"]),
    "9-lesson": (SMALL, "lesson valid-or-short", ["1/4", "\r", "enter: next", "\r", "Predict"]),
}
FRAME_SECONDS = 0.2


@contextmanager
def app(arguments: str, size: tuple[int, int]) -> Iterator[Terminal]:
    command = [NEUROTOUR, *shlex.split(arguments)]
    with tempfile.TemporaryDirectory() as folder, Terminal(command, size, cwd=Path(folder)) as each:
        yield each


def still(name: str) -> None:
    size, arguments, script = SHOTS[name]
    with app(arguments, size) as terminal:
        for turn, text in enumerate(script):
            (terminal.send if turn % 2 else terminal.wait_for)(text)
        terminal.settle(2)
        render(terminal.screen).quantize(dither=Image.Dither.NONE).save(HERE / f"{name}.png")


def animation() -> None:
    frames = []
    with app("random:20:3 --show sorted --paused", (100, 26)) as terminal:
        terminal.wait_for("gap")
        terminal.send(" ")
        while "ambiguous" not in terminal.text:
            due = time.monotonic() + FRAME_SECONDS
            frames.append(render(terminal.screen))
            time.sleep(max(0, due - time.monotonic()))
        terminal.settle()
        frames.append(render(terminal.screen))
    # One palette for all the frames lets each store only what changed.
    samples = frames[:: len(frames) // 8] + frames[-1:]
    sheet = Image.new("RGB", (samples[0].width, samples[0].height * len(samples)))
    for place, frame in enumerate(samples):
        sheet.paste(frame, (0, place * frame.height))
    palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [int(600 * FRAME_SECONDS)] * len(rest) + [3000]
    first.save(HERE / "watch.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    for name in SHOTS:
        still(name)
    animation()
