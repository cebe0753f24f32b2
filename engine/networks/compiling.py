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

from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network, S

P = ParamSpec("P")
R = TypeVar("R")
TRIANGLE = CityMap("triangle", np.eye(3, 2))
COMPILING = "Compiling for this computer. It takes a few seconds, once."

# An unsigned index spares a kernel the test for a negative one.
signed, unsigned = cast(tuple[Callable[[Any], int], ...], (np.int64, np.uint64))

_parts: list[Callable[..., Any]] = []
_lock = threading.Lock()
_done: set[Path] = set()  # the receipts of what this process has compiled or loaded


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


class Compiled(Network[S]):
    """A network with kernels."""

    @classmethod
    def rehearse(cls) -> None:
        """Call every kernel once."""
        network = cls(TRIANGLE)
        network.update(network.start([0]), 0)

    @classmethod
    def needs_compiling(cls) -> str:
        return "" if cls._receipt() in _done or cls._receipt().is_file() else COMPILING

    @classmethod
    def compile(cls) -> None:
        if word := cls.needs_compiling():
            logging.getLogger(__name__).warning(word)
            cls.rehearse()
            _done.add(cls._receipt())
            with suppress(OSError):
                cls._receipt().touch()

    @property
    def ready(self) -> bool:
        return self._receipt() in _done

    def get_ready(self) -> None:
        if not self.ready:
            self.compile()
            self.rehearse()
            _done.add(self._receipt())

    @classmethod
    @cache
    def _receipt(cls) -> Path:
        """Named for the class that took up compiling, whose subclasses share its kernels."""
        return _folder() / next(c.__name__ for c in cls.__mro__ if Compiled in c.__bases__)


@cache
def _folder() -> Path:
    """Named for all that the code depends on: numba would miss a change to a part."""
    from importlib.metadata import version

    from platformdirs import user_cache_path

    networks = Path(__file__).parent
    digest = hashlib.sha256(
        f"{networks}{sys.version}{platform.machine()}{version('numba')}".encode()
    )
    for source in sorted([*networks.glob("*.py"), *networks.glob("search/*.py")]):
        digest.update(source.read_bytes() + str(source.stat().st_mtime).encode())
    return user_cache_path("neurotour", appauthor=False) / digest.hexdigest()[:16]


@cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    import numba
    from numba.extending import register_jitable

    with _lock:
        while _parts:  # counting references to a part's arrays would take most of its time
            register_jitable(_nrt=False, forceinline=True, error_model="numpy")(_parts.pop())
        dispatcher = numba.njit(function, nogil=True, error_model="numpy")
        config: Any = numba.config
        theirs, config.CACHE_DIR = config.CACHE_DIR, str(_folder())
        with suppress(RuntimeError):  # with nowhere to keep the code, each process compiles
            dispatcher.enable_caching()
        config.CACHE_DIR = theirs
        return dispatcher
