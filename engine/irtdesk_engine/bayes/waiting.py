"""How long Stan still needs, from the lines that it prints."""

import math
import re
import time
from collections.abc import Callable

from irtdesk_engine.progress import Progress

_ITERATION = re.compile(r"Iteration:\s*(\d+)")
# A row of the optimiser's table. Its seventh column counts the gradients so far.
_CLIMB = re.compile(r"\d+(?:\s+\S+){5}\s+(\d+)")
_BETWEEN_REPORTS = 0.1


def chain_reporter(chains: int, iterations: int, progress: Progress, doing: str) -> Callable[[int, str], None]:
    reached, began, due = [0] * chains, math.inf, 0.0

    def hear(chain: int, line: str) -> None:
        nonlocal began, due
        if found := _ITERATION.match(line):
            reached[chain], began = int(found[1]), min(began, time.monotonic())  # reading the data sets no pace
            if (spent := time.monotonic() - began) >= due:
                due, done = spent + _BETWEEN_REPORTS, sum(reached) / (chains * iterations)
                known = done > 0.1 or (spent > 3 and done > 0.002)
                progress.report(f"{doing}, {time_left(spent * (1 - done) / done)}" if known else doing, done)

    return hear


class Countdown(Progress):
    """Stan is silent while it takes a Hessian. This reports the time left when checked, at the optimiser's pace."""

    def __init__(self, whole: Progress, doing: str, gradients: int) -> None:
        super().__init__()
        self._whole, self._doing, self._gradients = whole, doing, gradients
        self._rows: list[tuple[float, int]] = []

    def hear(self, _: int, line: str) -> None:
        if found := _CLIMB.match(line):
            self._rows.append((time.monotonic(), int(found[1])))

    def check(self) -> None:
        self._whole.check()
        if len(self._rows) > 1:
            (began, few), (ended, many) = self._rows[0], self._rows[-1]
            needed, spent = self._gradients * (ended - began) / max(many - few, 1), time.monotonic() - ended
            if needed > 1:
                left = time_left(needed - spent) if spent < needed else "nearly done"
                self._whole.report(f"{self._doing}, {left}", min(spent / needed, 1))


def time_left(seconds: float) -> str:
    if seconds <= 55:
        return f"about {5 * math.ceil(seconds / 5) if seconds > 10 else max(1, math.ceil(seconds))} s left"
    return f"about {round(seconds / 60)} min left" if seconds < 5400 else f"about {seconds / 3600:.1f} h left"
