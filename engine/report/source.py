"""The source that a report shows: the main loop, and the network's functions, each one whole."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source
from itertools import groupby
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from neurotour.engine.networks.network import Network
from neurotour.engine.runs.run import Run

# What a run calls. The last two are the net input: its terms, and the sum `weights @ a`.
ENTRY_POINTS = {"prepare", "start", "update", "converged", "energy", "tour", "inputs", "__matmul__"}
MAX_DEPTH = 3
NETWORKS_FOLDER = Path(inspect.getfile(Network)).parent


def network_sources(network: Network[Any]) -> dict[str, str]:
    """The listings, by file name. A user's own file is shown whole."""
    sources = {}
    if network.plugin:
        with suppress(OSError):  # it may have gone since it was loaded
            sources[Path(network.plugin).name] = decode_source(Path(network.plugin).read_bytes())
    loop = inspect.unwrap(Run.advance)
    by_file: dict[str, list[FunctionType]] = {}
    for function in [loop, *_functions(network)]:
        path = Path(inspect.getfile(function))
        if function is loop or path.is_relative_to(NETWORKS_FOLDER):
            name = path.relative_to(NETWORKS_FOLDER.parent).as_posix()
            by_file.setdefault(name, []).append(function)
    return sources | {name: "\n".join(_listing(each)).rstrip() for name, each in by_file.items()}


def _functions(network: Network[Any]) -> list[FunctionType]:
    """The entry points and what they call, down to MAX_DEPTH calls away, the nearest first."""
    classes = [type(network), *map(type, vars(network).values())]

    def named(names: set[str], scope: dict[str, Any]) -> Iterator[FunctionType]:
        for name in sorted(names):
            for value in scope.get(name), *(getattr(each, name, None) for each in classes):
                if isinstance(value, type) and value in classes:  # such as the weight table
                    value = vars(value).get("__init__")
                if callable(value) and inspect.isfunction(function := inspect.unwrap(value)):
                    yield function

    found = list(named(ENTRY_POINTS, {}))
    for _ in range(MAX_DEPTH):
        for function in filter(_leads_on, found.copy()):
            names = _names(function.__code__)
            found += named(names, function.__globals__)
            if "super" in names:
                for base in type(network).__mro__:
                    inherited = vars(base).get(function.__name__)
                    if inspect.isfunction(inherited) and base is not Network:
                        found.append(inherited)
        found = list(dict.fromkeys(found))
    return sorted(found, key=lambda each: each.__module__ != type(network).__module__)


def _leads_on(function: FunctionType) -> bool:
    """A compiled loop is listed, but not the many small helpers that it calls."""
    return not hasattr(function.__globals__.get(function.__name__), "__wrapped__")


def _names(code: CodeType) -> set[str]:
    """The globals and attributes that some code uses, with those of its inner functions."""
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _listing(functions: list[FunctionType]) -> Iterator[str]:
    """One file's functions in their order, with each method under the name of its class."""
    functions.sort(key=lambda each: each.__code__.co_firstlineno)
    for owner, members in groupby(functions, lambda each: each.__qualname__.rpartition(".")[0]):
        heading = f"class {owner}:\n" if owner else ""
        yield heading + "\n".join(map(inspect.getsource, members))
