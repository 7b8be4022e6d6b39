"""The real window, with a watch on its GUI thread and on how soon its jobs would notice a cancel."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QEventLoop, Qt, QTimer

import irtdesk_engine as irt
from irtdesk.ui.application import Collector, application, keep_settings_in
from irtdesk.ui.main_window import MainWindow
from irtdesk.ui.state.jobs import Jobs


@contextmanager
def open_window() -> Iterator[MainWindow]:
    with TemporaryDirectory() as settings:
        keep_settings_in(Path(settings))
        application()
        irt.warm_up()
        window = MainWindow()
        Collector(window)
        window.resize(1280, 720)
        window.show()
        try:
            yield window
        finally:
            window.close_unasked()
            window.stop_work()


def longest_gap(times: list[float]) -> float:
    return max(later - earlier for earlier, later in pairwise(times))


def wait_until(done: Callable[[], bool], first: Callable[[], object] = lambda: None) -> float:
    """Take the `first` step, run the event loop, and return the longest that a 1 ms timer was held up."""
    loop, timer, beats = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer, interval=1), [time.perf_counter()]

    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    first()
    timer.timeout.connect(lambda: done() and loop.quit())
    loop.exec()
    timer.stop()
    return longest_gap(beats)


class CancelWatch:
    """For each job that can be cancelled, the longest that it went without looking for that."""

    def __init__(self, jobs: Jobs) -> None:
        self.gaps: list[float] = []
        self.working: set[irt.Progress] = set()
        """A cancelled job is here until its thread has stopped."""
        self._submit, jobs.submit = jobs.submit, self._submit_watched

    def _submit_watched(self, key: Any, message: str, work: Any, *rest: Any, **options: Any) -> None:
        watched = partial(self._run, work) if options.get("cancellable", True) else work
        self._submit(key, message, watched, *rest, **options)

    def _run(self, work: Callable[[irt.Progress], Any], progress: irt.Progress) -> Any:
        looks, check = [time.perf_counter()], progress.check
        progress.check = lambda: (looks.append(time.perf_counter()), check())
        self.working.add(progress)
        try:
            return work(progress)
        finally:
            self.gaps.append(longest_gap([*looks, time.perf_counter()]))
            self.working.remove(progress)
