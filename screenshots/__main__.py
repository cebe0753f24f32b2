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
FIRST_RUN = "random:20:6 --paused"
# The size, the arguments, and in turn text to wait for and keys to press.
SHOTS = {
    "first-start": (SMALL, FIRST_RUN, ["gap"]),
    "first-wave": (SMALL, FIRST_RUN, ["gap", "s>>>>>>", "iter 1800"]),
    "first-end": (SMALL, FIRST_RUN, ["gap", "soG", "ambiguous"]),
    "first-ring": (SMALL, "random:20:6 --net kohonen --at 600", ["gap"]),
    "hopfield": (SMALL, f"{HOPFIELD} --do 300:shake:0.5 --at 999 --show terms", ["too long"]),
    "chaotic": (MEDIUM, "hopfield-tank-10 --net chaotic --at 9999", ["shortest tour"]),
    "chaotic-search": (MEDIUM, "random:250:3 --net chaotic-search --at 111", ["iter 111"]),
    "attention": (MEDIUM, "random:26:3 --net attention --at 13", ["iter 13"]),
    "equations": (SMALL, f"{HOPFIELD} --at 60 --show terms --show equations", ["iter 60", "T"]),
    "inspect": (SMALL, "random:20:3 --at 1750", ["gap", "i", "net input", "w"]),
    "explain": (SMALL, "random:20:3 --at 10000 --show sorted", ["ambiguous", "", "gap", "w"]),
    "change": (MEDIUM, "circle:20 --at 9999", ["converged", "p", "step: ", "3\r", "was", "G"]),
    "edit": (SMALL, "circle:12", ["iter", "e", "Arrows", "\t " + RIGHT * 9]),
    "count": (
        MEDIUM,
        "hopfield-tank-10 --net hopfield --at 9999",
        ["invalid", "b", "100 of", RIGHT],
    ),
    "race": (MEDIUM, "random:30 --net hopfield", ["iter", "v", "Race", "\r", "proven", "G"]),
    "lesson": (SMALL, "lesson valid-or-short", ["1/5", "\r", "enter: next", "\r", "Predict"]),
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
