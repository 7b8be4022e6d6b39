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

    def within(self, message: str, done: float) -> "Progress":
        """For one step of a longer job: it stops when this does, and its own reports are not passed on."""
        self.report(message, done)
        return _Step(self)


class _Step(Progress):
    def __init__(self, whole: Progress) -> None:
        super().__init__()
        self._whole = whole

    def check(self) -> None:
        self._whole.check()


SILENT = Progress()
"""The default: nobody listens and nobody cancels."""
