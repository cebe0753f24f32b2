"""Worker processes that never outlive their work."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Leaving the block stops the workers at once, even in the middle of a task."""
    others = multiprocessing.active_children()
    pool = ProcessPoolExecutor(workers, initializer=_follow_parent)
    try:
        yield pool
    finally:
        ours = [child for child in multiprocessing.active_children() if child not in others]
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in ours:
            worker.kill()
        for worker in ours:
            worker.join()


def _follow_parent() -> None:
    """Leave ctrl+c to the parent, and end when it does, however it goes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
