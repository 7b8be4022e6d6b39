"""Unexpected errors: a short message with details to copy, and a log.

Neither holds an error's own message, which may quote a cell or a name: only its type, and where in the code it arose.
"""

import faulthandler
import logging
import platform
import sys
import threading
import time
import traceback
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TextIO

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from irtdesk.ui.parts.widgets import tip

_LONGEST_LOG = 1_000_000
_MOST_FRAMES = 40
_LOG = logging.getLogger("irtdesk")


def details(error: BaseException) -> str:
    """The error and those that led to it, with modules in place of paths, which name the user."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    lines = [f"IRT Desk {version('irtdesk')}, Python {platform.python_version()}, Qt {qVersion()}, {sys.platform}"]
    for link in chain:
        lines.append(f"{'' if link is error else 'after '}{type(link).__name__}")
        frames = reversed(list(traceback.walk_tb(link.__traceback__))[-_MOST_FRAMES:])
        lines += [f"  in {at.f_globals.get('__name__')}:{line} {at.f_code.co_qualname}" for at, line in frames]
    return "\n".join(lines)


class _Handler(logging.Handler):
    def __init__(self, faults: "Faults") -> None:
        super().__init__(logging.ERROR)
        self._faults = faults

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and (error := record.exc_info[1]):
            self._faults.note(error)


class Faults(QObject):
    """Hears of errors in slots, in painting, in jobs and in other threads, until it is closed."""

    happened = Signal(str)

    def __init__(self, window: QWidget, log: Path) -> None:
        super().__init__(window)
        self._window, self._log, self._file = window, log, _opened(log)
        self._seen: set[str] = set()
        self._box: QMessageBox | None = None
        self._handler, self._hooks = _Handler(self), (sys.excepthook, threading.excepthook)
        _LOG.addHandler(self._handler)
        sys.excepthook = lambda _, error, __: self.note(error)
        threading.excepthook = lambda raised: self.note(raised.exc_value) if raised.exc_value else None
        self._traces_crashes = self._file is not None and not faulthandler.is_enabled()
        if self._file and self._traces_crashes:
            faulthandler.enable(self._file)
        self.happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def note(self, error: BaseException) -> None:
        """From any thread. The same error is noted once, since one in painting comes again with every frame."""
        if (text := details(error)) in self._seen:
            return
        self._seen.add(text)
        for stream in filter(None, (self._file, sys.stderr)):
            with suppress(OSError, ValueError):
                print(time.strftime("%Y-%m-%d %H:%M:%S"), text, file=stream, flush=True)
        if sys.flags.dev_mode:
            traceback.print_exception(error)
        if not isinstance(error, MemoryError):  # which is explained where it happens
            self.happened.emit(text)

    def close(self) -> None:
        _LOG.removeHandler(self._handler)
        sys.excepthook, threading.excepthook = self._hooks
        if self._traces_crashes:
            faulthandler.disable()
        if self._file:
            with suppress(OSError):
                self._file.close()

    def _show(self, text: str) -> None:
        if self._box is None:
            self._box = self._message()
        box = self._box
        box.setDetailedText(f"{box.detailedText()}\n\n{text}" if box.isVisible() else text)
        box.show()

    def _message(self) -> QMessageBox:
        heading = "<b>Something went wrong in IRT Desk.</b>"
        box = QMessageBox(QMessageBox.Icon.NoIcon, "IRT Desk", heading, parent=self._window)
        logged = f"\n\nThey are also in {self._log}" * (self._file is not None)
        words = "Your work is still open, and you can save it. To report the fault, copy the details. "
        box.setInformativeText(tip(f"{words}They hold none of your data.{logged}"))
        box.setWindowModality(Qt.WindowModality.NonModal)
        box.addButton("OK", QMessageBox.ButtonRole.RejectRole)
        copy = box.addButton("Copy the details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(box.detailedText()))
        return box


def _opened(log: Path) -> TextIO | None:
    try:
        log.parent.mkdir(0o700, parents=True, exist_ok=True)
        with suppress(OSError):
            if log.stat().st_size > _LONGEST_LOG:
                log.replace(log.with_suffix(".old.log"))
        return log.open("a", encoding="utf-8")
    except OSError:
        return None
