"""python -m screenshots [NAME...]: remake the pictures here, from the real app."""

import shlex
import sys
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
LEFT, RIGHT = "\x1b[D", "\x1b[C"
HOPFIELD = "hopfield-tank-10 --net hopfield --seed 7"
# The size, the arguments, and in turn text to wait for and keys to press.
SHOTS = {
    "fuzzy-80x24": (SMALL, "random:20:3 --at 1650 --show sorted", ["gap"]),
    "fuzzy-200x50": (LARGE, "random:20:3 --at 1750 --show sorted", ["gap"]),
    "hopfield": (SMALL, f"{HOPFIELD} --do 300:shake:0.5 --at 999 --show terms", ["too long"]),
    "kohonen": (MEDIUM, "random:20:3 --net kohonen --at 700", ["gap"]),
    "kohonen-light": (SMALL, "random:20:3 --net kohonen --at 700 --light", ["gap"]),
    "chaotic": (MEDIUM, "hopfield-tank-10 --net chaotic --at 9999", ["shortest tour"]),
    "chaotic-search-light": (SMALL, "random:40 --net chaotic-search --at 8 --light", ["gap"]),
    "kohonen-tuned": (LARGE, "clusters:3000 --net kohonen-tuned --at 450", ["iter 450"]),
    "chaotic-search": (MEDIUM, "random:50:3 --net chaotic-search --at 72", ["iter 72", "", "gap"]),
    "attention": (MEDIUM, "random:26:3 --net attention --at 13", ["iter 13"]),
    "attention-heads": (SMALL, "random:20:3 --net attention --at 7 --light", ["iter 7", "i"]),
    "equations": (SMALL, f"{HOPFIELD} --at 60 --show terms --show equations", ["iter 60", "T"]),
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
        "hopfield-tank-10 --net hopfield --at 9999",
        ["invalid", "b", "100 of", RIGHT],
    ),
    "7-race": (MEDIUM, "random:30 --net hopfield", ["iter", "v", "Race", "\r", "proven", "G"]),
    "8-share": (SMALL, "random:20:3 --set step=2 --at 800", ["gap", "y"]),
    "9-lesson": (SMALL, "lesson valid-or-short", ["1/5", "\r", "enter: next", "\r", "Predict"]),
}
FRAME_SECONDS, FILM_SIZE = 0.2, (100, 26)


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


def film(terminal: Terminal, until: str) -> Iterator[Image.Image]:
    """Frames until that text shows, and then a pause on it."""
    while until not in terminal.text:
        due = time.monotonic() + FRAME_SECONDS
        yield render(terminal.screen)
        time.sleep(max(0, due - time.monotonic()))
    terminal.settle()
    yield from [render(terminal.screen)] * 14


def grid_scene() -> Iterator[Image.Image]:
    with app("--show sorted --paused", FILM_SIZE) as terminal:
        terminal.wait_for("gap")
        terminal.send(" ")
        yield from film(terminal, "shortest tour")


def ring_scene() -> Iterator[Image.Image]:
    """A city is carried across the map while the ring learns."""
    with app("random:16:4 --net kohonen --paused", FILM_SIZE) as terminal:
        terminal.wait_for("gap")
        terminal.send("d ")
        for frame in range(60):
            terminal.send(LEFT * (28 <= frame < 42))
            time.sleep(FRAME_SECONDS)
            yield render(terminal.screen)
        terminal.send("d")
        yield from film(terminal, "It found")


def animation() -> None:
    frames = [*grid_scene(), *ring_scene()]
    # One palette for all the frames lets each store only what changed.
    samples = frames[:: len(frames) // 8] + frames[-1:]
    sheet = Image.new("RGB", (samples[0].width, samples[0].height * len(samples)))
    for place, frame in enumerate(samples):
        sheet.paste(frame, (0, place * frame.height))
    palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = int(600 * FRAME_SECONDS)
    first.save(HERE / "watch.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    for name in sys.argv[1:] or [*SHOTS, "watch"]:
        animation() if name == "watch" else still(name)
