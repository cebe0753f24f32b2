"""Work in other processes, which can be stopped at once and never outlive this one.

Run as a module, this is the worker. It starts afresh on every platform, and cloudpickle sends it
whatever it could not import, such as a network defined in the user's script.
"""

import copyreg
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property
from queue import SimpleQueue
from typing import IO, Any, TypeVar

import cloudpickle

T = TypeVar("T")
GRACE_SECONDS = 0.3

# In Python 3.11 it holds a lock, which cannot be sent.
copyreg.pickle(cached_property, lambda old: (type(old), (old.func,), {"attrname": old.attrname}))


class Worker:
    """A child process that does one job at a time."""

    def __init__(self) -> None:
        # It starts with ctrl+c and hang-ups blocked, and so leaves them to its parent. Ctrl+z
        # still stops them both. On Windows a process group of its own does the same.
        with ExitStack() as stack:
            if hasattr(signal, "pthread_sigmask"):
                before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGHUP])
                stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(_import_path())},
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )

    def items(self, job: Callable[[], Iterable[T]]) -> Iterator[T]:
        """What `job()` yields in the worker, as it comes. What it raises there is raised here."""
        assert self._child.stdin and self._child.stdout
        message = cloudpickle.dumps(job)
        try:
            _send(self._child.stdin, message)
            while True:
                item, error = pickle.loads(pickle.load(self._child.stdout))
                if error is not None:
                    break
                yield item
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as lost:
            raise BrokenExecutor("A worker process stopped before it had finished.") from lost
        if not isinstance(error, StopIteration):
            raise error

    def stop(self) -> None:
        self._child.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(GRACE_SECONDS)
        self._child.kill()
        with suppress(OSError), self._child:  # waits, and closes the pipes
            pass


class ProcessPool(ThreadPoolExecutor):
    """An executor with a thread for each worker. Leaving its block stops them, even in mid-task."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._workers = [Worker() for _ in range(workers)]
        self._idle = list(self._workers)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return super().submit(self._ask, lambda: [fn(*args, **kwargs)])

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()
        self.shutdown(cancel_futures=True)

    def _ask(self, job: Callable[[], list[T]]) -> T:
        worker = self._idle.pop()
        try:
            (value,) = worker.items(job)
            return value
        finally:
            self._idle.append(worker)


def _import_path() -> Iterator[str]:
    for folder in sys.path:
        with suppress(OSError):  # relative to a working folder that has been deleted
            yield os.path.abspath(folder)


def _send(pipe: IO[bytes], message: bytes) -> None:
    """Write a message as pickled bytes, so that one which fails to load leaves the pipe intact."""
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(pipe: IO[bytes], jobs: SimpleQueue[bytes]) -> None:
    try:
        while True:
            jobs.put(pickle.load(pipe))
    finally:  # the parent has gone
        os._exit(0)


def _serve() -> None:
    # Libraries print to descriptor 1, and on Windows a read that waits on 0 stalls DLL loading.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    while True:
        ending: Exception = StopIteration()
        try:
            for item in pickle.loads(jobs.get())():
                _send(replies, cloudpickle.dumps((item, None)))
        except Exception as error:
            ending = error
            ending.add_note(f"In a worker process:\n{traceback.format_exc()}")
        _send(replies, cloudpickle.dumps((None, ending)))


if __name__ == "__main__":
    _serve()
