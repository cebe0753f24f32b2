"""The real program on a pseudo-terminal."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import termios
import time
from contextlib import suppress

import pytest
from rich.color import Color

from benchmarks.pty_terminal import NEUROTOUR, QUESTION, Terminal
from neurotour.tui.drawing.theme import HEAT_256

QUIET = [NEUROTOUR, "--optimum", "4", "--at", "1900"]
BUSY = [NEUROTOUR, "--optimum", "4", "--set", "max_iterations=1000000"]
BREAKING = [
    sys.executable,
    "-c",
    "import sys; from neurotour.tui import main, stepper;"
    "stepper.Stepper.change_speed = lambda *_: 1 / 0; sys.exit(main.main(['random:99']))",
]
RESTORING = {
    "?1049": "l",
    "?25": "h",
    "?1000": "l",
    "?1003": "l",
    "?1004": "l",
    "?2004": "l",
    "?7": "h",
}


def session_of(pid):
    with suppress(OSError):
        return os.getsid(pid)


def living_in_session(leader):
    listing = subprocess.run(["ps", "-A", "-o", "pid=,stat="], capture_output=True, text=True)
    rows = [line.split() for line in listing.stdout.splitlines()]
    return [pid for pid, state in rows if "Z" not in state and session_of(int(pid)) == leader]


def assert_clean(terminal, status=0):
    assert terminal.process.wait(20) == status
    terminal.settle()
    for mode, wanted in RESTORING.items():
        changes = re.findall(rf"\x1b\[{re.escape(mode)}([hl])", terminal.output.decode())
        assert changes[-1] == wanted, mode
    settings = termios.tcgetattr(terminal.slave)
    assert settings[3] & termios.ECHO and settings[3] & termios.ICANON
    assert b";2R" not in terminal.output  # an answer that came too late would be echoed
    terminal.wait_for(lambda: not living_in_session(terminal.process.pid), 10)


@pytest.mark.parametrize("key", ["q", "\x03"], ids=["q", "ctrl+c"])
@pytest.mark.parametrize("link", [None, 300_000], ids=["local", "slow"])
def test_quitting_leaves_a_clean_shell(key, link):
    with Terminal(BUSY, bits_per_second=link) as terminal:
        terminal.wait_for("help")
        terminal.send(key)
        assert_clean(terminal)


@pytest.mark.parametrize("key", ["\x03", "\x1b[99;5u"], ids=["plain", "kitty"])
def test_ctrl_c_does_not_wait_behind_a_held_key(key):
    with Terminal(QUIET) as terminal:
        terminal.wait_for("iter 1900")
        terminal.send("?" * 3000 + key)  # minutes of opening and closing help
        assert_clean(terminal)


@pytest.mark.parametrize("text", [True, False], ids=["with their text", "bare"])
def test_keypad_keys_under_the_kitty_protocol(text):
    def keypad(keys):
        codes = dict(zip("0123456789./*-+", range(57399, 57414), strict=True))
        return "".join(f"\x1b[{codes[key]}{f';129;{ord(key)}' * text}u" for key in keys)

    with Terminal(QUIET) as terminal:
        terminal.wait_for("iter 1900")
        terminal.send(keypad(".+++"))
        terminal.wait_for(lambda: "iter 1901" in terminal.text and "flat out" in terminal.text)
        terminal.send(keypad("-"))
        terminal.wait_for(lambda: "flat out" not in terminal.text)
        terminal.send("p" + keypad("1.5") + "\x1b[57414u")
        terminal.wait_for("step=1.5")


@pytest.mark.parametrize("ending", ["quit", "term", "hang-up", "kill", "error"])
def test_no_ending_leaves_a_background_process(ending):
    with Terminal(BREAKING) as terminal:
        terminal.wait_for("seed 0")
        terminal.send("b")
        terminal.wait_for(lambda: len(living_in_session(terminal.process.pid)) > 1)
        if ending == "hang-up":
            terminal.hang_up()
        elif ending in ("term", "kill"):
            terminal.process.send_signal(signal.SIGTERM if ending == "term" else signal.SIGKILL)
        else:
            terminal.send("q" if ending == "quit" else "b")
            if ending == "error":
                terminal.wait_for("inspect")
                terminal.send("+")
        if ending in ("hang-up", "kill"):
            terminal.process.wait(20)
            terminal.wait_for(lambda: not living_in_session(terminal.process.pid), 10)
        else:
            assert_clean(terminal, status=int(ending == "error"))
        assert (b"ZeroDivisionError" in terminal.output) == (ending == "error")


@pytest.mark.parametrize("noise", [b"\x1b[M#\x90!", b"\xe9"])
def test_a_byte_that_is_not_text_does_not_stop_the_keys(noise):
    with Terminal(QUIET) as terminal:
        terminal.wait_for("iter 1900")
        terminal.send(noise + b".")
        terminal.wait_for("iter 1901")


def test_a_terminal_that_never_answers_still_works():
    with Terminal(BUSY, answers=False) as terminal:
        terminal.wait_for("running")
        terminal.send("r")
        terminal.wait_for("seed 1")
        assert terminal.output.count(QUESTION) == 1
        terminal.send("q")
        assert_clean(terminal)


def test_nothing_is_sent_while_paused_and_a_resize_redraws():
    with Terminal(QUIET) as terminal:
        terminal.wait_for("iter 1900")
        terminal.settle(1)
        before = terminal.output
        time.sleep(1)
        assert terminal.output == before
        terminal.resize(40, 10)
        terminal.wait_for("too small")
        terminal.resize(130, 36)
        terminal.wait_for("cities down, stops across")


def test_a_slow_link_gets_fewer_colours_and_the_same_result():
    with Terminal([NEUROTOUR, "circle:20"], (120, 40), bits_per_second=200_000) as terminal:
        terminal.wait_for("running")
        terminal.wait_for(lambda: b"48;5;" in terminal.output)
        terminal.send("G")
        terminal.wait_for(lambda: re.search("iter 3286 +converged", terminal.text))
        terminal.wait_for(lambda: re.findall(rb"48;(.);", terminal.output)[-1] == b"2")
        terminal.settle(2)  # a still picture gets all its colours, and keeps them
        assert re.findall(rb"48;(.);", terminal.output)[-1] == b"2"


@pytest.mark.parametrize(
    ("env", "present", "absent"),
    [
        ({}, rb"48;2;", rb"NEVER"),
        ({"COLORTERM": ""}, rb"48;5;", rb"8;2;"),
        ({"COLORTERM": "", "TERM": "linux"}, rb"\[3[1-7]m", rb"8;[25];"),
        ({"NO_COLOR": "1"}, "▓".encode(), rb"[\[;](3[0-8]|4[0-8]|9\d|10\d)(;[\d;]*)?m"),
        ({"NO_COLOR": ""}, rb"48;2;", rb"NEVER"),
        ({"TERM": "screen-256color"}, rb"48;5;", rb"8;2;"),
        ({"STY": "1.pts-0.host"}, rb"48;5;", rb"8;2;"),
        ({"TERM": "screen-256color", "TMUX": "socket,1,0"}, rb"48;2;", rb"NEVER"),
        ({"LANG": "C"}, "─".encode(), rb"NEVER"),
        ({"LANG": "xx_XX.ISO-8859-1"}, "─".encode(), rb"NEVER"),
        ({"LC_ALL": "C"}, rb"@", rb"[\x80-\xff]|\\u2"),
        ({"PYTHONIOENCODING": "latin-1"}, rb"@", rb"[\x80-\xff]|\\u2"),
    ],
    ids=["true", "256", "16", "no colour", "empty NO_COLOR", "ssh from screen", "screen", "tmux",
         "LANG=C", "missing locale", "LC_ALL=C", "latin-1"],
)  # fmt: skip
def test_each_kind_of_terminal_gets_a_grid_it_can_show(env, present, absent):
    with Terminal(QUIET, env=env) as terminal:
        terminal.wait_for("iter 1900")
        terminal.settle()
        rows = [terminal.screen.buffer[y] for y in range(2, 22)]
        assert len({row[x][:3] for row in rows for x in range(2, 42)}) >= 6
        terminal.send("?")
        terminal.wait_for("Show the equations")
        assert re.search(present, terminal.output) and not re.search(absent, terminal.output)


@pytest.mark.skipif(not shutil.which("screen"), reason="needs GNU screen")
def test_inside_gnu_screen_the_grid_has_the_colours_of_its_scale(tmp_path):
    scale = {Color.from_ansi(code).get_truecolor().hex[1:] for code in HEAT_256}
    command = ["screen", "-S", "t", "-c", os.devnull, *QUIET]
    with Terminal(command, env={"SCREENDIR": str(tmp_path)}) as outer:
        try:
            outer.wait_for("iter 1900")
            outer.settle()
            shown = {outer.screen.buffer[y][x].bg for y in range(2, 22) for x in range(2, 42)}
            assert len(shown & scale) >= 6
        finally:
            outer.send("q")
            outer.process.wait(20)


def test_a_map_on_standard_input_leaves_the_keyboard_working():
    script = f"printf '0 0\\n3 0\\n3 4\\n' | {shlex.quote(NEUROTOUR)} - --paused"
    with Terminal(["sh", "-c", script]) as terminal:
        terminal.wait_for("iter 0")
        terminal.send(".")
        terminal.wait_for("iter 1")


def test_share_reaches_the_clipboard_and_the_shell():
    with Terminal(QUIET) as terminal:
        terminal.wait_for("iter 1900")
        terminal.send("y")
        terminal.wait_for("Share this run")
        terminal.send("q")
        assert_clean(terminal)
        assert b"\x1b]52;c;" in terminal.output
        assert terminal.output.rstrip().endswith(b"--at 1900 --optimum 4")


def test_keys_that_arrive_together_reach_the_screens_they_open():
    with Terminal(QUIET) as terminal:
        terminal.wait_for("iter 1900")
        terminal.send("p4\r\rl\x15circle:7\rG")
        terminal.wait_for(
            lambda: re.search("step=4 +circle:7 .*(converged|ambiguous)", terminal.text)
        )


def test_every_screen_opens_and_closes(tmp_path):
    routes = {
        "?": "Help", "m": "Choose the network", "p": "Parameters", "l": "Load a map",
        "i": "net input", "w": "why ─", "b": "runs by seed", "v\r": "baseline", "e": "lift",
        "y": "Share this run", "\x10": "Search for commands", "L\r": "1/9",
    }  # fmt: skip
    with Terminal([NEUROTOUR, "lesson"], cwd=tmp_path) as terminal:
        terminal.wait_for("Lessons")
        for keys, sign in routes.items():
            terminal.send("\x1b[27u" + keys)
            terminal.wait_for(sign, 20)
        terminal.send("q")
        assert_clean(terminal)


def test_the_mouse_edits_a_map_and_quitting_keeps_it(tmp_path):
    with Terminal([NEUROTOUR, "circle:6", "--paused"], cwd=tmp_path) as terminal:
        terminal.wait_for("iter 0")
        terminal.send("e\x1b[<0;40;12M\x1b[<0;40;12m")
        terminal.wait_for("7 cities")
        terminal.send("\x1b[<0;40;12M\x1b[<32;20;12M\x1b[<0;20;12m")  # drag it to the left
        terminal.send("\x1b[<0;45;12M\x1b[<0;45;12m\x1b[<2;45;12M\x1b[<2;45;12mq")  # add, delete
        assert_clean(terminal)
        assert b"saved as circle-6-edited.csv" in terminal.output
    rows = (tmp_path / "circle-6-edited.csv").read_text().splitlines()[1:]
    assert len(rows) == 7 and float(rows[-1].split(",")[0]) < 0.3


def test_without_a_terminal_the_app_says_to_use_run():
    done = subprocess.run([NEUROTOUR], capture_output=True, text=True, env=os.environ)
    assert done.returncode == 2 and "neurotour run random:20" in done.stderr


def test_a_script_that_ends_with_main_exits_with_its_status():
    script = (
        "from neurotour.tui import main, stepper\n"
        "stepper.Stepper.change_speed = lambda *_: 1 / 0\n"
        "main.main()"
    )
    for arguments, keys, status in [("circle:6", "q", 0), ("circle:6", "+", 1)]:
        with Terminal([sys.executable, "-c", script, arguments]) as terminal:
            terminal.wait_for("seed 0")
            terminal.send(keys)
            assert terminal.process.wait(20) == status
    refused = subprocess.run([sys.executable, "-c", script, "run", "circle:2"], capture_output=True)
    assert refused.returncode == 2
