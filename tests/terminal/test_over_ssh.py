"""Through a real OpenSSH server on loopback, inside tmux, with a detach and a reattach."""

import getpass
import os
import re
import shlex
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

from benchmarks.pty_terminal import NEUROTOUR, Terminal

SSHD = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")
pytestmark = pytest.mark.skipif(
    not (SSHD and shutil.which("ssh") and shutil.which("tmux")), reason="needs sshd, ssh and tmux"
)


@pytest.fixture
def ssh(tmp_path):
    """The command that logs in to a server of our own, with keys made for this test."""
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    (tmp_path / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {tmp_path}/user.pub\nAuthenticationMethods publickey\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    with subprocess.Popen([SSHD, "-Def", tmp_path / "config"], stderr=subprocess.PIPE) as server:
        try:
            assert b"listening" in server.stderr.readline()
            yield [
                *("ssh", "-t", "-F", "none", "-i", str(tmp_path / "user"), "-p", str(port)),
                *("-o", f"UserKnownHostsFile={tmp_path}/known", "-o", "IdentitiesOnly=yes"),
                f"{getpass.getuser()}@127.0.0.1",
            ]
        finally:
            server.terminate()


def iteration(terminal):
    found = re.search(r"iter (\d+)", terminal.text)
    return int(found[1]) if found else -1


def test_over_a_slow_ssh_link(ssh):
    remote = f"LANG=C.UTF-8 {shlex.quote(NEUROTOUR)} circle:20; echo status $?"
    with Terminal([*ssh, remote], (120, 40), bits_per_second=1_000_000) as terminal:
        terminal.wait_for(lambda: iteration(terminal) > 200)
        terminal.send("G")
        terminal.wait_for(lambda: re.search("iter 3286 +converged", terminal.text))
        terminal.send("q")
        terminal.wait_for(lambda: b"status 0" in terminal.output)
        assert b";2R" not in terminal.output


def test_inside_tmux_with_a_detach_and_a_reattach(ssh):
    tmux = f"LANG=C.UTF-8 tmux -f /dev/null -L neurotour-test-{os.getpid()}"
    app = shlex.join([NEUROTOUR, "--set", "step=0.1", "--set", "max_iterations=1000000"])
    try:
        with Terminal([*ssh, f"{tmux} new {shlex.quote(app)}"]) as first:
            first.wait_for(lambda: iteration(first) > 100)
            before = iteration(first)
            first.send("\x02d")
            assert first.process.wait(20) == 0
        time.sleep(0.5)
        with Terminal([*ssh, f"{tmux} attach"], (120, 40)) as second:
            second.wait_for("cities down, stops across")
            assert iteration(second) > before
            second.send("r")
            second.wait_for("seed 1")
            second.send("q")
            assert second.process.wait(20) == 0
    finally:
        subprocess.run(f"{tmux} kill-server", shell=True, capture_output=True)
