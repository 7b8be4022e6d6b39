import gc
import os
import threading

import pytest
import shiboken6
from PySide6.QtCore import QCoreApplication, QEvent, QMetaObject, QObject, QRectF

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from irtdesk.resources import EXAMPLES
from irtdesk.ui.application import application, keep_settings_in
from irtdesk.ui.main_window import MainWindow
from irtdesk.ui.tour import settle
from window.driving import open_file


def unwatched_handles():
    """Handles to what Qt made and may free without telling Python. The next object at that address is mistaken for it.

    Rectangles are let be: pyqtgraph keeps those of its bars together with the array that they point into.
    """
    return [
        type(handle).__name__
        for handle in shiboken6.getAllValidWrappers()
        if not isinstance(handle, QObject | QMetaObject | QRectF)
        and not (shiboken6.createdByPython(handle) or shiboken6.ownedByPython(handle))
    ]


@pytest.fixture
def window(qtbot, tmp_path):
    """The real window on its start page. No job's thread may outlive it."""
    keep_settings_in(tmp_path / "settings")
    application()
    gc.disable()  # as in the application, widgets are collected only on this thread
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    qtbot.waitExposed(window)
    window.activateWindow()
    settle(window)
    yield window
    window.close_unasked()
    assert window.stop_work(60)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("irtdesk-job")]
    borrowed = unwatched_handles()
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    assert not borrowed


@pytest.fixture
def session(window):
    return window.workspace.session


@pytest.fixture
def maths(window):
    """The workspace, with the maths trial open and fitted."""
    open_file(window, EXAMPLES["maths"].path)
    return window.workspace
