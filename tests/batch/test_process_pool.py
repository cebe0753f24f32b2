import os
import time
from concurrent.futures import BrokenExecutor

import pytest

from neurotour.engine import InputError, load_map
from neurotour.engine.processes import ProcessPool


def test_values_and_errors_come_back_from_other_processes():
    with ProcessPool(2) as pool:
        assert pool.submit(os.getpid).result() != os.getpid()
        with pytest.raises(InputError, match="at least 3"):
            pool.submit(load_map, "circle:2").result()
        assert list(pool.map(abs, range(-9, 0))) == list(range(9, 0, -1))


def test_leaving_stops_workers_that_are_busy_or_half_way_through_a_reply():
    with ProcessPool(3) as pool:
        worker = pool.submit(os.getpid).result()
        endless = pool.submit(time.sleep, 3600)
        replies = [pool.submit(bytes, 3_000_000) for _ in range(100)]
        replies[1].result()
    assert isinstance(endless.exception(), BrokenExecutor)
    with pytest.raises(OSError):
        os.kill(worker, 0)


def test_a_lost_worker_is_an_error_not_a_hang():
    with ProcessPool(1) as pool, pytest.raises(BrokenExecutor):
        pool.submit(os._exit, 1).result()
