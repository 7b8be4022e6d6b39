"""Small widgets, made in one place so that users' text is never read as HTML or as a shortcut."""

import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)


@dataclass(frozen=True)
class Grow:
    """The part of a row or column that takes the room that the others leave."""

    part: QWidget | QLayout


Part = QWidget | QLayout | Grow | None
"""In a row or column, None is a stretch."""
Margin = int | tuple[int, int, int, int]
"""All round, or left, top, right and bottom."""


def tip(text: str) -> str:
    """Plain text as a tooltip that wraps."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """`role` picks a style: 'title', 'heading', 'caption', 'muted' or 'warning'."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def button(text: str, clicked: Callable[[], object], hint: str = "", role: str = "") -> QPushButton:
    """`role` may be 'primary', 'quiet', 'card' or 'menu': Qt would leave one with a menu lit after a dialog."""
    widget = QPushButton()
    shown = widget.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, 240)
    widget.setText(shown.replace("&", "&&"))
    widget.setAccessibleName(text)
    widget.setToolTip(tip(hint or (text if shown != text else "")))
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: clicked())
    return widget


def action(
    menu: QMenu, text: str, triggered: Callable[[], object], keys: QKeySequence.StandardKey | str = ""
) -> QAction:
    entry = menu.addAction(text)
    entry.setShortcut(QKeySequence(keys))
    entry.triggered.connect(lambda: triggered())
    return entry


def choice(name: str, entries: Iterable[tuple[str, object, str]] = ()) -> QComboBox:
    """A drop-down list of (text, value, tooltip)."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMaximumWidth(240)
    box.setItemDelegate(QStyledItemDelegate(box))  # the default one ignores the style sheet
    fill(box, entries)
    return box


def fill(box: QComboBox, entries: Iterable[tuple[str, object, str]], chosen: str = "") -> None:
    """Replace the entries without a signal, keeping the choice, or making this one, if it is there."""
    chosen = chosen or box.currentText()
    with QSignalBlocker(box):
        box.clear()
        for index, (text, value, hint) in enumerate(entries):
            box.addItem(text, value)
            box.setItemData(index, tip(hint), Qt.ItemDataRole.ToolTipRole)
        box.setCurrentIndex(max(0, box.findText(chosen)))


def enter_presses(dialog: QWidget, default: QPushButton | None) -> None:
    """Otherwise Qt gives Enter to the dialog's first button, such as a figure's Copy."""
    for other in dialog.findChildren(QPushButton):
        other.setAutoDefault(False)
        other.setDefault(other is default)


def row(*parts: Part, margin: Margin = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: Margin = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def boxed(layout: QLayout, name: str = "") -> QWidget:
    widget = QWidget()
    widget.setObjectName(name)
    widget.setLayout(layout)
    return widget


def under(heading: QWidget, body: QWidget) -> QWidget:
    """`body` takes all the height that `heading` leaves."""
    return boxed(column(column(heading, margin=(14, 4, 12, 0)), Grow(body), spacing=4))


def stack(*widgets: QWidget) -> QStackedWidget:
    stacked = Stack()
    for widget in widgets:
        stacked.addWidget(widget)
    return stacked


def scrolling(widget: QWidget, name: str) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setAccessibleName(name)
    area.setWidget(widget)
    return area


def split(*parts: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Widgets with their shares of the space."""
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    splitter.setChildrenCollapsible(False)
    for index, (widget, share) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, share)
    splitter.setSizes([share * 1000 for _, share in parts])
    return splitter


def refill(layout: QLayout, widgets: Iterable[QWidget]) -> None:
    """Replace a layout's widgets. Left to show them, Qt would lay the whole window out again after each one."""
    owner = layout.parentWidget()
    outermost = (owner and owner.layout()) or layout
    outermost.setEnabled(False)
    try:
        while entry := layout.takeAt(0):
            if old := entry.widget():
                old.hide()
                old.deleteLater()
        for widget in widgets:
            layout.addWidget(widget)
            if widget.parentWidget():
                widget.show()
    finally:
        outermost.setEnabled(True)
        outermost.update()


class Stack(QStackedWidget):
    """It takes the height that it is given. To say what it needs, Qt would wrap the text of every hidden page."""

    def hasHeightForWidth(self) -> bool:
        return False


class Line(QLabel):
    """One line of plain text that is cut short rather than widening the window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Switch(QWidget):
    """A row of buttons of which one is down."""

    changed = Signal(int)

    def __init__(self, name: str, texts: Sequence[str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.buttons = [QPushButton(text) for text in texts]
        self._group = QButtonGroup(self)
        for index, widget in enumerate(self.buttons):
            widget.setCheckable(True)
            widget.setProperty("role", "switch")
            self._group.addButton(widget, index)
        self.buttons[0].setChecked(True)
        self.setLayout(row(*self.buttons, spacing=2))
        self._group.idClicked.connect(self.changed)

    @property
    def index(self) -> int:
        return self._group.checkedId()

    @property
    def text(self) -> str:
        return self.buttons[self.index].text()


def _filled(layout: QBoxLayout, parts: Iterable[Part], margin: Margin, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(*((margin,) * 4 if isinstance(margin, int) else margin))
    layout.setSpacing(spacing)
    for entry in parts:
        part, stretch = (entry.part, 1) if isinstance(entry, Grow) else (entry, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout
