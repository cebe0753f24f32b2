"""The source of the network that ran."""

import inspect
import sys
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from neurotour.engine.networks.network import Network

PACKAGE = "neurotour.engine.networks."
PLUMBING = ("network", "parameters", "family", "plugins")


def network_sources(network: Network[Any]) -> dict[str, str]:
    """By file name: the network's own file, then those it builds on, such as its weights."""
    sources = {}
    if network.plugin:
        with suppress(OSError):  # it may have gone since it was loaded
            sources[Path(network.plugin).name] = decode_source(Path(network.plugin).read_bytes())
    names = [each.__module__ for each in type(network).__mro__]
    for name in names:
        short = name.rpartition(".")[2]
        if name.startswith(PACKAGE) and short not in PLUMBING and f"{short}.py" not in sources:
            sources[f"{short}.py"] = inspect.getsource(sys.modules[name])
            used = map(inspect.getmodule, vars(sys.modules[name]).values())
            names += [module.__name__ for module in used if module]
    return sources
