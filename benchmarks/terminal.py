"""The real app through a pseudo-terminal, locally and over a slow link."""

import json
import math
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.common import Table
from benchmarks.pty_terminal import NEUROTOUR, Terminal, line_of

SIZE = (120, 40)
LINK = 1_000_000
ESCAPE = "\x1b[27u"  # as modern terminals send it; a bare ESC waits 100 ms for what may follow
PRESS = "the mouse goes down on a city"
EMPTY_APP = (
    "from textual.app import App; from textual.widgets import Static\n"
    "class Empty(App):\n"
    "    def compose(self): yield Static('seed 0')\n"
    "Empty().run()"
)
# A small step keeps the pattern changing for as long as it is measured.
ENDLESS = ["--set", "max_iterations=950000"]
WORK = {
    "20-city grid": ["random:20", "--net", "fuzzy", "--set", "step=0.005"],
    "200-city grid": ["random:200", "--net", "fuzzy"],
    "10,000-city ring": ["random:10000", "--net", "kohonen-tuned"],
}
WHOLE_RUN = {"20-city grid": 300_000, "200-city grid": 5000, "10,000-city ring": None}
# Keys that lead there, keys to time in turn, and what on screen each of those changes.
SCREENS = {
    "watch": ([], ["c"], "tour length"),
    "inspect": (["i"], ["\x1b[C"], r"at stop \d+|neuron \d+ of"),
    "why": (["w"], ["c"], "tour length"),
    "shake, undo": ([], ["k", "z"], r"\+\d+ event"),
    "move": (["d"], ["\x1b[C", "\x1b[D"], r"is at [-\d.]+"),
    "drag": (["d", PRESS], ["\x1b[<32;20;15M", "\x1b[<32;30;20M"], r"is at [-\d.]+"),
    "race": (["v", "\r"], [" "], "running|paused"),
    "count": (["b"], ["\x1b[C"], r"seed \d+ ─"),
    "edit": (["e"], ["a", "u"], r"\d+ cities"),
    "help": ([], ["?", ESCAPE], "Help"),
    "networks": ([], ["m", ESCAPE], "Choose the network"),
    "parameters": ([], ["p", ESCAPE], "Parameters"),
    "maps": ([], ["l", ESCAPE], "Load a map"),
    "share": ([], ["y", ESCAPE], "Share this run"),
    "lesson": (["L", "\r"], ["\r", "\x7f"], r"\d/9"),
}


def open_app(arguments: list[str], link: int | None, flat_out: bool = True) -> Terminal:
    command = [NEUROTOUR, *arguments, "--optimum", "1", "--paused"]
    terminal = Terminal(command, SIZE, bits_per_second=link)
    terminal.wait_for("help")
    if flat_out:
        terminal.send("+++")
        terminal.wait_for("flat out")
    return terminal


def changes(terminal: Terminal, pattern: str, lines: int = SIZE[1]) -> list[tuple[float, str]]:
    """When the text that matches `pattern` changed, since the screen was last looked at."""
    screen, seen = terminal.last_seen, []
    rows = [line_of(screen, y) for y in range(lines)]
    last = re.findall(pattern, "\n".join(rows))[:1]
    for when, _ in terminal.playback():
        for y in screen.dirty & set(range(lines)):
            rows[y] = line_of(screen, y)
        screen.dirty.clear()
        if (found := re.findall(pattern, "\n".join(rows))[:1]) != last:
            seen.append((when, "".join(last := found)))
    return seen


def press_on_a_city(terminal: Terminal) -> str:
    lines = [line[: SIZE[0] // 2] for line in terminal.text.splitlines()]
    y = next(y for y, line in enumerate(lines) if "●" in line)
    return f"\x1b[<0;{lines[y].index('●') + 1};{y + 1}M"


def key_delays(work: str, screen: str, link: int | None, presses: int) -> list[float]:
    opening, keys, pattern = SCREENS[screen]
    rng = random.Random(0)
    with open_app([*WORK[work], *ENDLESS], link) as terminal:
        for key in [" ", *opening]:
            terminal.send(press_on_a_city(terminal) if key == PRESS else key)
            time.sleep(0.7)
        changes(terminal, pattern)  # those so far are not ours
        pressed = []
        for press in range(presses):
            pressed.append(terminal.send(keys[press % len(keys)]))
            time.sleep((0.5 if link else 0.15) + 0.05 * rng.random())
        time.sleep(0.3)
    shown = [when for when, _ in changes(terminal, pattern)]
    return [min((t for t in shown if t > sent), default=math.inf) - sent for sent in pressed]


def frames_a_second(
    arguments: list[str], link: int | None, flat_out: bool, seconds: float
) -> float:
    with open_app(arguments, link, flat_out) as terminal:
        terminal.send(" ")
        time.sleep(seconds)
    return len(changes(terminal, r"iter (\d+)", lines=1)) / seconds


def first_frames(arguments: list[str], tries: int) -> tuple[float, float]:
    """Seconds for the app and for an empty one. They take turns, so both meet the same machine."""

    def once(command: list[str]) -> float:
        with Terminal(command, SIZE) as terminal:
            terminal.wait_for(lambda: b"seed" in terminal.output)
        return changes(terminal, "seed 0", lines=1)[0][0] - terminal.started

    commands = [NEUROTOUR, *arguments], [sys.executable, "-c", EMPTY_APP]
    # The first pair fills the bytecode and disk caches.
    ours, empty = zip(*[list(map(once, commands)) for _ in range(tries + 1)][1:], strict=True)
    return median(ours), median(empty)


def share_of_run_speed(work: str, shrink: int) -> float:
    limit = WHOLE_RUN[work]
    arguments = WORK[work] + (["--set", f"max_iterations={limit // shrink}"] if limit else [])
    command = [NEUROTOUR, "run", *arguments, "--optimum", "1", "--json"]
    seconds = json.loads(subprocess.check_output(command))["seconds"]
    with open_app(arguments, None) as terminal:
        began = terminal.send(" ")
        ended: list[tuple[float, str]] = []
        while not ended:
            assert terminal.process.poll() is None, terminal.text
            terminal.settle()
            ended = changes(terminal, "converged|ambiguous", lines=1)
    return seconds / (ended[0][0] - began)


def idle(seconds: float) -> list[object]:
    """Bytes written and times woken while paused."""

    def wakes() -> int:
        files = Path(f"/proc/{terminal.process.pid}/task").glob("*/status")
        return sum(int(n) for f in files for n in re.findall(r"switches:\s+(\d+)", f.read_text()))

    with open_app(["--at", "2000"], None, flat_out=False) as terminal:
        terminal.settle(1)
        before = len(terminal.output), wakes()
        time.sleep(seconds)
        return [len(terminal.output) - before[0], wakes() - before[1]]


def tables(quick: bool) -> Iterator[Table]:
    works = list(WORK)[: 1 if quick else None]
    rows = []
    for screen in list(SCREENS)[: 1 if quick else None]:
        row = [screen]
        for work in works[: 1 if screen == "lesson" else None]:
            local = sorted(key_delays(work, screen, None, 2 if quick else 20))
            remote = key_delays(work, screen, LINK, 2 if quick else 6)
            slowest = local[math.ceil(0.95 * len(local)) - 1]
            row.append(f"{1000 * slowest:.0f}; {1000 * median(remote):.0f}")
        rows.append(row + ["its own map"] * (len(works) + 1 - len(row)))
    yield Table(
        "Key to screen, flat out, in ms",
        ["Screen", *works],
        rows,
        "Each cell: the 95th percentile locally; the median over 1 Mbit/s behind a 2 MB buffer.",
    )

    seconds, tries = (0.5, 1) if quick else (5, 11)
    rows = []
    for work in works:
        endless = [*WORK[work], *ENDLESS]
        rates = [frames_a_second(endless, link, True, seconds) for link in (None, LINK)]
        first, empty = first_frames(WORK[work], tries)
        share = share_of_run_speed(work, 30 if quick else 1)
        rows.append(
            [
                work,
                "{:.0f}; {:.0f}".format(*rates),
                f"{first:.2f} s, {first / empty:.2f}×",
                f"{share:.0%}",
            ]
        )
    paced = [frames_a_second([], link, False, seconds) for link in (None, LINK)]
    written, woken = idle(seconds)
    yield Table(
        "Frames and pace at 120 × 40",
        [
            "Work",
            "Frames a second flat out: local; link",
            "First frame, and against an empty Textual app",
            "Iterations a second, against `run`",
        ],
        rows,
        f"The default run at the default pace: {paced[0]:.0f} frames a second locally, and "
        f"{paced[1]:.0f} over the link. Paused for {seconds} s, the app wrote {written} bytes and "
        f"woke {woken} times.",
    )
