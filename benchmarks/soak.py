"""python -m benchmarks.soak [MINUTES]: the app's memory while it is reseeded over and over."""

import subprocess
import sys
import time

from benchmarks.pty_terminal import NEUROTOUR, Terminal

READINGS = 6


def main(minutes: float) -> None:
    with Terminal([NEUROTOUR], (120, 40)) as terminal:
        terminal.wait_for("running")
        terminal.send("++")
        began, seeds = time.monotonic(), 0
        for reading in range(1, READINGS + 1):
            while time.monotonic() - began < 60 * minutes * reading / READINGS:
                terminal.send("r")
                seeds += 1
                time.sleep(2)
                terminal.received.clear()
            resident = subprocess.check_output(
                ["ps", "-o", "rss=", "-p", str(terminal.process.pid)]
            )
            elapsed = (time.monotonic() - began) / 60
            print(f"{elapsed:4.0f} min {seeds:5} seeds {int(resident) / 1024:7.1f} MB", flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 30)
