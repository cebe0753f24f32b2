"""Slow work, such as a proof, in a child process, where it cannot delay a frame, a key or quitting.

A job must be a lambda or come from a module without Textual, or the child would load that too.
"""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TypeVar, cast

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import find_optimum, needs_proof

T = TypeVar("T")
MAX_CITIES_TO_PROVE = 100
PROOF_SECONDS = 120
SETTLE_SECONDS = 0.3  # so that leafing through maps, or dragging a city, starts no proofs


async def in_background(job: Callable[[], Iterable[T]]) -> AsyncIterator[T]:
    """Yield the items of `job()` as they come. Whatever stops it is raised as an InputError."""
    from neurotour.engine.processes import Worker

    def at_low_priority() -> Iterable[T]:
        if hasattr(os, "nice"):
            os.nice(10)
        return job()

    worker = Worker()
    items, end = worker.items(at_low_priority), object()
    try:
        while (item := await asyncio.to_thread(next, items, end)) is not end:
            yield cast(T, item)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The background process failed: {error!r}") from error
    finally:
        worker.stop()


async def computed(job: Callable[[], T]) -> T:
    """The value of `job()`, worked out in a child process."""
    (value,) = [each async for each in in_background(lambda: [job()])]
    return value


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


class Proof:
    """What is known of one map's optimum. `proving` is true while a proof is still to come."""

    def __init__(self, cities: CityMap, given: float | None = None) -> None:
        self.optimum = find_optimum(cities, given, prove=False)
        self.proving = needs_proof(self.optimum) and len(cities) <= MAX_CITIES_TO_PROVE

    async def run(self, cities: CityMap) -> None:
        await asyncio.sleep(SETTLE_SECONDS)
        job = partial(find_optimum, cities, most_cities=MAX_CITIES_TO_PROVE, seconds=PROOF_SECONDS)
        with suppress(InputError):
            if not needs_proof(found := await computed(job)):
                self.optimum = found
        self.proving = False
