"""Ctrl+z, SIGTSTP, `fg` and `bg`, under a real shell."""

import os
import re
import shlex
import signal
import subprocess
import termios

import pytest

from benchmarks.pty_terminal import NEUROTOUR, Terminal

QUIET = [NEUROTOUR, "--optimum", "4", "--at", "1900"]
CTRL_Z, KITTY_CTRL_Z = "\x1a", "\x1b[122;5u"


@pytest.fixture
def shell(tmp_path):
    env = {"PS1": "$ ", "HISTFILE": ""}
    with Terminal(["bash", "--norc", "--noediting", "-b"], env=env, cwd=tmp_path) as terminal:
        terminal.wait_for("$")
        yield terminal


def start(shell, command=QUIET):
    """Returns the job's process group."""
    shell.send(shlex.join(command) + "\n")
    shell.wait_for("iter 1900")
    listing = subprocess.check_output(["ps", "-o", "tpgid=", "-p", str(shell.process.pid)])
    return int(listing)


def states(job):
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True)
    rows = [line.split() for line in listing.splitlines()]
    return [state[0] for group, state in rows if int(group) == job and "Z" not in state]


def on_app_screen(terminal):
    return re.findall(rb"\x1b\[\?1049([hl])", terminal.output)[-1] == b"h"


def assert_shell_is_usable(shell):
    before = len(shell.output)
    shell.send("echo $((6 * 7))nd\n")
    shell.wait_for(lambda: b"42nd" in shell.output[before:])
    assert not on_app_screen(shell) and b";2R" not in shell.output
    assert termios.tcgetattr(shell.slave)[3] & termios.ECHO


def resume_and_step(shell, iteration):
    shell.screen.reset()
    shell.send("fg\n")
    shell.wait_for(f"iter {iteration}")
    shell.send(".")
    shell.wait_for(f"iter {iteration + 1}")


@pytest.mark.parametrize("how", [CTRL_Z, KITTY_CTRL_Z, signal.SIGTSTP], ids=repr)
def test_the_app_stops_and_comes_back_twice(shell, how):
    job = start(shell)
    for turn in range(2):
        shell.send(how) if isinstance(how, str) else os.kill(job, how)
        shell.wait_for(lambda: states(job) == ["T"])
        assert_shell_is_usable(shell)
        resume_and_step(shell, 1900 + turn)
    shell.send("q")
    shell.wait_for(lambda: not states(job))
    assert_shell_is_usable(shell)


def test_a_launcher_and_a_background_job_stop_too(shell):
    job = start(shell, ["sh", "-c", f"{shlex.join(QUIET)} --set max_iterations=1000000; true"])
    shell.send("b")
    shell.wait_for(lambda: len(states(job)) > 2)
    shell.send(CTRL_Z)
    shell.wait_for(lambda: set(states(job)) == {"T"})
    assert_shell_is_usable(shell)
    shell.send("fg\n")
    shell.wait_for(lambda: on_app_screen(shell) and "T" not in states(job))


def test_in_the_background_the_app_leaves_the_terminal_alone(shell):
    job = start(shell)
    shell.send(CTRL_Z)
    shell.wait_for("Stopped")
    shell.send("bg\n")
    shell.wait_for(lambda: states(job) != ["T"])
    assert_shell_is_usable(shell)
    shell.resize(130, 36)
    resume_and_step(shell, 1900)
    shell.wait_for("cities down, stops across")


def test_a_stopped_app_can_be_killed(shell):
    job = start(shell)
    shell.send(CTRL_Z)
    shell.wait_for("Stopped")
    shell.send("kill %1\n")
    shell.wait_for(lambda: not states(job))
    assert_shell_is_usable(shell)


def test_the_app_recovers_from_a_stop_that_it_cannot_see(shell):
    os.kill(start(shell), signal.SIGSTOP)
    shell.wait_for("Stopped")
    resume_and_step(shell, 1900)


def test_ctrl_z_undoes_in_the_editor_and_suspends_in_a_dialog(shell):
    job = start(shell)
    shell.send("ea")
    shell.wait_for("21 cities")
    shell.send(CTRL_Z)
    shell.wait_for("20 cities")
    shell.send("s" + CTRL_Z)
    shell.wait_for(lambda: states(job) == ["T"])


def test_with_no_shell_to_return_to_the_app_carries_on():
    with Terminal(QUIET) as terminal:
        terminal.wait_for("iter 1900")
        terminal.send(CTRL_Z)
        terminal.wait_for(lambda: terminal.output.count(b"\x1b[?1049h") == 2)
        terminal.send(".")
        terminal.wait_for("iter 1901")
