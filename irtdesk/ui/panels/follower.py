"""The base of a panel that computes for itself, so that its page need not wait for it."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from irtdesk.project.results import Context
from irtdesk.ui.state.jobs import AFTER_A_REDRAW_MS
from irtdesk.ui.state.session import Session

Content = TypeVar("Content")


class Follower(QWidget):
    """Its job runs only while it is on show. A subclass gives `refresh`, which may call `start`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        session.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Called when the panel is shown, and whenever the session changes."""
        raise NotImplementedError

    def start(
        self,
        message: str,
        compute: Callable[[Context], Content],
        done: Callable[[Content], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Compute for the current analysis, once the page has had its turn."""
        spec, results, reporting = self.session.spec, self.session.results, self.session.document.reporting
        if spec is not None and self.isVisible():
            self.session.jobs.submit(
                self,
                message,
                lambda progress: compute(Context(spec, results, progress, reporting)),
                done,
                failed,
                after_ms=AFTER_A_REDRAW_MS,
            )

    def stop(self) -> None:
        self.session.jobs.drop(self)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.stop()
