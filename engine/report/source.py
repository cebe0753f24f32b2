"""The source of the network that ran, cut down to its equations."""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from neurotour.engine.networks.network import Network

PACKAGE = "neurotour.engine.networks."
EQUATIONS = ("prepare", "start", "update", "sweep", "energy", "tour")
# What only serves the run, or makes it fast.
PLUMBING_MODULES = {"network", "parameters", "family", "plugins", "winners", "compiling", "graph"}
PLUMBING_MODULES |= {"candidates", "moves", "crossover", "tours"}
PLUMBING = {"constant", "dot", "flat", "_threshold", "_ones"}
PLUMBING |= {"name", "record", "record_turn", "untrained", "next_cities", "fresh_fields"}
PLUMBING |= {"compile", "ready", "get_ready", "_warm_up", "graph", "wave_at", "_take_turns"}


def network_sources(network: Network[Any]) -> dict[str, str]:
    """By file name: the methods that hold the equations, and what they call or read.

    A user's own file is shown whole.
    """
    sources = {}
    if network.plugin:
        with suppress(OSError):  # it may have gone since it was loaded
            sources[Path(network.plugin).name] = decode_source(Path(network.plugin).read_bytes())
    texts = {name: inspect.getsource(sys.modules[name]) for name in _modules(network)}
    trees = {name: ast.parse(text) for name, text in texts.items()}
    parts = [part for tree in trees.values() for part in _parts(tree)]
    wanted, unwanted = set[str](), PLUMBING | network.params.keys()
    found = set(EQUATIONS)
    while found:
        wanted |= found
        used = (_used(part) for part in parts if _defined(part) & found)
        found = set().union(*used) - wanted - unwanted
    for name, tree in trees.items():
        if listing := "\n\n".join(_listing(tree, texts[name].splitlines(), wanted)):
            sources.setdefault(f"{name.rpartition('.')[2]}.py", listing)
    return sources


def _modules(network: Network[Any]) -> list[str]:
    """The network's own, then those that it builds on. Other networks lend it only constants."""
    names, found = [each.__module__ for each in type(network).__mro__], list[str]()
    for name in names:
        ours = name.startswith(PACKAGE) and name.rpartition(".")[2] not in PLUMBING_MODULES
        if ours and name not in found:
            found.append(name)
            for value in vars(sys.modules[name]).values():
                is_network = isinstance(value, type) and issubclass(value, Network)
                if not is_network and (module := inspect.getmodule(value)):
                    names.append(module.__name__)
    return found


def _parts(tree: ast.Module) -> Iterator[ast.stmt]:
    for node in tree.body:
        yield from node.body if isinstance(node, ast.ClassDef) else [node]


def _defined(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef):
        return set() if "abstractmethod" in map(ast.unparse, node.decorator_list) else {node.name}
    return _names(node.targets[0]) if isinstance(node, ast.Assign) else set()


def _used(node: ast.stmt) -> set[str]:
    """The names in its body. Those in a signature are only types."""
    return set().union(*map(_names, node.body if isinstance(node, ast.FunctionDef) else [node]))


def _names(node: ast.AST) -> set[str]:
    names = (getattr(each, "id", "") or getattr(each, "attr", "") for each in ast.walk(node))
    return set(filter(None, names))


def _listing(tree: ast.Module | ast.ClassDef, lines: list[str], wanted: set[str]) -> Iterator[str]:
    """A class that is used, but none of whose methods is named, is told by its docstring."""

    def text(node: ast.stmt) -> str:
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        return "\n".join(lines[first - 1 : node.end_lineno])

    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            told = [text(node.body[0])] if node.name in wanted and ast.get_docstring(node) else []
            if body := [*told, *_listing(node, lines, wanted)]:
                yield lines[node.lineno - 1] + "\n" + "\n\n".join(body)
        elif _defined(node) & wanted:
            yield text(node)
