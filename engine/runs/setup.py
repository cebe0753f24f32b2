"""The command line that reproduces a run."""

import shlex
from typing import Any

from neurotour.engine.networks.network import Network
from neurotour.engine.networks.parameters import format_value


def replay_command(network: Network[Any], seed: int, source: str, *command: str) -> str:
    """`source` is the MAP argument. With no `command`, such as "run", it opens the app."""
    map_argument = f"./{source}" if source.startswith("-") and source != "-" else source
    words = ["neurotour", *command, map_argument, "--net", network.name, "--seed", str(seed)]
    for name, value in network.changed.items():
        words += ["--set", f"{name}={format_value(value)}"]
    return shlex.join(words)
