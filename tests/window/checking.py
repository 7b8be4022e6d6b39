"""Driving the import check."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QListWidget, QPushButton

from importing.files import as_text
from irtdesk.ui.tour import settle
from window.driving import LEFT, choose

PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def paste(window, rows):
    QGuiApplication.clipboard().setText(as_text(rows, "\t"))
    choose(window, "Edit", "Paste")
    return window.workspace.check


def check_file(window, path):
    window.open_file(path)
    settle(window)
    return window.workspace.check


def hit(window, key):
    QTest.keyClick(window.focusWidget(), getattr(Qt.Key, f"Key_{key}"))
    settle(window)


def said(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def read(check):
    return check.look.reading.responses.matrix().tolist()


def click_heading(check, section, keys=PLAIN, row=False):
    header = check.preview.verticalHeader() if row else check.preview.horizontalHeader()
    at = header.sectionViewportPosition(section) + 12
    QTest.mouseClick(header.viewport(), LEFT, keys, QPoint(12, at) if row else QPoint(at, 12))


def from_menu(opener, text):
    menu = opener.menu()
    if not menu.isVisible():
        menu.popup(QPoint())
    entry = next(entry for entry in menu.actions() if entry.text().replace("&", "").startswith(text))
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entry).center())
    settle(opener.window())


def pick(box, text):
    box.setCurrentIndex(box.findText(text, Qt.MatchFlag.MatchStartsWith))
    assert box.currentIndex() >= 0
    box.activated.emit(box.currentIndex())
    settle(box.window())


def click_entries(parent, name, *starts):
    listed = next(one for one in parent.findChildren(QListWidget) if one.accessibleName() == name and one.isVisible())
    for start in starts:
        entry = listed.findItems(start, Qt.MatchFlag.MatchStartsWith)[0]
        listed.scrollToItem(entry)
        QTest.mouseClick(listed.viewport(), LEFT, pos=listed.visualItemRect(entry).center())


def press_beside(check, text, start):
    """Click the button next to the sentence that starts like this."""
    buttons = (one for one in check.account.findChildren(QPushButton) if one.isVisible() and one.text() == text)
    QTest.mouseClick(next(one for one in buttons if one.accessibleDescription().startswith(start)), LEFT)
    settle(check.window())
