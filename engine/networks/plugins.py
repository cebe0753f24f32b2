"""Users' own networks."""

import inspect
import os
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from neurotour.engine.errors import InputError
from neurotour.engine.networks.grid import Grid
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.registry import BUILT_IN, NETWORKS
from neurotour.engine.networks.ring import Ring
from neurotour.engine.networks.search.search import Search

N = TypeVar("N", bound=type[Network])


def add_network(network: N) -> N:
    """A class decorator: from now on, the network's `name` works wherever a name does."""
    name = getattr(network, "name", "")
    if not name or name in BUILT_IN or name != name.lower() or "," in name:
        raise InputError(
            f"{network.__name__} needs a name of its own, in lower case and with no comma, "
            f"not {name!r}."
        )
    if inspect.isabstract(network):
        missing = ", ".join(sorted(network.__abstractmethods__))
        raise InputError(f"{network.__name__} must define {missing}.")
    for base in (Grid, Ring, Search):
        if isinstance(network.family, type(base.family)) and not issubclass(network, base):
            raise InputError(
                f"{network.__name__} has the family of a {base.__name__}, whose words fit no other "
                f"network. Subclass {base.__name__}, or give it a Family of its own."
            )
    changes_only_update = "update" in vars(network) and "equations" not in vars(network)
    network.equations = _as_lines(network.equations)
    network.equation_terms = {k: _as_lines(pieces) for k, pieces in network.equation_terms.items()}
    if changes_only_update and network.equations:
        network.equations = (
            f"{name} has an update of its own, in place of this:",
            *network.equations,
        )
    network.plugin = getattr(sys.modules.get(network.__module__), "__file__", None)
    NETWORKS[name] = network
    return network


def _as_lines(text: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(inspect.cleandoc(text).splitlines() if isinstance(text, str) else text)


def load_plugin(path: str) -> None:
    """Run a Python file, and add the networks that it names, with or without `add_network`."""
    import cloudpickle

    module = ModuleType(f"neurotour_plugin_{len(sys.modules)}")
    module.__file__, sys.modules[module.__name__] = path, module
    cloudpickle.register_pickle_by_value(module)  # other processes cannot import it
    sys.path.append(os.path.dirname(os.path.abspath(path)))  # it may import its neighbours
    before = dict(NETWORKS)
    try:
        exec(compile(Path(path).read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        if not isinstance(error, SystemExit) or error.code:
            raise InputError(f"{path}{_what_went_wrong(error, path)}") from error
    for each in list(vars(module).values()):
        own = getattr(each, "__module__", None) == module.__name__
        if own and inspect.isclass(each) and issubclass(each, Network) and "name" in vars(each):
            add_network(each).plugin = path
    if before == NETWORKS:
        raise InputError(f"{path} defines no network: no class with a name of its own.")


def _what_went_wrong(error: BaseException, path: str) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == path]
    cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f", line {lines[-1]}: {cause}" if lines else f": {cause}"
