"""Plain loops that numba compiles on first use. No other file imports it.

The machine code is kept in the user's cache folder. The cache only saves time: what cannot be read
from it or written to it is compiled again. With NUMBA_DISABLE_JIT=1 the loops run as Python.
"""

import glob
import gzip
import hashlib
import logging
import os
import pickle
import platform
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, wraps
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from neurotour.engine.errors import InputError
from neurotour.engine.files.writing import write_whole
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network, S

P = ParamSpec("P")
R = TypeVar("R")
TRIANGLE = CityMap("triangle", np.eye(3, 2))
COMPILING = "Compiling for this computer. It takes a few seconds, once."
HAS_NUMBA = find_spec("numba") is not None
JIT_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "") not in ("", "0")

# An unsigned index spares a kernel the test for a negative one.
signed, unsigned = cast(tuple[Callable[[Any], int], ...], (np.int64, np.uint64))

_inlined: list[Callable[..., Any]] = []
_lock = threading.Lock()
_warmed_up: set[type] = set()  # the networks whose kernels this process has compiled or loaded


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """Marks a function that is compiled into the kernels that call it. It may not make arrays."""
    _inlined.append(function)
    return function


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Marks a function that Python calls, and that runs compiled."""
    if JIT_DISABLED:
        return np.errstate(all="ignore")(function)  # compiled arithmetic overflows in silence
    compiled: Callable[P, R] | None = None

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        nonlocal compiled
        if compiled is None:
            # Ctrl+c reaches only the main thread. Inside the compiler it can be lost, or crash it.
            with ThreadPoolExecutor(1) as thread:
                compiled = thread.submit(_compile, function, args).result()
        return compiled(*args, **kwargs)

    return call


class Compiled(Network[S]):
    """A network with kernels."""

    warm_up_iterations = 1
    """How many updates it takes to call every kernel."""

    @classmethod
    def check_map(cls, cities: CityMap) -> None:
        if not HAS_NUMBA:
            raise InputError(
                f"{cls.name} needs numba, which is not installed. "
                "On an Intel Mac, numba needs Python 3.13 or older."
            )
        super().check_map(cities)

    @classmethod
    def needs_compiling(cls) -> str:
        if JIT_DISABLED or cls in _warmed_up:
            return ""
        patterns = (f"{each.__module__}.*.gz" for each in cls.__mro__)
        cached = any(glob.glob(pattern, root_dir=_cache_folder()) for pattern in patterns)
        return "" if cached else COMPILING

    @classmethod
    def compile(cls) -> None:
        if notice := cls.needs_compiling():
            logging.getLogger(__name__).warning(notice)
            cls._warm_up()

    @property
    def ready(self) -> bool:
        return type(self) in _warmed_up

    def get_ready(self) -> None:
        self.compile()
        self._warm_up()

    @classmethod
    def _warm_up(cls) -> None:
        """A short run on a tiny map calls every kernel, which compiles it or loads it."""
        if cls not in _warmed_up:
            network = cls(TRIANGLE)
            stack = network.start([0])
            for iteration in range(cls.warm_up_iterations):
                network.update(stack, iteration)
            _warmed_up.add(cls)


class _KernelCache:
    """One kernel's machine code on disk, with the two methods that numba calls on a cache.

    numba's own cache ends the run if a file is damaged or cannot be written, and falls back to
    `__pycache__`, where it would miss a change to an inlined function. Here gzip's checksum finds
    any damage.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        from numba.core.compiler import CompileResult

        context.refresh()
        with suppress(Exception):
            packed = self._path(signature, context.codegen()).read_bytes()
            return CompileResult._rebuild(context, *pickle.loads(gzip.decompress(packed)))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        from numba.core.serialize import dumps

        with suppress(InputError, OSError):
            path = self._path(signature, result.codegen)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, dumps(result._reduce()))

    def _path(self, signature: Any, codegen: Any) -> Path:
        """A file for each type of arguments and of processor, as computers may share a home."""
        name = f"{self.function.__module__}.{self.function.__name__}"
        return _cache_folder() / f"{name}-{_digest(signature, codegen.magic_tuple())}.gz"


def _compile(function: Callable[P, R], arguments: tuple[object, ...]) -> Callable[P, R]:
    """The function as machine code for arguments like these, from the cache if it is there."""
    import numba
    from numba.extending import register_jitable

    with _lock:
        while _inlined:  # counting references to their arrays would take most of their time
            register_jitable(_nrt=False, forceinline=True, error_model="numpy")(_inlined.pop())
    dispatcher: Any = numba.njit(function, nogil=True, error_model="numpy")
    if function.__module__.startswith(__package__):  # the folder's name covers no other source
        dispatcher._cache = _KernelCache(function)
    dispatcher.compile(tuple(map(numba.typeof, arguments)))
    return dispatcher


@cache
def _cache_folder() -> Path:
    """The cache's folder, whose name changes with the networks' source, Python and numba."""
    from importlib.metadata import version

    from platformdirs import user_cache_path

    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py"))]
    name = _digest(sources, sys.version, platform.machine(), version("numba"), np.__version__)
    return user_cache_path("neurotour", appauthor=False) / name


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
