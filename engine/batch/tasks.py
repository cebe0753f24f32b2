"""A batch's pieces of work, done in this process or on any executor."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

MAX_PENDING = 2000  # tasks handed to an executor at once


class Task(NamedTuple):
    """`work` may run in another process. `keep` runs in this one, on each item that it makes."""

    work: Callable[[], Iterable[Any]]
    keep: Callable[[Any], None]


def work_through(tasks: Iterator[Task], executor: "Executor | None") -> Iterator[None]:
    """Do the tasks, and yield after each item that is kept."""
    done = _on(executor, tasks) if executor else ((task, task.work()) for task in tasks)
    for task, products in done:
        yield from map(task.keep, products)


def _collect(work: Callable[[], Iterable[Any]]) -> list[Any]:
    return list(work())


def _on(executor: "Executor", tasks: Iterator[Task]) -> Iterator[tuple[Task, list[Any]]]:
    """Each task with what it made, as they finish."""
    pending: dict[Future[list[Any]], Task] = {}
    done: SimpleQueue[Future[list[Any]]] = SimpleQueue()
    try:
        while True:
            for task in islice(tasks, MAX_PENDING - len(pending)):
                future = executor.submit(_collect, task.work)
                pending[future] = task
                future.add_done_callback(done.put)
            if not pending:
                return
            try:
                future = done.get(timeout=0.2)  # on Windows, ctrl+c cannot break into a wait
            except Empty:
                continue
            yield pending.pop(future), future.result()
    finally:
        for future in pending:
            future.cancel()
