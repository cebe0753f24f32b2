"""The source of the network that ran."""

import inspect
import sys
from typing import Any

from neurotour.engine.networks import network as base
from neurotour.engine.networks import parameters

PLUMBING = (base.__name__, parameters.__name__)


def network_sources(network: base.Network[Any]) -> dict[str, str]:
    """By file name: the network's own module, then those it builds on, such as its weights."""
    modules, sources = [sys.modules[type(network).__module__]], {}
    for module in modules:
        sources[f"{module.__name__.rpartition('.')[2]}.py"] = inspect.getsource(module)
        for used in map(inspect.getmodule, vars(module).values()):
            related = used and used.__name__.startswith(f"{base.__package__}.")
            if used and related and used not in modules and used.__name__ not in PLUMBING:
                modules.append(used)
    return sources
