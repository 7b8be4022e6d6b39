"""The window's size and place, and where the user has put its dividers, from one start to the next."""

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter, QWidget

_GEOMETRY = "layout/window"


def restore_window(window: QWidget) -> None:
    """Qt brings it back onto a screen, if the one that it was on has gone."""
    if isinstance(saved := QSettings().value(_GEOMETRY), QByteArray):
        window.restoreGeometry(saved)


def remember_window(window: QWidget) -> None:
    QSettings().setValue(_GEOMETRY, window.saveGeometry())


def keep_divider(splitter: QSplitter, name: str) -> None:
    key = f"layout/{name}"
    saved = str(QSettings().value(key, "")).split()
    if len(saved) == splitter.count() and all(size.isdecimal() and 0 < int(size) < 100_000 for size in saved):
        splitter.setSizes([int(size) for size in saved])
    splitter.splitterMoved.connect(lambda: QSettings().setValue(key, " ".join(map(str, splitter.sizes()))))


def keep_dividers(parent: QWidget, name: str) -> None:
    for number, splitter in enumerate(parent.findChildren(QSplitter), 1):
        keep_divider(splitter, f"{name} {number}")
