"""How the sidebar draws an analysis: its whole name, under the name of its file if there are several."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from irtdesk.ui.parts.table_model import Index

FILE_ROLE = Qt.ItemDataRole.UserRole
"""The heading above a row, if it has one."""
_MOST_LINES = 3
_SIDE, _ABOVE_AND_BELOW = 12, 6
"""What the style sheet and Qt leave around the text."""


class AnalysisRows(QStyledItemDelegate):
    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view
        view.setWordWrap(True)
        view.setResizeMode(QListWidget.ResizeMode.Adjust)
        view.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        view.setItemDelegate(self)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        own = QStyleOptionViewItem(option)
        self.initStyleOption(own, index)  # italics are narrower
        metrics, width = own.fontMetrics, self._view.viewport().width()
        text = metrics.boundingRect(0, 0, width - 2 * _SIDE, 0, Qt.TextFlag.TextWordWrap, index.data() or "")
        height = min(text.height(), _MOST_LINES * metrics.height())
        return QSize(width, height + _ABOVE_AND_BELOW + self._heading(option, index))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        below = QStyleOptionViewItem(option)
        if height := self._heading(option, index):
            box = QRect(option.rect.left() + 5, option.rect.top(), option.rect.width() - 7, height)
            name = option.fontMetrics.elidedText(index.data(FILE_ROLE), Qt.TextElideMode.ElideMiddle, box.width())
            painter.setPen(option.palette.placeholderText().color())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, name)
            below.rect = option.rect.adjusted(0, height, 0, 0)
        super().paint(painter, below, index)

    @staticmethod
    def _heading(option: QStyleOptionViewItem, index: Index) -> int:
        return option.fontMetrics.height() + 2 if index.data(FILE_ROLE) else 0
