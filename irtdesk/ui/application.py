"""Starting and ending the application."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from irtdesk.ui.main_window import MainWindow
from irtdesk.ui.style import apply_theme

_GRACE_SECONDS = 2.0


def application() -> QApplication:
    app = QApplication.instance() or QApplication(["irtdesk"])
    assert isinstance(app, QApplication)
    if app.organizationName() != "irtdesk":
        app.setOrganizationName("irtdesk")
        app.setApplicationName("IRT Desk")
        app.setStyle("Fusion")
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        app.styleHints().colorSchemeChanged.connect(apply_theme)
        # Qt calls into Python for each cell that it paints, and each call may wait this long for a busy job's GIL.
        sys.setswitchinterval(0.0002)
    apply_theme()
    return app


def keep_settings_in(folder: Path) -> None:
    """So that a test neither reads nor changes the user's settings."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))


class Collector(QObject):
    """Collects garbage on the GUI thread only: in a job's thread, Python could destroy a widget there."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        gc.disable()
        self._window = window
        self._ticks = 0
        timer = QTimer(self, interval=250)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        if self._window.starting:
            return
        self._ticks += 1
        if self._ticks == 1:
            # What importing and compiling made will last, and to scan it would stall the window.
            gc.freeze()
        else:
            gc.collect(2 if self._ticks % 40 == 0 else 0)


def run(path: Path | None = None, example: str | None = None) -> int:
    app = application()
    window = MainWindow()
    window.show()
    app.processEvents()
    window.load_in_background()
    Collector(window)
    if path is not None:
        window.open_file(path)
    elif example is not None:
        window.open_example(example)
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: window.close())
    code = app.exec()
    if not window.stop_work(_GRACE_SECONDS):
        # Compiling cannot be interrupted, and nobody should wait for it after closing the window.
        QSettings().sync()
        os._exit(code)
    return code
