"""A list in which many entries can be ticked at once."""

from collections.abc import Container, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from irtdesk.ui.parts.widgets import button, column, row

_ROWS_SHOWN = 7
_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


def short_list(name: str, texts: Iterable[str], most_rows: int = _ROWS_SHOWN) -> QListWidget:
    """As tall as its entries, up to a point."""
    widget = QListWidget()
    widget.setAccessibleName(name)
    widget.setUniformItemSizes(True)
    widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    for text in texts:  # not by addItems: a handle to an entry that Qt made would outlive it, and crash what follows
        QListWidgetItem(text, widget)
    height = widget.fontMetrics().height() + 5
    widget.setStyleSheet(f"QListView::item {{ height: {height}px; }}")
    widget.setFixedHeight(min(max(widget.count(), 2), most_rows) * height + 4)
    return widget


class TickList(QWidget):
    """A click anywhere on an entry ticks it, and with Shift, all from the last one clicked."""

    def __init__(
        self,
        name: str,
        entries: dict[str, str],
        ticked: Container[str],
        with_all: bool = True,
        most_rows: int = _ROWS_SHOWN,
    ) -> None:
        """`entries` gives the text for each value."""
        super().__init__()
        self.values = list(entries)
        self.list = short_list(name, entries.values(), most_rows)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self._entries = [self.list.item(place) for place in range(len(entries))]
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        for entry in self._entries:
            entry.setFlags(flags)
        self.tick(ticked)
        self.list.itemClicked.connect(self._toggle)
        space = QShortcut(QKeySequence(Qt.Key.Key_Space), self.list, lambda: self._toggle(self.list.currentItem()))
        space.setContext(Qt.ShortcutContext.WidgetShortcut)
        layout = column(self.list, spacing=2)
        if with_all:
            every = button("All", lambda: self.tick(entries), role="quiet")
            layout.addLayout(row(every, button("None", lambda: self.tick(()), role="quiet"), None, spacing=0))
        self.setLayout(layout)
        self.setFocusProxy(self.list)

    @property
    def ticked(self) -> list[str]:
        pairs = zip(self.values, self._entries, strict=True)
        return [value for value, entry in pairs if entry.checkState() == Qt.CheckState.Checked]

    def tick(self, values: Container[str]) -> None:
        for value, entry in zip(self.values, self._entries, strict=True):
            entry.setCheckState(_STATES[value in values])

    def _toggle(self, entry: QListWidgetItem | None) -> None:
        if entry is not None:
            state = _STATES[entry.checkState() != Qt.CheckState.Checked]
            for other in (entry, *self.list.selectedItems()):
                other.setCheckState(state)
