"""An impatient user, who works any control in sight and seldom waits for the result."""

import time

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QWidget,
)

from irtdesk.ui.pages import PAGES
from irtdesk.ui.parts.page import Page
from irtdesk_engine import MODELS
from window.driving import LEFT

_CONTROLS = QAbstractButton | QComboBox | QAbstractSpinBox | QLineEdit | QAbstractItemView
_TYPED = ["", "0", "1", "-1", "0.5", "500", "1e9", "x", "(", "Q1"]
_NOT_PRESSED = ("Download", "Open", "Save", "Export")


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def endless(progress):
    while True:
        progress.report("Working", 0.5)
        time.sleep(0.002)


class Wanderer:
    def __init__(self, window, rng, files, folder):
        self.window, self.rng, self.files, self.folder = window, rng, files, folder
        self.workspace, self.session = window.workspace, window.workspace.session
        self._dismisser = QTimer(window, interval=10)
        self._dismisser.timeout.connect(self._dismiss)
        self._dismisser.start()

    def step(self):
        """Do one thing, and say what it was."""
        moves = {self.work_control: 16, self.turn_page: 5, self.change_model: 2, self.drop: 2, self.undo: 2}
        moves |= {self.mend: 3, self.cancel: 0.5, self.open: 0.6, self.export: 0.3}
        if self.workspace.check.isVisible():
            moves = {self.accept: 2, self.work_control: 3, self.open: 0.2}
        elif self.session.spec is None:
            moves = {self.open: 1, self.undo: 1}
        move = self.rng.choices(list(moves), list(moves.values()))[0]
        return f"{move.__name__} {move() or ''}"

    def open(self):
        self.window.open_file(file := self.rng.choice(self.files))
        return file.name

    def accept(self):
        self.workspace.check.accept_button.click()

    def turn_page(self):
        return self.workspace.show_page(self.rng.choice(PAGES).title).title

    def change_model(self):
        self.session.set_model(model := self.rng.choice([m for m in self.session.spec.data.models if m in MODELS]))
        return model

    def drop(self):
        spec = self.session.spec
        names = self.rng.sample(spec.responses.names, min(self.rng.randint(1, 3), spec.responses.n_items))
        (self.session.restore if names[0] in spec.dropped else self.session.drop)(names)
        return names

    def undo(self):
        for _ in range(self.rng.randint(1, 4)):
            self.rng.choice([self.session.undo.undo, self.session.undo.redo])()

    def mend(self):
        """Press a button of the strip of findings, or one on the page."""
        buttons = self._controls(self.workspace.banner) or self._controls(self.workspace.page)
        return buttons and self._work(self.rng.choice(buttons))

    def cancel(self, only_long=False):
        for job in self.session.jobs.running:
            if job.cancellable and (job.long or not only_long):
                self.session.jobs.cancel(job.key)

    def export(self):
        if self.workspace.toolbar.export.isEnabled():
            self.workspace.export_menu.save(file := self.folder / f"out.{self.rng.choice(['csv', 'xlsx', 'irtdesk'])}")
            return file.name

    def work_control(self):
        on_page = self.workspace.isVisible() and self.rng.random() < 0.8
        controls = self._controls(self.workspace.page if on_page else self.window)
        return controls and self._work(self.rng.choice(controls))

    def _controls(self, parent):
        return [
            widget
            for widget in parent.findChildren(QWidget)
            if isinstance(widget, _CONTROLS)
            and widget.isVisible()
            and widget.isEnabled()
            and not (isinstance(widget, QAbstractButton) and widget.text().startswith(_NOT_PRESSED))
        ]

    def _work(self, widget):
        rng, name = self.rng, f"{type(widget).__name__} {widget.accessibleName()}"
        if isinstance(widget, QAbstractButton):
            name += widget.text()
            QTest.mouseClick(widget, LEFT, pos=QPoint(6, widget.height() // 2))
        elif isinstance(widget, QComboBox):
            for _ in range(rng.randint(1, 3)):
                QTest.keyClick(widget, rng.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        elif isinstance(widget, QAbstractSpinBox | QLineEdit):
            widget.selectAll()
            QTest.keyClicks(widget, typed := rng.choice(_TYPED))
            QTest.keyClick(widget, Qt.Key.Key_Return)
            name += typed
        else:
            area = widget.viewport()
            height = area.height() if isinstance(widget, QHeaderView) else min(area.height(), 150)
            across = rng.choice([10, rng.randint(0, max(area.width(), 0))])
            QTest.mouseClick(area, LEFT, pos=QPoint(across, rng.randint(0, max(height, 0))))
        return name

    def _dismiss(self):
        if shown := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            shown.close()


def assert_current(window):
    """Once the window has settled, all that it shows belongs to the current analysis."""
    session = window.workspace.session
    if (spec := session.spec) is None or not window.workspace.isVisible():
        return
    assert (session.fit is None) != (session.fit_error is None)
    if fit := session.fit:
        assert (fit.model.name, fit.responses.names, fit.responses.group) == (spec.model, spec.kept, spec.group)
        assert fit.responses.n_persons == spec.responses.n_persons
    for page in window.findChildren(Page):
        if page.isVisible():
            assert page.error is not None or page.up_to_date, page.title
