"""The one argument through which a slow call reports progress and is cancelled."""

from collections.abc import Callable

from irtdesk_engine.errors import Cancelled

Listener = Callable[[str, float | None], None]


class Progress:
    """Passes (what is happening, share done or None) to a listener. `cancel` may be called from any thread."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        """Raise `Cancelled` if the job should stop."""
        if self.cancelled:
            raise Cancelled

    def report(self, message: str, done: float | None = None) -> None:
        self.check()
        if self._listener is not None:
            self._listener(message, done)

    def within(self, message: str, done: float, share: float = 0.0) -> "Progress":
        """For one step of a longer job. It stops when this does, and its own reports move the bar over `share`."""
        self.report(message, done)
        return _Step(self, message, done, share)


class _Step(Progress):
    def __init__(self, whole: Progress, message: str, start: float, share: float) -> None:
        super().__init__()
        self._whole, self._message, self._start, self._share, self._done = whole, message, start, share, 0.0

    def check(self) -> None:
        self._whole.check()

    def report(self, message: str, done: float | None = None) -> None:
        self.check()
        if self._share:
            self._done = max(self._done, done or 0.0)
            self._whole.report(self._message, self._start + self._share * self._done)


SILENT = Progress()
"""The default: nobody listens and nobody cancels."""
