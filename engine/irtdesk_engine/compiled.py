"""How kernels are compiled and cached, and the one thread pool on which they run."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")

# Reordering sums lets loops vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"contract", "reassoc", "nsz", "arcp"}
_POOL_NAME = "irtdesk-kernel"
_POOL = ThreadPoolExecutor(os.cpu_count(), _POOL_NAME)


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, and cache the result in the user's cache folder.

    A kernel fills arrays that its caller allocates: without reference counting it compiles and runs faster.
    """
    theirs = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = theirs or str(user_cache_path("irtdesk", appauthor=False) / "kernels")
    try:
        compile_ = numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy", _nrt=False)
        return cast(Function, compile_(function))
    finally:
        numba.config.CACHE_DIR = theirs


def in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    return list(each_in_parallel(work, tasks))


def each_in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Results in the order of the tasks. A single task, or work that is already in the pool, runs inline."""
    tasks = list(tasks)
    if len(tasks) < 2 or threading.current_thread().name.startswith(_POOL_NAME):
        return map(work, tasks)
    return _POOL.map(work, tasks)
