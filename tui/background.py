"""Slow work in a child process, where it cannot delay a frame, a key or quitting.

A job must be a lambda or come from a module without Textual, or the child would load that too.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar, cast

from neurotour.engine.errors import InputError

T = TypeVar("T")


async def in_background(job: Callable[[], Iterable[T]], each: Callable[[T], object]) -> None:
    """Call `each` with every item of `job()`. Whatever stops it is raised as an InputError."""
    from neurotour.engine.processes import Worker

    def at_low_priority() -> Iterable[T]:
        if hasattr(os, "nice"):
            os.nice(10)
        return job()

    worker = Worker()
    items, end = worker.items(at_low_priority), object()
    try:
        while (item := await asyncio.to_thread(next, items, end)) is not end:
            each(cast(T, item))
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The background process failed: {error!r}") from error
    finally:
        worker.stop()


async def computed(job: Callable[[], T]) -> T:
    """The value of `job()`, worked out in a child process."""
    found: list[T] = []
    await in_background(lambda: [job()], found.append)
    return found[0]


async def in_thread(work: Callable[[], object]) -> None:
    """Do work on this process's own objects, in a daemon thread so that it cannot delay exit."""
    done: Future[object] = Future()
    done.set_running_or_notify_cancel()

    def attempt() -> None:
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    await asyncio.wrap_future(done)
