"""Slow work in a child process, where it cannot delay a frame, a key or quitting.

Run as a module, this is the child.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, TypeVar

from neurotour.engine.errors import InputError

T = TypeVar("T")
GRACE_SECONDS = 0.3


async def in_background(
    job: Callable[..., Iterator[T]], *arguments: object, each: Callable[[T], object]
) -> None:
    """Call `each` with every item of `job(*arguments)`. Cancelling this ends the child.

    Whatever stops the job is raised here as an InputError.
    """
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    assert child.stdin and child.stdout
    try:
        await asyncio.to_thread(_send, child.stdin, (job, arguments))
        while (item := await asyncio.to_thread(_receive, child.stdout)) is not StopIteration:
            if isinstance(item, InputError):
                raise item
            each(item)
    finally:
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
        child.kill()
        child.wait()
        for pipe in (child.stdin, child.stdout):
            with suppress(OSError):
                pipe.close()


def _send(pipe: IO[bytes], item: object) -> None:
    with suppress(BrokenPipeError, ValueError):
        pipe.write(pickle.dumps(item))
        pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    try:
        return pickle.load(pipe)
    except (EOFError, ValueError, pickle.UnpicklingError):
        return InputError("The background process stopped before it had finished.")


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns only when the app has gone
    os._exit(0)


def _serve() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the results
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        job, arguments = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_exit_with_parent, daemon=True).start()
        for item in job(*arguments):
            _send(results, item)
        _send(results, StopIteration)
    except InputError as error:
        _send(results, error)
    except Exception as error:
        _send(results, InputError(f"The background process failed: {error!r}"))


if __name__ == "__main__":
    _serve()
