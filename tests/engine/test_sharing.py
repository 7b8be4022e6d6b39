"""Jobs that want the same result of a fit."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import irtdesk_engine as irt
from irtdesk_engine.compiled import in_parallel


@pytest.fixture
def busy():
    """A fit, on which a job is working out "slow" until the event is set; and that job."""
    result = irt.fit(np.random.default_rng(0).integers(0, 2, (50, 4)), "rasch")
    started, finish, progress = threading.Event(), threading.Event(), irt.Progress()

    def slow():
        started.set()
        finish.wait(20)
        progress.check()
        return "first"

    with ThreadPoolExecutor(2) as pool:
        pool.submit(result.once, "slow", slow, progress)
        started.wait(20)
        yield result, finish, progress, pool
        finish.set()


def test_the_second_takes_the_result_of_the_first(busy):
    result, finish, _, pool = busy
    second = pool.submit(result.once, "slow", lambda: "second", irt.Progress())
    with pytest.raises(TimeoutError):
        second.result(0.1)
    finish.set()
    assert second.result(20) == "first"


def test_the_second_does_the_work_if_the_first_is_cancelled(busy):
    result, finish, first, pool = busy
    second = pool.submit(result.once, "slow", lambda: "second", irt.Progress())
    first.cancel()
    finish.set()
    assert second.result(20) == "second"


def test_the_second_can_be_cancelled_while_it_waits(busy):
    result, progress = busy[0], irt.Progress()
    progress.cancel()
    with pytest.raises(irt.Cancelled):
        result.once("slow", lambda: "second", progress)


def test_a_job_does_not_wait_behind_anothers_tasks():
    started, release = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as other:
        slow = other.submit(in_parallel, lambda _: started.set() or release.wait(30), range(2 * os.cpu_count()))
        assert started.wait(30)
        assert in_parallel(abs, range(-3, 0)) == [3, 2, 1] and not slow.done()
        release.set()
