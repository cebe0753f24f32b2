"""Plain loops that numba compiles on first use. No other file imports it.

The machine code is kept in the user's cache folder, so the install folder may be read-only.
"""

import hashlib
import logging
import platform
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
COMPILING = "Compiling the search for this computer. It takes a few seconds, once."

# An unsigned index spares a kernel the test for a negative one.
signed, unsigned = cast(tuple[Callable[[Any], int], ...], (np.int64, np.uint64))

_parts: list[Callable[..., Any]] = []
_lock = threading.Lock()
_compiled_here = threading.Event()


def part(function: Callable[P, R]) -> Callable[P, R]:
    """Marks a function that kernels call. It may not allocate arrays."""
    _parts.append(function)
    return function


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Marks a function that Python calls, and that runs compiled."""

    @wraps(function)
    def compiled(*args: P.args, **kwargs: P.kwargs) -> R:
        return _dispatcher(function)(*args, **kwargs)

    return compiled


def is_compiled() -> bool:
    return _compiled_here.is_set() or _receipt().is_file()


def compile_once(rehearse: Callable[[], object]) -> None:
    """Unless it has been done before, say so and `rehearse`, which must call every kernel."""
    if not is_compiled():
        logging.getLogger(__name__).warning(COMPILING)
        rehearse()
        _compiled_here.set()
        with suppress(OSError):
            _receipt().touch()


@cache
def _receipt() -> Path:
    """In a folder named for all that the code depends on: numba would miss a change to a part."""
    from importlib.metadata import version

    from platformdirs import user_cache_path

    networks = Path(__file__).parents[1]
    digest = hashlib.sha256(
        f"{networks}{sys.version}{platform.machine()}{version('numba')}".encode()
    )
    for source in sorted([*networks.glob("*.py"), *networks.glob("search/*.py")]):
        digest.update(source.read_bytes() + str(source.stat().st_mtime).encode())
    return user_cache_path("neurotour", appauthor=False) / digest.hexdigest()[:16] / "compiled"


@cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    import numba
    from numba.extending import register_jitable

    with _lock:
        while _parts:  # counting references to a part's arrays would take most of its time
            register_jitable(_nrt=False, forceinline=True, error_model="numpy")(_parts.pop())
        dispatcher = numba.njit(function, nogil=True, error_model="numpy")
        config: Any = numba.config
        theirs, config.CACHE_DIR = config.CACHE_DIR, str(_receipt().parent)
        with suppress(RuntimeError):  # with nowhere to keep the code, each process compiles
            dispatcher.enable_caching()
        config.CACHE_DIR = theirs
        return dispatcher
