"""The window goes before its jobs, for the cores and for the GIL."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_NICENESS = 5
_LONGEST_PAUSE_SECONDS = 0.05
_painted = threading.Event()
_painted.set()


def lower_this_thread() -> None:
    """The kernels' threads and Stan's chains inherit it. Off Linux it would lower the window's thread too."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


@contextmanager
def painting() -> Iterator[None]:
    """Plots and tables paint in Python, which takes three times as long beside two jobs that are busy in Python."""
    _painted.clear()
    try:
        yield
    finally:
        _painted.set()


def let_it_paint() -> None:
    if not _painted.is_set():
        _painted.wait(_LONGEST_PAUSE_SECONDS)
