"""Progress through one of several long steps."""

from irtdesk_engine.progress import Progress


class Stage(Progress):
    """Step `index` of `count` equal ones. As `Progress.within`, but its own reports move the bar, never backwards."""

    def __init__(self, whole: Progress, message: str, index: int, count: int) -> None:
        super().__init__()
        self._whole, self._message, self._index, self._count, self._done = whole, message, index, count, 0.0
        self.report(message)

    def check(self) -> None:
        self._whole.check()

    def report(self, message: str, done: float | None = None) -> None:
        self._done = max(self._done, done or 0.0)
        self._whole.report(self._message, (self._index + self._done) / self._count)
