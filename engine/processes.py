"""Worker processes that can be stopped at once, and never outlive their parent.

Killing a ProcessPoolExecutor's workers can hang it, because they share one pipe for results.
Here each worker has a pipe of its own, and a thread waits on it.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Leaving the block stops the workers, even in the middle of a task."""
    pool, processes = _Pool(workers), []
    try:
        for _ in range(workers):  # before any thread starts, which a fork would not survive
            ours, theirs = multiprocessing.Pipe()
            with theirs, _ctrl_c_held():
                process = multiprocessing.Process(target=_serve, args=[theirs], daemon=True)
                process.start()
                processes.append(process)
            pool.idle.put(ours)
        yield pool
    finally:
        for process in processes:
            process.kill()
        pool.shutdown(cancel_futures=True)
        for process in processes:
            process.join()


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A worker inherits the hold, so ctrl+c cannot catch it while it starts."""
    with ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


class _Pool(ThreadPoolExecutor):
    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self.idle: SimpleQueue[Connection] = SimpleQueue()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._ask_worker, partial(fn, *args, **kwargs))

    def _ask_worker(self, call: Callable[[], Any]) -> Any:
        worker = self.idle.get()
        try:
            worker.send(call)
            value, error = worker.recv()
        except (EOFError, OSError) as lost:
            raise BrokenExecutor("A worker process was killed.") from lost
        finally:
            self.idle.put(worker)
        if error:
            raise error
        return value


def _serve(parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # ctrl+c is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            parent.send(_attempt(parent.recv()))


def _attempt(call: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return call(), None
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
