"""What stands in for content: progress, or the reason why there is none and what to do about it."""

from collections.abc import Hashable, Iterable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from irtdesk.ui.parts.widgets import button, column, label, refill, row
from irtdesk.ui.state.jobs import Job
from irtdesk.ui.state.session import Session

_COMPILING = "Compiling the engine for this computer. That takes a few seconds, the first time only."


class Bar(QProgressBar):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.setTextVisible(False)
        self.setFixedWidth(width)
        self.setAccessibleName("Progress")

    def follow(self, job: Job) -> None:
        share = job.share
        self.setRange(0, 0 if share is None else 100)
        self.setValue(round(100 * (share or 0)))


class Notice(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._key: Hashable = None
        self.message, self.detail = label(wrap=True), label(role="muted", wrap=True)
        for text in (self.message, self.detail):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            text.setFixedWidth(520)
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._bar, self._buttons = Bar(240), row()
        parts = (self.message, self._bar, self.detail, self._buttons)
        self.setLayout(column(None, *(row(None, part, None) for part in parts), None, spacing=12))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)

    def wait_for(self, key: Hashable) -> None:
        """Show the progress of the job with this key."""
        jobs = self._session.jobs
        slow = (job := jobs.get(key)) and job.long and job.cancellable
        self.say("", [button("Cancel", lambda: jobs.cancel(key))] if slow else ())
        self._key = key
        self._bar.show()
        self._timer.start()
        self._follow()

    def say(self, message: str, buttons: Iterable[QWidget] = ()) -> None:
        self._timer.stop()
        self._bar.hide()
        self.detail.hide()
        self.message.setText(message)
        refill(self._buttons, buttons)

    def _follow(self) -> None:
        job, warming = self._session.jobs.get(self._key), self._session.compiling
        if job is None:
            self._timer.stop()
            return
        self.message.setText(f"{job.message}…")
        self.detail.setText(_COMPILING if warming else "")
        self.detail.setVisible(warming is not None)
        self._bar.follow(warming or job)
